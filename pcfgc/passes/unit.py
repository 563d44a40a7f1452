"""Where unit rules lead from A to B, A gets a copy of each of B's other rules.

The copy records all the chains from A to B, so it is exact under cycles. A symbol that only unit
rules used is left without rules. Up to the number of symbols times the number of rules.
"""

from attrs import frozen

from pcfgc.passes.chains import by_left_side, chains_from
from pcfgc.plugin import Grammar, Pass, Rewrite


@frozen
class Unit(Pass):
    """Remove rules of the form A -> B."""

    name = "unit"
    ensures = ("unit_free",)
    proofread = False

    def apply(self, grammar: Grammar) -> Grammar:
        if grammar.properties.unit_free:
            return grammar
        new = Rewrite(grammar)
        units = by_left_side(new.take(grammar.is_unit))
        others = by_left_side(grammar.select(~grammar.is_unit))
        in_others = grammar.rhs[~grammar.is_unit[grammar.analysis.child_rules]]
        absorbed = set(grammar.first_child[grammar.is_unit].tolist())
        absorbed -= {grammar.start, *in_others.tolist()}

        new.take(rule for symbol in {*units, *absorbed} for rule in others[symbol])
        for top in [symbol for symbol in units if symbol not in absorbed]:
            for bottom, chains in chains_from(new, top, units).items():
                for rule in others[bottom]:
                    new.add(top, rule.rhs, rule, chains)
        return new.finish()
