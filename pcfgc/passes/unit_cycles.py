"""Gaussian elimination on the unit rules that lie on cycles, which leaves acyclic ones.

Each member B of a cycle hands its other rules to a new symbol, `B^base`. Members are eliminated one
by one. A chain then climbs from member to later member, crosses to that one's base, and descends to
earlier bases; each step stands for all the chains through the members eliminated before. No rule is
copied, so the result is far smaller than `unit`'s: as sparse as the LU factors of the cycle.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from attrs import frozen

from pcfgc.passes.names import Namer
from pcfgc.plugin import Grammar, Helper, Pass, Rewrite, Rule

Steps = defaultdict[int, dict[int, Helper]]


@frozen
class UnitCycles(Pass):
    """Remove cycles of unit rules, and keep the other unit rules."""

    name = "unit-cycles"
    ensures = ("unit_acyclic",)
    proofread = False

    def apply(self, grammar: Grammar) -> Grammar:
        new, cyclic = Rewrite(grammar), grammar.analysis.cyclic_unit_rules
        below: Steps = defaultdict(dict)  # below[a][b] is above[b][a]: the chains from a to b
        above: Steps = defaultdict(dict)

        def connect(parent: int, child: int, *parts: Rule | Helper) -> None:
            if child not in below[parent]:
                below[parent][child] = above[child][parent] = new.helper()
            new.define(below[parent][child], *parts)

        for rule in new.take(cyclic):
            connect(rule.lhs, rule.rhs[0], rule)
        namer = Namer(new)
        bases = {member: namer.symbol("{}^base", member) for member in below}
        for rule in new.take(np.isin(grammar.lhs, list(bases)) & ~cyclic):
            new.add(bases[rule.lhs], rule.rhs, rule)

        for member in _cheapest_first(below, above):
            loops = new.helper()
            new.define(loops)
            if member in below[member]:
                del above[member][member]
                new.define(loops, below[member].pop(member), loops)
            new.add(member, [bases[member]], loops)
            for child, lower in below[member].items():
                del above[child][member]
                new.add(member, [child], lower, loops)
            new.expect(len(above[member]) * len(below[member]))
            for parent, upper in above[member].items():
                del below[parent][member]
                new.add(bases[parent], [bases[member]], loops, upper)
                for child, lower in below[member].items():
                    connect(parent, child, lower, loops, upper)
        return new.finish()


def _cheapest_first(below: Steps, above: Steps) -> Iterator[int]:
    """Each member once, always one whose elimination joins about the fewest pairs."""
    queue = [(0, member) for member in sorted(below)]
    while queue:
        known, member = heapq.heappop(queue)
        cost = len(below[member]) * len(above[member])
        if cost > known:
            heapq.heappush(queue, (cost, member))
        else:
            yield member
