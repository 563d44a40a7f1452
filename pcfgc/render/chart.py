"""The CYK chart as people read it: every constituent that can be built, in a parse or not."""

import heapq
from typing import NamedTuple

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
MOST_SHOWN = 8
"""Entries drawn in one cell."""


class Entry(NamedTuple):
    """A label in a cell, with the log weight of its best tree. `item` is what has that tree."""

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

    Symbols with one label share an entry, unless `symbols` asks for their full names.
    """

    def __init__(self, result: Result, symbols: bool = False) -> None:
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
        self._weights = dict(items) | {
            Item(arc.terminal, arc.start, arc.end): arc.weight for arc in lattice.arcs
        }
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
        self.cells = {
            span: sorted(cell.values(), key=lambda entry: (entry.is_hidden, not entry.in_best))
            for span, cell in sorted(cells.items())
        }

    def steps(self, item: Item, most: int) -> tuple[list[Step], int]:
        """The best few ways to build an item, and how many there are in all."""
        known = self._weights
        ways = [
            (own + sum(map(known.__getitem__, children)), own, children)
            for own, children in self._parser.ways(self._chart, item)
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
        entries = self.cells.get((start, end), [])
        entries = [entry for entry in entries if self._draws_hidden or not entry.is_hidden]
        lines = [
            f"{one_line(entry.label)}{'*' * entry.in_best} {write_weight(entry.logprob, 3)}"
            for entry in entries[:MOST_SHOWN]
        ]
        more = len(entries) - len(lines)
        return [f"[{start},{end}]", *lines, *[f"+{more} more"] * bool(more)]


def _best_nodes(result: Result, symbols: bool) -> set[tuple[str, int, int]]:
    if result.best is None:
        return set()
    tree = result.best.tree.with_symbols() if symbols else result.best.tree
    return set(tree.constituents())
