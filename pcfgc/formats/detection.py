"""Tells formats apart by lines from all over a file, however long it is."""

import re
from functools import cached_property, lru_cache

from pcfgc.formats.lines.dialects import Dialect, Entry

_STRETCHES, _STRETCH = 12, 600

_ARROWED = re.compile(r"\s*[^\s:=]+\s*(?:-->|->|→|::=)")
_DSL_ONLY = re.compile(
    r"\s*%\s*[a-z-]+(?:\s+(?!-+>|→)\S|\s*$)"
    r"|(?>.*?(?:->|→|::=))[^#]*\[[0-9.e/ +-]+\]\s*(?:$|[|#\\])"
)
_DSL_ITEM = re.compile(r"""(?:^|[\s>→(|])(?:(?:re)?"[^"]+"|'[^'\s][^']*'|\|\s+[^\s#;])""")

UNSURE = 0.5
"""What both the DSL and another format score when a file could be either."""


class Sample:
    def __init__(self, text: str) -> None:
        self._entries: dict[Dialect, list[Entry]] = {}
        self.lines = [
            line for line in map(str.strip, text.split("\n")) if line[:1] not in ("", "#")
        ]

    @cached_property
    def arrow_share(self) -> float:
        """The share of lines that begin like `A ->`."""
        return sum(bool(_ARROWED.match(line)) for line in self.lines) / max(len(self.lines), 1)

    @cached_property
    def has_dsl_syntax(self) -> bool:
        """A directive or a weight in brackets."""
        return any(map(_DSL_ONLY.match, self.lines))

    @cached_property
    def quoting_lines(self) -> int:
        return sum(bool(_DSL_ITEM.search(line)) for line in self.lines)

    def entries(self, dialect: Dialect) -> list[Entry]:
        if dialect not in self._entries:
            self._entries[dialect] = [e for line in self.lines for e in dialect.split(line) or ()]
        return self._entries[dialect]

    def fit(self, dialect: Dialect) -> float:
        """The share of lines that have the dialect's shape, or 0 if that is not most of them."""
        entries = self.entries(dialect)
        share = len(entries) / max(len(self.lines), 1)
        return share if share > 0.6 and any(len(names) > 1 for names, _, _ in entries) else 0.0

    def bare_words(self, dialect: Dialect) -> int:
        """How many rules hold what looks like a word without quotes."""
        entries = self.entries(dialect)
        rewritten = {names[0] for names, _, _ in entries} | {"ε"}
        return sum(
            any(
                name[0].isalpha() and not (name.isupper() or '"' in name or name in rewritten)
                for name in names
            )
            for names, _, _ in entries
        )

    def against_dsl(self, dialect: Dialect) -> float:
        """The likeness to a dialect whose lines might be the DSL's, where words have quotes."""
        if self.has_dsl_syntax or not (fit := self.fit(dialect)):
            return 0.0
        quoted, bare = self.quoting_lines, self.bare_words(dialect)
        if not quoted or bare > 2 * quoted:
            return UNSURE + 0.4 * fit
        return UNSURE if 2 * bare > quoted else 0.0


def sample_of(text: str) -> Sample:
    if len(text) > _STRETCHES * _STRETCH:
        step = (len(text) - _STRETCH) // (_STRETCHES - 1)
        stretches = [text[step * number : step * number + _STRETCH] for number in range(_STRETCHES)]
        stretches[0] = "\n" + stretches[0]
        text = "\n".join(part.partition("\n")[2].rpartition("\n")[0] for part in stretches)
    return _sample(text)


_sample = lru_cache(1)(Sample)  # every format asks about the same file in turn
