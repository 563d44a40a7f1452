"""Latent inside-outside, on a pruned forest or on gold trees (Matsuzaki et al., 2005).

A way costs the product of its three symbols' numbers of states, over the lanes of a vector. Each
node's inside weights are scaled to sum to 1, and its outside weights to give posteriors.
"""

import math
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints, offsets_of
from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.simd import (
    LANES,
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
    scratch: Buffer


def empty_chart(forest: Pruned, layout: Layout) -> Chart:
    states = layout.states[forest.items[:, 0]]
    states[NOTHING] = 1
    slots = offsets_of(-(-states // LANES))
    size, ways = int(slots[-1]), len(forest)
    graph = forest.first, forest.left, forest.right, layout.slots[forest.rules]
    nodes = states, slots, empty_vectors(size), empty_vectors(size), np.zeros(len(states))
    chart = Chart(*graph, *nodes, np.empty(ways), np.empty(ways), empty_vectors(int(states.max())))
    chart.inside[:LANES] = 1.0
    return chart


def fill(
    chart: Chart, weights: Floats, extra: Floats, cuts: Ints, counts: Floats = _NO_COUNTS
) -> None:
    """Fills the chart of each forest, from node `cuts[i]` to its root, just before `cuts[i + 1]`.

    `extra` is a log weight for each way. The derivatives of the log likelihood go into `counts`.
    """
    steps = 100 * len(extra) * len(chart.scratch) ** 2 // LANES**2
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
        lefts, rights = slots[left] * LANES, slots[right] * LANES
        for vector in range(vectors):
            row, total = chart.tensors[way] + vector, splat(0.0)
            for b in range(lefts, lefts + chart.states[left]):
                part = splat(0.0)
                for c in range(rights, rights + chart.states[right]):
                    part = lanes_add(part, lanes_multiply(load(weights, row), splat(inside[c])))
                    row += vectors
                total = lanes_add(total, lanes_multiply(part, splat(inside[b])))
            total = lanes_multiply(total, splat(factors[way]))
            store(inside, base + vector, lanes_add(load(inside, base + vector), total))
    size = 0.0
    for vector in range(vectors):
        size += lanes_sum(load(inside, base + vector))
    scales[node], shrink = top + math.log(size), 1.0 / size
    for vector in range(vectors):
        store(inside, base + vector, lanes_multiply(load(inside, base + vector), splat(shrink)))
    for way in range(chart.first[node], chart.first[node + 1]):
        factors[way] *= shrink


def _outside(chart: Chart, weights: Buffer, counts: Buffer, node: int, way: int) -> None:
    inside, outside, slots, scratch = chart.inside, chart.outside, chart.slots, chart.scratch
    left, right, vectors = chart.left[way], chart.right[way], slots[node + 1] - slots[node]
    lefts, rights, width = slots[left] * LANES, slots[right] * LANES, chart.states[right]
    posterior = 0.0
    for vector in range(vectors):
        above = lanes_multiply(load(outside, slots[node] + vector), splat(chart.factors[way]))
        for c in range(width):
            store(scratch, c, splat(0.0))
        row = chart.tensors[way] + vector
        for b in range(lefts, lefts + chart.states[left]):
            part, weight = splat(0.0), splat(inside[b])
            for c in range(width):
                own = load(weights, row + c * vectors)
                part = lanes_add(part, lanes_multiply(own, splat(inside[rights + c])))
                store(scratch, c, lanes_add(load(scratch, c), lanes_multiply(own, weight)))
            if len(counts):
                weight = lanes_multiply(weight, above)
                for c in range(width):
                    added = lanes_multiply(weight, splat(inside[rights + c]))
                    store(
                        counts, row + c * vectors, lanes_add(load(counts, row + c * vectors), added)
                    )
            row += width * vectors
            flow = lanes_sum(lanes_multiply(part, above))
            posterior += flow * inside[b]
            outside[b] += flow
        for c in range(width):
            outside[rights + c] += lanes_sum(lanes_multiply(load(scratch, c), above))
    chart.posteriors[way] = posterior


_FILL = Kernel(_fill)
