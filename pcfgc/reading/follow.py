"""The FOLLOW sets of a grammar's terminals, as in LL and SLR parsing. Each is a set of bits."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from pcfgc.plugin import Grammar

ANY = -1
_MOST_SYMBOLS = 5000
"""The sets take memory quadratic in the symbols."""


def followers(grammar: Grammar) -> list[int]:
    """For each symbol, the terminals that may come right after it: terminal t is the bit 1 << t.

    For a very large grammar, and where taggers add terminals of their own, that is any.
    """
    if len(grammar.symbols) > _MOST_SYMBOLS or grammar.reading.taggers:
        return [ANY] * len(grammar.symbols)
    nullable, rules = grammar.analysis.nullable.tolist(), grammar.rules
    first, follow = [0] * len(nullable), [0] * len(nullable)
    for terminal in np.flatnonzero(grammar.is_terminal).tolist():
        first[terminal] = 1 << terminal
    begins, ends = defaultdict(set), defaultdict(set)
    for _, lhs, rhs in rules:
        for child in rhs:
            begins[child].add(lhs)
            if not nullable[child]:
                break
    _spread(first, begins)
    for _, lhs, rhs in rules:
        after, is_last = 0, True
        for child in reversed(rhs):
            follow[child] |= after
            if is_last:
                ends[lhs].add(child)
            after = first[child] | (after if nullable[child] else 0)
            is_last &= nullable[child]
    _spread(follow, ends)
    return follow


def _spread(sets: list[int], heirs: Mapping[int, set[int]]) -> None:
    """Add each symbol's set to those of its heirs, until none grows."""
    pending = set(heirs)
    while pending:
        symbol = pending.pop()
        for heir in heirs.get(symbol, ()):
            if sets[symbol] & ~sets[heir]:
                sets[heir] |= sets[symbol]
                pending.add(heir)
