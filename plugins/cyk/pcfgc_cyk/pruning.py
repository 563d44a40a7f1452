"""What `pruned-cyk` drops. A symbol's merit is its inside score times an outside estimate."""

import math
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, sum_by
from pcfgc.kernels import Buffer
from pcfgc.kernels.containers import heap_drop, heap_push
from pcfgc.kernels.lanes import (
    LANES,
    lanes_above,
    lanes_add,
    lanes_keep,
    lanes_max,
    load,
    splat,
    store,
)
from pcfgc.plugin import Grammar
from pcfgc_cyk.layout import Columns, Scratch, Tables


class Beam(NamedTuple):
    size: int
    threshold: float
    outside: Buffer  # by symbol
    through: Buffer  # by binary rule: its weight times its parent's outside estimate


NO_BEAM = Beam(0, 0.0, np.zeros(0), np.zeros(0))


def estimate_outside(grammar: Grammar) -> Floats:
    """The log weight of all of a symbol's contexts, whatever their words; 0 where infinite."""
    facts, size = grammar.analysis, len(grammar.symbols)
    if not np.isfinite(facts.mass[grammar.start]):
        return np.zeros(size)
    uses = facts.graph.flow(grammar.weights, facts.mass, np.eye(1, size, grammar.start)[0])
    with np.errstate(all="ignore"):
        outside = np.log(sum_by(grammar.lhs, uses, size)) - facts.mass
    return np.nan_to_num(outside, nan=0.0, posinf=0.0, neginf=-750.0)


def prune_right_children(columns: Columns, beam: Beam, first: int, last: int, top: float) -> int:
    """Keep those of a cell's right children that are near the best. Returns their new end."""
    symbols, scores, kept = columns.right_symbols, columns.right_scores, first
    for right in range(first, last):
        symbols[kept], scores[kept] = symbols[right], scores[right]
        kept += scores[right] + beam.outside[symbols[right]] >= top - beam.threshold
    return kept


def prune_symbols(tables: Tables, scratch: Scratch, beam: Beam, live: int) -> int:
    """Set each lane's floor, and keep in `scratch.live` what is above it. Returns how many."""
    dense, tops = scratch.dense, splat(-1e300)
    for index in range(live):
        symbol = scratch.live[index]
        tops = lanes_max(tops, lanes_add(load(dense, symbol), splat(beam.outside[symbol])))
    store(scratch.lanes, 0, lanes_add(tops, splat(-beam.threshold)))
    live = _drop_below_floors(tables, scratch, beam, live)
    if live > beam.size and _raise_floors(scratch, beam, live):
        live = _drop_below_floors(tables, scratch, beam, live)
    return live


def _drop_below_floors(tables: Tables, scratch: Scratch, beam: Beam, live: int) -> int:
    """Inner symbols leave the list but stay in the chart: something may rest on them already."""
    dense, floors, kept = scratch.dense, load(scratch.lanes, 0), 0
    for index in range(live):
        symbol = scratch.live[index]
        scores = load(dense, symbol)
        lanes = lanes_above(lanes_add(scores, splat(beam.outside[symbol])), floors)
        scratch.live[kept] = symbol
        kept += lanes != 0
        if symbol >= tables.inner:
            store(dense, symbol, lanes_keep(scores, lanes, splat(-math.inf)))
            scratch.flags[symbol] = lanes != 0
    return kept


def _raise_floors(scratch: Scratch, beam: Beam, live: int) -> bool:
    """Lift each lane's floor to just under its `beam.size` best. Returns whether any moved."""
    keys, values, moved = scratch.heap_keys, scratch.heap_values, False
    for lane in range(LANES):
        size = 0
        for index in range(live):
            symbol = scratch.live[index]
            keys[size] = scratch.dense[symbol * LANES + lane] + beam.outside[symbol]
            size += keys[size] > scratch.lanes[lane]
        if size > beam.size:
            for filled in range(size):
                heap_push(keys, values, filled, keys[filled], 0)
            while size > beam.size:
                size = heap_drop(keys, values, size)
            scratch.lanes[lane], moved = keys[0] - 1e-9, True
    return moved


def prune_rules(tables: Tables, scratch: Scratch, beam: Beam, listed: int) -> int:
    """Keep the listed rules by which the left child is above the floor in some lane."""
    floors, kept = load(scratch.lanes, 0), 0
    for index in range(listed):
        rule = scratch.rules[kept] = scratch.rules[index]
        merit = lanes_add(load(scratch.dense, tables.pair_left[rule]), splat(beam.through[rule]))
        kept += lanes_above(merit, floors) != 0
    return kept
