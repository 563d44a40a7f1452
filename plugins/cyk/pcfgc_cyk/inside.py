"""CYK (Younger, 1967) in any semiring: the Viterbi algorithm, the inside algorithm and counting.

n tokens take time n³ × hooks + n² × rules. See `layout` for blocks, columns, hooks and entries.
"""

import numpy as np

from pcfgc.kernels import Kernel
from pcfgc.kernels.simd import (
    LANES,
    count_bits,
    flag_bits,
    load,
    lowest_bit,
    splat,
    store,
)
from pcfgc_cyk.hooks import finish_column
from pcfgc_cyk.layout import (
    WORD,
    Arcs,
    Columns,
    Numbers,
    Scratch,
    Tables,
    column_of,
    is_live,
    rank_of,
    waits_of,
)
from pcfgc_cyk.pruning import Beam, prune_joins
from pcfgc_cyk.semirings import (
    COUNTS,
    IN_LOGS,
    IN_SINGLES,
    PRUNE,
    SUMS,
    ZERO,
    Semiring,
    as_factor,
    lanes_plus,
    lanes_times,
    plus,
    times,
)

_FEW_CHILDREN = 3


def fill(
    tables: Tables, weights: Numbers, arcs: Arcs, columns: Columns, scratch: Scratch, beam: Beam,
    first_block: int, last_block: int, first_end: int, last_end: int,
) -> None:  # fmt: skip
    """Fill these columns. Those of later blocks, up to the same end, must be there already."""
    for block in range(last_block, first_block - 1, -1):
        low = block * LANES
        for end in range(max(first_end, low + 1), last_end + 1):
            for split in range(end - 1, low - 1, -1):
                if split < low + LANES:
                    _finish_cell(tables, weights, arcs, scratch, split, end)
                if split > low:
                    joins = _list_joins(tables, columns, scratch, block, split, end)
                    if PRUNE:
                        joins = prune_joins(columns, scratch, beam, joins, split, end)
                    _complete(columns, scratch, joins)
            finish_column(tables, weights, arcs, columns, scratch, beam, block, end)


def _finish_cell(
    tables: Tables, weights: Numbers, arcs: Arcs, scratch: Scratch, start: int, end: int
) -> None:
    """Apply lexical and unit rules in one lane."""
    dense, flags, lane = scratch.dense, scratch.flags, start & (LANES - 1)
    lowest = tables.narrow
    for arc in range(arcs.first[start], arcs.first[start + 1]):
        if arcs.width[arc] == end - start:
            terminal, lowest = arcs.terminal[arc], 0
            for rule in range(tables.word_first[terminal], tables.word_first[terminal + 1]):
                place = tables.word_parent[rule] * LANES + lane
                dense[place] = plus(dense[place], times(arcs.weight[arc], weights.word[rule]))
                flags[tables.word_parent[rule]] = 1
    for word in range(lowest // WORD, (tables.inner + WORD - 1) // WORD):
        base = word * WORD
        bits = flag_bits(flags, word) & -1 << max(lowest - base, 0)
        while bits:
            # Many children share one loop, as the end of a loop for each would be mispredicted.
            first = lowest_bit(bits)
            last = WORD if count_bits(bits) > _FEW_CHILDREN else first + 1
            _apply_units(tables, weights, scratch, lane, base + first, base + last)
            bits = flag_bits(flags, word) & -1 << last if last < WORD else 0


def _apply_units(
    tables: Tables, weights: Numbers, scratch: Scratch, lane: int, first: int, last: int
) -> None:
    """The unit rules whose children are from `first` to `last`."""
    dense, rules = scratch.dense, tables.unit_first
    for rule in range(rules[min(first, tables.inner)], rules[min(last, tables.inner)]):
        score = dense[tables.unit_child[rule] * LANES + lane]
        if score > ZERO:
            score, parent = as_factor(score, scratch), tables.unit_parent[rule]
            place = parent * LANES + lane
            dense[place] = plus(dense[place], times(score, weights.unit[rule]))
            scratch.flags[parent] = 1


def _list_joins(
    tables: Tables, columns: Columns, scratch: Scratch, block: int, split: int, end: int
) -> int:
    """List the waits at `split` whose child spans from there to `end`, without a branch."""
    first, last = waits_of(tables, columns, block, split)
    row = column_of(columns.length, split // LANES, end) * tables.words
    lane, size = split & (LANES - 1), 0
    for wait in range(first, last):
        child = columns.wait_children[wait]
        if split // LANES == block:
            score, is_there = scratch.dense[child * LANES + lane], 1
        else:
            is_there = is_live(columns, row, child)
            score = columns.vectors[rank_of(columns, row, child) * is_there * LANES + lane]
        scratch.joins[size], scratch.join_scores[size] = wait, score
        size += is_there & (score > ZERO)
    return size


def _complete(columns: Columns, scratch: Scratch, size: int) -> None:
    dense = scratch.dense
    for join in range(size):
        wait, score = scratch.joins[join], splat(as_factor(scratch.join_scores[join], scratch))
        for slot in range(columns.wait_slots[wait], columns.wait_slots[wait + 1]):
            parent, joined = columns.owners[slot], lanes_times(load(columns.vectors, slot), score)
            store(dense, parent, lanes_plus(load(dense, parent), joined))
            scratch.flags[parent] = 1


VITERBI = Semiring(ZERO, Kernel(fill, wraps=False))
VITERBI_PRUNED = Semiring(ZERO, Kernel(fill, wraps=False, PRUNE=True, **IN_SINGLES), np.float32)
LOG_SUM = Semiring(ZERO, Kernel(fill, wraps=False, **IN_LOGS))
SUM = Semiring(0.0, Kernel(fill, wraps=False, **SUMS))
COUNT = Semiring(0.0, Kernel(fill, wraps=False, **COUNTS))
