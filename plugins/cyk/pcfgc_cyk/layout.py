"""How the grammar and the chart lie in memory.

The hook trick (Eisner and Blatz, 2007) applies a rule `A -> B C` in two steps. Once B is known from
i to k, it goes into the *hook* (A, C): "A, from i, if a C starts at k". Many rules share a hook, so
the cubic loop over split points runs over far fewer things than there are rules.

The lanes of a vector are eight start positions (sixteen in float32), a *block*. A *column* is one
block and one end position. Its lanes all end at the same word, so they tend to live and die
together. Symbols and hooks are numbered in one series, the *entries*; a column stores just its live
entries, in order, and a bit set with running counts finds each. A column also lists its *waits*:
the right children that its hooks wait for, each with the first slot of those hooks.
"""

from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints
from pcfgc.kernels import Buffer
from pcfgc.kernels.simd import LANES, count_bits
from pcfgc.plugin import Lattice

WORD = 32

# Entries of `Scratch.counts`: the slots in use, flags for numbers out of range, the columns filled
# so far, the modulus for counting or 0, and whether to drop the vectors of symbols that are only
# left children, unless they reach the end. The sentence's weight does not need them.
SLOTS, TROUBLE, STAMP, MODULUS, IS_LEAN = range(5)


class Tables(NamedTuple):
    """`x_first[key]` to `x_first[key + 1]` is a key's range in the other `x_` arrays."""

    narrow: int  # symbols below this are inner ones that span only one arc
    inner: int  # symbols below this are right or only children, children before their parents
    symbol_words: int
    words: int
    most_waits: int  # in a column, with the one that ends the list
    owner: Buffer  # by entry: a symbol itself, a hook's parent
    awaited: Buffer  # by entry: a hook's right child
    hook_first: Buffer  # by right child: its hooks, as entries
    word_first: Buffer  # by terminal
    word_parent: Buffer
    unit_first: Buffer  # by child
    unit_child: Buffer
    unit_parent: Buffer
    is_wide: Buffer  # by symbol: may span more than one arc
    wide_first: Buffer  # by left child: the binary rules whose right child is wide
    narrow_first: Buffer  # by right child: the rest, which only the next word can bring to life
    pair_left: Buffer
    pair_hook: Buffer


class Numbers(NamedTuple):
    """One number for each lexical, unit and binary rule, in the order of `Tables`."""

    word: Buffer
    unit: Buffer
    pair: Buffer


class Arcs(NamedTuple):
    """With a slice of `first`, those of one sentence among several."""

    first: Buffer  # by start
    width: Buffer
    terminal: Buffer
    weight: Buffer
    ids: Buffer  # each arc's number in the lattice


def arcs_of(lattice: Lattice, mirrored: bool) -> Arcs:
    starts, terminals, weights = lattice.starts, lattice.terminals, lattice.weights
    widths, ids = lattice.ends - starts, np.arange(len(starts))
    if mirrored:
        ids = np.argsort(-lattice.ends, kind="stable")
        starts = lattice.length - lattice.ends[ids]
        widths, terminals, weights = widths[ids], terminals[ids], weights[ids]
    return Arcs(starts.searchsorted(np.arange(lattice.length + 2)), widths, terminals, weights, ids)


class Columns(NamedTuple):
    length: int
    bits: Buffer  # by column and word: which entries are live
    ranks: Buffer  # likewise: the slot of the word's first live entry
    vectors: Buffer  # by slot
    owners: Buffer  # by slot
    wait_ends: Buffer  # by column: where its waits end in the next two
    wait_children: Buffer
    wait_slots: Buffer


class Scratch(NamedTuple):
    """One thread's column in the making. Between columns it is all zero weights and clear flags."""

    dense: Buffer  # a vector for each entry
    flags: Buffer  # by entry: may be live
    counts: Buffer
    words: Buffer
    joins: Buffer  # the waits that one split point answers
    join_scores: Buffer  # and their children's scores
    live: Buffer
    rules: Buffer
    tags: Buffer
    listed: Buffer  # by tag: the column for which its rules were last listed
    floors: Buffer  # by lane, for pruning
    merits: Buffer  # likewise, by join, symbol or rule
    heap_values: Buffer


def column_of(length: int, block: int, end: int) -> int:
    return block * length - LANES * block * (block - 1) // 2 + end - LANES * block - 1


def waits_of(tables: Tables, columns: Columns, block: int, end: int) -> tuple[int, int]:
    column = column_of(columns.length, block, end)
    return column * tables.most_waits, columns.wait_ends[column]


def rank_of(columns: Columns, row: int, entry: int) -> int:
    """The slot of the first live entry from `entry` on, in the column that starts at `row`."""
    below = columns.bits[row + (entry >> 5)] & ((1 << (entry & 31)) - 1)
    return columns.ranks[row + (entry >> 5)] + count_bits(below)  # type: ignore[no-any-return]


def is_live(columns: Columns, row: int, entry: int) -> int:
    return columns.bits[row + (entry >> 5)] >> (entry & 31) & 1  # type: ignore[no-any-return]


def place_of(tables: Tables, columns: Columns, entry: int, start: int, end: int) -> int:
    """Where `vectors` holds the score of an entry, or -1."""
    row = column_of(columns.length, start // LANES, end) * tables.words
    if not is_live(columns, row, entry):
        return -1
    return rank_of(columns, row, entry) * LANES + (start & (LANES - 1))


def list_symbols(tables: Tables, columns: Columns) -> tuple[Floats, Ints]:
    """In a Viterbi chart: the score of every item, and the items."""
    length = columns.length
    lows = np.arange(0, length, LANES)
    ends = np.concatenate([np.arange(low + 1, length + 1) for low in lows])
    rows = np.arange(len(ends)) * tables.words
    firsts = columns.ranks[rows].astype(np.int64)
    sizes = columns.ranks[rows + tables.symbol_words] - firsts
    column = np.repeat(np.arange(len(ends)), sizes)
    slots = np.arange(len(column)) + (firsts - np.cumsum(sizes) + sizes)[column]
    scores = columns.vectors.reshape(-1, LANES)[slots]
    rows, lanes = np.nonzero(scores > -np.inf)
    starts = np.repeat(lows, length - lows)[column[rows]] + lanes
    items = np.stack([columns.owners[slots[rows]], starts, ends[column[rows]]], 1)
    return scores[rows, lanes], items
