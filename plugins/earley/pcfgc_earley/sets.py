"""Finds room for Earley's sets, whose size shows only by parsing, and runs the kernel over them."""

import math

import numpy as np

from pcfgc.arrays import group_by
from pcfgc.kernels.containers import empty_table
from pcfgc.plugin import Lattice, LimitError
from pcfgc_earley.engine import Engine
from pcfgc_earley.fill import SUM, VITERBI, Pending, Scratch
from pcfgc_earley.layout import EDGES, ITEMS, PASSED, POSITION, STAMP, STEPS, Arcs, Sets
from pcfgc_earley.ways import Filled

_BYTES_A_ROW = 250
_STEPS_A_CALL = 1e7  # a fraction of a second, so that Ctrl-C is heard
_STEPS_BEFORE_FORECAST = 2e7


def fill_sets(
    engine: Engine,
    lattice: Lattice,
    memory_limit: int,
    least_rows: int,
    summing: bool = False,
    open_at: int = -1,
    budget: float = math.inf,
) -> Filled:
    """Gives up on taking more of `budget`, in steps, than its share for the way it has come."""
    length, tables = lattice.length, engine.tables
    weights = engine.sum_weights if summing else engine.best_weights
    columns = (lattice.starts, lattice.ends, lattice.terminals, lattice.weights)
    first = lattice.starts.searchsorted(np.arange(length + 2))
    arcs = Arcs(first, *columns, *group_by(lattice.ends, length + 1))
    growth = (length + 1) / engine.last_size[0]
    guess = int(2 * engine.last_size[1] * growth * min(max(growth, 1), 4))
    guess = min(guess, 2**21 + 12 * length) + 64
    rows = max(least_rows, min(guess, memory_limit // _BYTES_A_ROW))
    steps = 40 * length * (4 + min(engine.inner_rules, 500))
    while True:
        sets, scratch, pending = _allocate(engine, length, rows)
        counts, has_room = sets.counts, True
        given = (tables, weights, arcs, sets, scratch, pending, open_at)
        sizes: list[tuple[int, int]] = []
        while has_room and counts[POSITION] <= (length if open_at < 0 else open_at):
            sizes.append((int(counts[POSITION]), int(max(counts[ITEMS], counts[EDGES]))))
            if counts[STEPS] > _STEPS_BEFORE_FORECAST:
                _check_forecast(sizes, length, memory_limit)
            allowed = budget * min(1.0, (counts[POSITION] + 16) / (length + 1))
            if counts[STEPS] >= allowed:
                break
            goal = float(min(allowed, counts[STEPS] + max(min(counts[STEPS], _STEPS_A_CALL), 1e5)))
            has_room = (SUM if summing else VITERBI)(steps + 10 * counts[STEPS], *given, goal)
        if has_room:
            engine.latest.own["scratch"] = (scratch, counts[STAMP])
            engine.last_size = (length + 1, max(counts[ITEMS], counts[EDGES], 3 * length))
            restored = empty_table(int(min(counts[PASSED], rows - counts[ITEMS])))
            return Filled(tables, weights, arcs, sets._replace(restored=restored))
        rows = more_rows(
            sets, min(2 * length / (counts[POSITION] + 1), 16 if rows < 2**18 else 3), memory_limit
        )


def _check_forecast(sizes: list[tuple[int, int]], length: int, memory_limit: int) -> None:
    """Cubic time takes hours to reach the limit, so growth that is heading past it is refused."""
    position, rows = sizes[-1]
    halfway = [size for size in sizes if 0 < size[0] <= position / 2]
    if halfway:
        power = math.log(rows / max(halfway[-1][1], 1), position / halfway[-1][0])
        if rows * (length / position) ** min(power, 2) * _BYTES_A_ROW > memory_limit:
            raise _refusal(length, memory_limit)


def more_rows(sets: Sets, factor: float, memory_limit: int) -> int:
    rows, most = len(sets.items), min(memory_limit // _BYTES_A_ROW, 2**31 - 1)
    if rows >= most:
        raise _refusal(sets.length, memory_limit)
    return min(int(max(factor, 2) * rows) + 1, most)


def _refusal(length: int, memory_limit: int) -> LimitError:
    return LimitError(
        f"the chart for {length:,} tokens would be past the memory limit "
        f"of {memory_limit >> 20:,} MiB"
    )


def _allocate(engine: Engine, length: int, rows: int) -> tuple[Sets, Scratch, Pending]:
    symbols, rules = engine.tables.symbols, len(engine.tables.parent)
    counts = np.zeros(STAMP + 1, np.int64)
    # Taken out while in use, so that an interrupted fill leaves no stale mark behind.
    if kept := engine.latest.own.pop("scratch", None):
        scratch, counts[STAMP] = kept
    else:
        by_symbol, by_hook = np.zeros((symbols, 4), np.int64), np.zeros((rules, 2), np.int64)
        corners, next_rule = np.empty(symbols + 1, np.int64), np.empty(rules, np.int64)
        scratch = Scratch(by_symbol, np.zeros(symbols + 32, np.uint8), corners, next_rule, by_hook)
    # Every goal but the root's has an edge, and one more row ends the last.
    goals = min(rows, symbols * (length + 1)) + 2
    by_position = np.zeros((4, length + 2), np.int64)
    sets = Sets(
        length,
        counts,
        np.empty((rows, 7), np.int32),
        np.empty(rows),
        empty_table(0),
        np.zeros((length + 1, 4), np.int32),
        by_position[0],
        by_position[1],
        np.empty((rows, 2), np.uint32),
        np.empty(rows),
        np.empty((goals, 6), np.uint32),
        np.empty(goals),
    )
    pending = Pending(
        np.zeros(goals + 32, np.uint8),
        np.empty(goals),
        np.empty(goals, np.int32),
        by_position[2],
        np.empty(length + 1),
        by_position[3],
        np.empty((rows, 3), np.uint32),
        np.empty(rows),
    )
    return sets, scratch, pending
