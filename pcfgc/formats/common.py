"""Small things that several readers need."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence

from pcfgc.plugin import Diagnostic, GrammarBuilder, Place

_MOST_ERRORS = 50


def enough_errors(builder: GrammarBuilder) -> bool:
    """A file in the wrong format has an error on every line, and the first few say it all."""
    return len(builder.diagnostics) >= _MOST_ERRORS


def warn(
    builder: GrammarBuilder, code: str, message: str, place: Place, hint: str | None = None
) -> None:
    builder.diagnostics.append(Diagnostic("warning", code, message, builder.span(place), hint))


def set_starts(builder: GrammarBuilder, starts: Sequence[tuple[int, float | None, Place]]) -> None:
    """Start from any of these symbols, each with its log weight or with none."""
    symbol, weight, place = starts[0]
    if len(starts) == 1 and weight != -math.inf:
        builder.start, builder.scale = symbol, weight or 0.0
        return
    builder.start = builder.hidden_symbol("START", place)
    for symbol, weight, place in starts:
        builder.add(builder.start, [symbol], weight, place)


class Offsets:
    """Turns offsets into a text into lines and columns."""

    def __init__(self, text: str, file: int = 0) -> None:
        self._file = file
        self._starts = [0, *(found.end() for found in re.finditer("\n", text))]

    def place(self, offset: int, length: int = 1) -> Place:
        line = bisect_right(self._starts, offset)
        return (self._file, line, offset - self._starts[line - 1] + 1, length)
