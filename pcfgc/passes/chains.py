"""Chains of unit rules, which `unit` and `unit-cycles` both fold away."""

from collections import defaultdict
from collections.abc import Iterable

from pcfgc.plugin import Helper, Rewrite, Rule


def by_left_side(rules: Iterable[Rule]) -> defaultdict[int, list[Rule]]:
    groups = defaultdict(list)
    for rule in rules:
        groups[rule.lhs].append(rule)
    return groups


def chains_from(new: Rewrite, top: int, units: defaultdict[int, list[Rule]]) -> dict[int, Helper]:
    """For each symbol that unit rules lead to from `top`, all the chains that do, cycles and all."""
    chains, reached = {top: new.helper()}, [top]
    new.define(chains[top])
    for symbol in reached:
        for rule in units[symbol]:
            (child,) = rule.rhs
            if child not in chains:
                chains[child] = new.helper()
                reached.append(child)
            new.define(chains[child], rule, chains[symbol])
    return chains
