"""Weighted hypergraphs, possibly cyclic, in the inside, Viterbi and counting semirings.

A grammar, the origins of a pass's rules and a parse forest are all hypergraphs, so masses, rule
weights, best derivations, tree counts and expected counts are each computed here and only here.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from attrs import frozen

from pcfgc import limits
from pcfgc.arrays import (
    Bools,
    Floats,
    Ints,
    log_product_by,
    log_sum_by,
    max_by,
    row_of,
    sum_by,
    take_rows,
)
from pcfgc.hypergraph.counts import Count, add, multiply
from pcfgc.hypergraph.cycles import best_in_cycle, sum_in_cycle
from pcfgc.hypergraph.linear import solve_linear
from pcfgc.hypergraph.system import System
from pcfgc.hypergraph.traversal import components, derivable, reachable
from pcfgc.support.diagnostics import PrecisionError

__all__ = ["Count", "Hypergraph", "components", "derivable", "reachable", "solve_linear"]

_NOTABLE_ERROR = 1e-14


class _Stage(NamedTuple):
    """Nodes that depend only on earlier stages or, in a cycle, on each other."""

    is_cycle: bool
    nodes: Ints
    edges: Ints
    heads: Ints  # for each edge, an index into `nodes`
    tail_edges: Ints  # for each tail, an index into `edges`
    tails: Ints

    def terms(self, weights: Floats, values: Floats) -> Floats:
        return log_product_by(self.tail_edges, values[self.tails], weights[self.edges])

    def inherited(self, errors: Floats) -> Floats:
        """For each node, the greatest error that one of its terms gets from its tails."""
        by_edge = sum_by(self.tail_edges, errors[self.tails], len(self.edges))
        return max_by(self.heads, by_edge, len(self.nodes))

    def system(self, weights: Floats, values: Floats) -> System:
        places = np.searchsorted(self.nodes, self.tails) % len(self.nodes)
        inner = self.nodes[places] == self.tails
        outer = values[self.tails[~inner]]
        known = log_product_by(self.tail_edges[~inner], outer, weights[self.edges])
        return System(len(self.nodes), self.heads, known, self.tail_edges[inner], places[inner])


@frozen(eq=False)
class Hypergraph:
    """Edge e builds node `heads[e]` from the nodes `tails[offsets[e]:offsets[e + 1]]`.

    Weights and values are logarithms. A value is +inf where its series diverges.
    """

    size: int
    heads: Ints
    offsets: Ints
    tails: Ints

    @cached_property
    def tail_edges(self) -> Ints:
        return row_of(self.offsets)

    def derivable(self, usable: Bools) -> Bools:
        """The nodes that have a derivation of usable edges."""
        edges = np.flatnonzero(usable)
        offsets, places = take_rows(self.offsets, edges)
        none = np.zeros(self.size, bool)
        return derivable(none, self.heads[edges], row_of(offsets), self.tails[places])

    def within(self, nodes: Bools) -> Bools:
        """The edges whose tails are all among these nodes."""
        outside = np.bincount(self.tail_edges[~nodes[self.tails]], minlength=len(self.heads))
        return np.asarray(outside == 0)

    def total(self, weights: Floats) -> Floats:
        """The sum over each node's derivations. One that rounding would spoil is refused."""
        values, errors, has_errors = np.full(self.size, -np.inf), np.zeros(self.size), False
        for stage in self._stages(weights > -np.inf):
            inherited = stage.inherited(errors) if has_errors else np.zeros(1)
            if stage.is_cycle:
                system = stage.system(weights, values)
                values[stage.nodes], error = sum_in_cycle(system, float(inherited.max()))
                if error > limits.RELATIVE_ERROR:
                    raise PrecisionError(limits.RELATIVE_ERROR)
                if error > _NOTABLE_ERROR:
                    errors[stage.nodes], has_errors = error, True
            else:
                terms = stage.terms(weights, values)
                values[stage.nodes] = log_sum_by(stage.heads, terms, len(stage.nodes))
                errors[stage.nodes] = inherited
        return values

    def best(self, weights: Floats) -> tuple[Floats, Ints]:
        """Each node's best derivation: its weight, and its top edge (-1 if it has none)."""
        values, chosen = np.full(self.size, -np.inf), np.full(self.size, -1)
        for stage in self._stages(weights > -np.inf):
            if stage.is_cycle:
                values[stage.nodes], winners = best_in_cycle(stage.system(weights, values))
            else:
                terms = stage.terms(weights, values)
                values[stage.nodes] = top = max_by(stage.heads, terms, len(stage.nodes))
                tied = np.flatnonzero(terms == top[stage.heads])
                winners = tied[np.searchsorted(stage.heads[tied], np.arange(len(top)))]
            chosen[stage.nodes] = stage.edges[winners]
        return values, chosen

    def count(self, multiplicities: Sequence[Count], order: Ints | None = None) -> list[Count]:
        """Each node's number of derivations, where edge e stands for `multiplicities[e]` ways.

        Where every edge is live and there is no cycle, a bottom-up `order` saves a search.
        """
        if order is None:
            usable = np.array([ways != 0 for ways in multiplicities], bool)
            edges, _, is_cycle = self._schedule if usable.all() else self._plan(usable)
        else:
            edges, is_cycle = order, np.zeros(len(order), bool)
        # Memory views give Python's integers without a list of them all.
        heads, offsets, tails = self.heads.data, self.offsets.data, self.tails.data
        counts: list[Count] = [0] * self.size
        for edge, endless in zip(edges.data, is_cycle.data, strict=True):
            term = math.inf if endless else multiplicities[edge]
            for tail in tails[offsets[edge] : offsets[edge + 1]] if not endless else ():
                term = multiply(term, counts[tail])
            counts[heads[edge]] = add(counts[heads[edge]], term)
        return counts

    def flow(self, weights: Floats, values: Floats, demand: Floats) -> Floats:
        """The expected uses of each edge in `demand[v]` random derivations of each node v.

        `values` is `total(weights)`. Demands and the result are plain numbers, not logarithms.
        """
        demand, uses = demand.copy(), np.zeros(len(self.heads))
        for stage in self._stages(weights > -np.inf, reversed):
            wanted = demand[stage.nodes]
            if not wanted.any():
                continue
            with np.errstate(invalid="ignore"):
                odds = stage.terms(weights, values) - values[stage.nodes][stage.heads]
            shares = np.nan_to_num(np.exp(odds))
            if stage.is_cycle:
                size, heads, _, edges, tails = stage.system(weights, values)
                wanted = solve_linear(size, tails, heads[edges], shares[edges], wanted)
                wanted[~(np.abs(wanted) < 1e12)] = np.inf  # critical: no finite mean size
            with np.errstate(invalid="ignore"):
                used = np.nan_to_num(wanted[stage.heads] * shares, posinf=np.inf)
            uses[stage.edges] = used
            np.add.at(demand, stage.tails, used[stage.tail_edges])
        return uses

    def _stages(
        self,
        usable: Bools,
        direction: Callable[[list[tuple[int, int]]], Iterator[tuple[int, int]]] = iter,
    ) -> Iterator[_Stage]:
        """The edges that take part in some derivation, a stage at a time, from the bottom up."""
        edges, bounds, is_cycle = self._schedule if usable.all() else self._plan(usable)
        offsets, places = take_rows(self.offsets, edges)
        tail_edges, tails = row_of(offsets), self.tails[places]
        is_new = np.diff(self.heads[edges], prepend=-1) != 0
        nodes, heads = self.heads[edges][is_new], np.cumsum(is_new) - 1
        for low, high in direction(list(pairwise(bounds.tolist()))):
            first, rows = heads[low], slice(offsets[low], offsets[high])
            yield _Stage(
                is_cycle[low],
                nodes[first : heads[high - 1] + 1],
                edges[low:high],
                heads[low:high] - first,
                tail_edges[rows] - low,
                tails[rows],
            )

    @cached_property
    def _schedule(self) -> tuple[Ints, Ints, Bools]:
        return self._plan(np.ones(len(self.heads), bool))

    def _plan(self, usable: Bools) -> tuple[Ints, Ints, Bools]:
        """The live edges in order, the bounds of the stages, and which edges are in cycles."""
        live = usable & self.within(self.derivable(usable))
        arcs = live[self.tail_edges]
        sources, targets = self.heads[self.tail_edges[arcs]], self.tails[arcs]
        component, level = components(self.size, sources, targets)
        is_cyclic = np.zeros(self.size, bool)
        is_cyclic[sources[component[sources] == component[targets]]] = True
        stage = level * (self.size + 1) + np.where(is_cyclic, component + 1, 0)
        edges = np.flatnonzero(live)
        edges = edges[np.lexsort((self.heads[edges], stage[self.heads[edges]]))]
        bounds = np.flatnonzero(np.diff(stage[self.heads[edges]], prepend=-1, append=-1))
        return edges, bounds, is_cyclic[self.heads[edges]]
