"""Symbols that are mentioned but have no rules, and what their author may have meant."""

from collections.abc import Iterator

import numpy as np

from pcfgc.arrays import Bools
from pcfgc.ir.validity.places import Definitions
from pcfgc.support.diagnostics import Diagnostic
from pcfgc.support.spelling import nearest

_COMPARISONS = 3_000_000  # of names, in one run: later warnings go without the nearest one
_EMPTY_SPELLINGS = {"eps", "epsilon", "empty", "lambda", "null", "nil", "λ", "ɛ", "є", "ε"}


def is_undefined(places: Definitions) -> Bools:
    return np.asarray(~places.is_defined & ~places.grammar.is_terminal)


def undefined_symbols(places: Definitions, among: Bools | None = None) -> Iterator[Diagnostic]:
    chosen = np.flatnonzero(is_undefined(places) if among is None else among).tolist()
    if not chosen:
        return
    symbols = [places.grammar.symbols[symbol] for symbol in places.in_order(places.is_defined)]
    known = [symbol.name for symbol in symbols if not symbol.is_group]
    families = {symbol.label: symbol.name for symbol in symbols[::-1] if symbol.name[-1:] == "}"}
    for number, symbol in enumerate(chosen):
        name, label = places.name(symbol), places.grammar.symbols[symbol].label
        if name in families:
            hint = f"{name} has parameters, as in {families[name]}"
        elif label in families:
            hint = f"{label} has rules only for other values, such as {families[label]}"
        else:
            hint = _guess(name, known if number * len(known) <= _COMPARISONS else [])
        message = f"{name} has no rules, so it derives nothing"
        yield places.warning("undefined-symbol", symbol, message, hint)


def _guess(name: str, known: list[str]) -> str:
    if name.casefold() in _EMPTY_SPELLINGS:
        return 'the empty string is written ε or ""'
    quote = f'did you mean to quote it, as the word "{name}"?'
    if (near := nearest(name, known, 0.5 if len(name) < 3 else 0.6)) is None:
        return quote if name.islower() else f"give it a rule; or {quote}"
    return f"did you mean {near}?" + ("" if name[0].isupper() else f" Or {quote}")
