"""Weights in float64, for ways that were read from a chart of float32 scores."""

from typing import NamedTuple

import numpy as np
from attrs import evolve

from pcfgc.arrays import row_of, take_rows
from pcfgc.kernels import Buffer, Kernel
from pcfgc.plugin import LEAF, NODE, Forest


class Doubles(NamedTuple):
    mirrored: bool
    rules: Buffer
    arcs: Buffer


def weigh_way(weights: Doubles, scores: Buffer, rule: int, left: int, right: int) -> float:
    """Summed in the chart's order. A child is a place in `scores`, a leaf, or -1 for none."""
    if weights.mirrored and right >= 0:
        left, right = right, left
    score = weights.arcs[left - LEAF] if left >= LEAF else scores[left]
    score += weights.rules[rule]
    if right >= 0:
        score += scores[right]
    return float(score)


def _rescore(
    weights: Doubles, order: Buffer, first: Buffer, offsets: Buffer, parts: Buffer,
    scores: Buffer, way_scores: Buffer,
) -> None:  # fmt: skip
    """An item keeps its first way against those that are better by rounding alone."""
    for item in order:
        for way in range(first[item], first[item + 1]):
            low, high = offsets[way], offsets[way + 1] - 1
            left = parts[low] if parts[low] >= LEAF else NODE - parts[low]
            right = NODE - parts[low + 1] if low + 1 < high else -1
            score = way_scores[way] = weigh_way(weights, scores, parts[high], left, right)
            if way == first[item] or score > scores[item] + 1e-14 * abs(score):
                scores[item] = score


_RESCORE = Kernel(_rescore, brief=True)


def rescored(forest: Forest, weights: Doubles) -> Forest:
    """The forest with its ways in their true order."""
    symbols, starts, ends = forest.items.T
    order = np.lexsort((forest.grammar.analysis.unit_components[1][symbols], ends - starts))
    scores, way_scores = np.full(len(order), -np.inf), np.empty(len(forest.offsets) - 1)
    given = (weights, order, forest.first, forest.offsets, forest.parts, scores, way_scores)
    _RESCORE(5 * len(way_scores), *given)
    items = row_of(forest.first)
    slack = np.maximum(scores[items] - way_scores, 0)
    ways = np.lexsort((slack, items))
    offsets, places = take_rows(forest.offsets, ways)
    sorted_by = (float(scores[0]), slack[ways])
    return evolve(forest, offsets=offsets, parts=forest.parts[places], sorted_by=sorted_by)
