"""An acyclic forest of at most two children a way, with inside-outside and Viterbi over it.

Each pass takes time in proportion to the number of ways.
"""

import math
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from attrs import define

from pcfgc.arrays import Bools, Floats, Ints, offsets_of, row_of
from pcfgc.kernels import Buffer, Kernel
from pcfgc.plugin import LEAF, NODE, Forest, Grammar, Lattice

if TYPE_CHECKING:
    from pcfgc.treebank import Binarized

NOTHING = 0
"""The node that stands for a missing child. It has no ways, and weighs 1."""


class Sums(NamedTuple):
    """The log of the sum over all derivations, and the posterior probability of each way."""

    total: float
    posteriors: Floats


@define(eq=False)
class Pruned:
    """Node v is the (symbol, start, end) in `items[v]`, with the ways `first[v]` to `first[v + 1]`.

    Children come before their parents, and the root is last. Way w applies `rules[w]` to the nodes
    `left[w]` and `right[w]`, or to the lattice's arc `arcs[w]`, which is otherwise -1. A model may
    split an item into several nodes. Without ways, the forest is false.
    """

    items: Ints
    first: Ints
    rules: Ints
    left: Ints
    right: Ints
    arcs: Ints

    def __len__(self) -> int:
        return len(self.rules)

    @cached_property
    def parents(self) -> Ints:
        """The node that each way builds."""
        return row_of(self.first)

    def weights(self, grammar: Grammar, lattice: Lattice) -> Floats:
        """Each way's log weight under the small grammar: its rule's and its arc's."""
        return grammar.weights[self.rules] + self.arc_weights(lattice)

    def arc_weights(self, lattice: Lattice) -> Floats:
        return np.append(lattice.weights, 0.0)[self.arcs]

    def sums(self, weights: Floats) -> Sums:
        """Inside-outside, under a log weight for each way."""
        inside, visits = np.zeros((2, len(self.items)))
        posteriors = np.empty(len(self))
        _SUMS(10 * len(self), *self._graph, weights, inside, visits, posteriors)
        return Sums(float(inside[-1]) if self else -math.inf, posteriors)

    def best(self, weights: Floats) -> Bools:
        """Which ways the best derivation uses."""
        scores, choices = np.zeros(len(self.items)), np.full(len(self.items), -1)
        used = np.zeros(len(self), bool)
        _VITERBI(4 * len(self), *self._graph, weights, scores, choices, used)
        return used

    def keep(self, wanted: Bools) -> tuple["Pruned", Ints]:
        """The derivations that use only wanted ways, and the old number of each way in them."""
        kept, useful = wanted.copy(), np.zeros((2, len(self.items)), bool)
        _TRIM(4 * len(self), *self._graph, kept, useful)
        ways, nodes = np.flatnonzero(kept), np.flatnonzero(useful[1])
        number = np.cumsum(useful[1]) - 1
        first = np.append(ways.searchsorted(self.first[nodes]), len(ways))
        left, right = number[self.left[ways]], number[self.right[ways]]
        return Pruned(
            self.items[nodes], first, self.rules[ways], left, right, self.arcs[ways]
        ), ways

    def above(self, posteriors: Floats, threshold: float) -> tuple["Pruned", Ints]:
        """As `keep`, for the ways that are likely enough and those of one likely derivation."""
        with np.errstate(divide="ignore"):
            return self.keep((posteriors >= threshold) | self.best(np.log(posteriors)))

    def forest(self, grammar: Grammar, lattice: Lattice, weights: Floats) -> Forest:
        """The same for the core's queries, which want the root first."""
        if not self:
            return Forest.of_ways(grammar, lattice, lambda item: ())
        root = len(self.items) - 1
        rows = np.stack([NODE - root + self.left, NODE - root + self.right, self.rules], 1)
        rows[self.arcs >= 0, 0] = LEAF + self.arcs[self.arcs >= 0]
        present = (rows != NODE - root + NOTHING)[::-1]
        return Forest(
            grammar,
            lattice,
            self.items[:NOTHING:-1].copy(),
            len(self) - self.first[:NOTHING:-1],
            offsets_of(present.sum(1)),
            rows[::-1][present],
            factors=(weights - self.weights(grammar, lattice))[::-1].copy(),
        )

    @property
    def _graph(self) -> tuple[Ints, Ints, Ints]:
        return self.first, self.left, self.right


def gold_forest(treebank: "Binarized") -> tuple[Pruned, Ints]:
    """All the trees, without positions. Tree t is the nodes `cuts[t]` to `cuts[t + 1]`."""
    rules = treebank.rules
    items, first = (
        np.append(0, treebank.grammar.lhs[rules]),
        np.append(0, np.arange(len(rules) + 1)),
    )
    arcs = np.full(len(rules), -1)
    trees = Pruned(items[:, None], first, rules, treebank.left + 1, treebank.right + 1, arcs)
    return trees, np.append(1, treebank.roots + 2)


def _inside_outside(
    first: Buffer, left: Buffer, right: Buffer, weights: Buffer,
    inside: Buffer, visits: Buffer, posteriors: Buffer,
) -> None:  # fmt: skip
    """On the way up, `posteriors` holds each way's share of its node's inside weight."""
    for node in range(1, len(inside)):
        top, total = -math.inf, 0.0
        for way in range(first[node], first[node + 1]):
            posteriors[way] = weights[way] + inside[left[way]] + inside[right[way]]
            top = max(top, posteriors[way])
        for way in range(first[node], first[node + 1]):
            posteriors[way] = math.exp(posteriors[way] - top) if top > -math.inf else 0.0
            total += posteriors[way]
        for way in range(first[node], first[node + 1]):
            posteriors[way] /= max(total, 1.0)
        inside[node] = top + math.log(max(total, 1.0))
    visits[len(visits) - 1] = 1.0
    for node in range(len(inside) - 1, 0, -1):
        for way in range(first[node], first[node + 1]):
            posteriors[way] *= visits[node]
            visits[left[way]] += posteriors[way]
            visits[right[way]] += posteriors[way]


def _viterbi(
    first: Buffer, left: Buffer, right: Buffer, weights: Buffer,
    scores: Buffer, choices: Buffer, used: Buffer,
) -> None:  # fmt: skip
    for node in range(1, len(scores)):
        scores[node] = -math.inf
        for way in range(first[node], first[node + 1]):
            score = weights[way] + scores[left[way]] + scores[right[way]]
            if score > scores[node]:
                scores[node], choices[node] = score, way
    # From here on, a score of infinity marks a node of the best derivation.
    scores[len(scores) - 1] = math.inf
    for node in range(len(scores) - 1, 0, -1):
        if scores[node] == math.inf and choices[node] >= 0:
            way = choices[node]
            used[way] = True
            scores[left[way]] = scores[right[way]] = math.inf


def _trim(first: Buffer, left: Buffer, right: Buffer, kept: Buffer, useful: Buffer) -> None:
    """Row 0 of `useful` marks the nodes that can be built; row 1 those that the root also uses."""
    root = len(first) - 2
    useful[0, NOTHING] = useful[1, NOTHING] = True
    for node in range(1, root + 1):
        for way in range(first[node], first[node + 1]):
            kept[way] = kept[way] & useful[0, left[way]] & useful[0, right[way]]
            useful[0, node] |= kept[way]
    useful[1, root] = useful[0, root]
    for node in range(root, 0, -1):
        for way in range(first[node], first[node + 1]):
            kept[way] &= useful[1, node]
            useful[1, left[way]] |= kept[way]
            useful[1, right[way]] |= kept[way]


_SUMS, _VITERBI, _TRIM = (Kernel(own, wraps=False) for own in (_inside_outside, _viterbi, _trim))
