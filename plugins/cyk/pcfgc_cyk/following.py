"""Reads one best derivation out of a chart, and adds its weight up again in float64.

In a chart of float32 scores, all the ways that rounding leaves in doubt are followed. They are
summed as the float64 chart sums them, so the tree and its weight are that chart's, to the last bit.
"""

import math
from typing import NamedTuple

import numpy as np

from pcfgc.forest.unfold import WAY_COLUMNS
from pcfgc.kernels import Buffer
from pcfgc.kernels.containers import empty_table, table_default
from pcfgc.plugin import LEAF, Best
from pcfgc_cyk.rescoring import Exact, weigh_way
from pcfgc_cyk.ways import Filled, list_ways, score_of

# Columns of `Doubts.items`. An item's ways are listed when it is first visited, from FIRST to LAST.
_SYMBOL, _START, _END, _FIRST, _LAST, _CHOSEN = range(6)
_MOST_WAYS = 64


class Doubts(NamedTuple):
    """The items and ways met, for all the sentences of a batch."""

    rounding: float  # see `Engine.rounding`; with 0, only one way is followed
    weights: Exact
    sizes: Buffer  # of `items` and `ways`
    table: Buffer
    items: Buffer
    scores: Buffer  # by item
    ways: Buffer  # a rule, and two children: an item, a leaf, or -1
    stack: Buffer
    listed: Buffer
    listed_scores: Buffer


def new_doubts(rounding: float, weights: Exact, size: int) -> Doubts:
    return Doubts(
        rounding,
        weights,
        np.zeros(2, np.int64),
        empty_table(size),
        np.empty((size, 6), np.int64),
        np.empty(size),
        np.empty((size, 3), np.int64),
        np.empty(2 * size, np.int64),
        np.empty((_MOST_WAYS, WAY_COLUMNS), np.int64),
        np.empty(_MOST_WAYS),
    )


def follow(chart: Filled, root: int, doubts: Doubts, best: Best, sentence: int) -> bool:
    """Write a sentence's part of `best`. Returns False if room ran out."""
    best.scores[sentence], best.ends[sentence + 1] = -math.inf, best.ends[sentence]
    if score_of(chart, root, 0, chart.columns.length) == -math.inf:
        return True
    if doubts.sizes[0] == len(doubts.items):
        return False
    items, stack, depth = doubts.items, doubts.stack, 1
    stack[0] = top = _meet(doubts, sentence, len(best.scores), root, 0, chart.columns.length)
    while depth > 0:
        if items[stack[depth - 1], _FIRST] < 0:
            depth = _open(chart, doubts, sentence, len(best.scores), depth)
        else:
            depth -= 1
            _choose(doubts, stack[depth])
    if depth < 0:
        return False
    best.scores[sentence], stack[0], depth, size = doubts.scores[top], top, 1, best.ends[sentence]
    while depth:
        depth -= 1
        part = stack[depth]
        if part < LEAF:
            way = items[part, _CHOSEN]
            part, stack[depth], stack[depth + 1] = (
                doubts.ways[way, 0],
                doubts.ways[way, 1],
                doubts.ways[way, 2],
            )
            depth += 1 + (stack[depth + 1] >= 0)
        best.strings[size] = part
        size += 1
    best.ends[sentence + 1] = size
    return True


def _meet(doubts: Doubts, sentence: int, sentences: int, symbol: int, start: int, end: int) -> int:
    """An item's row. Batches take only sentences whose positions fit in seven bits."""
    key = ((symbol * sentences + sentence) << 14) + (start << 7) + end
    item = table_default(doubts.table, key, doubts.sizes[0])
    if item == doubts.sizes[0]:
        doubts.sizes[0] += 1
        doubts.items[item, _SYMBOL], doubts.items[item, _FIRST] = symbol, -1
        doubts.items[item, _START], doubts.items[item, _END] = start, end
    return item


def _open(chart: Filled, doubts: Doubts, sentence: int, sentences: int, depth: int) -> int:
    """List the ways of the stack's top item, and push their children. Returns the depth, or -1."""
    items, listed, item = doubts.items, doubts.listed, doubts.stack[depth - 1]
    symbol, start, end = items[item, _SYMBOL], items[item, _START], items[item, _END]
    margin = doubts.rounding * (end - start + 1)
    if margin:
        margin *= abs(score_of(chart, symbol, start, end)) + 1e-30
    count = list_ways(chart, symbol, start, end, margin, listed, doubts.listed_scores)
    assert count > 0
    if count > len(listed) or max(doubts.sizes[0], doubts.sizes[1]) + 2 * count >= len(items):
        return -1
    items[item, _FIRST], items[item, _LAST] = doubts.sizes[1], doubts.sizes[1] + count
    for way in range(count):
        doubts.ways[doubts.sizes[1], 0] = listed[way, 0]
        for side in range(2):
            child = listed[way, 3 * side + 1]
            if 0 <= child < LEAF:
                low, high = listed[way, 3 * side + 2], listed[way, 3 * side + 3]
                child = doubts.stack[depth] = _meet(doubts, sentence, sentences, child, low, high)
                depth += items[child, _FIRST] < 0
            doubts.ways[doubts.sizes[1], side + 1] = child
        doubts.sizes[1] += 1
    return depth


def _choose(doubts: Doubts, item: int) -> None:
    """Take the first of an item's best ways, now that its children have their scores."""
    ways, scores = doubts.ways, doubts.scores
    for way in range(doubts.items[item, _FIRST], doubts.items[item, _LAST]):
        score = weigh_way(doubts.weights, scores, ways[way, 0], ways[way, 1], ways[way, 2])
        if way == doubts.items[item, _FIRST] or score > scores[item]:
            scores[item], doubts.items[item, _CHOSEN] = score, way
