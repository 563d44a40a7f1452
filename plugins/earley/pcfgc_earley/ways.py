"""Lists the ways to build an item, from sets of best scores. No back-pointer is stored."""

from typing import NamedTuple

from pcfgc.kernels import Buffer
from pcfgc.kernels.unfold import Unfolder, put_way
from pcfgc.plugin import LEAF
from pcfgc_earley.layout import (
    CHAIN,
    END,
    HEAD,
    ITEMS,
    JUMPER,
    ORIGIN,
    PARENT,
    SAME_JUMP,
    SAME_START,
    START,
    SYMBOL,
    Arcs,
    Sets,
    Tables,
    Weights,
    ensure_item,
    find_item,
    find_queue,
)


class Filled(NamedTuple):
    tables: Tables
    weights: Weights
    arcs: Arcs
    sets: Sets


def _restore_chains(sets: Sets, top: int) -> bool:
    """Make the items that jumps to `top` passed over. False if out of room."""
    items, scores = sets.items, sets.item_scores
    while items[top, JUMPER] >= 0:
        child = items[top, JUMPER]
        items[top, JUMPER] = items[child, SAME_JUMP]
        queue = find_queue(sets, items[child, SYMBOL], items[child, START])
        while sets.queues[queue, CHAIN] > 1:
            if sets.counts[ITEMS] == len(items):
                return False
            waiter = sets.queues[queue, HEAD]
            symbol, start = sets.waiters[waiter, PARENT], sets.waiters[waiter, ORIGIN]
            parent = ensure_item(sets, symbol, start, items[top, END])
            if sets.waiter_scores[waiter] + scores[child] <= scores[parent]:
                break
            scores[parent] = sets.waiter_scores[waiter] + scores[child]
            child, queue = parent, find_queue(sets, symbol, start)
    return True


def _list_ways(
    chart: Filled, symbol: int, start: int, end: int, margin: float, ways: Buffer, scores: Buffer
) -> int:
    tables, weights, arcs, sets = chart
    item, count = find_item(sets, symbol, start, end), 0
    if item < 0:
        return 0
    if not _restore_chains(sets, item):
        return -1
    for arc in range(arcs.first[start], arcs.first[start + 1]):
        if arcs.end[arc] == end:
            terminal = arcs.terminal[arc]
            for rule in range(tables.word_first[terminal], tables.word_first[terminal + 1]):
                if tables.word_parent[rule] == symbol:
                    way = (tables.word_id[rule], LEAF + arc, 0, 0, -1, 0, 0)
                    count = put_way(ways, scores, count, arcs.weight[arc] + weights.word[rule], way)
    for index in range(tables.unit_first[symbol], tables.unit_first[symbol + 1]):
        rule = tables.units[index]
        child = find_item(sets, tables.children[0, rule], start, end)
        if child >= 0:
            way = (tables.rule_id[rule], tables.children[0, rule], start, end, -1, 0, 0)
            count = put_way(ways, scores, count, sets.item_scores[child] + weights.rule[rule], way)

    # Split points come from whichever is fewest: positions, items that start here or end here.
    first, last = tables.pair_first[symbol], tables.pair_first[symbol + 1]
    side = int(sets.ends[end, 3] < sets.ends[start, 2])
    position = end if side else start
    if (last - first) * (end - start - 1) <= 2 * sets.ends[position, 2 + side]:
        for index in range(first, last):
            for split in range(start + 1, end):
                count = _try_pair(
                    chart, tables.pairs[0, index], start, split, end, ways, scores, count
                )
        return count
    child = sets.ends[position, side] - 1
    while child >= 0:
        split, wanted = sets.items[child, START if side else END], sets.items[child, SYMBOL]
        if start < split < end:
            index, high = first, last
            while index < high:
                middle = (index + high) >> 1
                if tables.children[side, tables.pairs[side, middle]] < wanted:
                    index = middle + 1
                else:
                    high = middle
            while index < last and tables.children[side, tables.pairs[side, index]] == wanted:
                count = _try_pair(
                    chart, tables.pairs[side, index], start, split, end, ways, scores, count
                )
                index += 1
        child = sets.items[child, SAME_START + side]
    return count


def _try_pair(
    chart: Filled,
    rule: int,
    start: int,
    split: int,
    end: int,
    ways: Buffer,
    scores: Buffer,
    count: int,
) -> int:
    tables, weights, _, sets = chart
    right = find_item(sets, tables.children[1, rule], split, end)
    left = find_item(sets, tables.children[0, rule], start, split) if right >= 0 else -1
    if left < 0:
        return count
    score = sets.item_scores[left] + weights.rule[rule] + sets.item_scores[right]
    way = (
        tables.rule_id[rule],
        tables.children[0, rule],
        start,
        split,
        tables.children[1, rule],
        split,
        end,
    )
    return put_way(ways, scores, count, score, way)


UNFOLD = Unfolder(_list_ways)
