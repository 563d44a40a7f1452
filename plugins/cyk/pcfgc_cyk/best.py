"""The best derivations of many short sentences, in one call of one kernel."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Ints
from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.lanes import LANES
from pcfgc.kernels.unfold import WAY_COLUMNS, put_best_way
from pcfgc.plugin import LEAF, Best, Lattice
from pcfgc_cyk.engine import Engine
from pcfgc_cyk.fill import ZERO, fill
from pcfgc_cyk.layout import Arcs, Columns, Scratch, arcs_of
from pcfgc_cyk.pruning import NO_BEAM, Beam
from pcfgc_cyk.ways import Filled, list_ways
from pcfgc_cyk.workspace import Workspace, chart_bytes, fill_seconds, fill_steps, fits_one_call


class _Room(NamedTuple):
    stack: Buffer  # a row for each item still to be followed
    way: Buffer
    score: Buffer


def _parse_each(
    whole: Filled, scratch: Scratch, beam: Beam, root: int, cuts: Buffer, room: _Room, best: Best
) -> bool:
    """Returns False if room ran out."""
    tables, down, weights, every, old = whole
    for sentence in range(len(cuts) - 1):
        length = cuts[sentence + 1] - cuts[sentence]
        origin = cuts[-1] - cuts[sentence + 1] if down.mirrored else cuts[sentence]
        arcs = Arcs(every.first[origin:], every.width, every.terminal, every.weight, every.ids)
        columns = Columns(
            length, old.bits, old.ranks, old.vectors, old.owners, old.cells,
            old.right_symbols, old.right_scores,
        )  # fmt: skip
        scratch.used[0] = scratch.used[1] = 0
        fill(tables, weights, arcs, columns, scratch, beam, 0, (length - 1) // LANES, 1, length)
        if not _follow(Filled(tables, down, weights, arcs, columns), root, room, best, sentence):
            return False
    return True


def _follow(chart: Filled, root: int, room: _Room, best: Best, sentence: int) -> bool:
    """Take the best way to each item, from the root down."""
    stack, way, depth, size = room.stack, room.way, 1, best.ends[sentence]
    stack[0, 0], stack[0, 1], stack[0, 2] = root, 0, chart.columns.length
    while depth:
        depth -= 1
        part, start, end = stack[depth, 0], stack[depth, 1], stack[depth, 2]
        if size == len(best.strings):
            return False
        if part < LEAF:
            count = list_ways(chart, part, start, end, 0.0, way, room.score)
            if size == best.ends[sentence]:
                best.scores[sentence] = room.score[0] if count else -math.inf
            if not count:
                break
            part = way[0, 0]
            for column in range(1, WAY_COLUMNS, 3):
                stack[depth, 0], stack[depth, 1] = way[0, column], way[0, column + 1]
                stack[depth, 2] = way[0, column + 2]
                depth += way[0, column] >= 0
        best.strings[size] = part
        size += 1
    best.ends[sentence + 1] = size
    return True


_EXACT = Kernel(_parse_each, put_way=put_best_way)
_PRUNED = Kernel(_parse_each, put_way=put_best_way, PRUNE=True)


def batch_costs(engine: Engine, memory_limit: int) -> list[float]:
    lengths = itertools.takewhile(
        lambda length: (
            fits_one_call(engine, length) and chart_bytes(engine, length) <= memory_limit
        ),
        itertools.count(1),
    )
    return [fill_seconds(engine, length) for length in lengths]


def best_of_each(
    engine: Engine, lattice: Lattice, cuts: Ints, memory_limit: int, beam: Beam
) -> Best:
    lengths = (cuts[1:] - cuts[:-1]).tolist()
    longest, sentences = max(lengths), len(lengths)
    space = Workspace.of_this_thread(engine, longest, memory_limit)
    space.holds = None
    arcs = arcs_of(lattice, engine.mirrored)
    whole = Filled(engine.tables, engine.down, engine.best_weights, arcs, space.columns)
    stack, way = np.empty((longest + 2, 3), np.int64), np.empty((1, WAY_COLUMNS), np.int64)
    room, kernel = _Room(stack, way, np.empty(1)), _EXACT if beam is NO_BEAM else _PRUNED
    steps = fill_steps(engine, lattice.length // sentences) * sentences * LANES
    scratches = space.take_scratches(ZERO, 1)
    while True:
        strings = np.empty(engine.string_room * (lattice.length + 8), np.int64)
        best = Best(np.empty(sentences), strings, np.zeros(sentences + 1, np.int64))
        if kernel(steps, whole, scratches[0], beam, engine.root, cuts, room, best):
            space.put_back(ZERO, scratches)
            return best
        engine.string_room *= 2
