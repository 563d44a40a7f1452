"""Running text: where its sentences are, and their corrections by line and column."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from attrs import frozen

from pcfgc.repair.correction import Correction
from pcfgc.repair.typesetting import locate, manner_of

_STOPS = frozenset(".?!…。？！")
_QUOTES = frozenset("\"'")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_FENCE = re.compile(r"\s*(```|~~~)")
_MARKER = re.compile(r"\s*(?:[-*+•>]|#+|\d{1,3}[.)])\s+")
_FULL_LINE = 0.6


class Passage(NamedTuple):
    """A sentence's correction, and the place in the whole text where the sentence starts."""

    start: int
    correction: Correction


@frozen(slots=False)
class Prose:
    """What `Corrector.correct_prose` returns. `text` has its accents composed."""

    text: str
    passages: list[Passage]

    @property
    def repaired(self) -> str:
        """The text with every edit made, and all else as it was."""
        parts, end = [], 0
        for start, correction in self.passages:
            if correction.edits and correction.repaired is not None:
                parts += [self.text[end:start], correction.repaired]
                end = start + len(correction.text)
        return "".join([*parts, self.text[end:]])

    @property
    def has_faults(self) -> bool:
        """Whether a sentence needs mending. One that only could not be analysed does not."""
        corrections = (passage.correction for passage in self.passages)
        return any(each.edits or (each.error and each.analysed is None) for each in corrections)

    def place(self, offset: int) -> tuple[int, int]:
        """The line and the column of a character, both from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def records(self) -> Iterator[dict[str, Any]]:
        """What `correct --prose --format jsonl` writes."""
        for start, correction in self.passages:
            record = correction.record()
            for part, offset in [(record, 0), *((edit, edit["start"]) for edit in record["edits"])]:
                part["line"], part["column"] = self.place(start + offset)
            yield record

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer(r"\r\n?|\n", self.text))]


def sentence_spans(text: str, tokenize: Callable[[str], list[str]]) -> Iterator[tuple[int, int]]:
    """A sentence ends with its block, or at a stop that the tokenizer has made a token."""
    for low, high in _blocks(text):
        words = tokenize(text[low:high])
        if not (spans := locate(words, text[low:high])):
            yield from [(low, high)] * bool(words)
            continue
        first, stop = 0, ""
        for place, (word, (start, _)) in enumerate(zip(words, spans, strict=True)):
            touches = place > 0 and start == spans[place - 1][1]
            if stop and touches and (word in _QUOTES or manner_of(word) == "closes"):
                continue
            if stop and not (touches and stop.isascii()) and (stop == "." or not word[0].islower()):
                yield low + spans[first][0], low + spans[place - 1][1]
                first = place
            stop = word if set(word) <= _STOPS else ""
        yield low + spans[first][0], low + spans[-1][1]


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    """Paragraphs, headings and the items of lists, without their markers."""
    for lines in _paragraphs(text):
        start, width = None, max(len(line[0].rstrip()) for line in lines)
        for line, following in zip(lines, [*lines[1:], None], strict=True):
            if start is None:
                marker = _MARKER.match(line[0])
                start = line.start() + (marker.end() if marker else 0)
            if following is None or _ends_block(line[0], following[0], width):
                yield start, line.end()
                start = None


def _ends_block(line: str, following: str, width: int) -> bool:
    """A line that was only wrapped is nearly full, or the next goes on in lower case."""
    if line.startswith("#") or _MARKER.match(following):
        return True
    return len(line.rstrip()) < _FULL_LINE * width and not following.lstrip()[0].islower()


def _paragraphs(text: str) -> Iterator[list[re.Match[str]]]:
    """Runs of lines that hold words. Fenced code is left out."""
    lines: list[re.Match[str]] = []
    is_code = False
    for line in _LINE.finditer(text):
        is_fence = bool(_FENCE.match(line[0]))
        is_code ^= is_fence
        if not (is_code or is_fence) and any(map(str.isalnum, line[0])):
            lines.append(line)
        elif lines:
            yield lines
            lines = []
