"""The memory that the prefix parser runs in: it grows on demand, and can turn to logarithms."""

import copy
import math
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints, log_sum_by, row_of, sum_by
from pcfgc.kernels.agenda import empty_agenda
from pcfgc.lm.binary import BinaryGrammar
from pcfgc.lm.prefix import earley
from pcfgc.lm.prefix.columns import FULL, OUT_OF_RANGE
from pcfgc.lm.prefix.semiring import RANGE
from pcfgc.lm.prefix.tables import (
    FRONT,
    NODES,
    SIDE,
    SYMBOL,
    Chart,
    Index,
    Rows,
    Scratch,
    Tables,
    Tape,
)
from pcfgc.support.diagnostics import LimitError
from pcfgc.support.memory import memory_budget

_NODE_BYTES, _ITEM_BYTES = 60, 28
_FIRST_BUDGET, _LAST_BUDGET = 10_000, 20_000_000  # pauses let Numba take over, and Ctrl-C in
_NO_TOKENS = Tape.of_terminals(np.empty(0, np.int64))


class Engine:
    """What all workspaces for one grammar share."""

    def __init__(self, grammar: BinaryGrammar, memory_limit: int | None) -> None:
        self.logs = logs = Tables.in_logs(grammar)
        is_tame = all((np.abs(rows.weights) < math.log(RANGE)).all() for rows in logs.rows)
        self.plain = logs.without_logs() if is_tame else None
        self.word_terminals = row_of(logs.words.first.astype(np.int64))
        self.word_parents = logs.words.targets.astype(np.int64)
        self.memory_limit = memory_limit


class Column(NamedTuple):
    """What one token added to a chart: the arrays of `Chart`, from these places on."""

    node: int
    item: int
    arrays: Chart


class Workspace:
    """For one thread at a time."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.in_logs = engine.plain is None
        self.chart = _empty_chart(256, 1024)
        self.chart.forward[0] = 0.0 if self.in_logs else 1.0
        self._scratch: Scratch | None = None
        self.clear()

    def clear(self) -> None:
        self.chart.sizes[:] = 1, 0, 0

    @property
    def size(self) -> int:
        """In bytes."""
        return _NODE_BYTES * len(self.chart.first) + _ITEM_BYTES * len(self.chart.targets)

    @property
    def items(self) -> int:
        return int(self.chart.first[self.chart.sizes[NODES]])

    def fork(self, to_logs: bool = False) -> "Workspace":
        twin = copy.copy(self)
        twin._resize(len(self.chart.first), len(self.chart.targets))
        if to_logs and not self.in_logs:
            twin.in_logs = True
            used = twin._view(0)
            for weights in (used.forward, used.weights, used.front_weights):
                np.log(weights, out=weights)
        return twin

    def read(self, tape: Tape, position: int = 0) -> tuple["Workspace", int]:
        """Read tokens from `position` up to the first that is impossible.

        Returns the workspace that has them, another one if it took logarithms, and their number.
        """
        space, budget, status = self, _FIRST_BUDGET, earley.PAUSED
        while position < len(tape.logprobs) and status != earley.IMPOSSIBLE:
            space, position, status = space._run(tape, position, budget)
            budget = min(2 * budget, _LAST_BUDGET)
        return space, position

    def next_terminals(self) -> Floats:
        """The log probability that each of the grammar's symbols is the next terminal."""
        space, end, engine = self, -1, self.engine
        while end < 0:
            space, _, end = space._run(_NO_TOKENS, 0, 0)
        nodes, words = slice(space.chart.sizes[NODES], end), space._tables.words
        forward = np.full(len(engine.logs.exits), -np.inf if space.in_logs else 0.0)
        forward[space.chart.nodes[nodes, SYMBOL]] = space.chart.forward[nodes]
        parents, size = forward[engine.word_parents], len(words.first) - 1
        if space.in_logs:
            return log_sum_by(engine.word_terminals, parents + words.weights, size)
        sums = sum_by(engine.word_terminals, parents * words.weights, size)
        return np.log(sums, out=np.full(size, -np.inf), where=sums > 0)

    def save(self, node: int) -> Column:
        """A copy of the nodes from this one on, with their items, and the front."""
        arrays = Chart._make([array.copy() for array in self._view(node)])
        return Column(node, int(self.chart.first[node]), arrays)

    def load(self, column: Column) -> None:
        """Make this the last column. The ones before it must be in place."""
        nodes, items = column.node + len(column.arrays.first), column.arrays.first[-1]
        if nodes > len(self.chart.first) or items > len(self.chart.targets):
            self._resize(2 * nodes, 2 * int(items))
        _paste(self.chart, column)

    def _view(self, node: int) -> Chart:
        chart = self.chart
        end, front, side = (chart.sizes[part] for part in (NODES, FRONT, SIDE))
        items = slice(chart.first[node], chart.first[end])
        return Chart(
            chart.sizes,
            chart.nodes[node:end],
            chart.forward[node:end],
            chart.first[node : end + 1],
            chart.front_nodes[side, :front],
            chart.front_weights[side, :front],
            chart.targets[items],
            chart.weights[items],
        )

    @property
    def _tables(self) -> Tables:
        return self.engine.logs if self.in_logs or not self.engine.plain else self.engine.plain

    def _run(self, tape: Tape, position: int, budget: int) -> tuple["Workspace", int, int]:
        # A run that is cut short, even by Ctrl-C, leaves the scratch arrays dirty.
        scratch, self._scratch = self._scratch or self._new_scratch(), None
        tables, kernel = self._tables, earley.IN_LOGS if self.in_logs else earley.PLAIN
        steps = max(len(tape.logprobs) - position, 1) * (200 + len(tables.hooks.targets))
        position, status = kernel(steps, tables, self.chart, scratch, tape, position, budget)
        if status == OUT_OF_RANGE:
            return self.fork(to_logs=True), position, status
        if status == FULL:
            self._grow()
        else:
            self._scratch = scratch
        return self, position, status

    def _grow(self) -> None:
        chart, addressable = self.chart, _ITEM_BYTES * np.iinfo(Index).max
        limit = min(memory_budget(self.engine.memory_limit), addressable)
        nodes, items = len(chart.first), len(chart.targets)
        if chart.sizes[NODES] + len(self.engine.logs.exits) + 1 >= nodes:
            nodes = 2 * nodes + len(self.engine.logs.exits)
        else:
            items = max(min(4 * items, (limit - _NODE_BYTES * nodes) // _ITEM_BYTES), items + 1)
        if _NODE_BYTES * nodes + _ITEM_BYTES * items > limit:
            raise LimitError(f"the sentence's chart is past the limit of {limit >> 20:,} MiB")
        self._resize(nodes, items)

    def _resize(self, nodes: int, items: int) -> None:
        chart = _empty_chart(max(nodes, len(self.chart.first)), max(items, len(self.chart.targets)))
        _paste(chart, Column(0, 0, self._view(0)))
        self.chart, self._scratch = chart, None

    def _new_scratch(self) -> Scratch:
        tables, nodes, items = self._tables, len(self.chart.first), len(self.chart.targets)
        symbols, junctions = len(tables.exits), len(tables.junction_symbols)
        hooks, zero = len(tables.hook_symbols), -np.inf if self.in_logs else 0.0
        return Scratch(
            empty_agenda(max(nodes, junctions)),
            empty_agenda(symbols),
            np.full(nodes, zero),
            np.full(hooks, zero),
            np.full(junctions, zero),
            np.empty(max(nodes, hooks) + 1, Index),
            np.zeros(symbols, bool),
            np.empty(symbols + 1, Index),
            np.zeros(symbols, Index),
            np.zeros(symbols, Index),
            Rows(np.empty(items, Index), np.empty(items, Index), np.empty(items)),
        )


def _empty_chart(nodes: int, items: int) -> Chart:
    sizes: Ints = np.zeros(3, np.int64)
    return Chart(
        sizes,
        np.zeros((nodes, 3), Index),
        np.empty(nodes),
        np.zeros(nodes, Index),
        np.empty((2, nodes), Index),
        np.empty((2, nodes)),
        np.empty(items, Index),
        np.empty(items),
    )


def _paste(chart: Chart, column: Column) -> None:
    node, item, saved = column
    side = saved.sizes[SIDE]
    places = (
        chart.sizes,
        chart.nodes[node:],
        chart.forward[node:],
        chart.first[node:],
        chart.front_nodes[side],
        chart.front_weights[side],
        chart.targets[item:],
        chart.weights[item:],
    )
    for place, array in zip(places, saved, strict=True):
        place[: len(array)] = array
