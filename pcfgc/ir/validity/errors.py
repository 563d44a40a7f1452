"""The faults that leave a grammar without a meaning. Loading refuses these."""

import contextlib
from collections.abc import Iterator

import numpy as np

from pcfgc.ir.grammar import Grammar
from pcfgc.ir.validity.cycles import Cycles
from pcfgc.ir.validity.places import Definitions, once_a_place
from pcfgc.ir.validity.undefined import is_undefined, undefined_symbols
from pcfgc.support.diagnostics import Diagnostic, GrammarError, PrecisionError
from pcfgc.support.spelling import nearest


class MeaninglessGrammarError(GrammarError):
    """The grammar was read, and so can be checked further, but cannot be used."""

    grammar: Grammar


def require_meaning(grammar: Grammar) -> Grammar:
    """The same grammar, or a `GrammarError` if it has no sentence, or a divergent cycle."""
    if errors := list(once_a_place(find_errors(Definitions(grammar)))):
        error = MeaninglessGrammarError(errors)
        error.grammar = grammar
        raise error
    return grammar


def find_errors(places: Definitions) -> Iterator[Diagnostic]:
    """The errors, and the warnings that explain them."""
    grammar = places.grammar
    start = places.name(grammar.start)
    if grammar.analysis.productive[grammar.start]:
        with contextlib.suppress(PrecisionError):  # left to the questions that need those sums
            yield from Cycles(places).errors()
    elif grammar.start < len(grammar.source.symbols) and not places.is_defined[grammar.start]:
        known = list(map(places.name, places.in_order(places.is_defined)))
        near = nearest(start, known)
        hint = f"did you mean {near}?" if near else f"the first rule is for {known[0]}"
        message = f"the start symbol {start} has no rules"
        yield Diagnostic("error", "undefined-start", message, places.span(grammar.start), hint)
    else:
        yield from _empty_language(places)


def _empty_language(places: Definitions) -> Iterator[Diagnostic]:
    grammar, facts = places.grammar, places.grammar.analysis
    is_on = grammar.weights > -np.inf
    blocking = facts.reached_by(is_on & ~facts.productive[grammar.lhs]) & ~facts.productive
    undefined = blocking & is_undefined(places)
    undefined[len(grammar.source.symbols) :] = False
    if undefined.any():
        hint = f"it needs symbols that have no rules: {places.names(places.in_order(undefined))}"
    elif (~is_on & blocking[grammar.lhs]).any():
        hint = "a rule of weight 0 is switched off"
    else:
        hint = f"no rule ends the recursion of {places.names(places.in_order(blocking))}"
    message = (
        f"the grammar derives no sentence: no derivation from {places.name(grammar.start)} ends"
    )
    yield Diagnostic("error", "empty-language", message, places.span(grammar.start), hint)
    yield from undefined_symbols(places, undefined)
