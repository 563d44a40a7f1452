"""Earley's algorithm as textbooks run it, on the source grammar's rules as they are written.

This is for reading, not for speed. A rule `A -> "word"` is never predicted: the scanner adds it,
complete, where an A is expected and the word comes next.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from attrs import frozen

from pcfgc.diagnostics import LimitError
from pcfgc.dsl.writer import write_symbol
from pcfgc.grammar import Grammar
from pcfgc.lattice import Arc, Lattice
from pcfgc.render.escaping import one_line
from pcfgc.render.layout import padded, text_width
from pcfgc.result import Result
from pcfgc.symbols import Kind, Rule, Symbol

MOST_TOKENS = 200
MOST_STATES = 20_000

Operation = Literal["Start", "Predictor", "Scanner", "Completer"]
_START = -1  # the number, and the left side, of the dummy rule γ -> S
_WIDEST_RULE = 60


class Dotted(NamedTuple):
    rule: Rule
    dot: int
    start: int
    end: int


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

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        states = [state for own in self.sets for state in own]
        digits, span_width = len(str(len(states) - 1)), 2 * len(str(len(self.tokens))) + 3
        width = min(max(text_width(state.rule) for state in states), _WIDEST_RULE)
        number = 0
        for position, own in enumerate(self.sets):
            words = [*self.tokens[:position], "•", *self.tokens[position:]]
            yield f"Chart[{position}]  " + one_line(" ".join(words))
            for state in own:
                span = f"[{state.start},{state.end}]".ljust(span_width)
                yield f"  S{number:<{digits}}  {padded(state.rule, width)}  {span}  {state.reason}"
                number += 1
            if not own:
                yield "  (empty)"


def earley_trace(result: Result) -> Trace:
    """Earley's sets for a sentence, parsed or not. Raises a LimitError if they are too large."""
    if len(result.tokens) > MOST_TOKENS:
        raise LimitError(f"a trace is limited to {MOST_TOKENS} tokens")
    grammar = result.parser.grammar.source
    sets = _Earley(grammar, result.lattice).run()
    numbers = {dotted: n for n, dotted in enumerate(dotted for own in sets for dotted in own)}

    @cache
    def name(symbol: int) -> str:
        return "γ" if symbol == _START else show_symbol(grammar.symbols[symbol])

    def state(dotted: Dotted, cause: _Cause) -> State:
        rule, dot, start, end = dotted
        rhs = list(map(name, rule.rhs))
        text = " ".join([name(rule.lhs), "→", *rhs[:dot], "•", *rhs[dot:]])
        sources = tuple(numbers[source] for source in cause.sources)
        is_spelled = cause.arc is None or grammar.kinds[cause.arc.terminal] == Kind.WORD
        word = cause.arc.text if cause.arc and not is_spelled else None
        return State(text, start, end, cause.operation, sources, word)

    return Trace(result.tokens, [[state(*entry) for entry in own.items()] for own in sets])


def show_symbol(symbol: Symbol) -> str:
    """A terminal as the DSL writes it, and a nonterminal by its plain name."""
    is_plain = symbol.kind == Kind.NONTERMINAL
    return one_line(symbol.name if is_plain else symbol.alias or write_symbol(symbol))


class _Cause(NamedTuple):
    operation: Operation
    sources: tuple[Dotted, ...] = ()
    arc: Arc | None = None


class _Earley:
    def __init__(self, grammar: Grammar, lattice: Lattice) -> None:
        self._grammar, self._size = grammar, 0
        self._sets: list[dict[Dotted, _Cause]] = [{} for _ in range(lattice.length + 1)]
        self._agendas: list[list[Dotted]] = [[] for _ in self._sets]
        self._waiting: dict[tuple[int, int], list[Dotted]] = defaultdict(list)
        self._empty: dict[tuple[int, int], Dotted] = {}
        is_on = grammar.weights > -np.inf
        self._rules: dict[int, list[Rule]] = defaultdict(list)
        for rule in grammar.select(is_on & ~grammar.is_lexical):
            self._rules[rule.lhs].append(rule)
        words: dict[int, list[Rule]] = defaultdict(list)
        is_read = np.isin(grammar.first_child, lattice.terminals)
        for rule in grammar.select(is_on & grammar.is_lexical & is_read):
            words[rule.rhs[0]].append(rule)
        # By position and expected symbol: an arc, and the rule that makes it that symbol, if any.
        self._scans: dict[tuple[int, int], list[tuple[Arc, Rule | None]]] = defaultdict(list)
        for arc in lattice.arcs:
            self._scans[arc.start, arc.terminal].append((arc, None))
            for rule in words[arc.terminal]:
                self._scans[arc.start, rule.lhs].append((arc, rule))

    def run(self) -> list[dict[Dotted, _Cause]]:
        self._add(Dotted(Rule(_START, _START, (self._grammar.start,)), 0, 0, 0), _Cause("Start"))
        for agenda in self._agendas:
            for state in agenda:
                if state.dot == len(state.rule.rhs):
                    self._complete(state)
                else:
                    self._expect(state, state.rule.rhs[state.dot])
        return self._sets

    def _expect(self, state: Dotted, symbol: int) -> None:
        here = state.end
        waiting = self._waiting[here, symbol]
        waiting.append(state)
        if len(waiting) == 1:
            for rule in self._rules[symbol]:
                self._add(Dotted(rule, 0, here, here), _Cause("Predictor"))
        for arc, word in self._scans[here, symbol]:
            scanned = Dotted(word, 1, here, arc.end) if word else _advanced(state, arc.end)
            self._add(scanned, _Cause("Scanner", arc=arc))
        # An empty constituent may have been completed before this state began to wait for it.
        if empty := self._empty.get((here, symbol)):
            self._add(_advanced(state, here), _Cause("Completer", (state, empty)))

    def _complete(self, complete: Dotted) -> None:
        key = (complete.start, complete.rule.lhs)
        if complete.start == complete.end:
            self._empty.setdefault(key, complete)
        for state in self._waiting[key]:
            self._add(_advanced(state, complete.end), _Cause("Completer", (state, complete)))

    def _add(self, state: Dotted, cause: _Cause) -> None:
        if state not in self._sets[state.end]:
            self._size += 1
            if self._size > MOST_STATES:
                raise LimitError(f"a trace is limited to {MOST_STATES:,} states")
            self._sets[state.end][state] = cause
            self._agendas[state.end].append(state)


def _advanced(state: Dotted, end: int) -> Dotted:
    return Dotted(state.rule, state.dot + 1, state.start, end)
