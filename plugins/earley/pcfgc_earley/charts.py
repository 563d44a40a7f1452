"""The queries that Earley answers. A chart object is light: a thread keeps only its last sets."""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from pcfgc.arrays import Ints, group_by, max_by
from pcfgc.forest import empty_ways, ways_of_rows
from pcfgc.kernels.containers import empty_table
from pcfgc.plugin import Chart, Failure, Forest, Item, Lattice, LimitError, Way
from pcfgc_earley.engine import Engine
from pcfgc_earley.fill import FILL, Scratch
from pcfgc_earley.layout import (
    ITEMS,
    POSITION,
    QUEUES,
    REACHED,
    STAMP,
    STEPS,
    WAITERS,
    WANTED,
    Arcs,
    Sets,
    find_item,
    find_queue,
)
from pcfgc_earley.ways import UNFOLD, Filled

Answer = TypeVar("Answer")

_BYTES_A_ROW = 250
_STEPS_A_CALL = 1e7  # a fraction of a second, so that Ctrl-C is heard
_SECONDS_A_STEP = 1e-8
_SHORTEST_BID = 48


class EarleyChart(Chart):
    def __init__(self, engine: Engine, lattice: Lattice) -> None:
        super().__init__(engine.grammar, lattice)
        self._engine = engine
        self._least_rows = 0

    def cost(self, rival: float) -> float:
        """Only parsing tells whether Earley stays near linear: it goes on while it is well ahead."""
        length, budget = self.lattice.length, rival / 3 / _SECONDS_A_STEP
        if rival == math.inf:
            return 1e300
        if length < _SHORTEST_BID or length * self._engine.inner_rules / 4 > budget:
            return math.inf
        try:
            sets = self._best(budget).sets
        except LimitError:
            return math.inf
        return (
            float(sets.counts[STEPS] * _SECONDS_A_STEP)
            if sets.counts[POSITION] > length
            else math.inf
        )

    def ways(self, item: Item) -> list[Way]:
        symbol = int(self._engine.local[item.symbol])
        if symbol < 0 or not 0 <= item.start < item.end <= self.lattice.length:
            return empty_ways(self.grammar, item) if item.start == item.end else []
        rows = self._read(lambda chart: UNFOLD.ways(chart, symbol, item.start, item.end))
        return ways_of_rows(rows, self.lattice, self._as_items)

    def forest(self, k: int | None = None) -> Forest:
        root, length = self._engine.tables.start, self.lattice.length
        if length == 0:
            return super().forest()
        steps = 300 * length * (k or length)
        found = self._read(lambda chart: UNFOLD(chart, root, length, k, steps, self.memory_limit))
        return Forest(self.grammar, self.lattice, self._as_items(found.items), *found[1:])

    def total(self) -> float:
        if self.lattice.length == 0:
            return super().total()
        sets = self._fill(summing=True).sets
        root = self._root(sets, self.lattice.length)
        return float(sets.item_scores[root]) if root >= 0 else -math.inf

    def failure(self) -> Failure | None:
        engine, grammar = self._engine, self.grammar
        position = int(self._best().sets.counts[REACHED])
        sets = self._fill(open_at=position).sets
        table = sets._replace(queue_table=sets.queue_table.data)
        wanted = np.unique(sets.queues[: sets.counts[QUEUES], WANTED]).tolist()
        symbols = engine.symbols[
            [symbol for symbol in wanted if find_queue(table, symbol, position) >= 0]
        ]
        rules = engine.tables.word_id[np.isin(grammar.lhs[engine.tables.word_id], symbols)]
        peaks = max_by(grammar.first_child[rules], grammar.weights[rules], len(grammar.symbols))
        expected = np.argsort(-peaks, kind="stable")[: (peaks > -np.inf).sum()]
        could_end = (
            self._root(sets, position) >= 0 if position else bool((grammar.arity == 0).any())
        )
        return Failure(position, expected.tolist(), could_end)

    def _root(self, sets: Sets, end: int) -> int:
        return find_item(
            sets._replace(item_table=sets.item_table.data), self._engine.tables.start, 0, end
        )

    def _as_items(self, items: Ints) -> Ints:
        items[:, 0] = self._engine.symbols[items[:, 0]]
        return items

    def _read(self, read: Callable[[Filled], Answer | None]) -> Answer:
        """Reading restores the items that chains passed over, which may take larger sets."""
        while (answer := read(chart := self._best())) is None:
            self._least_rows = self._grown(len(chart.sets.items))
            self._engine.latest.best = None
        return answer

    def _best(self, budget: float = math.inf) -> Filled:
        latest = getattr(self._engine.latest, "best", None)
        if latest and latest[0] is self.lattice:
            return latest[1]  # type: ignore[no-any-return]
        self._engine.latest.best = latest = None
        chart = self._fill(budget=budget)
        if chart.sets.counts[POSITION] > self.lattice.length:
            self._engine.latest.best = (self.lattice, chart)
        return chart

    def _fill(self, summing: bool = False, open_at: int = -1, budget: float = math.inf) -> Filled:
        """Gives up once it has taken more than its share of `budget` steps for the way it has come."""
        engine, lattice, length = self._engine, self.lattice, self.lattice.length
        weights = engine.sum_weights if summing else engine.best_weights
        first = lattice.starts.searchsorted(np.arange(length + 2))
        columns = (lattice.starts, lattice.ends, lattice.terminals, lattice.weights)
        arcs = Arcs(first, *columns, *group_by(lattice.ends, length + 1))
        guess = min(int(engine.rows_a_token * length), 2**16 + 4 * length) + 64
        rows = max(self._least_rows, min(guess, self.memory_limit // _BYTES_A_ROW))
        steps = 40 * length * (4 + min(engine.inner_rules, 500))
        while True:
            sets, scratch = self._new_sets(rows)
            counts, has_room = sets.counts, True
            while has_room and counts[POSITION] <= (length if open_at < 0 else open_at):
                allowed = budget * min(1.0, (counts[POSITION] + 16) / (length + 1))
                if counts[STEPS] >= allowed:
                    break
                goal = float(min(allowed, counts[STEPS] + _STEPS_A_CALL))
                has_room = FILL(
                    steps + counts[STEPS],
                    engine.tables,
                    weights,
                    arcs,
                    sets,
                    scratch,
                    summing,
                    open_at,
                    goal,
                )
            engine.latest.marks = (scratch[:4], counts[STAMP])
            if has_room:
                engine.rows_a_token = max(
                    2.0 * max(counts[ITEMS], counts[WAITERS]) / (length + 1), 4.0
                )
                return Filled(engine.tables, weights, arcs, sets)
            rows = self._grown(rows)

    def _grown(self, rows: int) -> int:
        most = min(self.memory_limit // _BYTES_A_ROW, 2**31 - 1)
        if rows >= most:
            raise LimitError(
                f"Earley's sets for {self.lattice.length:,} tokens are past the memory limit "
                f"of {self.memory_limit >> 20:,} MiB"
            )
        return min(4 * rows, most)

    def _new_sets(self, rows: int) -> tuple[Sets, Scratch]:
        tables, length = self._engine.tables, self.lattice.length
        # Taken out while in use, so that an interrupted fill leaves no stale stamp behind.
        marks, stamp = vars(self._engine.latest).pop("marks", None) or (None, 0)
        marks = marks or (
            np.zeros((tables.symbols, 4), np.int64),
            np.empty(tables.symbols, np.int64),
            np.empty(len(tables.parent), np.int64),
            np.zeros((len(tables.parent), 2), np.int64),
        )
        counts = np.zeros(STAMP + 1, np.int64)
        counts[STAMP] = stamp
        queues = (
            min(rows, tables.symbols * (length + 1)) + 1
        )  # every queue but the first has a waiter
        sets = Sets(
            length,
            counts,
            np.empty((rows, 7), np.int32),
            np.empty(rows),
            empty_table(rows),
            np.zeros((length + 1, 4), np.int32),
            np.empty((rows, 5), np.int32),
            np.empty(rows),
            np.empty((queues, 5), np.int32),
            np.empty(queues),
            empty_table(queues),
        )
        return sets, Scratch(*marks, np.empty(rows), np.empty(rows, np.int64))
