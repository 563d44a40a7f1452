"""Beam search for `pruned-cyk` (Goodman, 1997), in time linear in a cell's symbols and rules.

A symbol's figure of merit is its inside score times an outside estimate.
"""

import math
from typing import NamedTuple

import numpy as np

from pcfgc.kernels import Buffer
from pcfgc.kernels.containers import heap_drop, heap_push
from pcfgc.kernels.simd import (
    LANES,
    lanes_above,
    lanes_add,
    lanes_keep,
    lanes_max,
    load,
    rounded,
    splat,
    store,
)
from pcfgc_cyk.estimates import AFTER, BEFORE, FIRST, NO_ESTIMATES, Estimates
from pcfgc_cyk.layout import Columns, Scratch, Tables


class Beam(NamedTuple):
    size: int
    threshold: float
    estimates: Estimates
    context: Buffer  # what `weigh_words` gives for the sentence

    def with_room(self, length: int) -> "Beam":
        return self._replace(context=np.empty(3 * (length + 1) * self.estimates.stride, np.float32))


NO_BEAM = Beam(0, 0.0, NO_ESTIMATES, np.zeros(0, np.float32))


def outside_between(beam: Beam, symbol: int, start: int, end: int) -> float:
    """The estimate for an inner symbol."""
    context, stride = beam.context, beam.estimates.stride
    before = beam.estimates.outside[symbol] + context[(3 * start + BEFORE) * stride + symbol]
    return rounded(rounded(before) + context[(3 * end + AFTER) * stride + symbol])


def prune_joins(
    columns: Columns, scratch: Scratch, beam: Beam, listed: int, start: int, end: int
) -> int:
    """Keep the listed right children that are near the best. Returns how many."""
    joins, scores, merits = scratch.joins, scratch.join_scores, scratch.merits
    top, kept = -math.inf, 0
    for join in range(listed):
        child = columns.wait_children[joins[join]]
        merits[join] = scores[join] + outside_between(beam, child, start, end)
        top = merits[join] if merits[join] > top else top
    for join in range(listed):
        joins[kept], scores[kept] = joins[join], scores[join]
        kept += merits[join] >= top - beam.threshold
    return kept


def prune_symbols(tables: Tables, scratch: Scratch, beam: Beam, live: int) -> int:
    """Set each lane's floor, and keep in `scratch.live` what is above it. Returns how many."""
    dense, tops = scratch.dense, splat(-1e38)
    for index in range(live):
        symbol = scratch.live[index]
        tops = lanes_max(
            tops, lanes_add(load(dense, symbol), splat(beam.estimates.outside[symbol]))
        )
    store(scratch.floors, 0, lanes_add(tops, splat(-beam.threshold)))
    live = _drop_below_floors(tables, scratch, beam, live)
    if live > beam.size and _raise_floors(scratch, beam, live):
        live = _drop_below_floors(tables, scratch, beam, live)
    return live


def _drop_below_floors(tables: Tables, scratch: Scratch, beam: Beam, live: int) -> int:
    """Inner symbols leave the list but stay in the chart: something may rest on them already."""
    dense, floors, kept = scratch.dense, load(scratch.floors, 0), 0
    for index in range(live):
        symbol = scratch.live[index]
        scores = load(dense, symbol)
        lanes = lanes_above(lanes_add(scores, splat(beam.estimates.outside[symbol])), floors)
        scratch.live[kept] = symbol
        kept += lanes != 0
        if symbol >= tables.inner:
            store(dense, symbol, lanes_keep(scores, lanes, splat(-math.inf)))
            scratch.flags[symbol] = lanes != 0
    return kept


def _raise_floors(scratch: Scratch, beam: Beam, live: int) -> bool:
    """Lift each lane's floor to just under its `beam.size` best. Returns whether any moved."""
    keys, values, moved = scratch.merits, scratch.heap_values, False
    for lane in range(LANES):
        size = 0
        for index in range(live):
            symbol = scratch.live[index]
            keys[size] = scratch.dense[symbol * LANES + lane] + beam.estimates.outside[symbol]
            size += keys[size] > scratch.floors[lane]
        if size > beam.size:
            for filled in range(size):
                heap_push(keys, values, filled, keys[filled], 0)
            while size > beam.size:
                size = heap_drop(keys, values, size)
            scratch.floors[lane], moved = keys[0] - 1e-6 * (1 + abs(keys[0])), True
    return moved


def prune_rules(tables: Tables, scratch: Scratch, beam: Beam, listed: int, end: int) -> int:
    """Keep the listed rules that are near the best in some lane."""
    known, rules, merits, dense = beam.estimates, scratch.rules, scratch.merits, scratch.dense
    tops, kept, firsts = splat(-1e38), 0, (3 * end + FIRST) * known.stride
    for index in range(listed):
        rule = rules[index]
        merits[index] = known.through[rule] + beam.context[firsts + known.pair_right[rule]]
        tops = lanes_max(tops, lanes_add(load(dense, tables.pair_left[rule]), splat(merits[index])))
    floors = lanes_add(tops, splat(-beam.threshold))
    # In one loop with the next, each test would wait for the store after the one before.
    for index in range(listed):
        scores = load(dense, tables.pair_left[rules[index]])
        merits[index] = lanes_above(lanes_add(scores, splat(merits[index])), floors)
    for index in range(listed):
        rules[kept] = rules[index]
        kept += merits[index] != 0
    return kept
