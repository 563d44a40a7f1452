"""The queries that Earley answers. A chart object is light: a thread keeps only its last sets."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from pcfgc.arrays import Ints, floats, ints, max_by
from pcfgc.forest.packed import empty_ways, ways_of_rows
from pcfgc.plugin import Best, Chart, Failure, Forest, Item, Lattice, LimitError, Way
from pcfgc_earley.backtrace import backtrace
from pcfgc_earley.engine import LEAD, SECONDS_A_STEP, Engine
from pcfgc_earley.layout import POSITION, REACHED, START, STEPS, SYMBOL, WANTED, Sets
from pcfgc_earley.sets import fill_sets, more_rows
from pcfgc_earley.ways import UNFOLD, Filled

Answer = TypeVar("Answer")

_LONGEST_KEPT = 50_000
"""The sets of a longer sentence make way for its tree."""


class EarleyChart(Chart):
    def __init__(self, engine: Engine, lattice: Lattice) -> None:
        super().__init__(engine.grammar, lattice)
        self._engine = engine
        self._least_rows = 0
        self._has_parsed = False

    def cost(self, rival: float) -> float:
        """Only parsing tells whether Earley stays near linear: it goes on while well ahead."""
        length, budget = self.lattice.length, rival / LEAD / SECONDS_A_STEP
        if rival == math.inf:
            return 1e300
        if self._engine.least_cost(length) > rival:
            return math.inf
        try:
            sets = self._best(budget).sets
        except LimitError:
            return math.inf
        return (
            float(sets.counts[STEPS] * SECONDS_A_STEP)
            if sets.counts[POSITION] > length
            else math.inf
        )

    def ways(self, item: Item) -> list[Way]:
        symbol = int(self._engine.view.local[item.symbol])
        if symbol < 0 or not 0 <= item.start < item.end <= self.lattice.length:
            return empty_ways(self.grammar, item) if item.start == item.end else []
        rows = self._read(lambda chart: UNFOLD.ways(chart, symbol, item.start, item.end))
        return ways_of_rows(rows, self.lattice, self._as_items)

    def forest(self, k: int | None = None) -> Forest:
        root, length = self._engine.tables.start, self.lattice.length
        if length == 0:
            return super().forest()
        steps = 100 * length * min(k or math.inf, length, 20)
        found = self._read(lambda chart: UNFOLD(chart, root, length, k, steps, self.memory_limit))
        return Forest(self.grammar, self.lattice, self._as_items(found.items), *found[1:])

    def best_string(self) -> Best:
        sets = self._best().sets
        self._has_parsed = True
        if (root := self._root(sets, self.lattice.length)) < 0:
            return Best(floats([-math.inf]), ints([]), ints([0, 0]))
        score, string = sets.item_scores[root], self._read(backtrace)
        if self.lattice.length > _LONGEST_KEPT:
            self._engine.latest.own["best"] = None
        return Best(floats([score]), string, ints([0, len(string)]))

    def total(self) -> float:
        if self.lattice.length == 0:
            return super().total()
        sets = self._fill(summing=True).sets
        root = self._root(sets, self.lattice.length)
        return float(sets.item_scores[root]) if root >= 0 else -math.inf

    def failure(self) -> Failure | None:
        engine, grammar = self._engine, self.grammar
        # Where another backend did the parsing, a better message is worth only so much.
        length = self.lattice.length
        counts = self._best(math.inf if self._has_parsed else 1e7 + 1e3 * length).sets.counts
        if counts[POSITION] <= length:
            return None
        position = int(counts[REACHED])
        sets = self._fill(open_at=position).sets
        first, last = sets.first_goal[position : position + 2]
        symbols = engine.view.symbols[sets.goals[first:last, WANTED]]
        rules = engine.tables.word_id[np.isin(grammar.lhs[engine.tables.word_id], symbols)]
        peaks = max_by(grammar.first_child[rules], grammar.weights[rules], len(grammar.symbols))
        expected = np.argsort(-peaks, kind="stable")[: (peaks > -np.inf).sum()]
        could_end = (
            self._root(sets, position) >= 0 if position else bool((grammar.arity == 0).any())
        )
        return Failure(position, expected.tolist(), could_end)

    def _root(self, sets: Sets, end: int) -> int:
        first, last = sets.first_item[end : end + 2]
        items, root = sets.items[first:last], self._engine.tables.start
        found = np.flatnonzero((items[:, SYMBOL] == root) & (items[:, START] == 0))
        return int(first + found[0]) if len(found) else -1

    def _as_items(self, items: Ints) -> Ints:
        items[:, 0] = self._engine.view.symbols[items[:, 0]]
        return items

    def _read(self, read: Callable[[Filled], Answer | None]) -> Answer:
        """Reading restores the items that chains passed over, which may take larger sets."""
        while (answer := read(chart := self._best())) is None:
            self._least_rows = more_rows(chart.sets, 2, self.memory_limit)
            self._engine.latest.own["best"] = None
        self._has_parsed = True
        return answer

    def _best(self, budget: float = math.inf) -> Filled:
        latest = self._engine.latest.own.get("best")
        if latest and latest[0] is self.lattice:
            return latest[1]  # type: ignore[no-any-return]
        self._engine.latest.own["best"] = latest = None
        chart = self._fill(budget=budget)
        if chart.sets.counts[POSITION] > self.lattice.length:
            self._engine.latest.own["best"] = (self.lattice, chart)
        return chart

    def _fill(self, **how: Any) -> Filled:
        return fill_sets(self._engine, self.lattice, self.memory_limit, self._least_rows, **how)
