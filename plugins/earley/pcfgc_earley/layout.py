"""How the grammar and Earley's sets lie in memory.

Rules arrive binarized to the left with shared prefixes, so a hidden symbol is a node in the trie of
right sides, and a dotted rule is a *waiter*. A *queue* holds one position's waiters for one symbol:
first the *finishers*, which need nothing after it, then the *starters*, which need a second child.
An *item* is a finished symbol over a span.

A waiter's *target* is the queue that waits for its parent, so completing looks nothing up. Queues
are in order of position, then symbol; items in order of end, then latest start, then symbol.
"""

import math
from typing import NamedTuple

from pcfgc.kernels import Buffer
from pcfgc.kernels.containers import table_default, table_get

# Columns of `Sets.items`. The links are to the previous item with the same start or end; to the
# last item that jumped here over a chain; and to the one that jumped to the same place before.
SYMBOL, START, END, SAME_START, SAME_END, JUMPER, SAME_JUMP = range(7)
# Columns of `Sets.waiters`. A starter's origin is its queue's position, so it has its rule instead.
TARGET, ORIGIN = range(2)
RULE = ORIGIN
# Columns of `Sets.queues`. Where a queue has just one waiter, a finisher, TOP and TOP_START are the
# last target in the chain of such steps and its position, and CHAIN is its length (Leo, 1991).
WANTED, FINISHERS, STARTERS, TOP, TOP_START, CHAIN = range(6)
# Entries of `Sets.counts`. PASSED bounds the items that jumps passed over.
ITEMS, WAITERS, QUEUES, STEPS, POSITION, REACHED, PASSED, STAMP = range(8)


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
    ends: Buffer  # by position: 1 + the last item to start there, to end there; how many of each
    first_item: Buffer  # by end
    first_queue: Buffer  # by position
    waiters: Buffer
    waiter_scores: Buffer
    queues: Buffer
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


def find_queue(sets: Sets, symbol: int, position: int) -> int:
    low, high = sets.first_queue[position], sets.first_queue[position + 1]
    while low < high:
        middle = (low + high) >> 1
        if sets.queues[middle, WANTED] == symbol:
            return middle  # type: ignore[no-any-return]
        low, high = (middle + 1, high) if sets.queues[middle, WANTED] < symbol else (low, middle)
    return -1


def add_item(sets: Sets, symbol: int, start: int, end: int, score: float, jumper: int) -> int:
    """The caller has made sure of room."""
    items, ends, item = sets.items, sets.ends, sets.counts[ITEMS]
    sets.counts[ITEMS] += 1
    items[item, SYMBOL], items[item, START], items[item, END] = symbol, start, end
    items[item, SAME_START], items[item, SAME_END] = ends[start, 0] - 1, ends[end, 1] - 1
    items[item, JUMPER], sets.item_scores[item] = jumper, score
    ends[start, 0] = ends[end, 1] = item + 1
    ends[start, 2] += 1
    ends[end, 3] += 1
    return item  # type: ignore[no-any-return]


def restore_item(sets: Sets, symbol: int, start: int, end: int) -> int:
    """The item's row; a new one has the score -inf. The caller has made sure of room."""
    item = find_item(sets, symbol, start, end)
    if item < 0:
        item = add_item(sets, symbol, start, end, -math.inf, -1)
        table_default(sets.restored, _key(sets, symbol, start, end), item)
    return item
