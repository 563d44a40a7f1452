"""For MBR trees: the order in which the labels on one span can stand, by Dijkstra's algorithm."""

import heapq
import math
from collections import defaultdict
from itertools import groupby

import numpy as np

from pcfgc.arrays import group_by
from pcfgc.forest.lattice import Arc
from pcfgc.hypergraph import components
from pcfgc.ir.grammar import Grammar


class LabelChains:
    """Which labels a grammar can put over which, on one span."""

    def __init__(self, grammar: Grammar) -> None:
        self._symbols = grammar.symbols
        rules, children, weights = grammar.analysis.unit_steps
        # The terminals that can be all that a rule derives.
        owners, solid = grammar.analysis.child_rules, ~grammar.analysis.nullable[grammar.rhs]
        alone = grammar.is_terminal[grammar.rhs] & (np.bincount(owners, solid)[owners] == 1)
        rules, children = np.append(rules, owners[alone]), np.append(children, grammar.rhs[alone])
        weights = np.append(weights, grammar.weights[owners[alone]])
        self._first, order = group_by(children, len(grammar.symbols))
        self._parents, self._costs = grammar.lhs[rules][order], np.maximum(-weights[order], 0)
        self._by_label: dict[str, list[int]] = defaultdict(list)
        for index in grammar.names().values():
            if not self._symbols[index].hidden:
                self._by_label[self._symbols[index].label].append(index)
        node = np.arange(len(self._symbols))
        for own in self._by_label.values():
            node[own] = own[0]
        cycles, levels = components(len(node), node[grammar.lhs[rules]], node[children])
        self._tiers = {
            label: (-int(levels[own[0]]), int(cycles[own[0]]))
            for label, own in self._by_label.items()
        }
        self._above: dict[str, dict[str, float]] = {}
        self._tags: dict[int, set[str]] = {}
        self.over_nodes = set(self._climb([s for own in self._by_label.values() for s in own]))
        """The labels that can stand over another node."""

    def tags(self, arcs: list[Arc]) -> set[str]:
        """The labels that can stand right over any of these arcs."""
        found: set[str] = set()
        for arc in arcs:
            if arc.terminal not in self._tags:
                self._tags[arc.terminal] = set(self._climb([arc.terminal], through_nodes=False))
            found |= self._tags[arc.terminal]
        return found

    def _climb(self, symbols: list[int], through_nodes: bool = True) -> dict[str, float]:
        """The labels over these symbols, each with the cost of its cheapest chain of rules."""
        found: dict[str, float] = {}
        heap = sorted(step for symbol in symbols for step in self._steps(symbol, 0.0))
        visited = set()
        while heap:
            cost, index = heapq.heappop(heap)
            if index not in visited and cost < math.inf:
                visited.add(index)
                if not (symbol := self._symbols[index]).hidden:
                    found.setdefault(symbol.label, cost)
                if symbol.hidden or through_nodes:
                    for step in self._steps(index, cost):
                        heapq.heappush(heap, step)
        return found

    def _steps(self, symbol: int, cost: float) -> list[tuple[float, int]]:
        own = slice(self._first[symbol], self._first[symbol + 1])
        return list(
            zip((self._costs[own] + cost).tolist(), self._parents[own].tolist(), strict=True)
        )

    def ordered(self, labels: list[str]) -> list[str]:
        """From the top down: a label goes over those that it derives more easily than they it."""

        def cost(upper: str, lower: str) -> float:
            if lower not in self._above:
                self._above[lower] = self._climb(self._by_label[lower])
            return self._above[lower].get(upper, math.inf)

        if len(labels) < 2:
            return labels
        ordered = []
        for _, tier in groupby(sorted(labels, key=self._tiers.__getitem__), self._tiers.get):
            cycle = list(tier)  # only labels that can each stand over the other need comparing
            ranks = {a: sum(cost(b, a) < cost(a, b) for b in cycle if b != a) for a in cycle}
            ordered += sorted(cycle, key=ranks.__getitem__)
        return ordered
