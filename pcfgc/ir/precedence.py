"""What `%left`, `%right`, `%nonassoc` and `%prec` mean: a grammar without the trees they rule out.

Where one rule ends with an operand that another may begin with, the looser rule is barred from the
edge of the tighter one's operand: not only as its top node, but all along that edge, so that
`a * not b + c` keeps exactly one tree, the one that yacc builds. Each symbol gets a copy for each
pair of sets of rules barred from its left and right edges, and copies that derive the same trees
are merged. With n levels there are at most about n² copies of a symbol, and usually n.

The method is after Afroozeh and others, "Safe specification of operator precedence rules" (2013).
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from attrs import evolve

from pcfgc import limits
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import Derived, Mark
from pcfgc.ir.rewrite import Rewrite
from pcfgc.ir.symbols import Rule, fresh_name
from pcfgc.support.diagnostics import LimitError

MADE_BY = "precedence"
_LEFT, _RIGHT = 0, -1


class _Variant(NamedTuple):
    """A rule with one level. `rhs` may hold the copy of an operator symbol for that level."""

    lhs: int
    rhs: tuple[int, ...]
    rule: Rule
    absent: tuple[int, ...] = ()
    """After `rhs`, the copy of an optional last part that derives only the empty string."""


Barred = frozenset[_Variant]
_NONE: Barred = frozenset()


class _Copy(NamedTuple):
    symbol: int
    left: Barred = _NONE
    right: Barred = _NONE


Rules = dict[_Copy, list[tuple[Rule, list[_Copy]]]]


def with_precedence(source: Grammar) -> Grammar:
    """Trees that stay keep their weights and labels. The result is always a stage of its own."""
    new = Rewrite(source)
    rules = _Conflicts(source, new).copies()
    numbers, taken = {}, {symbol.name for symbol in new.symbols}
    firsts = _first_equals(rules)
    for copy, first in firsts.items():
        if copy == first and (copy.left or copy.right):
            old = new.symbols[copy.symbol]
            taken.add(name := fresh_name(old.name, taken))
            new.symbols.append(old._replace(name=name, alias=None if old.hidden else old.label))
            numbers[copy] = len(new.symbols) - 1
    new.take()
    for copy in dict.fromkeys(firsts.values()):
        for rule, children in rules[copy]:
            rhs = [numbers.get(firsts.get(child, child), child.symbol) for child in children]
            new.add(numbers.get(copy, copy.symbol), rhs, rule)
    grammar = new.finish()
    assert isinstance(grammar.origin, Derived)
    return evolve(grammar, origin=evolve(grammar.origin, made_by=MADE_BY, keeps_weights=False))


def declared_levels(source: Grammar) -> dict[int, int]:
    """The level of each symbol that is declared as an operator."""
    levels = source.written.levels
    declared = {member: number for number, level in enumerate(levels) for member in level.members}
    keys = ((symbol.kind, symbol.name) for symbol in source.symbols)
    return {symbol: declared[key] for symbol, key in enumerate(keys) if key in declared}


def _twin(symbol: int, new: Rewrite) -> int:
    """A new symbol that trees show as they do the old one."""
    old = new.symbols[symbol]
    twin = new.symbol(old.name)
    if not old.hidden:
        new.symbols[twin] = new.symbols[twin]._replace(alias=old.label, hidden=False)
    return twin


class _Conflicts:
    def __init__(self, source: Grammar, new: Rewrite) -> None:
        self._written = source.written
        self._levels = declared_levels(source)
        self._variants: dict[int, list[_Variant]] = defaultdict(list)
        for variant in self._split_operators(source, new):
            self._variants[variant.lhs].append(variant)
        self._split_options(new)
        self._edge = cache(self._symbols_on_edge)
        every = [variant for own in self._variants.values() for variant in own]
        self._start, self._above = source.start, cache(self._symbols_above)
        self._uses: dict[int, list[tuple[_Variant, int]]] = defaultdict(list)
        for variant in every:
            for place, symbol in enumerate(variant.rhs):
                self._uses[symbol].append((variant, place))
        self._ranked = [v for v in every if len(v.rhs) > 1 and self._level(v, _RIGHT) is not None]
        self._barred = cache(self._barred_beside)

    def _split_operators(self, source: Grammar, new: Rewrite) -> Iterator[_Variant]:
        """A symbol such as `("+" | "*")` gets a copy for each level among its alternatives."""
        by_level: dict[int, dict[int | None, list[Rule]]] = defaultdict(lambda: defaultdict(list))
        for rule in source.rules:
            levels = [self._levels[symbol] for symbol in rule.rhs if symbol in self._levels]
            by_level[rule.lhs][levels[-1] if levels else None].append(rule)
        is_terminal, copies = source.is_terminal.tolist(), defaultdict(list)
        for symbol, groups in by_level.items():
            parts = (part for own in groups.values() for rule in own for part in rule.rhs)
            is_operator = set(groups) != {None} and all(map(is_terminal.__getitem__, parts))
            for level, own in groups.items() if is_operator and symbol not in self._levels else ():
                copy = symbol
                if len(groups) > 1:
                    copy = _twin(symbol, new)
                    yield from (_Variant(copy, rule.rhs, rule) for rule in own)
                copies[symbol].append(copy)
                if level is not None:
                    self._levels[copy] = level
        for rule in source.rules:
            is_recursive = any(not is_terminal[end] and end not in copies for end in rule.rhs)
            choices = [copies.get(s, [s]) if is_recursive else [s] for s in rule.rhs]
            for count, rhs in enumerate(product(*choices)):
                new.expect(count * len(source))
                yield _Variant(rule.lhs, rhs, rule)

    def _split_options(self, new: Rewrite) -> None:
        """A rule that ends as in `S ("else" S)?` stands for one with that part and one without."""
        twins: dict[int, tuple[int, int]] = {}
        for symbol, own in list(self._variants.items()):
            levels = {self._opening_level(variant) for variant in own if variant.rhs}
            is_optional = not all(variant.rhs for variant in own)
            if is_optional and len(levels) == 1 and (level := levels.pop()) is not None:
                absent, present = twins[symbol] = _twin(symbol, new), _twin(symbol, new)
                self._levels[present] = level
                for variant in own:
                    twin = present if variant.rhs else absent
                    self._variants[twin].append(variant._replace(lhs=twin))
        for own in self._variants.values():
            for place, variant in reversed(list(enumerate(own))):
                *before, last = variant.rhs or (-1,)
                if last in twins and self._may_dangle(variant, before):
                    absent, present = twins[last]
                    own[place : place + 1] = [
                        variant._replace(rhs=tuple(before), absent=(absent,)),
                        variant._replace(rhs=(*before, present)),
                    ]

    def _may_dangle(self, variant: _Variant, before: list[int]) -> bool:
        """Whether it opens with a terminal, and may nest just before its optional part."""
        is_prefixed = len(before) > 1 and before[0] not in self._variants
        return is_prefixed and variant.lhs in self._symbols_on_edge(before[-1], _LEFT)

    def _opening_level(self, variant: _Variant) -> int | None:
        """That of the operator with which it, or the group that it holds, begins."""
        if len(variant.rhs) == 1 and len(inner := self._variants.get(variant.rhs[0], [])) == 1:
            variant = inner[0]
        return self._levels.get(variant.rhs[0]) if len(variant.rhs) > 1 else None

    def _level(self, variant: _Variant, side: int) -> int | None:
        """That of `%prec`, or else of the operator nearest to that side."""
        if (marked := self._written.marks.get(variant.rule.id, Mark()).level) is not None:
            return marked
        levels = [self._levels[symbol] for symbol in variant.rhs if symbol in self._levels]
        return levels[side] if levels else None

    def _symbols_on_edge(self, symbol: int, side: int) -> set[int]:
        """Those that its trees may have on that edge: its left or right corners, and itself."""
        found, pending = {symbol}, [symbol]
        while pending:
            corners = {v.rhs[side] for v in self._variants.get(pending.pop(), ()) if v.rhs}
            pending += corners - found
            found |= corners
        return found

    def _wins(self, before: int | None, after: int | None, side: str) -> bool:
        """Whether the operator on that side may take the operand between the two."""
        if before is None or after is None:
            return True
        if before == after:
            return self._written.levels[before].associativity == side
        return (before > after) == (side == "left")

    def _overlap(self, before: _Variant, after: _Variant) -> bool:
        """Whether the one's last operand may as well be the other's first."""
        may_nest_right = before.rhs[-1] in self._above(after.lhs, _LEFT)
        return may_nest_right and after.rhs[0] in self._above(before.lhs, _RIGHT)

    def _symbols_above(self, symbol: int, side: int) -> set[int]:
        """Those that it can stand for, with just the rules that it needs to be in a tree at all.

        These are unit rules, and any rule above a symbol that occurs only on that edge.
        """
        found = [symbol]
        for own in found:
            uses = self._uses[own]
            is_bound = own != self._start and all(at == side % len(v.rhs) for v, at in uses)
            parents = {variant.lhs for variant, _ in uses if is_bound or len(variant.rhs) == 1}
            found += parents.difference(found)
        return set(found)

    def _barred_beside(self, variant: _Variant, place: int) -> tuple[Barred, Barred]:
        """The rules that this one bars from the left and the right edge of one of its children."""
        rhs, left, right = variant.rhs, set(), set()
        if len(rhs) < 2 or self._level(variant, _RIGHT) is None:
            return _NONE, _NONE
        for other in self._ranked:
            if place == len(rhs) - 1:
                levels = self._level(variant, _RIGHT), self._level(other, _LEFT)
                if not self._wins(*levels, "right") and self._overlap(variant, other):
                    left.add(other)
            elif place == 0:
                levels = self._level(other, _RIGHT), self._level(variant, _LEFT)
                if not self._wins(*levels, "left") and self._overlap(other, variant):
                    right.add(other)
            elif other.rhs == rhs[: place + 1]:  # the dangling else
                levels = self._level(other, _RIGHT), self._levels.get(rhs[place + 1])
                is_nested = variant.lhs in self._edge(rhs[place], _RIGHT)
                if is_nested and not self._wins(*levels, "left"):
                    right.add(other)
        return frozenset(left), frozenset(right)

    def _children(self, copy: _Copy, variant: _Variant) -> Iterator[_Copy]:
        for place, child in enumerate(variant.rhs):
            left, right = self._barred(variant, place)
            if place == 0:
                left = copy.left
            if place == len(variant.rhs) - 1:
                right = copy.right
            yield _Copy(child, self._within(left, child, _LEFT), self._within(right, child, _RIGHT))
        yield from map(_Copy, variant.absent)

    def _within(self, barred: Barred, symbol: int, side: int) -> Barred:
        return barred and frozenset([v for v in barred if v.lhs in self._edge(symbol, side)])

    def copies(self) -> Rules:
        """The rules of each symbol as it is, and of each copy that those lead to."""
        pending, size = [_Copy(symbol) for symbol in self._variants], 0
        rules: Rules = {copy: [] for copy in pending}
        for copy in pending:
            for variant in self._variants[copy.symbol]:
                if variant in copy.left or variant in copy.right:
                    continue
                rules[copy].append((variant.rule, children := list(self._children(copy, variant))))
                for child in children:
                    if (child.left or child.right) and child not in rules:
                        rules[child] = []
                        pending.append(child)
            if (
                size := size + len(rules[copy]) * bool(copy.left or copy.right)
            ) > limits.PRECEDENCE:
                raise LimitError(
                    f"precedences expand past the limit of {limits.PRECEDENCE:,} rules"
                )
        return rules


def _first_equals(rules: Rules) -> dict[_Copy, _Copy]:
    """For each copy, the first that has the same trees: Moore's partition refinement."""
    firsts = {copy: _Copy(copy.symbol) for copy in rules}
    while True:
        seen: dict[Hashable, _Copy] = {}
        refined = {}
        for copy, own in rules.items():
            shape = tuple([(rule.id, *[firsts.get(c, c) for c in rhs]) for rule, rhs in own])
            refined[copy] = seen.setdefault((firsts[copy], shape), copy)
        if refined == firsts:
            return firsts
        firsts = refined
