"""Lists the ways to build an item, from sets of best scores. No back-pointer is stored."""

from typing import NamedTuple

from pcfgc.forest.unfold import Unfolder, put_way
from pcfgc.kernels import Buffer
from pcfgc.plugin import LEAF
from pcfgc_earley.layout import (
    CHAIN,
    END,
    ENDING,
    ITEMS,
    JUMPER,
    LAST_STARTING,
    ORIGIN,
    PENULTIMATE,
    SAME_JUMP,
    SAME_START,
    START,
    STARTING,
    SYMBOL,
    TARGET,
    WANTED,
    Arcs,
    Sets,
    Tables,
    Weights,
    find_goal,
    find_item,
    restore_item,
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
        goal = find_goal(sets, items[child, SYMBOL], items[child, START])
        while sets.goals[goal, CHAIN] > 1:
            if sets.counts[ITEMS] == len(items):
                return False
            edge = sets.goals[goal, PENULTIMATE]
            goal, start = sets.edges[edge, TARGET] + 0, sets.edges[edge, ORIGIN] + 0
            symbol = sets.goals[goal, WANTED]
            parent = restore_item(sets, symbol, start, items[top, END])
            if sets.edge_scores[edge] + scores[child] <= scores[parent]:
                break
            scores[parent] = sets.edge_scores[edge] + scores[child]
            child = parent
    return True


def list_ways(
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
    side = int(sets.ends[end, ENDING] < sets.ends[start, STARTING])
    position = end if side else start
    if (last - first) * (end - start - 1) <= 2 * sets.ends[position, STARTING + side]:
        for split in range(start + 1, end):
            wanted = right = -1
            for index in range(first, last):
                rule = tables.pairs[1, index]
                if tables.children[1, rule] != wanted:
                    wanted = tables.children[1, rule]
                    right = find_item(sets, wanted, split, end)
                if right >= 0:
                    left = find_item(sets, tables.children[0, rule], start, split)
                    count = _put_pair(chart, rule, left, right, margin, ways, scores, count)
        return count
    child = sets.ends[position, LAST_STARTING + side] - 1
    while child >= 0:
        split, wanted = sets.items[child, START if side else END], sets.items[child, SYMBOL]
        index = _first_pair(tables, side, wanted, first, last) if start < split < end else last
        while index < last and tables.children[side, tables.pairs[side, index]] == wanted:
            rule = tables.pairs[side, index]
            low, high = (start, split) if side else (split, end)
            other = find_item(sets, tables.children[1 - side, rule], low, high)
            left, right = (other, child) if side else (child, other)
            count = _put_pair(chart, rule, left, right, margin, ways, scores, count)
            index += 1
        child = sets.items[child, SAME_START + side]
    return count


def _first_pair(tables: Tables, side: int, wanted: int, low: int, high: int) -> int:
    """The first of these rules whose child on that side is not below `wanted`."""
    while low < high:
        middle = (low + high) >> 1
        if tables.children[side, tables.pairs[side, middle]] < wanted:
            low = middle + 1
        else:
            high = middle
    return low


def _put_pair(
    chart: Filled, rule: int, left: int, right: int, margin: float,
    ways: Buffer, scores: Buffer, count: int,
) -> int:  # fmt: skip
    tables, weights, _, sets = chart
    if left < 0 or right < 0:
        return count
    score = sets.item_scores[left] + weights.rule[rule] + sets.item_scores[right]
    if 0 < count <= len(scores) and score <= scores[count - 1] - margin:
        return count
    start, split, end = sets.items[left, START], sets.items[left, END], sets.items[right, END]
    first, second = tables.children[0, rule], tables.children[1, rule]
    way = (tables.rule_id[rule], first, start, split, second, split, end)
    return put_way(ways, scores, count, score, way)


UNFOLD = Unfolder(list_ways)
