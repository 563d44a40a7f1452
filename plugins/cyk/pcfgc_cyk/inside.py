"""CYK (Younger, 1967) in any semiring: the Viterbi algorithm, the inside algorithm and counting.

n tokens take time n³ × hooks + n² × rules. See `layout` for blocks, columns, hooks and entries.
"""

import math
from typing import Any, NamedTuple

from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.simd import (
    LANES,
    RUN,
    SINGLE_LANES,
    SINGLES,
    Vector,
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
    lowest_bit,
    prefetch,
    splat,
    store,
    write_run,
    write_set_bits,
)
from pcfgc_cyk.layout import (
    FIRST_SLOT,
    IS_LEAN,
    LAST_SLOT,
    MODULUS,
    RIGHT,
    RIGHTS,
    SLOTS,
    STAMP,
    TROUBLE,
    WORD,
    Arcs,
    Columns,
    Numbers,
    Scratch,
    Tables,
    cell_of,
    column_of,
    list_joins,
)
from pcfgc_cyk.pruning import (
    Beam,
    outside_between,
    prune_right_children,
    prune_rules,
    prune_symbols,
)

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


# The semiring. These are the values for the best tree; the end of the file binds others.
ZERO = -math.inf
PRUNE = GUARD = MODULAR = False
LEAST, MOST = 1 / SAFE, math.inf  # for plain numbers; `_keep_safe` raises the rest of a column
plus, times = _larger, _add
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
                    _finish_cell(tables, weights, arcs, columns, scratch, beam, split, end)
                if split > low:
                    joins = list_joins(tables, columns, scratch.joins, block, split, end)
                    _complete(columns, scratch, joins)
            row = column_of(columns.length, block, end) * tables.words
            live = _list_live(tables, columns, scratch, row, 0, tables.symbol_words, 0)
            if PRUNE:
                live = prune_symbols(tables, scratch, beam, live)
            if GUARD:
                _keep_safe(scratch, live)
            if MODULAR and scratch.counts[MODULUS]:
                _reduce(scratch, 0, live)
            if end < columns.length:
                rules = _list_rules(tables, arcs, scratch, beam, live, end)
                _hang_hooks(tables, weights, columns, scratch, rules, live)
            if PRUNE:
                live = _list_live(tables, columns, scratch, row, 0, tables.symbol_words, 0)
            symbols = live
            live = _list_live(
                tables, columns, scratch, row, tables.symbol_words, tables.words, live
            )
            if MODULAR and scratch.counts[MODULUS]:
                _reduce(scratch, symbols, live)
            dropped = symbols if scratch.counts[IS_LEAN] and end < columns.length else 0
            _pack(tables, columns, scratch, dropped, live)


def _finish_cell(
    tables: Tables, weights: Numbers, arcs: Arcs, columns: Columns, scratch: Scratch, beam: Beam,
    start: int, end: int,
) -> None:  # fmt: skip
    """Apply lexical and unit rules in one lane, and list the cell's right children."""
    dense, flags, lane = scratch.dense, scratch.flags, start & (LANES - 1)
    lowest = tables.narrow
    for arc in range(arcs.first[start], arcs.first[start + 1]):
        if arcs.width[arc] == end - start:
            terminal, lowest = arcs.terminal[arc], 0
            for rule in range(tables.word_first[terminal], tables.word_first[terminal + 1]):
                place = tables.word_parent[rule] * LANES + lane
                dense[place] = plus(dense[place], times(arcs.weight[arc], weights.word[rule]))
                flags[tables.word_parent[rule]] = 1
    first = last = scratch.counts[RIGHTS]
    top, floor = -math.inf, ZERO
    for word in range(lowest // WORD, (tables.inner + WORD - 1) // WORD):
        bits = flag_bits(flags, word) & -1 << max(lowest - word * WORD, 0)
        while bits:
            bit = lowest_bit(bits)
            child = word * WORD + bit
            if child >= tables.inner:
                break
            score = dense[child * LANES + lane]
            if MODULAR and scratch.counts[MODULUS]:
                score = _remainder(score, scratch.counts[MODULUS])
            if PRUNE:
                outside = outside_between(beam, child, start, end)
                top = max(top, score + outside)
                floor = top - beam.threshold - outside
            if score > floor:
                score = min(max(score, LEAST), MOST) if ZERO == 0 else score
                for rule in range(tables.unit_first[child], tables.unit_first[child + 1]):
                    parent = tables.unit_parent[rule]
                    place = parent * LANES + lane
                    dense[place] = plus(dense[place], times(score, weights.unit[rule]))
                    flags[parent] = 1
                    bits |= (parent // WORD == word) << (parent % WORD)
                columns.right_symbols[last], columns.right_scores[last] = child, score
                last += tables.hook_first[child] < tables.hook_first[child + 1]
            bits &= bits - 1
    if PRUNE:
        last = prune_right_children(columns, beam, start, end, first, last, top)
    cell = cell_of(start, end)
    columns.cells[cell], columns.cells[cell + 1], scratch.counts[RIGHTS] = first, last, last


# The next steps first list their work, without branching on the data, then do it.


def _complete(columns: Columns, scratch: Scratch, size: int) -> None:
    dense, joins = scratch.dense, scratch.joins
    for join in range(size):
        score = splat(columns.right_scores[joins[join, RIGHT]])
        for slot in range(joins[join, FIRST_SLOT], joins[join, LAST_SLOT]):
            parent, joined = columns.owners[slot], lanes_times(load(columns.vectors, slot), score)
            store(dense, parent, lanes_plus(load(dense, parent), joined))
            scratch.flags[parent] = 1


def _list_live(
    tables: Tables, columns: Columns, scratch: Scratch, row: int, first: int, last: int, size: int
) -> int:
    """Append the entries flagged in these words to `scratch.live`, and index them in the chart."""
    rank, words = scratch.counts[SLOTS] + size, 0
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
        prefetch(columns.vectors, free + (index >> 1))  # or `_pack` would wait for memory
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


def _reduce(scratch: Scratch, first: int, last: int) -> None:
    for index in range(first, last):
        for lane in range(LANES):
            place = scratch.live[index] * LANES + lane
            scratch.dense[place] = _remainder(scratch.dense[place], scratch.counts[MODULUS])


def _pack(tables: Tables, columns: Columns, scratch: Scratch, dropped: int, live: int) -> None:
    """Move the live entries, but for the first few, into the chart. Leaves the scratch clean."""
    first, trouble = scratch.counts[SLOTS], 0
    for index in range(live):
        entry = scratch.live[index]
        if index >= dropped:
            scores = load(scratch.dense, entry)
            if GUARD:
                scores, trouble = _made_safe(scores, trouble)
            store(columns.vectors, first + index, scores)
        store(scratch.dense, entry, splat(ZERO))
        columns.owners[first + index], scratch.flags[entry] = tables.owner[entry], 0
    scratch.counts[SLOTS] += live
    scratch.counts[TROUBLE] |= trouble


class Semiring(NamedTuple):
    zero: float
    fill: Kernel
    lanes: int = LANES


IN_SINGLES: dict[str, Any] = {**SINGLES, "lanes_times": add_singles}
"""The best tree in float32."""

VITERBI = Semiring(ZERO, Kernel(fill, wraps=False))
VITERBI_PRUNED = Semiring(ZERO, Kernel(fill, wraps=False, PRUNE=True, **IN_SINGLES), SINGLE_LANES)
LOG_SUM = Semiring(ZERO, Kernel(fill, wraps=False, plus=log_add, lanes_plus=lanes_log_add))
_PLAIN: dict[str, Any] = {
    "ZERO": 0.0,
    "plus": _add,
    "times": _multiply,
    "lanes_plus": lanes_add,
    "lanes_times": lanes_multiply,
}
SUM = Semiring(0.0, Kernel(fill, wraps=False, GUARD=True, **_PLAIN))
# Without a cap, 0 * inf could hide a count.
COUNT = Semiring(0.0, Kernel(fill, wraps=False, MODULAR=True, MOST=float(EXACT), **_PLAIN))
