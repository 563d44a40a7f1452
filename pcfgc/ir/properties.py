"""The shapes that a backend may need of a grammar. Each is computed, never claimed."""

from functools import cached_property
from typing import Literal

import numpy as np

from pcfgc.ir.views import View

Property = Literal[
    "trim", "lifted", "binary", "epsilon_free", "unit_acyclic", "unit_free", "cnf", "proper",
    "start_isolated", "left_recursion_free", "gnf",
]
"""The name of a shape that a backend can need, and a pass can ensure."""


class Properties(View):
    def __contains__(self, name: Property) -> bool:
        return bool(getattr(self, name))

    @cached_property
    def trim(self) -> bool:
        """Every rule takes part in the derivation of some sentence."""
        return bool(self.grammar.analysis.useful_rules.all())

    @cached_property
    def lifted(self) -> bool:
        """Terminals stand only in rules `A -> terminal`."""
        grammar = self.grammar
        return bool(grammar.is_terminal[grammar.rhs].sum() == grammar.is_lexical.sum())

    @cached_property
    def binary(self) -> bool:
        """No rule has more than two symbols."""
        return bool((self.grammar.arity <= 2).all())

    @cached_property
    def epsilon_free(self) -> bool:
        """No rule is empty, but for one on a start symbol that no rule uses."""
        grammar = self.grammar
        empty = grammar.lhs[grammar.arity == 0]
        return not len(empty) or bool(
            (empty == grammar.start).all() and grammar.start not in grammar.rhs
        )

    @cached_property
    def unit_acyclic(self) -> bool:
        """Rules `A -> B` form no cycle."""
        return not self.grammar.analysis.cyclic_unit_rules.any()

    @cached_property
    def unit_free(self) -> bool:
        return not self.grammar.is_unit.any()

    @property
    def cnf(self) -> bool:
        return self.lifted and self.binary and self.epsilon_free and self.unit_free

    @cached_property
    def start_isolated(self) -> bool:
        """The start symbol stands on no right side."""
        return self.grammar.start not in self.grammar.rhs

    @cached_property
    def left_recursion_free(self) -> bool:
        """No symbol derives a string of symbols that begins with itself."""
        return not self.grammar.analysis.left_recursive.any()

    @cached_property
    def gnf(self) -> bool:
        """Greibach normal form: a rule is a terminal and then nonterminals, or the start's ε."""
        grammar = self.grammar
        leads = np.zeros(len(grammar.rhs), bool)
        leads[grammar.offsets[:-1][grammar.arity > 0]] = True
        return self.epsilon_free and bool((grammar.is_terminal[grammar.rhs] == leads).all())

    @cached_property
    def proper(self) -> bool:
        """The weights of each left side sum to 1."""
        grammar = self.grammar
        return bool((np.abs(grammar.analysis.rule_sums[grammar.lhs]) < 1e-9).all())
