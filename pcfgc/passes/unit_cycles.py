"""Each symbol B on a cycle of unit rules hands its other rules to a new symbol, `B^base`.

Each member A of the cycle then gets one rule `A -> B^base` that stands for all the chains from A
to B. That copies no rule, so it is far smaller than `unit`: at most the square of a cycle's length.
"""

import numpy as np
from attrs import frozen

from pcfgc.passes.chains import by_left_side, chains_from
from pcfgc.plugin import Grammar, Pass, Rewrite


@frozen
class UnitCycles(Pass):
    """Remove cycles of unit rules, and keep the other unit rules."""

    name = "unit-cycles"
    ensures = ("unit_acyclic",)
    proofread = False

    def apply(self, grammar: Grammar) -> Grammar:
        new, cyclic = Rewrite(grammar), grammar.analysis.cyclic_unit_rules
        units = by_left_side(new.take(cyclic))
        exits = np.isin(grammar.lhs, list(units)) & ~cyclic
        bases = {}
        for member, rules in by_left_side(new.take(exits)).items():
            bases[member] = new.symbol(f"{grammar.symbols[member].name}^base")
            for rule in rules:
                new.add(bases[member], rule.rhs, rule)

        entered = {grammar.start, *grammar.rhs[~cyclic[grammar.analysis.child_rules]].tolist()}
        for top in [member for member in units if member in entered]:
            for member, chains in chains_from(new, top, units).items():
                if member in bases:
                    new.add(top, [bases[member]], chains)
        return new.finish()
