"""Weight pushing: a rule is multiplied by its children's masses and divided by its left side's.

The factors cancel within a tree, all but the start symbol's mass, which moves to `scale`.
"""

import numpy as np
from attrs import frozen

from pcfgc.arrays import sum_by
from pcfgc.plugin import Grammar, GrammarError, Pass, Rewrite


@frozen
class Normalize(Pass):
    """Make each left side sum to 1, keeping the weight of every tree."""

    name = "normalize"
    ensures = ("proper",)
    proofread = False

    def apply(self, grammar: Grammar) -> Grammar:
        new, facts = Rewrite(grammar), grammar.analysis
        if facts.mass[grammar.start] == np.inf:
            infinite = np.flatnonzero(facts.useful & (facts.mass == np.inf)).tolist()
            names = ", ".join(grammar.symbols[symbol].name for symbol in infinite[:10])
            raise GrammarError.single(
                "infinite-mass",
                f"cannot normalize: the total weight of the trees of {names} is infinite",
                grammar.span_of(infinite[-1]),
                "lower the weights of the recursive rules; parsing does not need `normalize`",
            )
        is_finite = np.isfinite(facts.mass)
        new.drop(~facts.productive_rules | ~is_finite[grammar.lhs])
        mass = np.where(is_finite, facts.mass, 0.0)
        children = sum_by(facts.child_rules, mass[grammar.rhs], len(grammar))
        new.reweigh(children - mass[grammar.lhs])
        new.scale += float(mass[grammar.start])
        return _polished(new.finish())


def _polished(grammar: Grammar) -> Grammar:
    """The logarithm of a mass such as 1e-100000000 has few decimals, and the sums then miss 1."""
    if grammar.properties.proper:
        return grammar
    new = Rewrite(grammar)
    new.reweigh(-grammar.analysis.rule_sums[grammar.lhs])
    return new.finish()
