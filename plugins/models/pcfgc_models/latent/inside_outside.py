"""Latent inside-outside, on a pruned forest or on gold trees (Matsuzaki et al., 2005).

A way costs its parent's states times the sum of its children's, over the lanes of a vector. Each
node's inside weights are scaled to sum to 1, and its outside weights to give posteriors.
"""

import math
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints, offsets_of
from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.simd import (
    LANES,
    Vector,
    empty_vectors,
    lanes_add,
    lanes_multiply,
    lanes_sum,
    load,
    splat,
    store,
)
from pcfgc_models.latent.tensors import Layout
from pcfgc_models.search import NOTHING, Pruned

_NO_COUNTS = np.zeros(0)


class Chart(NamedTuple):
    """Node v has `states[v]` weights, from vector `slots[v]` of `inside` and of `outside`."""

    first: Buffer
    left: Buffer
    right: Buffer
    tensors: Buffer  # for each way, where its rule's rows begin
    states: Buffer
    slots: Buffer
    inside: Buffer
    outside: Buffer
    scales: Buffer  # for each node, the log of what its inside weights were divided by
    factors: Buffer  # for each way, what brings its children's scales to its parent's
    posteriors: Buffer


def empty_chart(forest: Pruned, layout: Layout) -> Chart:
    states = layout.states[forest.items[:, 0]]
    states[NOTHING] = 1
    slots = offsets_of(-(-states // LANES))
    size, ways = int(slots[-1]), len(forest)
    graph = forest.first, forest.left, forest.right, layout.slots[forest.rules]
    nodes = states, slots, empty_vectors(size), empty_vectors(size), np.zeros(len(states))
    chart = Chart(*graph, *nodes, np.empty(ways), np.empty(ways))
    chart.inside[:LANES] = 1.0
    return chart


def fill(
    chart: Chart, weights: Floats, extra: Floats, cuts: Ints, counts: Floats = _NO_COUNTS
) -> None:
    """Fills the chart of each forest, from node `cuts[i]` to its root, just before `cuts[i + 1]`.

    `extra` is a log weight for each way. The derivatives of the log likelihood go into `counts`.
    """
    steps = 100 * len(extra)
    _FILL(steps, chart, weights, extra, cuts, counts)


def _fill(chart: Chart, weights: Buffer, extra: Buffer, cuts: Buffer, counts: Buffer) -> None:
    for forest in range(len(cuts) - 1):
        low, high = cuts[forest], cuts[forest + 1]
        for node in range(low, high):
            _inside(chart, weights, extra, node)
        chart.outside[chart.slots[high - 1] * LANES] = 1.0  # the start symbol has one state
        for node in range(high - 1, low - 1, -1):
            for way in range(chart.first[node], chart.first[node + 1]):
                _outside(chart, weights, counts, node, way)


def _inside(chart: Chart, weights: Buffer, extra: Buffer, node: int) -> None:
    inside, slots, scales, factors = chart.inside, chart.slots, chart.scales, chart.factors
    base, vectors, top = slots[node], slots[node + 1] - slots[node], -math.inf
    for way in range(chart.first[node], chart.first[node + 1]):
        factors[way] = extra[way] + scales[chart.left[way]] + scales[chart.right[way]]
        top = max(top, factors[way])
    for vector in range(vectors):
        store(inside, base + vector, splat(0.0))
        store(chart.outside, base + vector, splat(0.0))
    for way in range(chart.first[node], chart.first[node + 1]):
        factors[way] = math.exp(factors[way] - top) if factors[way] < top else 1.0
        left, right = chart.left[way], chart.right[way]
        for vector in range(vectors):
            row = chart.tensors[way] + vector
            first = _child(chart, weights, left, row, vectors)
            if right != NOTHING:
                row += chart.states[left] * vectors
                first = lanes_multiply(first, _child(chart, weights, right, row, vectors))
            first = lanes_multiply(first, splat(factors[way]))
            store(inside, base + vector, lanes_add(load(inside, base + vector), first))
    size = 0.0
    for vector in range(vectors):
        size += lanes_sum(load(inside, base + vector))
    scales[node], shrink = top + math.log(size), 1.0 / size
    for vector in range(vectors):
        store(inside, base + vector, lanes_multiply(load(inside, base + vector), splat(shrink)))
    for way in range(chart.first[node], chart.first[node + 1]):
        factors[way] *= shrink


def _child(chart: Chart, weights: Buffer, child: int, row: int, stride: int) -> Vector:
    """What a child gives to one vector of its parent's states."""
    total, first = splat(0.0), chart.slots[child] * LANES
    for state in range(chart.states[child]):
        own = load(weights, row + state * stride)
        total = lanes_add(total, lanes_multiply(own, splat(chart.inside[first + state])))
    return total


def _outside(chart: Chart, weights: Buffer, counts: Buffer, node: int, way: int) -> None:
    left, right, base = chart.left[way], chart.right[way], chart.slots[node]
    vectors, posterior = chart.slots[node + 1] - base, 0.0
    for vector in range(vectors):
        above = lanes_multiply(load(chart.outside, base + vector), splat(chart.factors[way]))
        row = chart.tensors[way] + vector
        whole = lanes_multiply(above, _child(chart, weights, left, row, vectors))
        if right != NOTHING:
            second_row = row + chart.states[left] * vectors
            _pass_down(chart, weights, counts, right, second_row, vectors, whole)
            second = _child(chart, weights, right, second_row, vectors)
            above, whole = lanes_multiply(above, second), lanes_multiply(whole, second)
        _pass_down(chart, weights, counts, left, row, vectors, above)
        posterior += lanes_sum(whole)
    chart.posteriors[way] = posterior


def _pass_down(
    chart: Chart, weights: Buffer, counts: Buffer, child: int, row: int, stride: int, rest: Vector
) -> None:
    """`rest` weighs all but the child, for one vector of its parent's states."""
    first = chart.slots[child] * LANES
    for place in range(first, first + chart.states[child]):
        chart.outside[place] += lanes_sum(lanes_multiply(load(weights, row), rest))
        if len(counts):
            slope = lanes_multiply(rest, splat(chart.inside[place]))
            store(counts, row, lanes_add(load(counts, row), slope))
        row += stride


_FILL = Kernel(_fill, wraps=False)
