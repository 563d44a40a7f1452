"""Splits ordinary text as a grammar's treebank was split, judging by the grammar's words."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Self

from pcfgc.plugin import Grammar, Kind, Tokenizer

_CLITIC = re.compile(r"(?i)(?:n['’]t|['’][^\W\d]{1,2})\Z")
_ELISION = re.compile(r"[^\W\d]{1,6}['’](?=[^\W\d]{3})")
_OPENING = re.compile(r"``|--+|\.\.+|[^\w\s.@/+-]")
_CLOSING = re.compile(r"(?:''|--+|\.\.+|[^\w\s/+#\u0300-\u036f-])\Z")
_INNER = re.compile(r"(--+|\.\.+|[—–…]|(?<=[^\W\d])[,;](?=[^\W\d]{2}))")
_HYPHEN = re.compile(r"(?<=\w)(-)(?=\w)")
_ADDRESS = re.compile(r"://|\w@\w|\Awww\.")

_APART = re.compile(r"[,.;:?!]+|-[LR][RSC]B-|(?i:n['’]t|['’](?:s|m|d|re|ve|ll))|``|''")
_ATTACHED = re.compile(r"""[\w"”’')\]%][,;:?!]["”’')\]]*\Z|\A["“(\[]\w.*|\w["”)\]]\.?\Z""")
_FULL_STOP = re.compile(
    r"""(?:\A[^.]*[^\W\d][^.]|\A[^.]+[^\W\d]|\d\d|%|://\S*[\w/])\.["”’')\]]*\Z"""
)

_SPELLINGS = {
    '"': ("``", "''"), "“": ("``", "``"), "”": ("''", "''"), "‘": ("`", "`"), "'": ("`", "'"),
    "—": ("--", "--"), "…": ("...", "..."), "(": ("-LRB-", "-LRB-"), ")": ("-RRB-", "-RRB-"),
}  # fmt: skip
"""What a treebank may write for a mark, before a word and after it."""
_STRAIGHT = str.maketrans("“”‘’", "\"\"''")
_FUSED = {"cannot", "gonna", "wanna", "gotta"}
_LONGEST_CHUNK = 200
_FEW_HYPHENATED = 0.03
"""Of the words of a treebank that splits at hyphens. One that does not has about a tenth."""


class TreebankTokenizer(Tokenizer):
    """Splits off the marks and clitics that are words of the grammar, unless that has been done."""

    name = "treebank"

    def prepare(self, grammar: Grammar) -> Self:
        tokenizer = type(self)()
        tokenizer._words = grammar.names(Kind.WORD)
        return tokenizer

    _words: dict[str, int]

    def tokenize(self, text: str) -> list[str]:
        chunks = text.split()
        if not self._is_ordinary(chunks):
            return chunks
        last = len(chunks) - 1
        return [token for n, chunk in enumerate(chunks) for token in self._split(chunk, n == last)]

    def _is_ordinary(self, chunks: list[str]) -> bool:
        """Whether more marks cling to words than stand apart, as they do in text that is split."""
        odd = [c[-_LONGEST_CHUNK:] for c in chunks if not (c.isalnum() or c in self._words)]
        if not odd:
            return False
        attached = sum(bool(_ATTACHED.search(chunk) or self._clitic(chunk)) for chunk in odd)
        attached += odd[-1] == chunks[-1] and bool(_FULL_STOP.search(odd[-1]))
        return attached > 0 and attached > sum(map(bool, map(_APART.fullmatch, chunks[1:])))

    def _split(self, chunk: str, is_last: bool) -> Iterator[str]:
        after: list[str] = []
        while chunk not in self._words and len(chunk) <= _LONGEST_CHUNK:
            if (mark := _OPENING.match(chunk)) and (token := self._spelled(mark[0], 0)):
                chunk = chunk[mark.end() :]
                yield token
            elif mark := self._ending(chunk, is_last or bool(after)):
                chunk = chunk[: mark.start()]
                after.append(self._spelled(mark[0], 1) or mark[0])
            elif (mark := _ELISION.match(chunk)) and (token := self._spelled(mark[0], 0)):
                chunk = chunk[mark.end() :]
                yield token
            else:
                break
        if chunk in self._words or _ADDRESS.search(chunk):
            yield chunk
        elif chunk.lower() in _FUSED and chunk[3:].lower() in self._words:
            yield from (chunk[:3], chunk[3:])
        else:
            yield from self._pieces(chunk)
        yield from reversed(after)

    def _ending(self, chunk: str, may_end: bool) -> re.Match[str] | None:
        mark = _CLOSING.search(chunk)
        if not (mark and self._spelled(mark[0], 1)):
            return self._clitic(chunk)
        stem = chunk[: mark.start()]
        is_initial = len(stem) == 1 and stem.isupper() and stem != "I"
        is_abbreviation = is_initial or re.fullmatch(r"(?:[^\W\d]{1,2}\.)+[^\W\d]", stem)
        is_word = may_end or stem in self._words or not stem.isalpha()
        return mark if mark[0] != "." or (is_word and not is_abbreviation) else None

    def _clitic(self, chunk: str) -> re.Match[str] | None:
        found = _CLITIC.search(chunk)
        is_clitic = found and found.start() and self._spelled(found[0].lower(), 1)
        return found if is_clitic else None

    def _spelled(self, mark: str, side: int) -> str | None:
        """The mark as the grammar has it, if it does."""
        straight = mark.translate(_STRAIGHT)
        spellings = (
            mark,
            _SPELLINGS.get(mark, (mark, mark))[side],
            straight,
            mark.replace("'", "’"),
        )
        return next((spelling for spelling in spellings if spelling in self._words), None)

    def _pieces(self, chunk: str) -> Iterator[str]:
        parts = _INNER.split(chunk)
        marks = [self._spelled(mark, 1) for mark in parts[1::2]]
        if marks and all(marks):
            for part, mark in zip(parts[::2], [*marks, None], strict=True):
                yield from self._split(part, False)
                yield from [mark] if mark else []
        elif (prefixes := self._prefixes) is None or chunk.partition("-")[0].lower() in prefixes:
            yield from [chunk] if chunk else []
        else:
            yield from filter(None, _HYPHEN.split(chunk))

    @cached_property
    def _prefixes(self) -> set[str] | None:
        """What stays joined by a hyphen, such as "non". None if all does."""
        joined = [word.partition("-")[0].lower() for word in self._words if _HYPHEN.search(word)]
        if "-" not in self._words or len(joined) > _FEW_HYPHENATED * len(self._words):
            return None
        return {prefix for prefix, count in Counter(joined).items() if count > 1}
