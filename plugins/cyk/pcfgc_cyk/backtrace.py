"""The Viterbi backtrace: reads one best derivation from a chart, and weighs it again in float64.

A quantized chart has only upper bounds. Once one of an item's ways is weighed, all those whose
bounds reach that weight are followed too. They are summed as the float64 chart sums them, so the
tree and its weight are that chart's, to the last bit.
"""

import math
from typing import NamedTuple

import numpy as np

from pcfgc.forest.unfold import RULE, WAY_COLUMNS, child_of
from pcfgc.kernels import Buffer
from pcfgc.kernels.containers import empty_table, table_default, table_place, table_vacate
from pcfgc.plugin import LEAF, Best
from pcfgc_cyk.quantizer import Precision
from pcfgc_cyk.rescoring import Doubles, weigh_way
from pcfgc_cyk.semirings import ZERO
from pcfgc_cyk.ways import Filled, list_ways, score_of

# Columns of `Ties.items`. Its ways within MARGIN of its bound lie from FIRST to LAST.
_SYMBOL, _START, _END, _PLACE, _MARGIN, _FIRST, _LAST, _CHOSEN = range(8)
_ITEMS, _WAYS = range(2)  # entries of `Ties.counts`
_RULE, _LEFT, _RIGHT = range(3)  # columns of `Ties.ways`
_MOST_WAYS = 64
_USUAL_ERROR = 2.0  # units for each token: rounding adds half a unit to the usual rule
_SPARE_TOKENS = 8


class Ties(NamedTuple):
    """The items and ways met in one sentence."""

    scale: float  # see `Precision`; with 0, only one way is followed
    faint: float
    lifts: Buffer
    weights: Doubles
    room: int  # for each token
    counts: Buffer
    table: Buffer
    items: Buffer
    scores: Buffer  # by item
    ways: Buffer  # a child is an item, a leaf, or -1
    stack: Buffer
    listed: Buffer
    listed_scores: Buffer


def new_ties(
    precision: Precision, lifts: Buffer, weights: Doubles, room: int, longest: int
) -> Ties:
    size = room * (longest + _SPARE_TOKENS)
    return Ties(
        precision.scale,
        float(precision.faint),
        lifts,
        weights,
        room,
        np.zeros(2, np.int64),
        empty_table(size),
        np.empty((size, 8), np.int64),
        np.empty(size),
        np.empty((size, 3), np.int64),
        np.empty(2 * size, np.int64),
        np.empty((_MOST_WAYS, WAY_COLUMNS), np.int64),
        np.empty(_MOST_WAYS),
    )


def new_best(room: int, sentences: int, tokens: int) -> Best:
    strings = np.empty(room * (tokens + _SPARE_TOKENS * sentences) + tokens, np.int64)
    return Best(np.empty(sentences), strings, np.zeros(sentences + 1, np.int64))


def backtrace(chart: Filled, root: int, origin: int, ties: Ties, best: Best, sentence: int) -> bool:
    """Write a sentence's part of `best`. Returns False if room, or the range, ran out."""
    best.scores[sentence], best.ends[sentence + 1] = -math.inf, best.ends[sentence]
    if score_of(chart, root, 0, chart.columns.length) <= ZERO:
        return True
    items, stack, depth = ties.items, ties.stack, 1
    for item in range(ties.counts[_ITEMS]):
        table_vacate(ties.table, items[item, _PLACE])
    ties.counts[_ITEMS] = ties.counts[_WAYS] = 0
    stack[0] = top = _meet(ties, root, 0, chart.columns.length)
    while depth > 0:
        item = stack[depth - 1]
        if items[item, _MARGIN] >= 0:
            _choose(ties, item)
        margin = _margin(chart, ties, item, origin) if ties.scale else 0
        if margin < 0:
            return False
        if margin > items[item, _MARGIN]:
            items[item, _MARGIN] = margin
            depth = _open(chart, ties, depth)
        else:
            depth -= 1
    if depth < 0:
        return False
    best.scores[sentence], stack[0], depth, size = ties.scores[top], top, 1, best.ends[sentence]
    while depth:
        depth -= 1
        part = stack[depth]
        if part < LEAF:
            way = items[part, _CHOSEN]
            part = ties.ways[way, _RULE]
            stack[depth], stack[depth + 1] = ties.ways[way, _LEFT], ties.ways[way, _RIGHT]
            depth += 1 + (stack[depth + 1] >= 0)
        best.strings[size] = part
        size += 1
    best.ends[sentence + 1] = size
    return True


def _margin(chart: Filled, ties: Ties, item: int, origin: int) -> int:
    """How far below an item's bound its best way may lie; -1 if that is beyond the range."""
    start, end = ties.items[item, _START], ties.items[item, _END]
    bound = score_of(chart, ties.items[item, _SYMBOL], start, end)
    margin = _USUAL_ERROR * (end - start) + 1  # a guess, until a way has been weighed
    if ties.items[item, _MARGIN] >= 0:
        lift = ties.lifts[origin + end] - ties.lifts[origin + start]
        margin = bound - (ties.scores[item] + lift) * ties.scale + 0.1
    return int(margin) if bound - margin > ties.faint else -1


def _meet(ties: Ties, symbol: int, start: int, end: int) -> int:
    """An item's row. Batches take only sentences whose positions fit in seven bits."""
    key = (symbol << 14) + (start << 7) + end
    item = table_default(ties.table, key, ties.counts[_ITEMS])
    if item == ties.counts[_ITEMS]:
        ties.counts[_ITEMS] += 1
        ties.items[item, _SYMBOL], ties.items[item, _PLACE] = symbol, table_place(ties.table, key)
        ties.items[item, _START], ties.items[item, _END], ties.items[item, _MARGIN] = start, end, -1
    return item


def _open(chart: Filled, ties: Ties, depth: int) -> int:
    """List the ways of the stack's top item, and push their children. Returns the depth, or -1."""
    items, listed, item = ties.items, ties.listed, ties.stack[depth - 1]
    symbol, start, end = items[item, _SYMBOL], items[item, _START], items[item, _END]
    margin = float(items[item, _MARGIN])
    count = list_ways(chart, symbol, start, end, margin, listed, ties.listed_scores)
    assert count > 0
    needed = max(ties.counts[_ITEMS], ties.counts[_WAYS]) + 2 * count
    if count > len(listed) or needed >= ties.room * (chart.columns.length + _SPARE_TOKENS):
        return -1
    items[item, _FIRST], items[item, _LAST] = ties.counts[_WAYS], ties.counts[_WAYS] + count
    for way in range(count):
        ties.ways[ties.counts[_WAYS], _RULE] = listed[way, RULE]
        for side in range(2):
            child, low, high = child_of(listed, way, side)
            if 0 <= child < LEAF:
                child = ties.stack[depth] = _meet(ties, child, low, high)
                depth += items[child, _MARGIN] < 0
            ties.ways[ties.counts[_WAYS], _LEFT + side] = child
        ties.counts[_WAYS] += 1
    return depth


def _choose(ties: Ties, item: int) -> None:
    """Take the first of an item's best ways, now that its children have their scores."""
    ways, scores = ties.ways, ties.scores
    for way in range(ties.items[item, _FIRST], ties.items[item, _LAST]):
        score = weigh_way(
            ties.weights, scores, ways[way, _RULE], ways[way, _LEFT], ways[way, _RIGHT]
        )
        if way == ties.items[item, _FIRST] or score > scores[item]:
            scores[item], ties.items[item, _CHOSEN] = score, way
