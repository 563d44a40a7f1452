"""What `pruned-cyk` drops. A symbol's merit is its inside score times an outside estimate."""

import math
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, sum_by
from pcfgc.kernels import Buffer
from pcfgc.kernels.containers import heap_drop, heap_push
from pcfgc.kernels.lanes import (
    LANES,
    flag_bits,
    lanes_above,
    lanes_add,
    lanes_keep,
    lanes_max,
    load,
    lowest_bit,
    splat,
    store,
)
from pcfgc.plugin import Grammar
from pcfgc_cyk.layout import WORD, Columns, Scratch, Tables


class Beam(NamedTuple):
    size: int
    threshold: float
    outside: Buffer  # by symbol


def estimate_outside(grammar: Grammar) -> Floats:
    """The log weight of all of a symbol's contexts, whatever their words; 0 where infinite."""
    facts, size = grammar.analysis, len(grammar.symbols)
    if not np.isfinite(facts.mass[grammar.start]):
        return np.zeros(size)
    uses = facts.graph.flow(grammar.weights, facts.mass, np.eye(1, size, grammar.start)[0])
    with np.errstate(all="ignore"):
        outside = np.log(sum_by(grammar.lhs, uses, size)) - facts.mass
    return np.nan_to_num(outside, nan=0.0, posinf=0.0, neginf=-750.0)


def prune_right_children(columns: Columns, beam: Beam, first: int, last: int) -> int:
    """Keep those of a cell's right children that are near the best. Returns their new end."""
    symbols, scores, top = columns.right_symbols, columns.right_scores, -math.inf
    for right in range(first, last):
        top = max(top, scores[right] + beam.outside[symbols[right]])
    kept = first
    for right in range(first, last):
        symbols[kept], scores[kept] = symbols[right], scores[right]
        kept += scores[right] + beam.outside[symbols[right]] >= top - beam.threshold
    return kept


def prune_column(tables: Tables, scratch: Scratch, beam: Beam) -> None:
    """Drop the symbols outside each lane's beam, but for those that something may rest on."""
    dense, flags, floors = scratch.dense, scratch.flags, scratch.lanes
    tops = splat(-math.inf)
    for word in range(tables.symbol_words):
        bits = flag_bits(flags, word)
        while bits:
            symbol = word * WORD + lowest_bit(bits)
            bits &= bits - 1
            tops = lanes_max(tops, lanes_add(load(dense, symbol), splat(beam.outside[symbol])))
    store(floors, 0, lanes_add(tops, splat(-beam.threshold)))
    if _drop_below_floors(tables, scratch, beam) > beam.size and _raise_floors(
        tables, scratch, beam
    ):
        _drop_below_floors(tables, scratch, beam)


def _drop_below_floors(tables: Tables, scratch: Scratch, beam: Beam) -> int:
    """Returns how many symbols are left in some lane."""
    dense, flags, floors, left = scratch.dense, scratch.flags, load(scratch.lanes, 0), 0
    for word in range(tables.symbol_words):
        bits = flag_bits(flags, word)
        while bits:
            symbol = word * WORD + lowest_bit(bits)
            bits &= bits - 1
            scores = load(dense, symbol)
            lanes = lanes_above(lanes_add(scores, splat(beam.outside[symbol])), floors)
            left += lanes != 0
            if symbol >= tables.inner:
                store(dense, symbol, lanes_keep(scores, lanes, splat(-math.inf)))
                flags[symbol] = lanes != 0
    return left


def _raise_floors(tables: Tables, scratch: Scratch, beam: Beam) -> bool:
    """Lift each lane's floor to just under its `beam.size` best. Returns whether any moved."""
    keys, values, moved = scratch.heap_keys, scratch.heap_values, False
    for lane in range(LANES):
        size = 0
        for word in range(tables.symbol_words):
            bits = flag_bits(scratch.flags, word)
            while bits:
                symbol = word * WORD + lowest_bit(bits)
                bits &= bits - 1
                keys[size] = scratch.dense[symbol * LANES + lane] + beam.outside[symbol]
                size += keys[size] > scratch.lanes[lane]
        if size > beam.size:
            for filled in range(size):
                heap_push(keys, values, filled, keys[filled], 0)
            while size > beam.size:
                size = heap_drop(keys, values, size)
            scratch.lanes[lane], moved = keys[0] - 1e-9, True
    return moved
