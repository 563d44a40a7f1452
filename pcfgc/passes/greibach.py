"""Removes left recursion, then expands each rule's first symbol until it is a terminal.

That is the textbook's way (Greibach 1965), and can make exponentially many rules. Where it would,
every rule goes through the left-corner transform first (Rosenkrantz 1967), which leaves little to
expand: the size is then at most about the cube of the grammar's.
"""

from collections import defaultdict

import numpy as np
from attrs import frozen

from pcfgc.arrays import marked, offsets_of
from pcfgc.hypergraph import Hypergraph
from pcfgc.passes.epsilon import Epsilon
from pcfgc.passes.left_recursion import LeftRecursion, from_left_corners
from pcfgc.passes.names import Namer
from pcfgc.passes.trim import Trim
from pcfgc.plugin import CHILD, Grammar, Part, Pass, Rewrite, Rule

_USUAL_GROWTH = 20


@frozen
class Greibach(Pass):
    """Make every rule a terminal followed by nonterminals."""

    name = "greibach"
    needs = ("epsilon_free", "unit_free", "trim")
    ensures = ("gnf",)
    proofread = False

    def apply(self, grammar: Grammar) -> Grammar:
        if grammar.properties.gnf:
            return grammar
        ready = Epsilon().apply(LeftRecursion().apply(grammar))
        if _expanded_size(ready) > _USUAL_GROWTH * len(grammar):
            chosen = (grammar.arity > 0) & ~grammar.is_terminal[grammar.first_child]
            other = Trim().apply(Epsilon().apply(from_left_corners(grammar, chosen)))
            ready = min(ready, other, key=_expanded_size)
        return Trim().apply(_expand(ready))


def _expand(grammar: Grammar) -> Grammar:
    new = Rewrite(grammar)
    new.expect(_expanded_size(grammar))
    rules: defaultdict[int, list[Rule]] = defaultdict(list)
    for rule in new.take():
        rules[rule.lhs].append(rule)
    lift = Namer(new).lifted

    for top in _outlasting(grammar):
        # Each entry is a rule to put in front, with the symbols and parts that come after it.
        pending: list[tuple[Rule, list[int], list[Part]]] = [(r, [], []) for r in rules[top][::-1]]
        while pending:
            rule, rest, parts = pending.pop()
            rest = [*map(lift, rule.rhs[1:]), *rest]
            parts = [*[CHILD] * len(rule.rhs[1:]), rule, *parts]
            if not rule.rhs:
                new.add(top, [], rule)
            elif grammar.is_terminal[rule.rhs[0]]:
                new.add(top, [rule.rhs[0], *rest], CHILD, *parts)
            else:
                pending += [(below, rest, parts) for below in rules[rule.rhs[0]][::-1]]
    return new.finish()


def _outlasting(grammar: Grammar) -> list[int]:
    """The symbols that are still used when no rule begins with a nonterminal."""
    later = np.delete(grammar.rhs, grammar.offsets[:-1][grammar.arity > 0])
    is_used = marked(np.append(later, grammar.start), len(grammar.symbols))
    return list(np.flatnonzero(is_used & ~grammar.is_terminal).tolist())


def _expanded_size(grammar: Grammar) -> int:
    """The number of ways down from those symbols to a first terminal."""
    descends = (grammar.arity > 0) & ~grammar.is_terminal[grammar.first_child]
    corners = grammar.first_child[descends]
    graph = Hypergraph(len(grammar.symbols), grammar.lhs, offsets_of(descends), corners)
    ways = graph.count([1] * len(grammar))
    return sum(int(ways[symbol]) for symbol in _outlasting(grammar))
