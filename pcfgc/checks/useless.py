"""Symbols that no sentence can use."""

from collections.abc import Iterator

import numpy as np

from pcfgc.arrays import Bools, Ints, group_by
from pcfgc.hypergraph import reachable
from pcfgc.ir.validity.places import Definitions
from pcfgc.support.diagnostics import Diagnostic


def unreachable_symbols(places: Definitions) -> Iterator[Diagnostic]:
    grammar = places.grammar
    if not places.is_defined[grammar.start]:
        return
    reached = grammar.analysis.reached_by(np.ones(len(grammar), bool))
    parents, start = grammar.lhs[grammar.analysis.child_rules], places.name(grammar.start)
    lost = _worth_saying(places, ~reached)
    above = reachable(np.arange(len(reached)) == grammar.start, grammar.rhs, parents)
    users = _users(places)
    for symbol in lost:
        name = places.name(symbol)
        if users[symbol] >= 0:
            hint = f"{places.name(users[symbol])} uses it, but is unreachable too"
        elif above[symbol]:
            hint = f"if sentences start from it, say %start {name} or put its rule first"
        else:
            hint = "no other rule uses it: is it misspelt, here or where it should be used?"
        message = f"{name} cannot be reached from the start symbol, {start}"
        yield places.warning("unreachable-symbol", symbol, message, hint)


def unproductive_symbols(places: Definitions) -> Iterator[Diagnostic]:
    grammar, facts = places.grammar, places.grammar.analysis
    stuck = [s for s in _worth_saying(places, ~facts.productive) if s != grammar.start]
    first, rules = group_by(grammar.lhs if stuck else grammar.lhs[:0], len(grammar.symbols))
    for symbol in stuck:
        own = rules[first[symbol] : first[symbol + 1]]
        live = grammar.select(own[grammar.weights[own] > -np.inf])
        needs = [next(s for s in rule.rhs if not facts.productive[s]) for rule in live]
        others = [s for s in dict.fromkeys(needs) if s != symbol]
        if not live:
            hint = "all its rules have weight 0"
        elif not others:
            hint = "each of its rules needs it again: add one that ends the recursion"
        else:
            hint = f"each of its rules needs a symbol that derives nothing: {places.names(others)}"
        message = f"{places.name(symbol)} derives no string of words"
        yield places.warning("unproductive-symbol", symbol, message, hint)


def _users(places: Definitions) -> Ints:
    """For each symbol, another whose rules mention it, or -1."""
    grammar = places.grammar
    parents = grammar.lhs[grammar.analysis.child_rules]
    users, apart = np.full(len(grammar.symbols), -1), parents != grammar.rhs
    np.maximum.at(users, grammar.rhs[apart], parents[apart])
    return users


def _worth_saying(places: Definitions, faulty: Bools) -> list[int]:
    """Leaves out groups and repetitions, and instances of a line that works for other values."""
    grammar = places.grammar
    symbols = places.in_order(faulty & places.is_defined)
    if not symbols:
        return []
    users, sound = _users(places), np.flatnonzero(~faulty & places.is_defined).tolist()
    families = {grammar.symbols[s].label for s in sound if grammar.symbols[s].name[-1:] == "}"}
    return [
        index
        for index in symbols
        if not ((symbol := grammar.symbols[index]).hidden and users[index] >= 0)
        and not (symbol.name[-1:] == "}" and symbol.label in families)
    ]
