"""Where unit rules lead from A to B, A gets a copy of each of B's other rules.

The copy records all the chains from A to B, so it is exact under cycles. A symbol that only unit
rules used is left without rules. Up to the number of symbols times the number of rules.
"""

from collections import defaultdict
from collections.abc import Iterable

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
        size, is_unit = len(grammar.symbols), grammar.is_unit
        in_others = grammar.rhs[~is_unit[grammar.analysis.child_rules]]
        has_units, is_child = marked([*units], size), marked(grammar.first_child[is_unit], size)
        absorbed = is_child & ~marked(np.append(in_others, grammar.start), size)
        new.drop((has_units | absorbed)[grammar.lhs])
        others = _by_left_side(grammar.select((has_units | is_child)[grammar.lhs] & ~is_unit))

        reached, copies = {}, 0
        for top in [symbol for symbol in units if not absorbed[symbol]]:
            reached[top] = _reached_from(top, units)
            copies += sum(len(others[bottom]) + len(units[bottom]) for bottom in reached[top])
            new.expect(copies)

        for top, bottoms in reached.items():
            chains = {bottom: new.helper() for bottom in bottoms}
            new.define(chains[top])
            for bottom in bottoms:
                for rule in units[bottom]:
                    new.define(chains[rule.rhs[0]], rule, chains[bottom])
                for rule in others[bottom]:
                    new.add(top, rule.rhs, rule, chains[bottom])
        return new.finish()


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
