"""The shapes that a backend or a pass may need of a grammar. Each is computed, never claimed."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from pcfgc.arrays import Bools, marked
from pcfgc.ir.views import View

if TYPE_CHECKING:
    from pcfgc.ir.grammar import Grammar

Property = Literal[
    "trim",
    "lifted",
    "binary",
    "epsilon_free",
    "unit_acyclic",
    "unit_free",
    "cnf",
    "proper",
    "start_isolated",
    "left_recursion_free",
    "gnf",
]
"""The name of a shape that a backend can need, and a pass can ensure."""

CNF: tuple[Property, ...] = ("lifted", "binary", "epsilon_free", "unit_free")


def _holding(grammar: "Grammar", entries: Bools) -> Bools:
    """The rules that hold these entries of `grammar.rhs`."""
    return marked(grammar.analysis.child_rules[entries], len(grammar))


def _stray_empty(grammar: "Grammar") -> Bools:
    is_allowed = (grammar.lhs == grammar.start) & (grammar.start not in grammar.rhs)
    return np.asarray((grammar.arity == 0) & ~is_allowed)


def _not_greibach(grammar: "Grammar") -> Bools:
    leads = marked(grammar.offsets[:-1][grammar.arity > 0], len(grammar.rhs))
    return _stray_empty(grammar) | _holding(grammar, grammar.is_terminal[grammar.rhs] != leads)


_AGAINST: dict[Property, Callable[["Grammar"], Bools]] = {
    "trim": lambda g: ~g.analysis.useful_rules,
    "lifted": lambda g: _holding(g, g.is_terminal[g.rhs]) & ~g.is_lexical,
    "binary": lambda g: g.arity > 2,
    "epsilon_free": _stray_empty,
    "unit_acyclic": lambda g: g.analysis.cyclic_unit_rules,
    "unit_free": lambda g: g.is_unit,
    "cnf": lambda g: np.logical_or.reduce([_AGAINST[name](g) for name in CNF]),
    "proper": lambda g: ~(np.abs(g.analysis.rule_sums[g.lhs]) < 1e-9),
    "start_isolated": lambda g: _holding(g, g.rhs == g.start),
    "left_recursion_free": lambda g: _holding(g, g.analysis.left_recursive),
    "gnf": _not_greibach,
}


def _unopposed(name: Property, meaning: str) -> "cached_property[bool]":
    def holds(self: "Properties") -> bool:
        return not self.against(name).any()

    holds.__doc__ = meaning
    return cached_property(holds)


class Properties(View):
    def __contains__(self, name: Property) -> bool:
        return bool(getattr(self, name))

    def against(self, name: Property) -> Bools:
        """The rules because of which the grammar lacks a property."""
        return _AGAINST[name](self.grammar)

    trim = _unopposed("trim", "Every rule takes part in the derivation of some sentence.")
    lifted = _unopposed("lifted", "Terminals stand only in rules `A -> terminal`.")
    binary = _unopposed("binary", "No rule has more than two symbols.")
    epsilon_free = _unopposed(
        "epsilon_free", "No rule is empty, but for one on a start symbol that no rule uses."
    )
    unit_acyclic = _unopposed("unit_acyclic", "Rules `A -> B` form no cycle.")
    unit_free = _unopposed("unit_free", "There is no rule `A -> B`.")
    cnf = _unopposed("cnf", "Chomsky normal form: lifted, binary, epsilon_free and unit_free.")
    proper = _unopposed("proper", "The weights of each left side sum to 1.")
    start_isolated = _unopposed("start_isolated", "The start symbol stands on no right side.")
    left_recursion_free = _unopposed(
        "left_recursion_free", "No symbol derives a string of symbols that begins with itself."
    )
    gnf = _unopposed(
        "gnf",
        "Greibach normal form: epsilon_free, and a terminal first in each rule, and only there.",
    )
