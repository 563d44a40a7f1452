"""CYK (Younger, 1967) in any semiring: the Viterbi algorithm, the inside algorithm and counting.

n tokens take time n³ × hooks + n² × rules. See `layout` for blocks, columns, hooks and entries.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.simd import (
    LANES,
    NEVER,
    RUN,
    SINGLE_LANES,
    SINGLES,
    Vector,
    add_short,
    add_shorts,
    add_singles,
    count_bits,
    flag_bits,
    lanes_above,
    lanes_add,
    lanes_keep,
    lanes_log_add,
    lanes_max,
    lanes_multiply,
    load,
    log_add,
    prefetch,
    splat,
    splat_shorts,
    store,
    write_run,
    write_set_bits,
)
from pcfgc_cyk.layout import (
    IS_LEAN,
    MODULUS,
    SLOTS,
    STAMP,
    TROUBLE,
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
from pcfgc_cyk.pruning import Beam, prune_joins, prune_rules, prune_symbols

SAFE = 1e140
"""A product of two numbers between 1 / SAFE and SAFE cannot underflow or overflow."""

EXACT = 2**53
"""Whole numbers below this add and multiply without rounding."""

TOO_SMALL, TOO_LARGE = 0x00FF, 0xFF00  # a bit for each lane


def _add(a: float, b: float) -> float:
    return a + b


def _multiply(a: float, b: float) -> float:
    return a * b


def _larger(a: float, b: float) -> float:
    return a if a > b else b


def _as_it_is(score: float, scratch: Scratch) -> float:
    return score


def _raised(score: float, scratch: Scratch) -> float:
    """As `_keep_safe` will raise it, once its column is done."""
    return max(score, 1 / SAFE)


def _capped(count: float, scratch: Scratch) -> float:
    """Without a cap, 0 * inf could hide a count."""
    modulus = scratch.counts[MODULUS]
    return _remainder(count, modulus) if modulus else min(count, EXACT)


# The semiring. These are the values for the best tree; the end of the file binds others.
ZERO = -math.inf
PRUNE = GUARD = MODULAR = False
plus, times, as_factor = _larger, _add, _as_it_is
lanes_plus, lanes_times = lanes_max, lanes_add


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
            _finish_column(tables, weights, arcs, columns, scratch, beam, block, end)


def _finish_column(
    tables: Tables, weights: Numbers, arcs: Arcs, columns: Columns, scratch: Scratch, beam: Beam,
    block: int, end: int,
) -> None:  # fmt: skip
    """Hang the hooks of a column whose symbols are known, and move it all into the chart."""
    column = column_of(columns.length, block, end)
    row = column * tables.words
    live = _list_live(tables, columns, scratch, row, 0, tables.symbol_words)
    if PRUNE:
        live = prune_symbols(tables, scratch, beam, live)
    if GUARD:
        _keep_safe(scratch, live)
    if MODULAR:
        _reduce(scratch, live)
    kept = live
    if end < columns.length:
        rules = _list_rules(tables, arcs, scratch, beam, live, end)
        _hang_hooks(tables, weights, columns, scratch, rules, live)
        if scratch.counts[IS_LEAN]:
            kept = rank_of(columns, row, tables.inner) - scratch.counts[SLOTS]
    if PRUNE:
        kept = live = _list_live(tables, columns, scratch, row, 0, tables.symbol_words)
    _pack_symbols(columns, scratch, kept, live)
    live = _list_live(tables, columns, scratch, row, tables.symbol_words, tables.words)
    if MODULAR:
        _reduce(scratch, live)
    _pack_hooks(tables, columns, scratch, column, live)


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
    # To ask of each child whether it is live would take longer than to apply its few rules.
    for word in range(lowest // WORD, (tables.inner + WORD - 1) // WORD):
        if flag_bits(flags, word):
            low, high = max(word * WORD, lowest), min((word + 1) * WORD, tables.inner)
            for rule in range(tables.unit_first[low], tables.unit_first[high]):
                score = dense[tables.unit_child[rule] * LANES + lane]
                if score > ZERO:
                    parent = tables.unit_parent[rule]
                    place = parent * LANES + lane
                    dense[place] = plus(
                        dense[place], times(as_factor(score, scratch), weights.unit[rule])
                    )
                    flags[parent] = 1


# The next steps first list their work, without branching on the data, then do it.


def _list_joins(
    tables: Tables, columns: Columns, scratch: Scratch, block: int, split: int, end: int
) -> int:
    """List the waits at `split` whose child spans from there to `end`."""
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


def _list_live(
    tables: Tables, columns: Columns, scratch: Scratch, row: int, first: int, last: int
) -> int:
    """List the entries flagged in these words in `scratch.live`, and index them in the chart."""
    rank, words, size = scratch.counts[SLOTS], 0, 0
    for word in range(first, last):
        bits = flag_bits(scratch.flags, word)
        columns.bits[row + word], columns.ranks[row + word], scratch.words[words] = bits, rank, word
        rank, words = rank + count_bits(bits), words + (bits != 0)
    for index in range(words):
        word = scratch.words[index]
        bits = columns.bits[row + word]
        for shift in range(0, WORD, 8):
            byte = bits >> shift & 255
            write_set_bits(scratch.live, size, byte, word * WORD + shift)
            size += count_bits(byte)
    return size


def _list_rules(
    tables: Tables, arcs: Arcs, scratch: Scratch, beam: Beam, live: int, end: int
) -> int:
    """List the binary rules whose left child is live, and whose right child may come next."""
    flags, rules, size = scratch.flags, scratch.rules, 0
    for index in range(live):
        left = scratch.live[index]
        size = _append_range(rules, size, tables.wide_first[left], tables.wide_first[left + 1])
    scratch.counts[STAMP] += 1
    pending = 0
    for arc in range(arcs.first[end], arcs.first[end + 1]):
        terminal = arcs.terminal[arc]
        for entry in range(tables.word_first[terminal], tables.word_first[terminal + 1]):
            pending = _note_tag(tables, scratch, pending, tables.word_parent[entry])
    while pending:
        pending -= 1
        tag = scratch.tags[pending]
        for rule in range(tables.narrow_first[tag], tables.narrow_first[tag + 1]):
            rules[size] = rule
            size += flags[tables.pair_left[rule]]
        for rule in range(tables.unit_first[tag], tables.unit_first[tag + 1]):
            pending = _note_tag(tables, scratch, pending, tables.unit_parent[rule])
    return prune_rules(tables, scratch, beam, size, end) if PRUNE else size


def _append_range(rules: Buffer, size: int, first: int, last: int) -> int:
    """A run at a time, so that most ranges take no branch. Returns the new size."""
    write_run(rules, size, first)
    for done in range(RUN, last - first, RUN):
        write_run(rules, size + done, first + done)
    return size + last - first


def _note_tag(tables: Tables, scratch: Scratch, pending: int, tag: int) -> int:
    if tables.is_wide[tag] or scratch.listed[tag] == scratch.counts[STAMP]:
        return pending
    scratch.listed[tag], scratch.tags[pending] = scratch.counts[STAMP], tag
    return pending + 1


def _hang_hooks(
    tables: Tables, weights: Numbers, columns: Columns, scratch: Scratch, rules: int, live: int
) -> None:
    dense, free = scratch.dense, scratch.counts[SLOTS] + live * scratch.counts[IS_LEAN]
    for index in range(rules):
        prefetch(columns.vectors, free + (index >> 1))  # or packing would wait for memory
        rule = scratch.rules[index]
        hook = tables.pair_hook[rule]
        hung = lanes_times(load(dense, tables.pair_left[rule]), splat(weights.pair[rule]))
        store(dense, hook, lanes_plus(load(dense, hook), hung))
        scratch.flags[hook] = 1


def _keep_safe(scratch: Scratch, live: int) -> None:
    trouble = 0
    for index in range(live):
        scores, trouble = _made_safe(load(scratch.dense, scratch.live[index]), trouble)
        store(scratch.dense, scratch.live[index], scores)
    scratch.counts[TROUBLE] |= trouble


def _made_safe(scores: Vector, trouble: int) -> tuple[Vector, int]:
    """Raise plain numbers that are too small, and note any that are too small or too large."""
    small = lanes_above(scores, splat(0.0)) & lanes_above(splat(1 / SAFE), scores)
    trouble |= small | lanes_above(scores, splat(SAFE)) << LANES
    return lanes_keep(splat(1 / SAFE), small, scores), trouble


def _remainder(value: float, modulus: int) -> float:
    """Exact below `EXACT / 2`, and many times as fast as `%`."""
    return value - math.floor(value / modulus) * modulus


def _reduce(scratch: Scratch, live: int) -> None:
    for index in range(live if scratch.counts[MODULUS] else 0):
        for lane in range(LANES):
            place = scratch.live[index] * LANES + lane
            scratch.dense[place] = _remainder(scratch.dense[place], scratch.counts[MODULUS])


def _pack_symbols(columns: Columns, scratch: Scratch, kept: int, live: int) -> None:
    """Move the first few live symbols into the chart, and drop the rest."""
    first = scratch.counts[SLOTS]
    for index in range(kept):
        symbol = columns.owners[first + index] = scratch.live[index]
        store(columns.vectors, first + index, _take(scratch, symbol))
    for index in range(kept, live):
        _take(scratch, scratch.live[index])
    scratch.counts[SLOTS] += live


def _pack_hooks(tables: Tables, columns: Columns, scratch: Scratch, column: int, live: int) -> None:
    """Move the live hooks into the chart, and list the column's waits."""
    first, wait, previous, trouble = scratch.counts[SLOTS], column * tables.most_waits, -1, 0
    for index in range(live):
        hook = scratch.live[index]
        scores, child = _take(scratch, hook), tables.awaited[hook]
        if GUARD:
            scores, trouble = _made_safe(scores, trouble)
        store(columns.vectors, first + index, scores)
        columns.owners[first + index] = tables.owner[hook]
        columns.wait_children[wait], columns.wait_slots[wait] = child, first + index
        wait, previous = wait + (child != previous), child
    columns.wait_slots[wait], columns.wait_ends[column] = first + live, wait
    scratch.counts[SLOTS] += live
    scratch.counts[TROUBLE] |= trouble


def _take(scratch: Scratch, entry: int) -> Vector:
    """An entry's scores. Leaves its place in the scratch clean."""
    scores = load(scratch.dense, entry)
    store(scratch.dense, entry, splat(ZERO))
    scratch.flags[entry] = 0
    return scores


class Semiring(NamedTuple):
    zero: float
    fill: Kernel
    number: type[np.number[Any]] = np.float64

    @property
    def lanes(self) -> int:
        return LANES if self.number is np.float64 else SINGLE_LANES


IN_SINGLES: dict[str, Any] = {**SINGLES, "lanes_times": add_singles}
"""The best tree in float32."""
IN_SHORTS: dict[str, Any] = {
    "ZERO": NEVER,
    "LANES": SINGLE_LANES,
    "splat": splat_shorts,
    "times": add_short,
    "lanes_times": add_shorts,
}
"""The best tree in int16."""

VITERBI = Semiring(ZERO, Kernel(fill, wraps=False))
VITERBI_PRUNED = Semiring(ZERO, Kernel(fill, wraps=False, PRUNE=True, **IN_SINGLES), np.float32)
LOG_SUM = Semiring(ZERO, Kernel(fill, wraps=False, plus=log_add, lanes_plus=lanes_log_add))
_PLAIN: dict[str, Any] = {
    "ZERO": 0.0,
    "plus": _add,
    "times": _multiply,
    "lanes_plus": lanes_add,
    "lanes_times": lanes_multiply,
}
SUM = Semiring(0.0, Kernel(fill, wraps=False, GUARD=True, as_factor=_raised, **_PLAIN))
COUNT = Semiring(0.0, Kernel(fill, wraps=False, MODULAR=True, as_factor=_capped, **_PLAIN))
