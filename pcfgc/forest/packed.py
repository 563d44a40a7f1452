"""A packed forest: the chart items that take part in some parse, and the ways to build each."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from attrs import define

from pcfgc.arrays import Floats, Ints, ints, offsets_of, row_of, sum_by
from pcfgc.forest.lattice import Lattice
from pcfgc.hypergraph import Count
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.recipes import LEAF, NODE, Ranked, Recipes


class Item(NamedTuple):
    """A symbol between two positions of the lattice."""

    symbol: int
    start: int
    end: int


class Way(NamedTuple):
    """A rule, by number, and an item for each of its symbols, terminals included."""

    rule: int
    children: tuple[Item, ...]


def empty_ways(grammar: Grammar, item: Item) -> list[Way]:
    """The ways to build an empty item in an ε-free grammar: at most the start's empty rule."""
    rules = np.flatnonzero((grammar.arity == 0) & (grammar.lhs == item.symbol))
    return [Way(rule, ()) for rule in rules.tolist()]


def ways_of_rows(rows: Ints, lattice: Lattice, as_items: Callable[[Ints], Ints]) -> list[Way]:
    """From the rows of `kernels.unfold`. `as_items` turns a backend's items into the grammar's."""
    children = rows[:, 1:].reshape(-1, 3).copy()
    is_leaf, is_item = children[:, 0] >= LEAF, (children[:, 0] >= 0) & (children[:, 0] < LEAF)
    arcs = children[is_leaf, 0] - LEAF
    children[is_leaf] = np.stack([lattice.terminals, lattice.starts, lattice.ends], 1)[arcs]
    children[is_item] = as_items(children[is_item])
    return [
        Way(rule, tuple(Item(*child) for child in pair if child[0] >= 0))
        for rule, pair in zip(rows[:, 0].tolist(), children.reshape(-1, 2, 3).tolist(), strict=True)
    ]


class Marginals(NamedTuple):
    """Inside-outside results. Each row of `items` has its log inside and outside weight."""

    total: float
    rule_uses: Floats
    items: Ints
    inside: Floats
    outside: Floats


@define(eq=False)
class Forest:
    """A sentence's parses, packed: the items in them, and the ways to build each.

    Node v is row v of `items`, with the ways `first[v]` to `first[v + 1]`. Node 0 is the root.

    Way w is `parts[offsets[w]:offsets[w + 1]]`: its children, then its rule (see `recipes`).
    """

    grammar: Grammar
    lattice: Lattice
    items: Ints
    first: Ints
    offsets: Ints
    parts: Ints
    sorted_by: tuple[float, Floats] | None = None
    """Where each node's ways come best first: the root's best weight, and each way's slack."""
    factors: Floats | None = None
    """For a model, which may split an item into several nodes: a log factor on each way."""

    @classmethod
    def of_ways(
        cls, grammar: Grammar, lattice: Lattice, ways: Callable[[Item], Iterable[Way]]
    ) -> "Forest":
        """The forest that `ways` leads to from the start symbol over the whole lattice."""
        items = [Item(grammar.start, 0, lattice.length)]
        codes = {
            Item(arc.terminal, arc.start, arc.end): LEAF + n for n, arc in enumerate(lattice.arcs)
        }
        codes[items[0]] = NODE
        counts, lengths, parts = [], [], []
        for item in items:
            own = list(ways(item))
            counts.append(len(own))
            for rule, children in own:
                for child in children:
                    if child not in codes:
                        codes[child] = NODE - len(items)
                        items.append(Item(*child))
                    parts.append(codes[child])
                parts.append(range(len(grammar))[rule])
                lengths.append(len(children) + 1)
        return cls(
            grammar, lattice, ints(items), offsets_of(counts), offsets_of(lengths), ints(parts)
        )

    @cached_property
    def recipes(self) -> Recipes:
        """The ways as recipes, with the weights of their leaves as factors."""
        is_leaf = self.parts >= LEAF
        leaves = self.lattice.weights[self.parts[is_leaf] - LEAF]
        factors = sum_by(row_of(self.offsets)[is_leaf], leaves, len(self.offsets) - 1)
        factors += 0.0 if self.factors is None else self.factors
        return Recipes(len(self.items), row_of(self.first), self.offsets, self.parts, factors)

    @property
    def rules(self) -> Ints:
        """The rule of each way."""
        return self.parts[self.offsets[1:] - 1]

    def ranked(self) -> tuple[float, Ranked]:
        """The weight of the best derivation, and each node's ways in order."""
        if self.sorted_by is None:
            values, ranked = self.recipes.rank(self.grammar.best_weights)
            return float(values[0]), ranked
        best, slack = self.sorted_by
        return best, Ranked(self.first, np.arange(len(slack)), slack, self.offsets, self.parts)

    def count(self) -> Count:
        """The number of source derivations."""
        order = None
        if self.sorted_by is not None:  # a compiled backend's, so without ε or unit cycles
            symbols, starts, ends = self.items[self.recipes.heads].T
            order = np.lexsort((self.grammar.analysis.unit_components[1][symbols], ends - starts))
        return self.recipes.count(self.grammar.counts, order)[0]

    def total(self) -> float:
        """The log of the sum over all derivations, without `grammar.scale`."""
        return float(self.recipes.graph.total(self.recipes.weigh(self.grammar.weights))[0])

    def marginals(self) -> Marginals:
        """The expected uses of rules, and the inside and outside weights of items."""
        recipes = self.recipes
        weights = recipes.weigh(self.grammar.weights)
        inside = recipes.graph.total(weights)
        uses = recipes.graph.flow(weights, inside, np.eye(1, recipes.size)[0])
        visits = sum_by(recipes.heads, uses, recipes.size)
        used = visits > 0
        outside = np.log(visits[used]) + inside[0] - inside[used]
        rule_uses = recipes.rule_uses(uses, len(self.grammar))
        return Marginals(float(inside[0]), rule_uses, self.items[used], inside[used], outside)
