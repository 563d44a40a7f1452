"""The outside algorithm (Baker, 1979), as the inside pass run backwards (Eisner, 2016).

It takes about twice the time of the inside pass, and as much memory again.
"""

from typing import NamedTuple

from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.simd import LANES, lanes_add, lanes_multiply, lanes_sum, load, splat, store
from pcfgc_cyk.layout import Arcs, Columns, Numbers, Tables, cell_of, column_of, rank_of


class Outside(NamedTuple):
    """Outside weights over the sentence's weight, laid out as the inside weights are."""

    vectors: Buffer
    right_scores: Buffer
    dense: Buffer  # the current column, by symbol
    uses: Numbers  # for each rule, its expected uses over its weight


def _outside(
    tables: Tables, weights: Numbers, arcs: Arcs, columns: Columns, outside: Outside, block: int
) -> None:
    """One block, after all the earlier ones. The root's slot holds its outside weight at first."""
    low, dense, owners = block * LANES, outside.dense, columns.owners
    for end in range(columns.length, low, -1):
        row = column_of(columns.length, block, end) * tables.words
        first, last = columns.ranks[row], columns.ranks[row + tables.symbol_words]
        for slot in range(first, last):
            store(dense, owners[slot], load(outside.vectors, slot))
        if end < columns.length:
            _unhang(tables, weights, columns, outside, row)
        for split in range(low, end):
            if split > low:
                _uncomplete(tables, columns, outside, block, split, end)
            if split < low + LANES:
                _unfinish(tables, weights, arcs, columns, outside, row, split, end)
        for slot in range(first, last):
            store(outside.vectors, slot, load(dense, owners[slot]))


def _unhang(tables: Tables, weights: Numbers, columns: Columns, outside: Outside, row: int) -> None:
    for slot in range(columns.ranks[row], columns.ranks[row + tables.symbol_words]):
        left = columns.owners[slot]
        for rule in range(tables.wide_first[left], tables.wide_first[left + 1]):
            _unhang_rule(tables, weights, columns, outside, row, rule, slot)
    for tag in range(tables.inner):
        if rank_of(columns, row, tables.hook_first[tag]) < rank_of(
            columns, row, tables.hook_first[tag + 1]
        ):
            for rule in range(tables.narrow_first[tag], tables.narrow_first[tag + 1]):
                left = tables.pair_left[rule]
                if columns.bits[row + (left >> 5)] >> (left & 31) & 1:
                    _unhang_rule(
                        tables, weights, columns, outside, row, rule, rank_of(columns, row, left)
                    )


def _unhang_rule(
    tables: Tables,
    weights: Numbers,
    columns: Columns,
    outside: Outside,
    row: int,
    rule: int,
    slot: int,
) -> None:
    left, above = (
        tables.pair_left[rule],
        load(outside.vectors, rank_of(columns, row, tables.pair_hook[rule])),
    )
    outside.uses.pair[rule] += lanes_sum(lanes_multiply(above, load(columns.vectors, slot)))
    passed = lanes_multiply(above, splat(weights.pair[rule]))
    store(outside.dense, left, lanes_add(load(outside.dense, left), passed))


def _uncomplete(
    tables: Tables, columns: Columns, outside: Outside, block: int, split: int, end: int
) -> None:
    row, cell = column_of(columns.length, block, split) * tables.words, cell_of(split, end)
    for right in range(columns.cells[cell], columns.cells[cell + 1]):
        child, score = columns.right_symbols[right], splat(columns.right_scores[right])
        first, gathered = rank_of(columns, row, tables.hook_first[child]), splat(0.0)
        for slot in range(first, rank_of(columns, row, tables.hook_first[child + 1])):
            above = load(outside.dense, columns.owners[slot])
            gathered = lanes_add(gathered, lanes_multiply(above, load(columns.vectors, slot)))
            store(
                outside.vectors,
                slot,
                lanes_add(load(outside.vectors, slot), lanes_multiply(above, score)),
            )
        outside.right_scores[right] += lanes_sum(gathered)


def _unfinish(
    tables: Tables, weights: Numbers, arcs: Arcs, columns: Columns, outside: Outside,
    row: int, start: int, end: int,
) -> None:  # fmt: skip
    dense, lane, cell = outside.dense, start & 7, cell_of(start, end)
    for right in range(columns.cells[cell], columns.cells[cell + 1]):
        dense[columns.right_symbols[right] * LANES + lane] += outside.right_scores[right]
    for slot in range(rank_of(columns, row, tables.inner) - 1, columns.ranks[row] - 1, -1):
        child, score = columns.owners[slot], columns.vectors[slot * LANES + lane]
        if score > 0:
            for rule in range(tables.unit_first[child], tables.unit_first[child + 1]):
                above = dense[tables.unit_parent[rule] * LANES + lane]
                outside.uses.unit[rule] += above * score
                dense[child * LANES + lane] += above * weights.unit[rule]
    for arc in range(arcs.first[start], arcs.first[start + 1]):
        if arcs.width[arc] == end - start:
            terminal = arcs.terminal[arc]
            for rule in range(tables.word_first[terminal], tables.word_first[terminal + 1]):
                outside.uses.word[rule] += (
                    dense[tables.word_parent[rule] * LANES + lane] * arcs.weight[arc]
                )


OUTSIDE = Kernel(_outside, wraps=False)
