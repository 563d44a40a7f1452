"""What each symbol of a grammar can derive, and with how much weight."""

from functools import cached_property

import numpy as np

from pcfgc.arrays import Bools, Floats, Ints, log_product_by, log_sum_by, offsets_of, row_of
from pcfgc.hypergraph import Hypergraph, components, reachable
from pcfgc.ir.views import View


class Analysis(View):
    """Arrays with an entry for each symbol, unless the name says rules. Weights are logarithms."""

    @cached_property
    def child_rules(self) -> Ints:
        """The rule that each entry of `grammar.rhs` belongs to."""
        return row_of(self.grammar.offsets)

    @cached_property
    def graph(self) -> Hypergraph:
        """An edge for each rule, from its left side to its nonterminals."""
        grammar = self.grammar
        inner = ~grammar.is_terminal[grammar.rhs]
        offsets = offsets_of(inner)[grammar.offsets]
        return Hypergraph(len(grammar.symbols), grammar.lhs, offsets, grammar.rhs[inner])

    @cached_property
    def wordless_rules(self) -> Bools:
        return np.asarray(np.diff(self.graph.offsets) == self.grammar.arity)

    @cached_property
    def productive(self) -> Bools:
        """Derives some string with a weight above zero."""
        return self.graph.derivable(self.grammar.weights > -np.inf) | self.grammar.is_terminal

    @cached_property
    def productive_rules(self) -> Bools:
        return self.graph.within(self.productive) & (self.grammar.weights > -np.inf)

    def reached_by(self, rules: Bools) -> Bools:
        """The symbols that these rules lead to from the start."""
        grammar, usable = self.grammar, rules[self.child_rules]
        start = np.arange(len(grammar.symbols)) == grammar.start
        return reachable(start, grammar.lhs[self.child_rules[usable]], grammar.rhs[usable])

    @cached_property
    def useful(self) -> Bools:
        """Takes part in the derivation of some sentence."""
        return self.reached_by(self.productive_rules) & self.productive

    @cached_property
    def useful_rules(self) -> Bools:
        return self.productive_rules & self.useful[self.grammar.lhs]

    @cached_property
    def nullable(self) -> Bools:
        """Derives the empty string."""
        return self.graph.derivable(self.wordless_rules & (self.grammar.weights > -np.inf))

    @cached_property
    def nonempty(self) -> Bools:
        """Derives some string that is not empty."""
        grammar, usable = self.grammar, self.productive_rules[self.child_rules]
        parents = grammar.lhs[self.child_rules[usable]]
        return reachable(grammar.is_terminal, grammar.rhs[usable], parents)

    @cached_property
    def rule_sums(self) -> Floats:
        """The sum of the weights of a symbol's rules."""
        return log_sum_by(self.grammar.lhs, self.grammar.weights, len(self.grammar.symbols))

    @cached_property
    def mass(self) -> Floats:
        """The sum over all of a symbol's trees, without `grammar.scale`. 1 for a terminal."""
        return np.where(self.grammar.is_terminal, 0.0, self.graph.total(self.grammar.weights))

    @cached_property
    def empty_mass(self) -> Floats:
        """The sum over a symbol's trees for the empty string."""
        if not self.nullable.any():
            return np.full(len(self.grammar.symbols), -np.inf)
        return self.graph.total(np.where(self.wordless_rules, self.grammar.weights, -np.inf))

    @cached_property
    def unit_components(self) -> tuple[Ints, Ints]:
        """Each symbol's cycle of unit rules, named by a member, and its level."""
        grammar, units = self.grammar, self.grammar.is_unit
        return components(len(grammar.symbols), grammar.lhs[units], grammar.first_child[units])

    @cached_property
    def cyclic_unit_rules(self) -> Bools:
        grammar, (component, _) = self.grammar, self.unit_components
        stays: Bools = component[grammar.lhs] == component[grammar.first_child]
        return grammar.is_unit & stays

    @cached_property
    def left_recursive(self) -> Bools:
        """Which entries of `grammar.rhs` can begin their rule, and be begun by its left side."""
        grammar, rules = self.grammar, self.child_rules
        solid = offsets_of(~self.nullable[grammar.rhs])
        is_corner: Bools = solid[:-1] == solid[grammar.offsets[rules]]
        parents = grammar.lhs[rules]
        component, _ = components(len(grammar.symbols), parents[is_corner], grammar.rhs[is_corner])
        stays: Bools = component[parents] == component[grammar.rhs]
        return is_corner & stays

    @cached_property
    def unit_steps(self) -> tuple[Ints, Ints, Floats]:
        """The ways a rule hands its whole span to one nonterminal, all its other symbols empty.

        Gives the rule, that nonterminal, and the rule's weight times the others' empty mass.
        """
        grammar, rules = self.grammar, self.child_rules
        if not self.nullable.any():
            units = np.flatnonzero(grammar.is_unit & (grammar.weights > -np.inf))
            return units, grammar.first_child[units], grammar.weights[units]
        empty = self.empty_mass[grammar.rhs]
        is_solid, is_huge = empty == -np.inf, empty == np.inf
        finite = np.where(is_solid | is_huge, 0.0, empty)
        weights = log_product_by(rules, finite, grammar.weights)[rules] - finite
        possible = np.bincount(rules, is_solid, len(grammar))[rules] == is_solid
        possible &= ~grammar.is_terminal[grammar.rhs] & (weights > -np.inf)
        weights[np.bincount(rules, is_huge, len(grammar))[rules] > is_huge] = np.inf
        return rules[possible], grammar.rhs[possible], weights[possible]
