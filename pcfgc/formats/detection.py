"""Tells formats apart by lines from all over a file, however long it is."""

import re
from functools import cached_property, lru_cache
from itertools import islice

from pcfgc.formats.lines.layout import (
    ARROWS,
    ELISIONS,
    LAST,
    NONE,
    Layout,
    bare_tokens,
    find_layout,
    head_pattern,
    is_fraction,
)
from pcfgc.formats.lines.splitting import content_lines
from pcfgc.plugin import GrammarError, Source, read_grammar

_STRETCHES, _STRETCH = 12, 600
_LONGEST = 5000  # characters in a line

_ARROWED = re.compile(r"\s*[^\s:=]+\s*(?:-->|->|→|::=)")
_DIRECTIVE = re.compile(r"^\s*%\s*(?!start\b)[a-z-]+(?:[ \t]+(?!-+>|→)\S|[ \t]*$)", re.MULTILINE)
_WEIGHTED = re.compile(r"(?>.*?(?:->|→|::=))[^#]*\[[0-9.e/ +-]+\]\s*(?:$|[|#\\])")
# Of the DSL. A word whose closing quote is missing counts, so that the DSL says so.
_TERMINAL = re.compile(
    r"""(?<![^\s>→=(|])(?:(?:re)?"[^\s"]|" +"|'[^'\n]*[^'\s]'(?!\w)|<[^\s<>=-]+>)"""
)

UNSURE = 0.5
"""What both the DSL and another format score when a file could be either."""
LIKELY = 0.8


class Sample:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = [line.text for line in content_lines(text)]

    @cached_property
    def arrow_share(self) -> float:
        """The share of lines that begin like `A ->`."""
        return sum(bool(_ARROWED.match(line)) for line in self.lines) / max(len(self.lines), 1)

    @cached_property
    def has_directive(self) -> bool:
        """Of the DSL. Other formats borrow `%start` alone."""
        return bool(_DIRECTIVE.search(self.text))

    @cached_property
    def has_dsl_weights(self) -> bool:
        return any(map(_WEIGHTED.match, self.lines))

    @cached_property
    def quoting_lines(self) -> int:
        """How many lines have what the DSL takes for a terminal."""
        return sum(bool(_TERMINAL.search(line.partition(" # ")[0])) for line in self.lines)

    @cached_property
    def layout(self) -> Layout | None:
        return find_layout(self.lines)

    @cached_property
    def bare_words(self) -> int:
        """How many names look like words without quotes: not capitals, and never rewritten."""
        arrows, weights, _ = self.layout or Layout(ARROWS, NONE)
        matches = map(head_pattern(arrows, weights).match, self.lines)
        heads = [match.groups() for match in matches if match]
        names = bare_tokens([body.partition(" # ")[0] for _, _, body in heads])
        names -= {left for _, left, _ in heads}
        return sum(name[0].isalpha() and not name[:2].isupper() and name != "ε" for name in names)


def sample_of(text: str) -> Sample:
    if len(text) > _STRETCHES * _STRETCH:
        step, stretches, end = (len(text) - _STRETCH) // (_STRETCHES - 1), [], 0
        for middle in range(0, step * _STRETCHES, step):
            start = max(end, text.rfind("\n", 0, middle) + 1)
            end = max(end, text.find("\n", middle + _STRETCH) + 1 or len(text))
            stretches += [line for line in text[start:end].split("\n") if len(line) < _LONGEST]
        text = "\n".join(stretches)
    return _sample(text)


_sample = lru_cache(1)(Sample)  # every format asks about the same file in turn


def is_dsl(source: Source) -> bool:
    """Whether a file has terminals and no errors in the DSL. Such a file keeps that meaning."""
    if not (sample_of(source.text).arrow_share and _TERMINAL.search(source.text)):
        return False
    try:
        read_grammar(source.text, source.name, source.encoding)
    except GrammarError:
        return False
    return True


def dsl_doubt(source: Source, layout: Layout) -> float:
    """How sure it is that a file with this layout is not the DSL, whose words have quotes."""
    sample = sample_of(text := source.text)
    is_dsl_like = layout.weights in (NONE, "[", "#") or (
        layout.weights == LAST and not any(is_fraction(line.split()[-1]) for line in sample.lines)
    )
    if not (is_dsl_like and sample.arrow_share) or all(line[0] in "<|" for line in sample.lines):
        return 0.0 if sample.quoting_lines and is_dsl(source) else LIKELY
    if layout.weights == "#":
        quoted, bare = sample.quoting_lines, sample.bare_words
        if sample.has_dsl_weights or "%start" in sample.text or (quoted and 2 * bare <= quoted):
            return 0.0
        return UNSURE if quoted and bare <= 2 * quoted else LIKELY
    if 10 * sample.quoting_lines > len(sample.lines):
        return 0.0
    if len(list(islice(_TERMINAL.finditer(text), 1000))) == 1000:
        return 0.0
    if not _TERMINAL.search(text):
        return LIKELY * (not _DIRECTIVE.search(text))
    whole = Sample(text)  # the words may all be in one place
    elided = sum(line.count(word) for line in whole.lines for word in ELISIONS)
    is_bare = whole.bare_words > 20 * (whole.quoting_lines - elided) or not whole.quoting_lines
    return LIKELY * (is_bare and not whole.has_directive)
