"""Where unit rules lead from A to B, A gets a copy of each of B's other rules.

The copy records all the chains from A to B, so it is exact under cycles. A symbol that only unit
rules used is left without rules. Up to the number of symbols times the number of rules.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from itertools import accumulate

import numpy as np
from attrs import frozen

from pcfgc.arrays import marked
from pcfgc.plugin import Grammar, Pass, Rewrite, Rule

Rules = defaultdict[int, list[Rule]]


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
        units = _by_left_side(new.take(grammar.is_unit))
        others, absorbed = _other_rules(grammar), _only_under_units(grammar)
        tops = [symbol for symbol in units if symbol not in absorbed]
        new.drop(np.isin(grammar.lhs, [*tops, *absorbed]))

        reached_from = cache(partial(_reached_from, units=units))

        # A refusal comes before any copy is made.
        sizes = (len(units[b]) + len(others[b]) for top in tops for b in reached_from(top))
        for copies in accumulate(sizes):
            new.expect(copies)

        for top in tops:
            chains = {bottom: new.helper() for bottom in reached_from(top)}
            new.define(chains[top])
            for bottom, chain in chains.items():
                for rule in units[bottom]:
                    new.define(chains[rule.rhs[0]], rule, chain)
                for rule in others[bottom]:
                    new.add(top, rule.rhs, rule, chain)
        return new.finish()


def _other_rules(grammar: Grammar) -> Rules:
    """For the symbols on either side of a unit rule, their rules that are not unit rules."""
    symbols = [grammar.lhs[grammar.is_unit], grammar.first_child[grammar.is_unit]]
    return _by_left_side(grammar.select(np.isin(grammar.lhs, symbols) & ~grammar.is_unit))


def _only_under_units(grammar: Grammar) -> set[int]:
    """The symbols that unit rules use, and nothing else does."""
    in_units = grammar.is_unit[grammar.analysis.child_rules]
    in_others = marked(np.append(grammar.rhs[~in_units], grammar.start), len(grammar.symbols))
    return set(grammar.rhs[in_units & ~in_others[grammar.rhs]].tolist())


def _by_left_side(rules: Iterable[Rule]) -> Rules:
    groups: Rules = defaultdict(list)
    for rule in rules:
        groups[rule.lhs].append(rule)
    return groups


def _reached_from(top: int, units: Rules) -> list[int]:
    reached, seen = [top], {top}
    for symbol in reached:
        for _, _, (child,) in units[symbol]:
            if child not in seen:
                seen.add(child)
                reached.append(child)
    return reached
