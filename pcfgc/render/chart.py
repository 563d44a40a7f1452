"""The CYK chart as people read it: every constituent that can be built, in a parse or not."""

import heapq
import math
from typing import NamedTuple

import numpy as np

from pcfgc.forest.packed import Item
from pcfgc.parsing.result import Result, sentence_of
from pcfgc.render.chart_parser import ChartParser
from pcfgc.render.terminal import WIDTH
from pcfgc.render.triangle import Column, draw_triangle
from pcfgc.support.diagnostics import LimitError
from pcfgc.support.escaping import one_line
from pcfgc.support.weight_text import write_weight

MOST_TOKENS = 60
MOST_PLACES = 5_000_000
"""Cells times nonterminals: the most items that there could be."""
MOST_WAYS = 2_000_000
"""Summed over for a chart of inside weights."""
MOST_SHOWN = 8
"""Entries drawn in one cell."""


class Entry(NamedTuple):
    """A label in a cell, with its best or inside log weight. `item` is its heaviest symbol's."""

    label: str
    logprob: float
    in_best: bool
    is_hidden: bool
    item: Item


class Step(NamedTuple):
    """A way to build an item: its log weight, its rule's, and each child's best."""

    logprob: float
    rule_weight: float
    children: list[tuple[Item, float]]


class CykChart:
    """`cells[start, end]` lists entries: the best tree's, then the heaviest, and hidden ones last.

    Symbols with one label share an entry, unless `symbols` asks for their full names. With
    `inside`, an entry has the sum over its trees in place of the best one's weight.
    """

    def __init__(self, result: Result, symbols: bool = False, inside: bool = False) -> None:
        if len(result.tokens) > MOST_TOKENS:
            raise LimitError(f"a chart is drawn for at most {MOST_TOKENS} tokens")
        self.tokens, self._draws_hidden = result.tokens, symbols
        self._parser = ChartParser.of(sentence_of(result).engine)
        cell_count = len(result.tokens) * (len(result.tokens) + 1) // 2
        if cell_count * self._parser.nonterminals > MOST_PLACES:
            raise LimitError(f"a chart is drawn for at most {MOST_PLACES:,} cells times symbols")
        lattice = sentence_of(result).lattice
        (self._chart,) = self._parser.engine.charts(lattice)
        self.grammar, items = self._chart.grammar, self._chart.items()
        self.inside = inside
        self._weights = {Item(arc.terminal, arc.start, arc.end): arc.weight for arc in lattice.arcs}
        items = self._summed([item for item, _ in items]) if inside else items
        self._weights |= items
        keys = [
            (symbol.name if symbols or symbol.hidden else symbol.label, symbol.hidden)
            for symbol in self._parser.symbols
        ]
        best = _best_nodes(result, symbols)
        cells: dict[tuple[int, int], dict[tuple[str, bool], Entry]] = {}
        for item, weight in sorted(items, key=lambda pair: -pair[1]):
            symbol, start, end = item
            if symbol < len(keys) and start < end:
                label, hidden = key = keys[symbol]
                if key not in (cell := cells.setdefault((start, end), {})):
                    in_best = not hidden and (label, start, end) in best
                    cell[key] = Entry(label, weight, in_best, hidden, item)
                elif inside:
                    total = float(np.logaddexp(cell[key].logprob, weight))
                    cell[key] = cell[key]._replace(logprob=total)
        self.cells = {
            span: sorted(cell.values(), key=lambda entry: (entry.is_hidden, not entry.in_best))
            for span, cell in sorted(cells.items())
        }

    def _summed(self, items: list[Item]) -> list[tuple[Item, float]]:
        """The inside algorithm. A backend's own covers only the items that are in some parse."""
        sums, weights, spent = dict(self._weights), self.grammar.weights.tolist(), 0
        level = self.grammar.analysis.unit_components[1].tolist()
        for item in sorted(items, key=lambda item: (item.end - item.start, level[item.symbol])):
            ways = list(self._chart.ways(item))
            if (spent := spent + len(ways)) > MOST_WAYS:
                raise LimitError(f"a chart of inside weights sums at most {MOST_WAYS:,} ways")
            terms = [weights[rule] + sum(map(sums.__getitem__, below)) for rule, below in ways]
            sums[item] = float(np.logaddexp.reduce(terms, initial=-math.inf))
        return [(item, sums[item]) for item in items]

    def weight_text(self, logprob: float) -> str:
        return write_weight(logprob, 3) if self.grammar.is_weighted else ""

    def shown(self, start: int, end: int) -> tuple[list[Entry], int]:
        """The entries that a drawing has room for in a cell, and how many more there are."""
        entries = self.cells.get((start, end), [])
        entries = [entry for entry in entries if self._draws_hidden or not entry.is_hidden]
        return entries[:MOST_SHOWN], max(len(entries) - MOST_SHOWN, 0)

    def steps(self, item: Item, most: int) -> tuple[list[Step], int]:
        """The best few ways to build an item, and how many there are in all."""
        known = self._weights
        ways = [
            (own + sum(map(known.__getitem__, children)), own, children)
            for own, children in self._parser.ways(self._chart, item, self.inside)
            if children[0] in known
        ]
        steps = [
            Step(logprob, own, [(child, known[child]) for child in children])
            for logprob, own, children in heapq.nlargest(most, ways)
        ]
        return steps, len(ways)

    def draw(self, width: int = WIDTH) -> str:
        """A row for each start, and a column for each end, under its word."""
        columns = [
            Column(one_line(word), [self._lines(start, end) for start in range(end)])
            for end, word in enumerate(self.tokens, 1)
        ]
        return draw_triangle(columns, width) or "(the empty sentence has an empty chart)"

    def __str__(self) -> str:
        return self.draw()

    def _repr_html_(self) -> str:
        from pcfgc.render.notebook import triangle_html

        return triangle_html(self)

    def _lines(self, start: int, end: int) -> list[str]:
        entries, more = self.shown(start, end)
        lines = [
            f"{one_line(label)}{'*' * in_best} {self.weight_text(logprob)}".rstrip()
            for label, logprob, in_best, _, _ in entries
        ]
        return [f"[{start},{end}]", *lines, *[f"+{more} more"] * bool(more)]


def _best_nodes(result: Result, symbols: bool) -> set[tuple[str, int, int]]:
    if result.best is None:
        return set()
    tree = result.best.tree.with_symbols() if symbols else result.best.tree
    return set(tree.constituents())
