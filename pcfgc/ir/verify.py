"""Checks the IR's invariants, on which the memory safety of kernels rests."""

import numpy as np

from pcfgc.arrays import Ints, row_of
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import Derived
from pcfgc.ir.recipes import CHILD, NODE


def find_flaw(grammar: Grammar) -> str | None:
    """What is wrong with one stage of a grammar, if anything."""
    size = len(grammar.symbols)
    if not _is_ragged(grammar.offsets, len(grammar.lhs), len(grammar.rhs)):
        return "its rule arrays do not fit together"
    if not (
        0 <= grammar.start < size and _within(grammar.lhs, size) and _within(grammar.rhs, size)
    ):
        return "it uses a symbol that does not exist"
    if grammar.is_terminal[grammar.lhs].any() or grammar.is_terminal[grammar.start]:
        return "a terminal stands on a left side"
    if not np.isfinite(grammar.scale):
        return "its scale is not finite"
    if isinstance(grammar.origin, Derived):
        return _flaw_in_origin(grammar, grammar.origin)
    if grammar.origin.weights.shape != grammar.lhs.shape or not (grammar.weights < np.inf).all():
        return "it does not have one finite weight for each rule"
    return None


def _flaw_in_origin(grammar: Grammar, origin: Derived) -> str | None:
    parent, recipes = origin.parent, origin.recipes
    heads, parts = recipes.heads, recipes.parts
    if grammar.symbols[: len(parent.symbols)] != parent.symbols:
        return "it changes or drops a symbol of its input"
    if grammar.is_terminal[len(parent.symbols) :].any():
        return "it adds a terminal"
    if not _is_ragged(recipes.offsets, len(heads), len(parts)) or len(recipes.factors) != len(
        heads
    ):
        return "its recipes do not fit together"
    if not (len(grammar) <= recipes.size and _within(heads, recipes.size)):
        return "its recipes do not match its rules"
    if not _within(NODE - parts[parts <= NODE] - len(grammar), recipes.size - len(grammar)):
        return "a recipe names a helper that does not exist"
    if not _within(parts[parts >= 0], len(parent)):
        return "a recipe names a rule that is not in its input"
    if not (recipes.factors < np.inf).all():
        return "a recipe's factor is infinite or not a number"
    if not np.bincount(heads, minlength=len(grammar))[: len(grammar)].all():
        return "a rule has no recipe"
    children = np.bincount(row_of(recipes.offsets)[parts == CHILD], minlength=len(heads))
    arity = np.pad(grammar.arity, (0, recipes.size - len(grammar)))
    for head in heads[children != arity[heads]][:1].tolist():
        name = grammar.show(head) if head < len(grammar) else "a helper"
        return f"a recipe of {name} does not have one CHILD for each symbol"
    return None


def _within(values: Ints, size: int) -> bool:
    return not len(values) or bool(values.min() >= 0 and values.max() < size)


def _is_ragged(offsets: Ints, rows: int, values: int) -> bool:
    fits = len(offsets) == rows + 1 and offsets[0] == 0 and offsets[-1] == values
    return bool(fits and (np.diff(offsets) >= 0).all())
