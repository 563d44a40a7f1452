"""The left-corner closure (Jelinek and Lafferty, 1991), as a sparse acyclic network.

Weight that is put in at a symbol's entry comes out at the exit of each symbol that it can begin
with, summed over all chains of left children. Cycles are removed by Gaussian elimination, in
logarithms and without subtraction: the probability of leaving a symbol is the sum of the ways out.
That is cubic in the symbols of a cycle at worst.
"""

import math
from typing import NamedTuple

import numpy as np

from pcfgc import limits
from pcfgc.arrays import Floats, Ints, group_by, log_sum_by, row_of
from pcfgc.hypergraph import components
from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.agenda import Agenda, empty_agenda, put, take
from pcfgc.kernels.simd import log_add
from pcfgc.support.diagnostics import LimitError
from pcfgc.support.memory import memory_budget


class Network(NamedTuple):
    """Arcs lead from higher to lower junctions. `symbols` has the symbol of each junction."""

    entries: Ints
    exits: Ints
    symbols: Ints
    sources: Ints
    targets: Ints
    weights: Floats


_FITTED, _NO_ROOM, _TOO_LONG = range(3)
_SURELY_QUICK = 1000  # states, even if every one leads to every other


def _eliminate(
    first: Buffer, targets: Buffer, weights: Buffer, agenda: Agenda, row: Buffer,
    bounds: Buffer, columns: Buffer, factors: Buffer, leaving: Buffer, trial_steps: int,
) -> int:  # fmt: skip
    """Eliminate the states of a chain from the last to 1; state 0 is the way out.

    Row i of the factors, from `bounds[i + 1]` to `bounds[i]`, has its columns in falling order:
    above i, the weight of getting there by still higher states; below i, the probability of that
    being the first lower state. A trial skips the arithmetic, which is most of the time, and only
    finds out whether that many steps will do.
    """
    size = steps = 0
    for state in range(len(leaving) - 1, 0, -1):
        if size + len(leaving) > len(columns):
            return _NO_ROOM
        if 0 < trial_steps < steps:
            return _TOO_LONG
        for arc in range(first[state], first[state + 1]):
            row[targets[arc]] = log_add(row[targets[arc]], weights[arc])
            put(agenda, targets[arc])
        while agenda.size[0]:
            column = take(agenda)
            weight, row[column] = row[column], -math.inf
            if column != state:
                columns[size], factors[size] = column, weight
                size += 1
            if column < state:
                leaving[state] = log_add(leaving[state], weight)
            elif column > state:
                entry = bounds[column] - 1
                while entry >= bounds[column + 1] and columns[entry] < column:
                    onward = columns[entry]
                    if row[onward] == -math.inf:
                        row[onward] = 0.0 if trial_steps else weight + factors[entry]
                        put(agenda, onward)
                    elif not trial_steps:
                        row[onward] = log_add(row[onward], weight + factors[entry])
                    entry -= 1
                steps += bounds[column] - entry
        bounds[state] = size
        for entry in range(bounds[state + 1], size):
            if columns[entry] < state:
                factors[entry] -= leaving[state]
    return _FITTED


_ELIMINATE = Kernel(_eliminate)


def _factorize(
    size: int, sources: Ints, targets: Ints, weights: Floats
) -> tuple[Ints, Ints, Floats, Floats]:
    """The rows, columns and values of the factors, and each state's probability of moving on."""
    first, order = group_by(sources, size)
    chain = first, targets[order], weights[order]
    room, trial = 4 * (len(sources) + size), limits.LEFT_CORNER_STEPS * (size > _SURELY_QUICK)
    while True:
        bounds, leaving = np.zeros(size + 1, np.int64), np.full(size, -np.inf)
        columns, factors = np.empty(room, np.int64), np.empty(room)
        arrays = empty_agenda(size), np.full(size, -np.inf), bounds, columns, factors, leaving
        status = _ELIMINATE(10 * room + size * min(size, room // size) ** 2, *chain, *arrays, trial)
        if status == _TOO_LONG or (status == _NO_ROOM and 4 * room * 16 > memory_budget()):
            raise LimitError(
                f"summing over the left recursion among {size - 1:,} symbols is past the limit of "
                f"{limits.LEFT_CORNER_STEPS:,} steps, or of memory"
            )
        if status == _NO_ROOM:
            room *= 4
        elif trial:
            trial = 0
        else:
            rows = size - 1 - row_of(bounds[:0:-1])
            return rows, columns[: len(rows)], factors[: len(rows)], leaving


def left_corners(size: int, parents: Ints, lefts: Ints, logprobs: Floats) -> Network:
    """For a proper grammar's rules, where `lefts` is -1 if a rule starts with no nonterminal."""
    arcs, merged = np.unique(parents * (size + 1) + lefts + 1, return_inverse=True)
    logprobs = log_sum_by(merged, logprobs, len(arcs))
    parents, lefts = arcs // (size + 1), arcs % (size + 1) - 1
    component, _ = components(size, parents[lefts >= 0], lefts[lefts >= 0])
    is_inner = (lefts >= 0) & (component[parents] == component[lefts])
    is_outer = (lefts >= 0) & ~is_inner

    # Symbols with the fewest left children go first: one with a single child causes no fill.
    fan_out, fan_in = (np.bincount(end[is_inner], minlength=size) for end in (parents, lefts))
    cyclic = np.flatnonzero(fan_out)
    cyclic = cyclic[np.lexsort((-fan_in[cyclic], -fan_out[cyclic]))]
    states = np.zeros(size, np.int64)
    states[cyclic] = np.arange(1, len(cyclic) + 1)
    chain = states[parents] > 0
    rows, columns, factors, leaving = _factorize(
        len(cyclic) + 1,
        states[parents[chain]],
        np.where(is_inner, states[lefts], 0)[chain],
        logprobs[chain],
    )

    # Junction s is the exit of symbol s. A symbol on a cycle has an entry of its own.
    entries = np.where(states > 0, size + states - 1, np.arange(size))
    down, up = (columns < rows) & (columns > 0), columns > rows
    parts = [
        (parents[is_outer], entries[lefts[is_outer]], logprobs[is_outer]),
        (size + rows[down] - 1, size + columns[down] - 1, factors[down]),
        (entries[cyclic], cyclic, -leaving[1:]),
        (cyclic[rows[up] - 1], cyclic[columns[up] - 1], factors[up] - leaving[columns[up]]),
    ]
    sources, targets, weights = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(components(size + len(cyclic), sources, targets)[1], kind="stable")
    places = np.argsort(order)
    symbols = np.append(np.arange(size), cyclic)[order]
    return Network(
        places[entries], places[:size], symbols, places[sources], places[targets], weights
    )
