"""How the grammar and Earley's sets lie in memory.

Rules arrive binarized to the left with shared prefixes, so a hidden symbol is a node in the trie of
right sides. An *edge* is an active edge, a dotted rule; an *item* is a finished symbol over a span.
A *goal* is a symbol that is wanted at a position. It holds the edges that wait for it: first the
*penultimate* ones, which need nothing after it, then the *predicted*, which need a second child.

An edge's *target* is the goal for its parent, so completing looks nothing up. Goals are in order of
position, then symbol; items in order of end, then latest start, then symbol.
"""

import math
from typing import NamedTuple

from pcfgc.kernels import Buffer
from pcfgc.kernels.containers import table_default, table_get

# Columns of `Sets.items`. The links are to the previous item with the same start or end; to the
# last item that jumped here over a chain; and to the one that jumped to the same place before.
SYMBOL, START, END, SAME_START, SAME_END, JUMPER, SAME_JUMP = range(7)
# Columns of `Sets.edges`. A predicted edge starts at its goal, so it has its rule instead.
TARGET, ORIGIN = range(2)
RULE = ORIGIN
# Columns of `Sets.goals`. Where a goal has just one edge, a penultimate one, TOP and TOP_START are
# the last target in Leo's chain of such steps and its position, and CHAIN is the chain's length.
WANTED, PENULTIMATE, PREDICTED, TOP, TOP_START, CHAIN = range(6)
# Entries of `Sets.counts`. PASSED bounds the items that jumps passed over.
ITEMS, EDGES, GOALS, STEPS, POSITION, REACHED, PASSED, STAMP = range(8)
# Columns of `Sets.ends`: 1 + the last item to start or to end at a position, and how many do.
LAST_STARTING, LAST_ENDING, STARTING, ENDING = range(4)


class Tables(NamedTuple):
    """Symbols are numbered children first under unit rules. Rules are in order of first child."""

    symbols: int
    start: int
    word_first: Buffer  # by terminal
    word_parent: Buffer
    word_id: Buffer
    rule_first: Buffer  # by first child, unit rules first
    parent: Buffer
    children: Buffer  # two rows; -1 for a unit rule's second
    hook: Buffer  # the same for rules with the same parent and second child
    rule_id: Buffer
    unit_first: Buffer  # by parent
    units: Buffer
    pair_first: Buffer  # by parent
    pairs: Buffer  # two rows: in order of first child, and of second


class Weights(NamedTuple):
    word: Buffer
    rule: Buffer


class Arcs(NamedTuple):
    first: Buffer  # by start
    start: Buffer
    end: Buffer
    terminal: Buffer
    weight: Buffer
    first_ending: Buffer  # by end
    ending: Buffer


class Sets(NamedTuple):
    length: int
    counts: Buffer
    items: Buffer
    item_scores: Buffer
    restored: Buffer  # a table of the items that jumps passed over, and that were made later
    ends: Buffer  # by position
    first_item: Buffer  # by end
    first_goal: Buffer  # by position
    edges: Buffer
    edge_scores: Buffer
    goals: Buffer
    chain_scores: Buffer


def _key(sets: Sets, symbol: int, start: int, end: int) -> int:
    return (symbol * (sets.length + 1) + start) * (sets.length + 1) + end


def find_item(sets: Sets, symbol: int, start: int, end: int) -> int:
    items, low, high = sets.items, sets.first_item[end], sets.first_item[end + 1]
    while low < high:
        middle = (low + high) >> 1
        past = (start - items[middle, START] << 32) + items[middle, SYMBOL] - symbol
        if past == 0:
            return middle  # type: ignore[no-any-return]
        low, high = (middle + 1, high) if past < 0 else (low, middle)
    return table_get(sets.restored, _key(sets, symbol, start, end)) if sets.counts[PASSED] else -1


def find_goal(sets: Sets, symbol: int, position: int) -> int:
    low, high = sets.first_goal[position], sets.first_goal[position + 1]
    while low < high:
        middle = (low + high) >> 1
        if sets.goals[middle, WANTED] == symbol:
            return middle  # type: ignore[no-any-return]
        low, high = (middle + 1, high) if sets.goals[middle, WANTED] < symbol else (low, middle)
    return -1


def add_item(sets: Sets, symbol: int, start: int, end: int, score: float, jumper: int) -> int:
    """The caller has made sure of room."""
    items, ends, item = sets.items, sets.ends, sets.counts[ITEMS]
    sets.counts[ITEMS] += 1
    items[item, SYMBOL], items[item, START], items[item, END] = symbol, start, end
    items[item, SAME_START] = ends[start, LAST_STARTING] - 1
    items[item, SAME_END] = ends[end, LAST_ENDING] - 1
    items[item, JUMPER], sets.item_scores[item] = jumper, score
    ends[start, LAST_STARTING] = ends[end, LAST_ENDING] = item + 1
    ends[start, STARTING] += 1
    ends[end, ENDING] += 1
    return item  # type: ignore[no-any-return]


def restore_item(sets: Sets, symbol: int, start: int, end: int) -> int:
    """The item's row; a new one has the score -inf. The caller has made sure of room."""
    item = find_item(sets, symbol, start, end)
    if item < 0:
        item = add_item(sets, symbol, start, end, -math.inf, -1)
        table_default(sets.restored, _key(sets, symbol, start, end), item)
    return item
