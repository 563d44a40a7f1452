"""Earley's algorithm as textbooks run it, on the source grammar's rules as they are written.

This is for reading, not for speed. A rule `A -> "word"` is never predicted: the scanner adds it,
complete, where an A is expected and the word comes next.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from attrs import frozen

from pcfgc.forest.lattice import Arc, Lattice
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.printer import write_symbol
from pcfgc.ir.symbols import Kind, Rule, Symbol
from pcfgc.parsing.result import Result, sentence_of
from pcfgc.support.columns import padded, text_width
from pcfgc.support.diagnostics import LimitError
from pcfgc.support.escaping import one_line

MOST_TOKENS = 200
MOST_STATES = 20_000

Operation = Literal["Start", "Predictor", "Scanner", "Completer"]
_START = -1  # the number, and the left side, of the dummy rule γ -> S
_WIDEST_RULE = 60


class State(NamedTuple):
    """A dotted rule over a span, and how it first came about.

    A Completer's `sources` are the numbers of the state that it advanced and of the complete one.
    """

    rule: str
    start: int
    end: int
    operation: Operation
    sources: tuple[int, ...] = ()
    word: str | None = None
    """What a Scanner read, where the rule has a class or a pattern in its place."""

    @property
    def reason(self) -> str:
        if self.sources:
            return "{} (S{}, S{})".format(self.operation, *self.sources)
        return self.operation if self.word is None else f'{self.operation} "{one_line(self.word)}"'


@frozen
class Trace:
    """`sets[i]` holds the states that end at position i. States are numbered through all sets."""

    tokens: list[str]
    sets: list[list[State]]

    def rows(self) -> Iterator[tuple[str, ...]]:
        """Each set's heading alone, and then for each state its number, rule, span and reason."""
        numbers = count()
        for position, own in enumerate(self.sets):
            words = [*self.tokens[:position], "•", *self.tokens[position:]]
            yield (f"Chart[{position}]  " + one_line(" ".join(words)),)
            for state in own:
                yield f"S{next(numbers)}", state.rule, f"[{state.start},{state.end}]", state.reason
            if not own:
                yield ("  (empty)",)

    def __str__(self) -> str:
        rows, span_width = list(self.rows()), 2 * len(str(len(self.tokens))) + 3
        digits = len(str(sum(map(len, self.sets)) - 1))
        rules = {state.rule for own in self.sets for state in own}
        width = min(max(map(text_width, rules)), _WIDEST_RULE)
        shown = {rule: padded(rule, width) for rule in rules}
        return "\n".join(
            f"  {row[0]:{digits + 1}}  {shown[row[1]]}  {row[2]:{span_width}}  {row[3]}"
            if len(row) > 1
            else row[0]
            for row in rows
        )

    def _repr_html_(self) -> str:
        from pcfgc.render.notebook import table_html

        return table_html(self.rows())


def earley_trace(result: Result) -> Trace:
    """Earley's sets for a sentence, parsed or not. Raises a LimitError if they are too large."""
    if len(result.tokens) > MOST_TOKENS:
        raise LimitError(f"a trace is limited to {MOST_TOKENS} tokens")
    sentence = sentence_of(result)
    grammar = sentence.engine.grammar.source.meant  # with its precedences
    rules = _RULES.get(grammar) or _RULES.setdefault(grammar, _Rules(grammar))
    return Trace(result.tokens, _Earley(rules, sentence.lattice).run())


def show_symbol(symbol: Symbol) -> str:
    """A terminal as the DSL writes it, and a nonterminal by its plain name."""
    is_plain = symbol.kind == Kind.NONTERMINAL
    return one_line(symbol.name if is_plain else symbol.alias or write_symbol(symbol))


class _Rules:
    """A grammar's rules, by left side or by their one word, and with dots as they are shown."""

    def __init__(self, grammar: Grammar) -> None:
        self.symbols, self.start = grammar.symbols, Rule(_START, _START, (grammar.start,))
        self.by_symbol: dict[int, list[Rule]] = {}
        self._texts: dict[tuple[int, int], str] = {}
        is_lexical = grammar.is_lexical.tolist()
        for rule in grammar.select(grammar.weights > -np.inf):
            key = rule.rhs[0] if is_lexical[rule.id] else rule.lhs
            self.by_symbol.setdefault(key, []).append(rule)

    def text(self, rule: Rule, dot: int) -> str:
        if (text := self._texts.get((rule.id, dot))) is None:
            lhs = "γ" if rule.lhs == _START else show_symbol(self.symbols[rule.lhs])
            rhs = [show_symbol(self.symbols[symbol]) for symbol in rule.rhs]
            text = self._texts[rule.id, dot] = " ".join([lhs, "→", *rhs[:dot], "•", *rhs[dot:]])
        return text


_RULES: WeakKeyDictionary[Grammar, _Rules] = WeakKeyDictionary()

_Dotted = tuple[Rule, int, int, int]
"""A rule, the place of its dot, its start, and its state's number."""


class _Earley:
    def __init__(self, rules: _Rules, lattice: Lattice) -> None:
        self._rules, self._size = rules, 0
        # By end, then rule, dot and start.
        self._sets: list[dict[tuple[int, int, int], State]] = [
            {} for _ in range(lattice.length + 1)
        ]
        self._agendas: list[list[tuple[Rule, int, int]]] = [[] for _ in self._sets]
        self._waiting: dict[tuple[int, int], list[_Dotted]] = defaultdict(list)
        self._empty: dict[tuple[int, int], int] = {}
        # By position and expected symbol: an arc, and the rule that makes it that symbol, if any.
        self._scans: dict[tuple[int, int], list[tuple[Arc, Rule | None]]] = defaultdict(list)
        for arc in lattice.arcs:
            self._scans[arc.start, arc.terminal].append((arc, None))
            for rule in rules.by_symbol.get(arc.terminal, ()):
                self._scans[arc.start, rule.lhs].append((arc, rule))

    def run(self) -> list[list[State]]:
        self._add(self._rules.start, 0, 0, 0, "Start")
        numbers = count()
        for here, agenda in enumerate(self._agendas):
            for rule, dot, start in agenda:
                if dot == len(rule.rhs):
                    self._complete(rule.lhs, start, here, next(numbers))
                else:
                    self._expect((rule, dot, start, next(numbers)), rule.rhs[dot], here)
        return [list(own.values()) for own in self._sets]

    def _expect(self, state: _Dotted, symbol: int, here: int) -> None:
        rule, dot, start, number = state
        waiting = self._waiting[here, symbol]
        waiting.append(state)
        if len(waiting) == 1 and not self._rules.symbols[symbol].kind:
            for predicted in self._rules.by_symbol.get(symbol, ()):
                self._add(predicted, 0, here, here, "Predictor")
        for arc, word in self._scans.get((here, symbol), ()):
            read = None if self._rules.symbols[arc.terminal].kind == Kind.WORD else arc.text
            scanned = (word, 1, here) if word else (rule, dot + 1, start)
            self._add(*scanned, arc.end, "Scanner", (), read)
        # An empty constituent may have been completed before this state began to wait for it.
        if (empty := self._empty.get((here, symbol))) is not None:
            self._add(rule, dot + 1, start, here, "Completer", (number, empty))

    def _complete(self, symbol: int, origin: int, here: int, complete: int) -> None:
        if origin == here:
            self._empty.setdefault((here, symbol), complete)
        for rule, dot, start, number in self._waiting[origin, symbol]:
            self._add(rule, dot + 1, start, here, "Completer", (number, complete))

    def _add(
        self, rule: Rule, dot: int, start: int, end: int,
        operation: Operation, sources: tuple[int, ...] = (), word: str | None = None,
    ) -> None:  # fmt: skip
        if (key := (rule.id, dot, start)) not in self._sets[end]:
            self._size += 1
            if self._size > MOST_STATES:
                raise LimitError(f"a trace is limited to {MOST_STATES:,} states")
            text = self._rules.text(rule, dot)
            self._sets[end][key] = State(text, start, end, operation, sources, word)
            self._agendas[end].append((rule, dot, start))
