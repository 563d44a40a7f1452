"""Recipes: how the nodes of one level are made of the rules of the level below.

A derivation is written as its rules in postfix order, children first. A recipe is a row of parts,
each of which adds to that string: a rule of the level below, a leaf, the rule's next child, or
another node, to be expanded by one of its own recipes. A pass's origins and a parse forest both
have this form, so one routine restores trees through any stack of them.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from attrs import frozen

from pcfgc.arrays import Floats, Ints, log_product_by, offsets_of, row_of, sum_by
from pcfgc.hypergraph import Count, Hypergraph
from pcfgc.hypergraph.counts import multiply

# A part is a rule r >= 0, the leaf LEAF + arc, CHILD, or the node v as NODE - v.
LEAF = 1 << 40
"""In a recipe or a derivation, `LEAF + n` stands for arc n of the lattice."""
CHILD = -1
NODE = -2
"""In a recipe or a forest, `NODE - v` stands for node v."""


class Ranked(NamedTuple):
    """Node v's recipes, best first, are `recipes[first[v]:first[v + 1]]`.

    `slack`, beside `recipes`, is the log weight lost by taking that one in place of the best.
    """

    first: Ints
    recipes: Ints
    slack: Floats
    offsets: Ints
    parts: Ints


@frozen(eq=False)
class Recipes:
    """Recipe e makes node `heads[e]` from `parts[offsets[e]:offsets[e + 1]]`, times a factor."""

    size: int
    heads: Ints
    offsets: Ints
    parts: Ints
    factors: Floats

    @cached_property
    def graph(self) -> Hypergraph:
        """The recipes as edges, from the nodes among their parts to their heads."""
        is_node = self.parts <= NODE
        offsets = offsets_of(is_node)[self.offsets]
        return Hypergraph(self.size, self.heads, offsets, NODE - self.parts[is_node])

    @cached_property
    def _rule_uses(self) -> tuple[Ints, Ints]:
        is_rule = (self.parts >= 0) & (self.parts < LEAF)
        return row_of(self.offsets)[is_rule], self.parts[is_rule]

    def weigh(self, rule_weights: Floats) -> Floats:
        """Each recipe's own weight: its factor times the rules that it names."""
        recipes, rules = self._rule_uses
        return log_product_by(recipes, rule_weights[rules], self.factors)

    def count(self, rule_counts: Sequence[Count], order: Ints | None = None) -> list[Count]:
        """Each node's number of derivations, given that of each rule below."""
        recipes, rules = self._rule_uses
        ways: list[Count] = (self.factors > -np.inf).astype(int).tolist()
        for recipe, rule in zip(recipes.tolist(), rules.tolist(), strict=True):
            if (count := rule_counts[rule]) != 1:
                ways[recipe] = multiply(ways[recipe], count)
        return self.graph.count(ways, order)

    def rule_uses(self, recipe_uses: Floats, rules: int) -> Floats:
        """The uses of each rule below, given those of each recipe."""
        recipes, used = self._rule_uses
        return sum_by(used, recipe_uses[recipes], rules)

    def rank(self, rule_weights: Floats) -> tuple[Floats, Ranked]:
        """Each node's best weight, and its recipes in order."""
        weights = self.weigh(rule_weights)
        values, chosen = self.graph.best(weights)
        terms = log_product_by(self.graph.tail_edges, values[self.graph.tails], weights)
        live = np.flatnonzero(np.isfinite(terms) & np.isfinite(values[self.heads]))
        heads = self.heads[live]
        slack = np.maximum(values[heads] - terms[live], 0)
        order = np.lexsort((chosen[heads] != live, slack, heads))
        first = offsets_of(np.bincount(heads, minlength=self.size))
        return values, Ranked(first, live[order], slack[order], self.offsets, self.parts)
