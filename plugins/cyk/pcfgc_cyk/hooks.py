"""The end of a CYK column: its symbols go into hooks, and all that is live into the chart.

The steps first list their work, without branching on the data, then do it.
"""

from pcfgc.kernels import Buffer, apart
from pcfgc.kernels.simd import (
    LANES,
    RUN,
    Vector,
    count_bits,
    flag_bits,
    lanes_above,
    lanes_keep,
    load,
    prefetch,
    splat,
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
)
from pcfgc_cyk.pruning import Beam, prune_rules, prune_symbols
from pcfgc_cyk.semirings import (
    GUARD,
    MODULAR,
    PRUNE,
    SAFE,
    ZERO,
    lanes_plus,
    lanes_times,
    remainder,
)


def finish_column(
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
            last = tables.inner - 1  # the entry after it may be a hook, which has no rank yet
            kept = rank_of(columns, row, last) + is_live(columns, row, last) - scratch.counts[SLOTS]
    if PRUNE:
        kept = live = _list_live(tables, columns, scratch, row, 0, tables.symbol_words)
    _pack_symbols(columns, scratch, kept, live)
    live = _list_live(tables, columns, scratch, row, tables.symbol_words, tables.words)
    if MODULAR:
        _reduce(scratch, live)
    _pack_hooks(tables, columns, scratch, column, live)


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


@apart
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


@apart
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


def _reduce(scratch: Scratch, live: int) -> None:
    for index in range(live if scratch.counts[MODULUS] else 0):
        for lane in range(LANES):
            place = scratch.live[index] * LANES + lane
            scratch.dense[place] = remainder(scratch.dense[place], scratch.counts[MODULUS])


@apart
def _pack_symbols(columns: Columns, scratch: Scratch, kept: int, live: int) -> None:
    """Move the first few live symbols into the chart, and drop the rest."""
    first = scratch.counts[SLOTS]
    for index in range(kept):
        symbol = columns.owners[first + index] = scratch.live[index]
        store(columns.vectors, first + index, _take(scratch, symbol))
    for index in range(kept, live):
        _take(scratch, scratch.live[index])
    scratch.counts[SLOTS] += live


@apart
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
