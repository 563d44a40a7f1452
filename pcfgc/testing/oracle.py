"""Slow and obvious answers, straight from a grammar's rules: no pass, no chart, no solver.

A span's values are recomputed until they stop changing, which settles ε and unit cycles. It suits
small grammars of words whose cycles lose weight, and sentences of a few tokens.
"""

import heapq
import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from pcfgc.forest.lattice import Arc, Lattice
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.recipes import LEAF
from pcfgc.ir.symbols import Rule
from pcfgc.trees.tree import Tree

_MOST_ROUNDS = 5000
_ENDLESS = 10**40


class _Semiring(NamedTuple):
    zero: Any
    one: Any
    leaf: Callable[[float], Any]
    """The value of an arc with this log weight."""
    plus: Callable[[Any, Any], Any] = operator.add
    times: Callable[[Any, Any], Any] = operator.mul


def path_of(grammar: Grammar, tokens: Sequence[str]) -> Lattice:
    """An arc for each terminal that is named as a token is."""
    arcs = (
        Arc(place, place + 1, index, 0.0, token)
        for index, symbol in enumerate(grammar.symbols)
        for place, token in enumerate(tokens)
        if symbol.kind and symbol.name == token
    )
    return Lattice.of_arcs(len(tokens), arcs)


class Oracle:
    """The answers for a sentence, or for all the paths of a lattice."""

    def __init__(self, grammar: Grammar, tokens: Sequence[str] | Lattice) -> None:
        self.grammar = grammar
        self.lattice = tokens if isinstance(tokens, Lattice) else path_of(grammar, tokens)
        self._logs: list[float] = grammar.weights.tolist()
        self._rules = [rule for rule in grammar.rules if self._logs[rule.id] > -math.inf]

    @cached_property
    def inside(self) -> float:
        """The log of the sum over all derivations."""
        total = self._sum(lambda rule, _: 1.0)
        return math.log(total) + self.grammar.scale if total else -math.inf

    def k_best(self, k: int) -> list[float]:
        """The log weights of the k best derivations."""
        lists = _Semiring(
            [],
            [0.0],
            lambda log: [log],
            lambda a, b: heapq.nlargest(k, a + b),
            lambda a, b: heapq.nlargest(k, (x + y for x in a for y in b)),
        )
        scores = self._evaluate(lists, lambda rule, _: [self._logs[rule.id]])
        return [score + self.grammar.scale for score in scores]

    @cached_property
    def count(self) -> int | float:
        """The number of derivations, or `math.inf`."""
        capped = _Semiring(
            0, 1, lambda _: 1, lambda a, b: min(a + b, _ENDLESS), lambda a, b: min(a * b, _ENDLESS)
        )
        count = self._evaluate(capped, lambda rule, _: 1, _ENDLESS)
        return math.inf if count == _ENDLESS else int(count)

    def expected_count(self, number: int) -> float:
        """The derivative of the log weight by a rule's log weight, by a tiny imaginary step."""
        total = self._sum(lambda rule, _: 1 + 1e-30j if rule.id == number else 1)
        return float(total.imag * 1e30 / total.real) if total else 0.0

    def posterior(self, node: tuple[str, int, int]) -> float:
        """One less the share of the derivations that have no such node."""

        def unless_it(rule: Rule, span: tuple[int, int]) -> float:
            symbol = self.grammar.symbols[rule.lhs]
            return float(symbol.hidden or (symbol.label, *span) != node)

        return float(1 - self._sum(unless_it) / math.exp(self.inside - self.grammar.scale))

    def score(self, tree: Tree) -> float:
        """A tree's log weight, in a grammar without hidden symbols."""
        symbols, total = self.grammar.symbols, self.grammar.scale
        logs = {
            tuple(
                (symbols[s].name, bool(symbols[s].kind)) for s in (rule.lhs, *rule.rhs)
            ): self._logs[rule.id]
            for rule in self._rules
        }
        for node in tree.subtrees():
            sides = (
                (s, True) if isinstance(s, str) else (s.symbol, False)
                for s in (node, *node.children)
            )
            total += logs.get(tuple(sides), -math.inf)
        return total if tree.symbol == symbols[self.grammar.start].name else -math.inf

    def weigh(self, derivation: Iterable[int]) -> float:
        """The log weight of a `Parse.derivation`; -inf if it does not derive this input."""
        built: list[tuple[int, int, int]] = []
        total, position = self.grammar.scale, 0
        for step in derivation:
            if step >= LEAF:
                start, end, terminal, weight, _ = self.lattice.arcs[step - LEAF]
                total += weight if start == position else -math.inf
                built.append((terminal, start, position := end))
                continue
            _, lhs, rhs = self.grammar.rules[step]
            children = [built.pop() for _ in rhs if built][::-1]
            total += self._logs[step] if rhs == tuple(c[0] for c in children) else -math.inf
            built.append((lhs, children[0][1] if children else position, position))
        return total if built == [(self.grammar.start, 0, self.lattice.length)] else -math.inf

    def _sum(self, factor: Callable[[Rule, tuple[int, int]], complex]) -> Any:
        return self._evaluate(
            _Semiring(0.0, 1.0, math.exp),
            lambda rule, span: math.exp(self._logs[rule.id]) * factor(rule, span),
        )

    def _evaluate(
        self, ring: _Semiring, weigh: Callable[[Rule, tuple[int, int]], Any], endless: Any = None
    ) -> Any:
        """`endless`, if given, replaces whatever still changes after a round for each symbol."""
        length, symbols = self.lattice.length, self.grammar.symbols
        values = {(a.terminal, a.start, a.end): ring.leaf(a.weight) for a in self.lattice.arcs}
        for width in range(length + 1):
            for start in range(length - width + 1):
                span = (start, start + width)
                for turn in range(_MOST_ROUNDS):
                    sums: dict[tuple[int, int, int], Any] = {}
                    for rule in self._rules:
                        if found := self._row(ring, values, rule, *span):
                            item, term = (rule.lhs, *span), ring.times(weigh(rule, span), found)
                            sums[item] = ring.plus(sums.get(item, ring.zero), term)
                    changed = [
                        item for item, value in sums.items() if not _same(values.get(item), value)
                    ]
                    if endless is not None:
                        changed = [item for item in changed if values.get(item) != endless]
                    if not changed:
                        break
                    too_late = endless is not None and turn > len(symbols)
                    values.update({item: endless if too_late else sums[item] for item in changed})
                else:
                    raise ArithmeticError(
                        "the oracle did not converge: a cycle loses too little weight"
                    )
        return values.get((self.grammar.start, 0, length), ring.zero)

    @staticmethod
    def _row(
        ring: _Semiring, values: dict[tuple[int, int, int], Any], rule: Rule, start: int, end: int
    ) -> Any:
        """The sum over all ways to spread the rule's symbols over the span."""
        reached = {start: ring.one}
        for symbol in rule.rhs:
            further: dict[int, Any] = {}
            for split, so_far in reached.items():
                for stop in range(split, end + 1):
                    if value := values.get((symbol, split, stop)):
                        further[stop] = ring.plus(
                            further.get(stop, ring.zero), ring.times(so_far, value)
                        )
            reached = further
        return reached.get(end)


def _same(old: Any, new: Any) -> bool:
    if isinstance(new, float | complex) and old is not None:
        return all(
            math.isclose(a, b, rel_tol=1e-14)
            for a, b in ((old.real, new.real), (old.imag, new.imag))
        )
    return bool(old == new)
