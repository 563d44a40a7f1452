"""The selective left-corner transform (Johnson and Roark 2000), on the left-recursive rules alone.

`A -> A x | y` becomes `A -> y A'` and `A' -> x A' | ε`, as in the textbook. Where the recursion
goes through several symbols, `A/B` derives what an A still lacks after a B. Each rule of such a
cycle is copied once for each member that is used from outside.
"""

from collections import defaultdict

import numpy as np
from attrs import frozen

from pcfgc.arrays import Bools, marked
from pcfgc.hypergraph import components
from pcfgc.passes.binarize import Binarize
from pcfgc.passes.epsilon import Epsilon
from pcfgc.passes.names import Namer
from pcfgc.passes.unit_cycles import UnitCycles
from pcfgc.plugin import CHILD, Grammar, Pass, Rewrite, Rule

_MOST_OPTIONAL = 8


@frozen
class LeftRecursion(Pass):
    """Turn left recursion into right recursion."""

    name = "left-recursion"
    ensures = ("left_recursion_free",)
    proofread = False

    def apply(self, grammar: Grammar) -> Grammar:
        if _hides_recursion(grammar):
            facts = grammar.analysis
            if np.bincount(facts.child_rules, facts.nullable[grammar.rhs]).max() > _MOST_OPTIONAL:
                grammar = Binarize("right").apply(grammar)
            grammar = UnitCycles().apply(Epsilon().apply(grammar))
        facts = grammar.analysis
        return from_left_corners(
            grammar, marked(facts.child_rules[facts.left_recursive], len(grammar))
        )


def from_left_corners(grammar: Grammar, chosen: Bools) -> Grammar:
    """The grammar in which the chosen rules apply after their first symbol, from the bottom up."""
    new, size = Rewrite(grammar), len(grammar.symbols)
    is_member = marked(np.append(grammar.lhs[chosen], grammar.first_child[chosen]), size)
    rules: defaultdict[int, list[Rule]] = defaultdict(list)
    for rule in new.take(is_member[grammar.lhs]):
        rules[rule.lhs].append(rule)
    used = np.append(np.delete(grammar.rhs, grammar.offsets[:-1][chosen]), grammar.start)
    corners, copies = {}, 0
    for top in np.flatnonzero(is_member & marked(used, size)).tolist():
        corners[top] = _corners_of(top, rules, chosen)
        copies += sum(len(rules[corner]) for corner in corners[top])
        new.expect(copies)

    namer = Namer(new)
    for top, below in corners.items():
        rest = {top: namer.symbol("{}'", top)}
        rest |= {corner: namer.symbol("{}/{}", top, corner) for corner in below[1:]}
        for rule in (rule for corner in below for rule in rules[corner]):
            lhs, rhs = (rest[rule.rhs[0]], rule.rhs[1:]) if chosen[rule.id] else (top, rule.rhs)
            new.add(lhs, [*rhs, rest[rule.lhs]], *[CHILD] * len(rhs), rule, CHILD)
        new.add(rest[top], [])
    return new.finish()


def _corners_of(top: int, rules: dict[int, list[Rule]], chosen: Bools) -> list[int]:
    corners, seen = [top], {top}
    for symbol in corners:
        for rule in rules[symbol]:
            if chosen[rule.id] and rule.rhs[0] not in seen:
                seen.add(rule.rhs[0])
                corners.append(rule.rhs[0])
    return corners


def _hides_recursion(grammar: Grammar) -> bool:
    """Whether some left recursion stands behind an empty symbol, or goes round without a token."""
    facts = grammar.analysis
    places = np.flatnonzero(facts.left_recursive)
    rules = facts.child_rules[places]
    is_solid = ~facts.nullable[grammar.rhs]
    adds_nothing = np.bincount(facts.child_rules, is_solid)[rules] == is_solid[places]
    parents, children = grammar.lhs[rules[adds_nothing]], grammar.rhs[places[adds_nothing]]
    cycle, _ = components(len(grammar.symbols), parents, children)
    return bool(
        (places > grammar.offsets[rules]).any() or (cycle[parents] == cycle[children]).any()
    )
