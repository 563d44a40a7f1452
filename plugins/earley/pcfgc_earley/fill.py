"""Earley's algorithm (1970) with weights, and Leo's (1991) jumps over chains of right recursion.

Time is cubic at worst, and linear on lists and nesting. See `layout` for the terms.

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
    EDGES,
    GOALS,
    ITEMS,
    ORIGIN,
    PASSED,
    PENULTIMATE,
    POSITION,
    PREDICTED,
    REACHED,
    RULE,
    SAME_JUMP,
    STAMP,
    STEPS,
    TARGET,
    TOP,
    TOP_START,
    WANTED,
    Arcs,
    Sets,
    Tables,
    Weights,
    add_item,
    find_goal,
)

_SHORTEST_JUMP = 4

# Columns of `Scratch.by_symbol`: whether it can start here, its rules that can, its goal here, and
# how many advanced edges wait for it, or where the next of them goes.
_CAN_START, _FIRST_RULE, _GOAL, _WAITING = range(4)
_MARK, _EDGE = range(2)  # columns of `Scratch.by_hook`
_THEN = 2  # the column of `Pending.advanced` after an edge's two


class Scratch(NamedTuple):
    """Marks hold a stamp, which is never used twice, so that nothing needs clearing."""

    by_symbol: Buffer
    is_wanted: Buffer  # by symbol; clear between positions
    corners: Buffer
    next_rule: Buffer
    by_hook: Buffer  # a mark, and the advanced edge


class Pending(NamedTuple):
    """What ends at the current position."""

    is_due: Buffer  # by goal: its symbol ends here
    scores: Buffer  # by goal
    jumpers: Buffer  # by goal: the last item that jumped to it
    marks: Buffer  # by origin: the last position at which it joined the heap
    heap_keys: Buffer
    heap_values: Buffer
    advanced: Buffer  # the penultimate edges that will wait here
    advanced_scores: Buffer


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
        _mark_corners(tables, arcs, sets, scratch, here, position == open_at)
        advanced, origins = 0, _scan(tables, weights, arcs, sets, pending, position)
        while origins:
            origin = pending.heap_values[0]
            origins = heap_drop(pending.heap_keys, pending.heap_values, origins)
            origins, advanced = _complete(
                tables, sets, scratch, pending, origin, here, origins, advanced
            )
            if advanced < 0:
                return False
        sets.first_item[position + 1] = counts[ITEMS]
        _predict(tables, sets, scratch, pending, here, advanced)
        if not _open_goals(tables, sets, scratch, pending):
            return False
        if not _store_edges(tables, weights, sets, scratch, pending, advanced):
            return False
        _find_chains(tables, sets)
        counts[POSITION] += 1
    return True


def _mark_corners(
    tables: Tables, arcs: Arcs, sets: Sets, scratch: Scratch, here: int, is_open: bool
) -> None:
    """Mark the symbols that can start here, and list under each the rules by which it can."""
    size, position = 0, sets.counts[POSITION]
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
            goal = find_goal(sets, tables.word_parent[rule], start)
            if goal >= 0:
                score = arcs.weight[arc] + weights.word[rule]
                origins = _add_inside(pending, goal, start, position, score, origins)
                sets.counts[REACHED] = position
    return origins


def _add_inside(
    pending: Pending, goal: int, origin: int, position: int, score: float, origins: int
) -> int:
    """Add to what ends here. Returns the size of the heap of origins."""
    pending.scores[goal], pending.is_due[goal] = plus(pending.scores[goal], score), 1
    if pending.marks[origin] == position:
        return origins
    pending.marks[origin] = position
    return heap_push(pending.heap_keys, pending.heap_values, origins, -1.0 * origin, origin)


def _complete(
    tables: Tables, sets: Sets, scratch: Scratch, pending: Pending,
    origin: int, here: int, origins: int, advanced: int,
) -> tuple[int, int]:  # fmt: skip
    """Finish one origin's items. Returns the new `origins` and `advanced`, which may be -1."""
    edges, goals, counts = sets.edges, sets.goals, sets.counts
    position, goal = counts[POSITION], sets.first_goal[origin]
    counts[STAMP] += 1
    while goal < sets.first_goal[origin + 1]:
        bits = flag_bits(pending.is_due, goal >> 5) >> (goal & 31)
        if not bits:
            goal = (goal | 31) + 1
            continue
        goal += lowest_bit(bits)
        first, middle = goals[goal, PENULTIMATE] + 0, goals[goal, PREDICTED] + 0
        last, score = goals[goal + 1, PENULTIMATE] + 0, pending.scores[goal]
        if counts[ITEMS] == len(sets.items) or advanced + last - middle > len(pending.advanced):
            return 0, -1
        item = add_item(sets, goals[goal, WANTED], origin, position, score, pending.jumpers[goal])
        pending.scores[goal], pending.is_due[goal], pending.jumpers[goal] = -math.inf, 0, -1
        counts[STEPS] += last - first
        if goals[goal, CHAIN] >= _SHORTEST_JUMP:
            top, total = goals[goal, TOP], sets.chain_scores[goal] + score
            origins = _add_inside(pending, top, goals[goal, TOP_START], position, total, origins)
            sets.items[item, SAME_JUMP], pending.jumpers[top] = pending.jumpers[top], item
            counts[PASSED] += goals[goal, CHAIN]
            first = middle
        for edge in range(first, middle):
            target, total = edges[edge, TARGET], sets.edge_scores[edge] + score
            origins = _add_inside(pending, target, edges[edge, ORIGIN], position, total, origins)
        for edge in range(middle, last):
            if scratch.by_symbol[tables.children[1, edges[edge, RULE]], _CAN_START] == here:
                advanced = _advance(tables, sets, scratch, pending, edge, origin, score, advanced)
    return origins, advanced


def _advance(
    tables: Tables, sets: Sets, scratch: Scratch, pending: Pending,
    edge: int, origin: int, score: float, advanced: int,
) -> int:  # fmt: skip
    """A predicted edge with its first child becomes penultimate, or adds to a like one."""
    rule, total = sets.edges[edge, RULE], sets.edge_scores[edge] + score
    hook, then = tables.hook[rule], tables.children[1, rule]
    if scratch.by_hook[hook, _MARK] == sets.counts[STAMP]:
        same = scratch.by_hook[hook, _EDGE]
        pending.advanced_scores[same] = plus(pending.advanced_scores[same], total)
        return advanced
    scratch.by_hook[hook, _MARK], scratch.by_hook[hook, _EDGE] = sets.counts[STAMP], advanced
    pending.advanced[advanced, TARGET] = sets.edges[edge, TARGET]
    pending.advanced[advanced, ORIGIN] = origin
    pending.advanced[advanced, _THEN], pending.advanced_scores[advanced] = then, total
    scratch.by_symbol[then, _WAITING] += 1
    return advanced + 1


def _predict(
    tables: Tables, sets: Sets, scratch: Scratch, pending: Pending, here: int, advanced: int
) -> None:
    """Flag the symbols that are wanted here, and their left corners."""
    size = 0
    if sets.counts[POSITION] == 0 and scratch.by_symbol[tables.start, _CAN_START] == here:
        size = _want(scratch, tables.start, size)
    for edge in range(advanced):
        size = _want(scratch, pending.advanced[edge, _THEN], size)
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


def _open_goals(tables: Tables, sets: Sets, scratch: Scratch, pending: Pending) -> bool:
    goals, goal = sets.goals, sets.counts[GOALS]
    for word in range((tables.symbols + 31) >> 5):
        bits = flag_bits(scratch.is_wanted, word)
        while bits:
            if goal + 1 == len(goals):
                return False
            symbol = (word << 5) + lowest_bit(bits)
            goals[goal, WANTED], goals[goal, CHAIN], pending.jumpers[goal] = symbol, 0, -1
            scratch.by_symbol[symbol, _GOAL], pending.scores[goal] = goal, -math.inf
            goal, bits = goal + 1, bits & (bits - 1)
    sets.counts[GOALS] = sets.first_goal[sets.counts[POSITION] + 1] = goal
    return True


def _store_edges(
    tables: Tables, weights: Weights, sets: Sets, scratch: Scratch, pending: Pending, advanced: int
) -> bool:
    """Put each new goal's edges in a row: the advanced edges, then the predicted rules."""
    edges, goals, by_symbol = sets.edges, sets.goals, scratch.by_symbol
    position, size = sets.counts[POSITION], sets.counts[EDGES]
    for goal in range(sets.first_goal[position], sets.counts[GOALS]):
        symbol = goals[goal, WANTED]
        first, last = tables.rule_first[symbol], tables.rule_first[symbol + 1]
        goals[goal, PENULTIMATE] = size
        size, by_symbol[symbol, _WAITING] = size + by_symbol[symbol, _WAITING], size
        if size + last - first > len(edges):
            return False
        predicted = size
        for rule in range(first, last):
            parent, is_unit = tables.parent[rule], tables.children[1, rule] < 0
            edges[size, TARGET] = by_symbol[parent, _GOAL] if scratch.is_wanted[parent] else 0
            edges[size, RULE] = position if is_unit else rule
            sets.edge_scores[size] = weights.rule[rule]
            size += scratch.is_wanted[parent]
            predicted = size if is_unit else predicted
        goals[goal, PREDICTED] = predicted
    sets.counts[STEPS] += size - sets.counts[EDGES] - advanced
    sets.counts[EDGES] = goals[sets.counts[GOALS], PENULTIMATE] = size
    for edge in range(advanced):
        place = by_symbol[pending.advanced[edge, _THEN], _WAITING]
        by_symbol[pending.advanced[edge, _THEN], _WAITING] += 1
        edges[place, TARGET] = pending.advanced[edge, TARGET]
        edges[place, ORIGIN] = pending.advanced[edge, ORIGIN]
        sets.edge_scores[place] = pending.advanced_scores[edge]
    for goal in range(sets.first_goal[position], sets.counts[GOALS]):
        scratch.is_wanted[goals[goal, WANTED]] = 0
    return True


def _find_chains(tables: Tables, sets: Sets) -> None:
    """A jump to a chain's top keeps right recursion linear. The root's goal ends any chain."""
    goals, position = sets.goals, sets.counts[POSITION]
    for goal in range(sets.counts[GOALS] - 1, sets.first_goal[position] - 1, -1):
        edge = goals[goal, PENULTIMATE]
        is_root = position == 0 and goals[goal, WANTED] == tables.start
        if edge + 1 == goals[goal, PREDICTED] == goals[goal + 1, PENULTIMATE] and not is_root:
            above, start = sets.edges[edge, TARGET], sets.edges[edge, ORIGIN]
            top, score = above, sets.edge_scores[edge]
            if goals[above, CHAIN]:
                top, start = goals[above, TOP], goals[above, TOP_START]
                score += sets.chain_scores[above]
            goals[goal, TOP], goals[goal, TOP_START] = top, start
            goals[goal, CHAIN], sets.chain_scores[goal] = goals[above, CHAIN] + 1, score


VITERBI = Kernel(_fill)
SUM = Kernel(_fill, plus=log_add)
