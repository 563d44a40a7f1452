"""Earley's algorithm with weights, a position at a time. See `layout` for the terms.

Only symbols that have the next token as a left corner are predicted or waited for. Items are
finished from the latest start to the earliest, so that each has its whole score before it is used.
"""

import math
from typing import NamedTuple

from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.containers import heap_drop, heap_push, table_default
from pcfgc.kernels.lanes import log_add
from pcfgc_earley.layout import (
    CHAIN,
    HEAD,
    HOOK,
    ITEMS,
    JUMPER,
    NEXT,
    ORIGIN,
    PARENT,
    POSITION,
    QUEUES,
    REACHED,
    SAME_JUMP,
    STAMP,
    START,
    STEPS,
    SYMBOL,
    THEN,
    TOP_START,
    TOP_SYMBOL,
    WAITERS,
    WANTED,
    Arcs,
    Sets,
    Tables,
    Weights,
    ensure_item,
    find_queue,
)

_SHORTEST_JUMP = 4
_FEW_WAITERS = 2000

# Columns of `Scratch.by_symbol`: whether it can start here, its rules that can, and its queue here.
_CAN_START, _FIRST_RULE, _HAS_QUEUE, _QUEUE = range(4)


class Scratch(NamedTuple):
    """Marks hold a stamp, which is never used twice, so that nothing needs clearing."""

    by_symbol: Buffer
    corners: Buffer
    next_rule: Buffer
    by_hook: Buffer  # a mark, and the waiter
    recent: Buffer  # items that may end here, by a hash
    heap_keys: Buffer
    heap_values: Buffer


def _fill(
    tables: Tables, weights: Weights, arcs: Arcs, sets: Sets, scratch: Scratch,
    summing: bool, open_at: int, most_steps: float,
) -> bool:  # fmt: skip
    """Go on until the end or `most_steps`. At `open_at` any token may come. False: out of room."""
    counts = sets.counts
    while counts[POSITION] <= sets.length and counts[STEPS] < most_steps:
        position, first_queue, first_waiter = counts[POSITION], counts[QUEUES], counts[WAITERS]
        counts[STAMP] += 1
        here = counts[STAMP]
        _mark_corners(tables, arcs, sets, scratch, position, here, position == open_at)
        if position == 0 and scratch.by_symbol[tables.start, _CAN_START] == here:
            _queue_here(sets, scratch, tables.start, 0, here)
        if not _complete(tables, weights, arcs, sets, scratch, position, here, summing):
            return False
        if not _predict(tables, weights, sets, scratch, position, here, first_queue):
            return False
        if counts[WAITERS] - first_waiter > _FEW_WAITERS and not _line_up(
            sets, first_queue, first_waiter
        ):
            return False
        _find_chains(sets, first_queue)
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
    scratch.corners[size] = symbol
    return size + 1


def _complete(
    tables: Tables, weights: Weights, arcs: Arcs, sets: Sets, scratch: Scratch,
    position: int, here: int, summing: bool,
) -> bool:  # fmt: skip
    """Scan the arcs that end here, and finish all that follows from them."""
    items, waiters, queues, counts = sets.items, sets.waiters, sets.queues, sets.counts
    pending, origin, first_item = 0, -1, counts[ITEMS]
    for index in range(arcs.first_ending[position], arcs.first_ending[position + 1]):
        arc = arcs.ending[index]
        terminal, start = arcs.terminal[arc], arcs.start[arc]
        for rule in range(tables.word_first[terminal], tables.word_first[terminal + 1]):
            if find_queue(sets, tables.word_parent[rule], start) >= 0:
                if counts[ITEMS] == len(items):
                    return False
                item = ensure_item(sets, tables.word_parent[rule], start, position)
                pending = _credit(
                    sets, scratch, pending, item, arcs.weight[arc] + weights.word[rule], summing
                )
                counts[REACHED] = position
    while pending:
        child = scratch.heap_values[0] & 0xFFFFFFFF
        pending = heap_drop(scratch.heap_keys, scratch.heap_values, pending)
        if items[child, START] != origin:
            origin = items[child, START]
            counts[STAMP] += 1
        queue, score = find_queue(sets, items[child, SYMBOL], origin), sets.item_scores[child]
        waiter = queues[queue, HEAD]
        while waiter >= 0:
            if counts[ITEMS] == len(items) or counts[WAITERS] == len(waiters):
                return False
            counts[STEPS] += 1
            parent, start, then = (
                waiters[waiter, PARENT],
                waiters[waiter, ORIGIN],
                waiters[waiter, THEN],
            )
            total, jumps = (
                sets.waiter_scores[waiter] + score,
                queues[queue, CHAIN] >= _SHORTEST_JUMP,
            )
            if jumps:
                parent, start = queues[queue, TOP_SYMBOL], queues[queue, TOP_START]
                total = sets.chain_scores[queue] + score
            if then < 0:
                # Most are found again and again, and the whole table is too large for the cache.
                recent = (start * 2654435761 + parent) & (len(scratch.recent) - 1)
                item = scratch.recent[recent] + 0
                if not (
                    first_item <= item < counts[ITEMS]
                    and items[item, SYMBOL] == parent
                    and items[item, START] == start
                ):
                    item = scratch.recent[recent] = ensure_item(sets, parent, start, position)
                pending = _credit(sets, scratch, pending, item, total, summing)
                if jumps:
                    items[child, SAME_JUMP], items[item, JUMPER] = items[item, JUMPER], child
            elif scratch.by_symbol[then, _CAN_START] == here:
                hook = waiters[waiter, HOOK]
                if scratch.by_hook[hook, 0] == counts[STAMP]:
                    same = scratch.by_hook[hook, 1]
                    sets.waiter_scores[same] = _plus(sets.waiter_scores[same], total, summing)
                else:
                    scratch.by_hook[hook, 0], scratch.by_hook[hook, 1] = (
                        counts[STAMP],
                        counts[WAITERS],
                    )
                    _wait(
                        sets,
                        _queue_here(sets, scratch, then, position, here),
                        parent,
                        start,
                        -1,
                        0,
                        total,
                    )
            waiter = waiters[waiter, NEXT]
    return True


def _plus(a: float, b: float, summing: bool) -> float:
    return log_add(a, b) if summing else max(a, b)


def _credit(
    sets: Sets, scratch: Scratch, pending: int, item: int, score: float, summing: bool
) -> int:
    """Add to an item's score. A new one joins the agenda, whose size is returned."""
    earlier = sets.item_scores[item]
    sets.item_scores[item] = _plus(earlier, score, summing)
    if earlier > -math.inf:
        return pending
    order = sets.items[item, SYMBOL] << 32 | item
    return heap_push(
        scratch.heap_keys, scratch.heap_values, pending, -1.0 * sets.items[item, START], order
    )


def _queue_here(sets: Sets, scratch: Scratch, symbol: int, position: int, here: int) -> int:
    if scratch.by_symbol[symbol, _HAS_QUEUE] != here:
        queue = table_default(
            sets.queue_table, symbol * (sets.length + 1) + position, sets.counts[QUEUES]
        )
        sets.counts[QUEUES] += 1
        sets.queues[queue, WANTED], sets.queues[queue, HEAD], sets.queues[queue, CHAIN] = (
            symbol,
            -1,
            0,
        )
        scratch.by_symbol[symbol, _HAS_QUEUE], scratch.by_symbol[symbol, _QUEUE] = here, queue
    return scratch.by_symbol[symbol, _QUEUE]  # type: ignore[no-any-return]


def _wait(
    sets: Sets, queue: int, parent: int, origin: int, then: int, hook: int, score: float
) -> None:
    waiter, waiters = sets.counts[WAITERS], sets.waiters
    sets.counts[WAITERS] += 1
    waiters[waiter, PARENT], waiters[waiter, ORIGIN], waiters[waiter, THEN] = parent, origin, then
    waiters[waiter, HOOK], sets.waiter_scores[waiter] = hook, score
    waiters[waiter, NEXT], sets.queues[queue, HEAD] = sets.queues[queue, HEAD], waiter


def _predict(
    tables: Tables,
    weights: Weights,
    sets: Sets,
    scratch: Scratch,
    position: int,
    here: int,
    queue: int,
) -> bool:
    while queue < sets.counts[QUEUES]:
        parent = sets.queues[queue, WANTED]
        rule = scratch.by_symbol[parent, _FIRST_RULE]
        while rule >= 0:
            if sets.counts[WAITERS] == len(sets.waiters):
                return False
            own = _queue_here(sets, scratch, tables.children[0, rule], position, here)
            _wait(
                sets,
                own,
                parent,
                position,
                tables.children[1, rule],
                tables.hook[rule],
                weights.rule[rule],
            )
            sets.counts[STEPS] += 1
            rule = scratch.next_rule[rule]
        queue += 1
    return True


def _line_up(sets: Sets, first_queue: int, first_waiter: int) -> bool:
    """Put each queue's waiters in a row, by way of the free room, as they are read often."""
    waiters, scores, free = sets.waiters, sets.waiter_scores, sets.counts[WAITERS]
    size, place = free - first_waiter, first_waiter
    if free + size > len(waiters):
        return False
    for waiter in range(first_waiter, free):
        for column in range(NEXT + 1):
            waiters[waiter + size, column] = waiters[waiter, column]
        scores[waiter + size] = scores[waiter]
    for queue in range(first_queue, sets.counts[QUEUES]):
        waiter = sets.queues[queue, HEAD] + 0
        sets.queues[queue, HEAD] = place if waiter >= 0 else -1
        while waiter >= 0:
            for column in range(NEXT):
                waiters[place, column] = waiters[waiter + size, column]
            scores[place], waiter = scores[waiter + size], waiters[waiter + size, NEXT]
            waiters[place, NEXT] = place + 1 if waiter >= 0 else -1
            place += 1
    return True


def _find_chains(sets: Sets, first_queue: int) -> None:
    """A jump to a chain's top keeps right recursion linear. Queue 0 is the root's: it ends any."""
    queues, waiters = sets.queues, sets.waiters
    for queue in range(max(first_queue, 1), sets.counts[QUEUES]):
        waiter = queues[queue, HEAD]
        if waiters[waiter, NEXT] < 0 and waiters[waiter, THEN] < 0:
            symbol, start, score = (
                waiters[waiter, PARENT],
                waiters[waiter, ORIGIN],
                sets.waiter_scores[waiter],
            )
            above = find_queue(sets, symbol, start)
            if queues[above, CHAIN]:
                symbol, start = queues[above, TOP_SYMBOL], queues[above, TOP_START]
                score += sets.chain_scores[above]
            queues[queue, TOP_SYMBOL], queues[queue, TOP_START] = symbol, start
            queues[queue, CHAIN], sets.chain_scores[queue] = queues[above, CHAIN] + 1, score


FILL = Kernel(_fill)
