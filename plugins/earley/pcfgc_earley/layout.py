"""How the grammar and Earley's sets lie in memory.

Rules arrive binarized to the left with shared prefixes, so a hidden symbol is a node in the trie of
right sides, and a dotted rule is a *waiter*: a parent and its origin, with at most one more symbol
to find after the one it waits for. A *queue* holds one position's waiters for one symbol. An *item*
is a finished symbol over a span.
"""

import math
from typing import NamedTuple

from pcfgc.kernels import Buffer
from pcfgc.kernels.containers import table_default, table_get

# Columns of `Sets.items`. The links are to the previous item with the same start or end; to the
# last item that jumped here over a chain; and to the one that jumped to the same place before.
SYMBOL, START, END, SAME_START, SAME_END, JUMPER, SAME_JUMP = range(7)
# Columns of `Sets.waiters`. THEN is the symbol still to find, or -1.
PARENT, ORIGIN, THEN, HOOK, NEXT = range(5)
# Columns of `Sets.queues`. Where a queue has just one waiter, and that is then finished, TOP_SYMBOL
# and TOP_START name the last item of the chain of such steps, and CHAIN is its length (Leo, 1991).
WANTED, HEAD, TOP_SYMBOL, TOP_START, CHAIN = range(5)
# Entries of `Sets.counts`.
ITEMS, WAITERS, QUEUES, STEPS, POSITION, REACHED, STAMP = range(7)


class Tables(NamedTuple):
    """Symbols are numbered children first under unit rules. Rules are in order of first child."""

    symbols: int
    start: int
    word_first: Buffer  # by terminal
    word_parent: Buffer
    word_id: Buffer
    rule_first: Buffer  # by first child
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
    item_table: Buffer
    ends: Buffer  # by position: 1 + the last item to start there, to end there; how many of each
    waiters: Buffer
    waiter_scores: Buffer
    queues: Buffer
    chain_scores: Buffer
    queue_table: Buffer


def _key(sets: Sets, symbol: int, start: int, end: int) -> int:
    return (symbol * (sets.length + 1) + start) * (sets.length + 1) + end


def find_item(sets: Sets, symbol: int, start: int, end: int) -> int:
    return table_get(sets.item_table, _key(sets, symbol, start, end))


def find_queue(sets: Sets, symbol: int, position: int) -> int:
    return table_get(sets.queue_table, symbol * (sets.length + 1) + position)


def ensure_item(sets: Sets, symbol: int, start: int, end: int) -> int:
    """The item's row; a new one has the score -inf. The caller has made sure of room."""
    items, ends = sets.items, sets.ends
    item = table_default(sets.item_table, _key(sets, symbol, start, end), sets.counts[ITEMS])
    if item == sets.counts[ITEMS]:
        sets.counts[ITEMS] += 1
        items[item, SYMBOL], items[item, START], items[item, END] = symbol, start, end
        items[item, SAME_START], items[item, SAME_END] = ends[start, 0] - 1, ends[end, 1] - 1
        items[item, JUMPER], sets.item_scores[item] = -1, -math.inf
        ends[start, 0] = ends[end, 1] = item + 1
        ends[start, 2] += 1
        ends[end, 3] += 1
    return item
