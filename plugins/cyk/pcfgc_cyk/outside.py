"""The outside algorithm (Baker, 1979), as the inside pass run backwards (Eisner, 2016).

It takes a little longer than the inside pass. Only one block's outside weights are kept: items are
listed as soon as their column is done.
"""

from typing import NamedTuple

from pcfgc.kernels import Buffer, Kernel, apart
from pcfgc.kernels.simd import (
    LANES,
    lanes_above,
    lanes_add,
    lanes_max,
    lanes_multiply,
    lanes_sum,
    load,
    lowest_bit,
    splat,
    store,
)
from pcfgc_cyk.layout import (
    Arcs,
    Columns,
    Numbers,
    Tables,
    column_of,
    is_live,
    place_of,
    rank_of,
    waits_of,
)

SYMBOL, START, END = range(3)  # columns of `Listing.items`
INSIDE, OUTSIDE = range(2)  # columns of `Listing.weights`


class Outside(NamedTuple):
    """Outside weights, over the sentence's weight."""

    hooks: Buffer  # by slot, from the block's first; all zero between blocks
    rights: Buffer  # what each column's inner symbols get as right children
    shifts: Buffer  # by column: from a slot of the chart to its slot in `rights`
    dense: Buffer  # the current column, by symbol; those that are not live hold anything
    rules: Buffer
    peaks: Buffer  # by lane: the greatest outside weight so far
    uses: Numbers  # for each rule, its expected uses over its weight
    counts_uses: bool
    root: int
    root_weight: float


class Listing(NamedTuple):
    """An item is listed if it spans an arc, or its group's expected count is above `floor`."""

    groups: Buffer  # by symbol, or -1; empty if nothing is to be listed
    shared: int  # from this symbol on, none shares its group
    grouped: int  # from this symbol on, none has a group
    sums: Buffer  # a vector for each group, after one for -1
    floor: float
    items: Buffer  # with room for twice the items of any block
    weights: Buffer


def _outside(
    tables: Tables, weights: Numbers, arcs: Arcs, columns: Columns, outside: Outside,
    listing: Listing, block: int, last_block: int,
) -> tuple[int, int]:  # fmt: skip
    """Blocks in order, while the listing is sure to have room. Returns the next, and its size."""
    size = 0
    while block < last_block and 2 * size <= len(listing.items):
        size = _undo_block(tables, weights, arcs, columns, outside, listing, block, size)
        block += 1
    return block, size


def _undo_block(
    tables: Tables, weights: Numbers, arcs: Arcs, columns: Columns, outside: Outside,
    listing: Listing, block: int, size: int,
) -> int:  # fmt: skip
    low = block * LANES
    base = columns.ranks[column_of(columns.length, block, low + 1) * tables.words]
    for end in range(columns.length, low, -1):
        row, over_arcs = column_of(columns.length, block, end) * tables.words, 0
        first, last = columns.ranks[row], columns.ranks[row + tables.symbol_words]
        if end < columns.length:
            _unhang(tables, weights, columns, outside, block, end, base)
        else:
            for slot in range(first, last):
                store(outside.dense, columns.owners[slot], splat(0.0))
            outside.dense[outside.root * LANES] = 0.0 if block else outside.root_weight
        peaks = load(outside.peaks, 0)
        for slot in range(last - base, columns.ranks[row + tables.words - 1] - base):
            peaks = lanes_max(load(outside.hooks, slot), peaks)
            store(outside.hooks, slot, splat(0.0))
        for split in range(low, end):
            if split > low:
                _uncomplete(tables, columns, outside, block, split, end, base)
            if split < low + LANES:
                has_arc = _unfinish(tables, weights, arcs, columns, outside, row, split, end)
                over_arcs |= has_arc << (split - low)
        for slot in range(first, last):
            peaks = lanes_max(load(outside.dense, columns.owners[slot]), peaks)
        store(outside.peaks, 0, peaks)
        if len(listing.groups):
            size = _list(columns, outside.dense, listing, row, low, end, over_arcs, size)
    return size


@apart
def _unhang(
    tables: Tables, weights: Numbers, columns: Columns, outside: Outside,
    block: int, end: int, base: int,
) -> None:  # fmt: skip
    """Each live symbol of a column starts with what it gets as a left child."""
    dense, uses, size = outside.dense, outside.uses.pair, 0
    row = column_of(columns.length, block, end) * tables.words
    for slot in range(columns.ranks[row], columns.ranks[row + tables.symbol_words]):
        left, total = columns.owners[slot], splat(0.0)
        for rule in range(tables.wide_first[left], tables.wide_first[left + 1]):
            above = load(outside.hooks, rank_of(columns, row, tables.pair_hook[rule]) - base)
            total = lanes_add(total, lanes_multiply(above, splat(weights.pair[rule])))
            if outside.counts_uses:
                uses[rule] += lanes_sum(lanes_multiply(above, load(columns.vectors, slot)))
        store(dense, left, total)
    first, last = waits_of(tables, columns, block, end)
    for child in columns.wait_children[first:last]:
        for rule in range(tables.narrow_first[child], tables.narrow_first[child + 1]):
            outside.rules[size] = rule
            size += is_live(columns, row, tables.pair_left[rule])
    for index in range(size):
        rule = outside.rules[index]
        left = tables.pair_left[rule]
        above = load(outside.hooks, rank_of(columns, row, tables.pair_hook[rule]) - base)
        passed = lanes_multiply(above, splat(weights.pair[rule]))
        store(dense, left, lanes_add(load(dense, left), passed))
        if outside.counts_uses:
            inside = load(columns.vectors, rank_of(columns, row, left))
            uses[rule] += lanes_sum(lanes_multiply(above, inside))


def _uncomplete(
    tables: Tables, columns: Columns, outside: Outside, block: int, split: int, end: int, base: int
) -> None:
    first, last = waits_of(tables, columns, block, split)
    shift = outside.shifts[column_of(columns.length, split // LANES, end)]
    for wait in range(first, last):
        right = place_of(tables, columns, columns.wait_children[wait], split, end)
        if right < 0 or not columns.vectors[right]:
            continue
        score, gathered = splat(columns.vectors[right]), splat(0.0)
        for slot in range(columns.wait_slots[wait], columns.wait_slots[wait + 1]):
            above, own = load(outside.dense, columns.owners[slot]), load(outside.hooks, slot - base)
            gathered = lanes_add(gathered, lanes_multiply(above, load(columns.vectors, slot)))
            store(outside.hooks, slot - base, lanes_add(own, lanes_multiply(above, score)))
        outside.rights[right + shift * LANES] += lanes_sum(gathered)


def _unfinish(
    tables: Tables, weights: Numbers, arcs: Arcs, columns: Columns, outside: Outside,
    row: int, start: int, end: int,
) -> bool:  # fmt: skip
    """Undo one lane's unit and lexical rules. Returns whether an arc has this span."""
    dense, lane, has_arc = outside.dense, start & (LANES - 1), False
    shift = outside.shifts[column_of(columns.length, start // LANES, end)]
    for arc in range(arcs.first[start], arcs.first[start + 1]):
        has_arc |= arcs.width[arc] == end - start
    lowest = rank_of(columns, row, 0 if has_arc else tables.narrow)
    for slot in range(rank_of(columns, row, tables.inner) - 1, lowest - 1, -1):
        child, score = columns.owners[slot], columns.vectors[slot * LANES + lane]
        if score > 0:
            total = dense[child * LANES + lane] + outside.rights[(slot + shift) * LANES + lane]
            for rule in range(tables.unit_first[child], tables.unit_first[child + 1]):
                above = dense[tables.unit_parent[rule] * LANES + lane]
                if outside.counts_uses:
                    outside.uses.unit[rule] += above * score
                total += above * weights.unit[rule]
            dense[child * LANES + lane] = total
    for arc in range(arcs.first[start], arcs.first[start + 1]):
        if outside.counts_uses and arcs.width[arc] == end - start:
            terminal = arcs.terminal[arc]
            for rule in range(tables.word_first[terminal], tables.word_first[terminal + 1]):
                above = dense[tables.word_parent[rule] * LANES + lane]
                outside.uses.word[rule] += above * arcs.weight[arc]
    return has_arc


@apart
def _list(
    columns: Columns, dense: Buffer, listing: Listing,
    row: int, low: int, end: int, over_arcs: int, size: int,
) -> int:  # fmt: skip
    """Append the items of a column's symbols. Returns the new size."""
    groups, sums, owners, zero = listing.groups, listing.sums, columns.owners, splat(0.0)
    first, shared = columns.ranks[row], rank_of(columns, row, listing.shared)
    for slot in range(first, shared):
        store(sums, groups[owners[slot]] + 1, zero)
    for slot in range(first, shared):
        group = groups[owners[slot]] + 1
        count = lanes_multiply(load(columns.vectors, slot), load(dense, owners[slot]))
        store(sums, group, lanes_add(load(sums, group), count))
    for slot in range(first, rank_of(columns, row, listing.grouped)):
        symbol = owners[slot]
        if slot < shared:
            count = load(sums, groups[symbol] + 1)
        else:
            count = lanes_multiply(load(columns.vectors, slot), load(dense, symbol))
        lanes = lanes_above(count, splat(listing.floor)) | over_arcs
        if not lanes or groups[symbol] < 0:
            continue
        lanes &= lanes_above(load(columns.vectors, slot), zero)
        lanes &= lanes_above(load(dense, symbol), zero)
        while lanes:
            lane, lanes = lowest_bit(lanes), lanes & (lanes - 1)
            listing.items[size, SYMBOL] = symbol
            listing.items[size, START], listing.items[size, END] = low + lane, end
            listing.weights[size, INSIDE] = columns.vectors[slot * LANES + lane]
            listing.weights[size, OUTSIDE] = dense[symbol * LANES + lane]
            size += 1
    return size


FILL_OUTSIDE = Kernel(_outside, wraps=False)
