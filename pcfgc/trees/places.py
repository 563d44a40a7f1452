"""Where a tree's nodes and leaves stand in their sentence, worked out when first asked for."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from pcfgc.support.files import composed

_CHUNK = re.compile(r"\s*(\S*)")


class Extent(NamedTuple):
    """`tokens[start:end]`, which are `text[low:high]`."""

    start: int
    end: int
    low: int
    high: int
    text: str

    def after(self) -> "Extent":
        """The point where it ends."""
        return Extent(self.end, self.end, self.high, self.high, self.text)

    def through(self, last: "Extent") -> "Extent":
        return Extent(self.start, last.end, self.low, last.high, self.text)


START = Extent(0, 0, 0, 0, "")


class TypedText:
    """A sentence as it was typed, and its tokens. Tokens that come alone are joined by spaces.

    `offsets` and `spans`, where a lexer gives them, are as in a `Scan` of the composed text.
    """

    def __init__(
        self,
        tokens: Sequence[str],
        text: str | None = None,
        offsets: Sequence[int] | None = None,
        spans: Mapping[tuple[int, int, int], tuple[int, int]] | None = None,
    ) -> None:
        self.tokens, self.given, self._offsets, self._spans = tokens, text, offsets, spans

    @cached_property
    def text(self) -> str:
        return " ".join(self.tokens) if self.given is None else self.given

    def extent(self, start: int, end: int, terminal: int = -1) -> Extent:
        """Of one or more tokens, read as this terminal."""
        lows, highs = self._bounds
        low, high = lows[start], highs[end - 1]
        if self._spans:
            low, high = self._spans.get((start, end, terminal), (low, high))
        if self._shifts:
            low, high = self._as_typed(low), self._as_typed(high)
        return Extent(start, end, low, high, self.text)

    @cached_property
    def _bounds(self) -> tuple[Sequence[int], Sequence[int]]:
        if self._offsets is None:
            return _align(self.tokens, composed(self.text))
        pairs = zip(self._offsets, self.tokens, strict=True)
        return self._offsets, [offset + len(token) for offset, token in pairs]

    @cached_property
    def _shifts(self) -> list[tuple[int, int]]:
        """From each of these places in the composed text on, how far ahead the typed one is."""
        shifts, shift = [], 0
        if not unicodedata.is_normalized("NFC", self.text):
            import regex

            for letter in regex.finditer(r"\X", self.text):
                if change := len(letter[0]) - len(composed(letter[0])):
                    shift += change
                    shifts.append((letter.end() - shift, shift))
        return shifts

    def _as_typed(self, place: int) -> int:
        passed = bisect_right(self._shifts, place, key=lambda shift: shift[0])
        return place + (self._shifts[passed - 1][1] if passed else 0)


def _align(tokens: Sequence[str], text: str) -> tuple[list[int], list[int]]:
    """Where the tokens start and end. A tokenizer may drop characters, or respell a token."""
    lows, highs, high = [], [], 0
    for place, token in enumerate(tokens):
        low, edge = _CHUNK.match(text, high, high + 1000).span(1)  # type: ignore[union-attr]
        if text.startswith(token, low):
            high = low + len(token)
        elif (found := text.find(token, low, edge + 1000)) >= 0 and _is_dropped(
            text[low:found], token
        ):
            low, high = found, found + len(token)
        else:
            following = tokens[place + 1] if place + 1 < len(tokens) else " "
            high = found if (found := text.find(following, low + 1, edge)) >= 0 else edge
        lows.append(low)
        highs.append(high)
    return lows, highs


def _is_dropped(between: str, token: str) -> bool:
    """A word that turns up later was not respelled; a mark may be another of its kind."""
    return between.isspace() or (token[:1].isalnum() and token not in between.lower())


class Layout:
    """The nodes of some trees, which each know only this and their own number.

    Leaves are numbered from 0 and nodes after them, children first. Node n has the children
    `children[ends[n - 1]:ends[n]]`, and the symbol and name `kinds[rules[n]]`. One without leaves
    stands after the leaf `after[n]`, which is -1 at the start of a sentence.
    """

    def __init__(
        self,
        kinds: Callable[[int], tuple[str, str | None]],
        columns: Sequence[Any],
        leaves: int,
        extent_of: Callable[[int], Extent],
    ) -> None:
        self._kinds, self._columns, self._leaves = kinds, columns, leaves
        self._extent_of = extent_of

    @cached_property
    def _rules(self) -> list[int]:
        return _listed(self._columns[0])

    @cached_property
    def _shape(self) -> tuple[list[int], list[int], list[int]]:
        _, ends, children, after = self._columns
        return [0, *_listed(ends)], _listed(children), _listed(after)

    @cached_property
    def _edges(self) -> tuple[list[int], list[int]]:
        """For each leaf and node, its first and last leaf; or -1."""
        (ends, children, _), firsts = self._shape, list(range(self._leaves))
        lasts = firsts.copy()
        for low, high in pairwise(ends):
            while low < high and firsts[children[low]] < 0:
                low += 1
            while low < high and lasts[children[high - 1]] < 0:
                high -= 1
            firsts.append(firsts[children[low]] if low < high else -1)
            lasts.append(lasts[children[high - 1]] if low < high else -1)
        return firsts, lasts

    def kind(self, node: int) -> tuple[str, str | None]:
        return self._kinds(self._rules[node])

    def extent(self, node: int) -> Extent:
        first, last = (edge[self._leaves + node] for edge in self._edges)
        if first < 0:
            before = self._shape[2][node]
            return self._extent_of(before).after() if before >= 0 else START
        return self._extent_of(first).through(self._extent_of(last))

    def leaf_extents(self, node: int) -> list[Extent]:
        """Those of the node's own words."""
        ends, children, _ = self._shape
        own = children[ends[node] : ends[node + 1]]
        return [self._extent_of(child) for child in own if child < self._leaves]


class Facts(NamedTuple):
    """A layout of one node, with its answers at hand."""

    symbol: str
    name: str | None
    own: Extent | None = None
    words: Sequence[Extent] = ()

    def kind(self, node: int) -> tuple[str, str | None]:
        return self.symbol, self.name

    def extent(self, node: int) -> Extent | None:
        return self.own

    def leaf_extents(self, node: int) -> Sequence[Extent]:
        return self.words


def _listed(column: Any) -> list[int]:
    return column if isinstance(column, list) else column.tolist()
