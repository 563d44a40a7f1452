"""The CYK chart as people read it: every constituent that can be built, in a parse or not."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from attrs import frozen

from pcfgc.diagnostics import LimitError
from pcfgc.parser import Parser
from pcfgc.plugin import LEAF, Grammar, Item, Pass, Rewrite
from pcfgc.render.escaping import one_line
from pcfgc.render.layout import padded, text_width
from pcfgc.render.terminal import WIDTH
from pcfgc.result import Result
from pcfgc.weights import write_weight

MOST_TOKENS = 60
MOST_SHOWN = 8
"""Entries drawn in one cell."""


class Entry(NamedTuple):
    """A label in a cell, with the log weight of its best tree. `item` is what has that tree."""

    label: str
    logprob: float
    in_best: bool
    is_helper: bool
    item: Item


class Step(NamedTuple):
    """A way to build an item: a compiled rule's log weight, and each child's best."""

    logprob: float
    rule_weight: float
    children: list[tuple[Item, float]]


class CykChart:
    """`cells[start, end]` lists entries: the best tree's, then the heaviest, and helpers last.

    Symbols with one label share an entry, unless `symbols` asks for their full names.
    """

    def __init__(self, result: Result, symbols: bool = False) -> None:
        if len(result.tokens) > MOST_TOKENS:
            raise LimitError(f"a chart is drawn for at most {MOST_TOKENS} tokens")
        self.tokens, self.shows_helpers = result.tokens, symbols
        (self._chart,) = _viewer(result.parser).charts(result.lattice)
        self.grammar = grammar = self._chart.grammar
        items = self._chart.items()
        self._weights = dict(items) | {
            Item(arc.terminal, arc.start, arc.end): arc.weight for arc in result.lattice.arcs
        }
        names = [
            symbol.name if symbols or symbol.hidden else symbol.label for symbol in grammar.symbols
        ]
        best = _best_nodes(result, symbols)
        cells: dict[tuple[int, int], dict[tuple[str, bool], Entry]] = {}
        for item, weight in sorted(items, key=lambda pair: -pair[1]):
            symbol, start, end = item
            if symbol != grammar.start and start < end:
                label, hidden = key = names[symbol], grammar.symbols[symbol].hidden
                if key not in (cell := cells.setdefault((start, end), {})):
                    in_best = not hidden and (label, start, end) in best
                    cell[key] = Entry(label, weight, in_best, hidden, item)
        self.cells = {
            span: sorted(cell.values(), key=lambda entry: (entry.is_helper, not entry.in_best))
            for span, cell in sorted(cells.items())
        }

    def steps(self, item: Item, most: int) -> tuple[list[Step], int]:
        """The best few ways to build an item, and how many there are in all."""
        rule_weights, steps = self.grammar.best_weights, []
        for rule, children in self._chart.ways(item):
            weights = [self._weights[child] for child in children]
            own = float(rule_weights[rule])
            steps.append(Step(own + sum(weights), own, list(zip(children, weights, strict=True))))
        return heapq.nlargest(most, steps, key=lambda step: step.logprob), len(steps)

    def draw(self, width: int = WIDTH) -> str:
        """Rows are starts and columns are ends. Columns that pass `width` go on below."""
        if not self.tokens:
            return "(the empty sentence has an empty chart)"
        columns = [self._column(end) for end in range(1, len(self.tokens) + 1)]
        bands: list[list[_Column]] = []
        used = width
        for column in columns:
            if (used := used + column.width + 3) > width:
                bands.append([])
                used = column.width + 4
            bands[-1].append(column)
        return "\n\n".join("\n".join(_band(band)) for band in bands)

    def __str__(self) -> str:
        return self.draw()

    def _repr_html_(self) -> str:
        from pcfgc.render.notebook import triangle_html

        return triangle_html(self)

    def _column(self, end: int) -> "_Column":
        word, cells = one_line(self.tokens[end - 1]), []
        for start in range(end):
            entries = self.cells.get((start, end), [])
            entries = [entry for entry in entries if self.shows_helpers or not entry.is_helper]
            lines = [
                f"{one_line(entry.label)}{'*' * entry.in_best} {write_weight(entry.logprob, 3)}"
                for entry in entries[:MOST_SHOWN]
            ]
            more = len(entries) - len(lines)
            cells.append([f"[{start},{end}]", *lines, *[f"+{more} more"] * bool(more)])
        return _Column(word, cells, max(map(text_width, [word, *(x for c in cells for x in c)])))


@frozen
class _EverySymbol(Pass):
    """Put a new start above every symbol, so that no later pass folds one away.

    `unit-cycles`, for one, would keep only the members by which a cycle is entered.
    """

    name = "every-symbol"

    def apply(self, grammar: Grammar) -> Grammar:
        new = Rewrite(grammar)
        new.start = new.symbol("any")
        for symbol in np.flatnonzero(grammar.analysis.useful & ~grammar.is_terminal).tolist():
            if symbol == grammar.start or not grammar.symbols[symbol].hidden:
                new.add(new.start, [symbol])
        return new.finish()


_VIEWERS: WeakKeyDictionary[Parser, Parser] = WeakKeyDictionary()


def _viewer(parser: Parser) -> Parser:
    if parser not in _VIEWERS:
        _VIEWERS[parser] = Parser(
            parser.grammar,
            "cyk",
            [*parser.passes, _EverySymbol()],
            plugins=parser.plugins,
            memory_limit=parser.memory_limit,
        )
    return _VIEWERS[parser]


def _best_nodes(result: Result, symbols: bool) -> set[tuple[str, int, int]]:
    """In positions of the lattice, where one leaf may take several."""
    if result.best is None:
        return set()
    tree = result.best.tree.with_symbols() if symbols else result.best.tree
    derivation = result.best.derivation
    places = [0, *result.lattice.ends[derivation[derivation >= LEAF] - LEAF].tolist()]
    return {(label, places[start], places[end]) for label, start, end in tree.constituents()}


class _Column(NamedTuple):
    word: str
    cells: list[list[str]]
    width: int


_JOINTS = " ╶╴─╷┌┐┬╵└┘┴│├┤┼"  # by the bits up, down, left and right


def _band(columns: list[_Column]) -> Iterator[str]:
    """The rows of some adjacent columns, with lines around the cells that exist."""

    def has(row: int, column: int) -> bool:
        return 0 <= column < len(columns) and 0 <= row < len(columns[column].cells)

    yield " ".join(f"  {padded(column.word, column.width)}" for column in columns).rstrip()
    for row in range(len(columns[-1].cells) + 1):
        border = ""
        for index in range(len(columns) + 1):
            above, below = [(has(r, index - 1), has(r, index)) for r in (row - 1, row)]
            left, right = above[0] or below[0], above[1] or below[1]
            border += _JOINTS[8 * any(above) + 4 * any(below) + 2 * left + right]
            if index < len(columns):
                border += ("─" if right else " ") * (columns[index].width + 2)
        yield border
        cells = [column.cells[row] if row < len(column.cells) else [] for column in columns]
        for line in range(max(map(len, cells))):
            yield (
                "".join(
                    f"{'│' if cell else ' '} {padded(''.join(cell[line : line + 1]), column.width)} "
                    for cell, column in zip(cells, columns, strict=True)
                )
                + "│"
            )
