"""How a pass builds its output: it says what each new rule is made of, and nothing else."""

from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from attrs import evolve

from pcfgc import limits
from pcfgc.arrays import Bools, Floats, Ints, floats, ints, marked, offsets_of, take_rows
from pcfgc.ir import recipes
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import Derived
from pcfgc.ir.recipes import NODE, Recipes
from pcfgc.ir.symbols import Rule, Symbol, fresh_name
from pcfgc.support.diagnostics import LimitError


class Child(Enum):
    CHILD = "child"


CHILD = Child.CHILD
"""In a recipe, the derivation of the new rule's next symbol."""


class Helper(NamedTuple):
    """A set, possibly endless, of strings of old rules, such as all the ways to be empty."""

    number: int


Part = Rule | Helper | Child
"""One step of a recipe: an old rule, a helper or `CHILD`."""


class Rewrite:
    """A copy of a grammar from which a pass takes rules, and to which it adds new ones.

    Each new rule comes with a recipe: the old derivation that it stands for, children first.
    `add(a, (b, c), rule)` reads "derive b, derive c, apply `rule`". Spell out `CHILD` once for
    each symbol to put something between them: `add(a, (c,), empty_b, CHILD, rule)`.
    Adding the same rule twice gives it two recipes.
    """

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.symbols = list(grammar.symbols)
        self.start = grammar.start
        self.scale = grammar.scale
        self._kept = np.ones(len(grammar), bool)
        self._kept_factors = np.zeros(len(grammar))
        self._added: dict[tuple[int, tuple[int, ...]], int] = {}
        self._helpers = 0
        # One entry a recipe. Until `finish`, helper h is the head NODE - h.
        self._heads: list[int] = []
        self._lengths: list[int] = []
        self._factors: list[float] = []
        self._parts: list[Part] = []

    def take(self, chosen: Bools | Iterable[Rule] | None = None) -> list[Rule]:
        """Remove some old rules, or all of them, from the output, and return them."""
        if chosen is None:
            chosen = np.ones(len(self.grammar), bool)
        taken = self.grammar.select(chosen) if isinstance(chosen, np.ndarray) else list(chosen)
        self.drop(ints([rule.id for rule in taken]))
        return taken

    def drop(self, chosen: Bools | Ints) -> None:
        """Remove some old rules, by mask or by number, without looking at them."""
        self._kept[chosen] = False

    def reweigh(self, factors: Floats) -> None:
        """Multiply each old rule that stays by a factor, given as a logarithm."""
        self._kept_factors += factors

    def symbol(self, name: str) -> int:
        """A new hidden nonterminal, with a name like `name` that nothing else has."""
        name = fresh_name(name, self.names)
        self.names.add(name)
        self.symbols.append(Symbol(name, hidden=True))
        return len(self.symbols) - 1

    @cached_property
    def names(self) -> set[str]:
        """Those of the nonterminals so far."""
        return set(self.grammar.names())

    def helper(self) -> Helper:
        """A new helper, which has no recipe until `define` gives it one."""
        self._helpers += 1
        return Helper(self._helpers - 1)

    def define(self, helper: Helper, *parts: Rule | Helper) -> None:
        """Give a helper one more recipe. Helpers may refer to each other in cycles."""
        self._record(NODE - helper.number, parts, 0.0)

    def add(self, lhs: int, rhs: Sequence[int], *parts: Part, factor: float = 0.0) -> None:
        """Add a rule made of `parts`, weighing their product times `exp(factor)`."""
        if CHILD not in parts:
            parts = (CHILD,) * len(rhs) + parts
        self._record(self._added.setdefault((lhs, tuple(rhs)), len(self._added)), parts, factor)

    def _record(self, head: int, parts: Sequence[Part], factor: float) -> None:
        self._heads.append(head)
        self._lengths.append(len(parts))
        self._factors.append(factor)
        self._parts += parts
        if len(self._heads) > limits.RULES:
            self.expect(0)

    def expect(self, more: int) -> None:
        """Refuse now, rather than midway, if that many more recipes would be past the limit."""
        if len(self._heads) + more > limits.RULES:
            raise LimitError(f"it would make more than the limit of {limits.RULES:,} rules")

    def finish(self) -> Grammar:
        """The new grammar: the old rules that stay, then the added ones."""
        self._merge_repeats()
        old, kept = self.grammar, np.flatnonzero(self._kept)
        unchanged = len(kept) == len(old) and not self._added and not self._kept_factors.any()
        if unchanged and (self.start, self.scale) == (old.start, old.scale):
            return old
        sides = [rhs for _, rhs in self._added]
        return evolve(
            old,
            symbols=tuple(self.symbols),
            start=self.start,
            scale=self.scale,
            lhs=np.append(old.lhs[kept], ints([lhs for lhs, _ in self._added])),
            offsets=offsets_of(np.append(old.arity[kept], [len(rhs) for rhs in sides])),
            rhs=np.append(old.rhs[take_rows(old.offsets, kept)[1]], ints([*chain(*sides)])),
            origin=Derived(old, self._recipes()),
        )

    def _merge_repeats(self) -> None:
        """Turn each old rule that was added again into one more recipe of the added rule."""
        old, size = self.grammar, len(self.symbols)
        rivals = np.flatnonzero(self._kept & marked([lhs for lhs, _ in self._added], size)[old.lhs])
        if not len(rivals):
            return
        starts = ints([lhs * size + (rhs[0] if rhs else lhs) for lhs, rhs in self._added])
        for rule in old.select(rivals[np.isin((old.lhs * size + old.first_child)[rivals], starts)]):
            if (rule.lhs, rule.rhs) in self._added:
                self._kept[rule.id] = False
                self.add(rule.lhs, rule.rhs, rule, factor=self._kept_factors[rule.id])

    def _recipes(self) -> Recipes:
        kept = np.flatnonzero(self._kept)
        rules = len(kept) + len(self._added)
        offsets = offsets_of(np.append(self.grammar.arity[kept] + 1, self._lengths))
        kept_parts = np.full(offsets[len(kept)], recipes.CHILD)
        kept_parts[offsets[1 : len(kept) + 1] - 1] = kept
        codes = [
            recipes.CHILD if part is CHILD else part[0] if type(part) is Rule else NODE - part[0]
            for part in self._parts
        ]
        heads, parts = ints(self._heads), ints(codes)
        heads = np.where(heads <= NODE, rules + NODE - heads, len(kept) + heads)
        return Recipes(
            rules + self._helpers,
            np.append(np.arange(len(kept)), heads),
            offsets,
            np.append(kept_parts, np.where(parts <= NODE, parts - rules, parts)),
            np.append(self._kept_factors[kept], floats(self._factors)),
        )
