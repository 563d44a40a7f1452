"""Checks that a pass's recipes spell derivations of its input, whichever way they combine.

A string of rules works on a stack of finished symbols: a leaf pushes itself, and a rule pops its
right side and pushes its left. So each symbol and helper has an effect on the stack, which all its
recipes must agree on, and the start symbol's is to push the old start.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import Derived
from pcfgc.ir.recipes import CHILD, NODE

Effect = tuple[tuple[int, ...], tuple[int, ...]]
"""The symbols popped, top first, and those then pushed."""


def find_misspelling(grammar: Grammar, origin: Derived) -> str | None:
    recipes, old = origin.recipes, origin.parent
    # Effects are keyed by symbol (0 and up), helper (NODE and down) or old rule (as a 1-tuple).
    effects: dict[object, Effect] = {(r.id,): (r.rhs[::-1], (r.lhs,)) for r in old.rules}
    effects |= {symbol: ((), (symbol,)) for symbol in np.flatnonzero(grammar.is_terminal).tolist()}
    parts, pending = recipes.parts.tolist(), []
    for head, (low, high) in zip(
        recipes.heads.tolist(), pairwise(recipes.offsets.tolist()), strict=True
    ):
        rule = grammar.rules[head] if head < len(grammar) else None
        children = iter(rule.rhs if rule else ())
        keys = [next(children) if p == CHILD else p if p <= NODE else (p,) for p in parts[low:high]]
        pending.append((rule.lhs if rule else NODE - head, keys, rule))

    waiting = defaultdict(list)
    pending.reverse()
    while pending:
        owner, keys, rule = recipe = pending.pop()
        if unknown := [key for key in keys if key not in effects]:
            waiting[unknown[0]].append(recipe)
            continue
        effect = _chained(effects[key] for key in keys)
        if effect is None or effects.setdefault(owner, effect) != effect:
            name = grammar.show(rule) if rule else "a helper"
            return f"a recipe of {name} does not fit the old rules' symbols, or the other recipes"
        pending += waiting.pop(owner, ())
    if effects.get(grammar.start) not in (None, ((), (old.start,))):
        return "its start symbol's recipes do not spell a derivation from the old start"
    return None


def _chained(effects: Iterable[Effect]) -> Effect | None:
    popped: list[int] = []
    stack: list[int] = []
    for pops, pushes in effects:
        for symbol in pops:
            if not stack:
                popped.append(symbol)
            elif stack.pop() != symbol:
                return None
        stack += pushes
    while popped and stack and popped[-1] == stack[0]:  # going round a cycle changes nothing
        del popped[-1], stack[0]
    return tuple(popped), tuple(stack)
