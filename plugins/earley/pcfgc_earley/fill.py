"""Earley's algorithm with weights, a position at a time. See `layout` for the terms.

Only symbols that have the next token as a left corner are predicted or waited for. Items are
finished from the latest start to the earliest, so that each has its whole score before it is used.
"""

import math
from typing import NamedTuple

from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.containers import heap_drop, heap_push
from pcfgc.kernels.simd import flag_bits, log_add, lowest_bit
from pcfgc_earley.layout import (
    CHAIN,
    FINISHERS,
    ITEMS,
    ORIGIN,
    PASSED,
    POSITION,
    QUEUES,
    REACHED,
    RULE,
    SAME_JUMP,
    STAMP,
    STARTERS,
    STEPS,
    TARGET,
    TOP,
    TOP_START,
    WAITERS,
    WANTED,
    Arcs,
    Sets,
    Tables,
    Weights,
    add_item,
    find_queue,
)

_SHORTEST_JUMP = 4

# Columns of `Scratch.by_symbol`: whether it can start here, its rules that can, its queue here, and
# how many fresh finishers wait for it, or where the next of them goes.
_CAN_START, _FIRST_RULE, _QUEUE, _WAITING = range(4)
_THEN = 2  # the column of `Pending.fresh` after a waiter's two


class Scratch(NamedTuple):
    """Marks hold a stamp, which is never used twice, so that nothing needs clearing."""

    by_symbol: Buffer
    is_wanted: Buffer  # by symbol; clear between positions
    corners: Buffer
    next_rule: Buffer
    by_hook: Buffer  # a mark, and the fresh finisher


class Pending(NamedTuple):
    """What ends at the current position."""

    is_due: Buffer  # by queue: its symbol ends here
    scores: Buffer  # by queue
    jumpers: Buffer  # by queue: the last item that jumped to it
    marks: Buffer  # by origin: the last position at which it joined the heap
    heap_keys: Buffer
    heap_values: Buffer
    fresh: Buffer  # the finishers that will wait here
    fresh_scores: Buffer


def _larger(a: float, b: float) -> float:
    return a if a > b else b


plus = _larger


def _fill(
    tables: Tables, weights: Weights, arcs: Arcs, sets: Sets, scratch: Scratch, pending: Pending,
    open_at: int, most_steps: float,
) -> bool:  # fmt: skip
    """Go on until the end or `most_steps`. At `open_at` any token may come. False: out of room."""
    counts = sets.counts
    while counts[POSITION] <= sets.length and counts[STEPS] < most_steps:
        position = counts[POSITION]
        counts[STAMP] += 1
        here = counts[STAMP]
        _mark_corners(tables, arcs, sets, scratch, position, here, position == open_at)
        fresh, origins = 0, _scan(tables, weights, arcs, sets, pending, position)
        while origins:
            origin = pending.heap_values[0]
            origins = heap_drop(pending.heap_keys, pending.heap_values, origins)
            origins, fresh = _complete(tables, sets, scratch, pending, origin, here, origins, fresh)
            if fresh < 0:
                return False
        sets.first_item[position + 1] = counts[ITEMS]
        _predict(tables, sets, scratch, pending, here, fresh)
        if not _open_queues(tables, sets, scratch, pending):
            return False
        if not _line_up(tables, weights, sets, scratch, pending, fresh):
            return False
        _find_chains(tables, sets)
        counts[POSITION] += 1
    return True


def _mark_corners(
    tables: Tables,
    arcs: Arcs,
    sets: Sets,
    scratch: Scratch,
    position: int,
    here: int,
    is_open: bool,
) -> None:
    """Mark the symbols that can start here, and list under each the rules by which it can."""
    size = 0
    for symbol in range(tables.symbols if is_open else 0):
        size = _mark_corner(scratch, symbol, here, size)
    for arc in range(arcs.first[position], arcs.first[position + 1]):
        terminal = arcs.terminal[arc]
        for rule in range(tables.word_first[terminal], tables.word_first[terminal + 1]):
            size = _mark_corner(scratch, tables.word_parent[rule], here, size)
    done = 0
    while done < size:
        child = scratch.corners[done]
        done += 1
        for rule in range(tables.rule_first[child], tables.rule_first[child + 1]):
            parent = tables.parent[rule]
            size = _mark_corner(scratch, parent, here, size)
            scratch.next_rule[rule] = scratch.by_symbol[parent, _FIRST_RULE]
            scratch.by_symbol[parent, _FIRST_RULE] = rule
    sets.counts[STEPS] += size + 10


def _mark_corner(scratch: Scratch, symbol: int, here: int, size: int) -> int:
    if scratch.by_symbol[symbol, _CAN_START] == here:
        return size
    scratch.by_symbol[symbol, _CAN_START], scratch.by_symbol[symbol, _FIRST_RULE] = here, -1
    scratch.by_symbol[symbol, _WAITING], scratch.corners[size] = 0, symbol
    return size + 1


def _scan(
    tables: Tables, weights: Weights, arcs: Arcs, sets: Sets, pending: Pending, position: int
) -> int:
    origins = 0
    for index in range(arcs.first_ending[position], arcs.first_ending[position + 1]):
        arc = arcs.ending[index]
        terminal, start = arcs.terminal[arc], arcs.start[arc]
        for rule in range(tables.word_first[terminal], tables.word_first[terminal + 1]):
            queue = find_queue(sets, tables.word_parent[rule], start)
            if queue >= 0:
                score = arcs.weight[arc] + weights.word[rule]
                origins = _credit(pending, queue, start, position, score, origins)
                sets.counts[REACHED] = position
    return origins


def _credit(
    pending: Pending, queue: int, origin: int, position: int, score: float, origins: int
) -> int:
    """Add to what ends here. Returns the size of the heap of origins."""
    pending.scores[queue], pending.is_due[queue] = plus(pending.scores[queue], score), 1
    if pending.marks[origin] == position:
        return origins
    pending.marks[origin] = position
    return heap_push(pending.heap_keys, pending.heap_values, origins, -1.0 * origin, origin)


def _complete(
    tables: Tables, sets: Sets, scratch: Scratch, pending: Pending,
    origin: int, here: int, origins: int, fresh: int,
) -> tuple[int, int]:  # fmt: skip
    """Finish the items from one origin. Returns the new `origins` and `fresh`, which may be -1."""
    waiters, queues, counts = sets.waiters, sets.queues, sets.counts
    position, queue = counts[POSITION], sets.first_queue[origin]
    counts[STAMP] += 1
    while queue < sets.first_queue[origin + 1]:
        bits = flag_bits(pending.is_due, queue >> 5) >> (queue & 31)
        if not bits:
            queue = (queue | 31) + 1
            continue
        queue += lowest_bit(bits)
        first, middle = queues[queue, FINISHERS] + 0, queues[queue, STARTERS] + 0
        last, score = queues[queue + 1, FINISHERS] + 0, pending.scores[queue]
        if counts[ITEMS] == len(sets.items) or fresh + last - middle > len(pending.fresh):
            return 0, -1
        item = add_item(
            sets, queues[queue, WANTED], origin, position, score, pending.jumpers[queue]
        )
        pending.scores[queue], pending.is_due[queue], pending.jumpers[queue] = -math.inf, 0, -1
        counts[STEPS] += last - first
        if queues[queue, CHAIN] >= _SHORTEST_JUMP:
            top, total = queues[queue, TOP], sets.chain_scores[queue] + score
            origins = _credit(pending, top, queues[queue, TOP_START], position, total, origins)
            sets.items[item, SAME_JUMP], pending.jumpers[top] = pending.jumpers[top], item
            counts[PASSED] += queues[queue, CHAIN]
            first = middle
        for waiter in range(first, middle):
            target, total = waiters[waiter, TARGET], sets.waiter_scores[waiter] + score
            origins = _credit(pending, target, waiters[waiter, ORIGIN], position, total, origins)
        for waiter in range(middle, last):
            if scratch.by_symbol[tables.children[1, waiters[waiter, RULE]], _CAN_START] == here:
                fresh = _advance(tables, sets, scratch, pending, waiter, origin, score, fresh)
    return origins, fresh


def _advance(
    tables: Tables, sets: Sets, scratch: Scratch, pending: Pending,
    starter: int, origin: int, score: float, fresh: int,
) -> int:  # fmt: skip
    """A starter that has its first child becomes a finisher, or adds to one that is alike."""
    rule, total = sets.waiters[starter, RULE], sets.waiter_scores[starter] + score
    hook, then = tables.hook[rule], tables.children[1, rule]
    if scratch.by_hook[hook, 0] == sets.counts[STAMP]:
        same = scratch.by_hook[hook, 1]
        pending.fresh_scores[same] = plus(pending.fresh_scores[same], total)
        return fresh
    scratch.by_hook[hook, 0], scratch.by_hook[hook, 1] = sets.counts[STAMP], fresh
    pending.fresh[fresh, TARGET], pending.fresh[fresh, ORIGIN] = (
        sets.waiters[starter, TARGET],
        origin,
    )
    pending.fresh[fresh, _THEN], pending.fresh_scores[fresh] = then, total
    scratch.by_symbol[then, _WAITING] += 1
    return fresh + 1


def _predict(
    tables: Tables, sets: Sets, scratch: Scratch, pending: Pending, here: int, fresh: int
) -> None:
    """Flag the symbols that are wanted here, and their left corners."""
    size = 0
    if sets.counts[POSITION] == 0 and scratch.by_symbol[tables.start, _CAN_START] == here:
        size = _want(scratch, tables.start, size)
    for waiter in range(fresh):
        size = _want(scratch, pending.fresh[waiter, _THEN], size)
    done = 0
    while done < size:
        rule = scratch.by_symbol[scratch.corners[done], _FIRST_RULE]
        done += 1
        while rule >= 0:
            size = _want(scratch, tables.children[0, rule], size)
            rule = scratch.next_rule[rule]


def _want(scratch: Scratch, symbol: int, size: int) -> int:
    is_new = scratch.is_wanted[symbol] == 0
    scratch.is_wanted[symbol], scratch.corners[size] = 1, symbol
    return size + is_new  # type: ignore[no-any-return]


def _open_queues(tables: Tables, sets: Sets, scratch: Scratch, pending: Pending) -> bool:
    queues, queue = sets.queues, sets.counts[QUEUES]
    for word in range((tables.symbols + 31) >> 5):
        bits = flag_bits(scratch.is_wanted, word)
        while bits:
            if queue + 1 == len(queues):
                return False
            symbol = (word << 5) + lowest_bit(bits)
            queues[queue, WANTED], queues[queue, CHAIN], pending.jumpers[queue] = symbol, 0, -1
            scratch.by_symbol[symbol, _QUEUE], pending.scores[queue] = queue, -math.inf
            queue, bits = queue + 1, bits & (bits - 1)
    sets.counts[QUEUES] = sets.first_queue[sets.counts[POSITION] + 1] = queue
    return True


def _line_up(
    tables: Tables, weights: Weights, sets: Sets, scratch: Scratch, pending: Pending, fresh: int
) -> bool:
    """Put each new queue's waiters in a row: the fresh finishers, then the predicted rules."""
    waiters, queues, by_symbol = sets.waiters, sets.queues, scratch.by_symbol
    position, size = sets.counts[POSITION], sets.counts[WAITERS]
    for queue in range(sets.first_queue[position], sets.counts[QUEUES]):
        symbol = queues[queue, WANTED]
        first, last = tables.rule_first[symbol], tables.rule_first[symbol + 1]
        queues[queue, FINISHERS] = size
        size, by_symbol[symbol, _WAITING] = size + by_symbol[symbol, _WAITING], size
        if size + last - first > len(waiters):
            return False
        starters = size
        for rule in range(first, last):
            parent, is_unit = tables.parent[rule], tables.children[1, rule] < 0
            waiters[size, TARGET] = by_symbol[parent, _QUEUE] if scratch.is_wanted[parent] else 0
            waiters[size, RULE] = position if is_unit else rule
            sets.waiter_scores[size] = weights.rule[rule]
            size += scratch.is_wanted[parent]
            starters = size if is_unit else starters
        queues[queue, STARTERS] = starters
    sets.counts[STEPS] += size - sets.counts[WAITERS] - fresh
    sets.counts[WAITERS] = queues[sets.counts[QUEUES], FINISHERS] = size
    for waiter in range(fresh):
        place = by_symbol[pending.fresh[waiter, _THEN], _WAITING]
        by_symbol[pending.fresh[waiter, _THEN], _WAITING] += 1
        waiters[place, TARGET] = pending.fresh[waiter, TARGET]
        waiters[place, ORIGIN] = pending.fresh[waiter, ORIGIN]
        sets.waiter_scores[place] = pending.fresh_scores[waiter]
    for queue in range(sets.first_queue[position], sets.counts[QUEUES]):
        scratch.is_wanted[queues[queue, WANTED]] = 0
    return True


def _find_chains(tables: Tables, sets: Sets) -> None:
    """A jump to a chain's top keeps right recursion linear. The root's queue ends any chain."""
    queues, position = sets.queues, sets.counts[POSITION]
    for queue in range(sets.counts[QUEUES] - 1, sets.first_queue[position] - 1, -1):
        waiter = queues[queue, FINISHERS]
        is_root = position == 0 and queues[queue, WANTED] == tables.start
        if waiter + 1 == queues[queue, STARTERS] == queues[queue + 1, FINISHERS] and not is_root:
            above, start = sets.waiters[waiter, TARGET], sets.waiters[waiter, ORIGIN]
            top, score = above, sets.waiter_scores[waiter]
            if queues[above, CHAIN]:
                top, start = queues[above, TOP], queues[above, TOP_START]
                score += sets.chain_scores[above]
            queues[queue, TOP], queues[queue, TOP_START] = top, start
            queues[queue, CHAIN], sets.chain_scores[queue] = queues[above, CHAIN] + 1, score


BEST = Kernel(_fill)
SUM = Kernel(_fill, plus=log_add)
