"""Weights that are meant as probabilities, but are not quite."""

from collections.abc import Iterator

import numpy as np

from pcfgc.arrays import Bools, Ints
from pcfgc.hypergraph import Hypergraph
from pcfgc.hypergraph.recursion import own_recursion
from pcfgc.ir.validity.places import Definitions
from pcfgc.support.diagnostics import Diagnostic
from pcfgc.support.weight_text import write_weight

_ROUNDING = 1e-5
"""What weights written with six digits may miss 1 by."""


def misses_one(places: Definitions) -> Bools:
    grammar = places.grammar
    if grammar.written.mode in ("raw", "none"):
        return np.zeros(len(grammar.symbols), bool)
    return places.is_defined & np.asarray(np.abs(grammar.analysis.rule_sums) > _ROUNDING)


def missed_sums(places: Definitions) -> Iterator[Diagnostic]:
    sums = places.grammar.analysis.rule_sums
    for symbol in places.in_order(misses_one(places)):
        message = (
            f"the weights of {places.name(symbol)} sum to {write_weight(sums[symbol], 6)}, not 1"
        )
        hint = "they stay as written; %weights counts scales them to 1, %weights raw allows any sum"
        yield places.warning("weight-sum", symbol, message, hint)


def runaway_recursion(places: Definitions) -> Iterator[Diagnostic]:
    """Recursion that loses probability to endless derivations, or that has infinite weight."""
    grammar, facts = places.grammar, places.grammar.analysis
    if grammar.written.mode == "raw" or not facts.productive[grammar.start]:
        return
    mass, start = facts.mass[grammar.start], places.name(grammar.start)
    if abs(mass) < 1e-6:
        return
    graph, component = own_recursion(facts.graph)
    if mass == np.inf:
        for members in _grouped(places, _is_infinite(places, component), component):
            message = f"the trees of {places.names(members)} have an infinite total weight"
            hint = "parsing works, but normalize and surprisal need a finite total"
            yield places.warning("infinite-mass", members[0], message, hint)
    elif mass < 0:
        for members in _grouped(places, _may_not_end(places, graph), component):
            message = (
                f"derivations may never end: from {start}, one ends in a sentence "
                f"with probability {write_weight(mass, 6)}"
            )
            hint = f"recursion through {places.names(members)} grows faster than it stops: "
            hint += "move weight to the rules that end it"
            yield places.warning("endless-derivation", members[0], message, hint)


def _is_infinite(places: Definitions, component: Ints) -> Bools:
    """Has an infinite mass that does not come from a component below."""
    grammar, facts = places.grammar, places.grammar.analysis
    infinite, parents = facts.mass == np.inf, component[grammar.lhs[facts.child_rules]]
    inherits = infinite[grammar.rhs] & facts.useful_rules[facts.child_rules]
    inherits &= parents != component[grammar.rhs]
    return np.asarray(infinite & ~np.isin(component, parents[inherits]))


def _may_not_end(places: Definitions, graph: Hypergraph) -> Bools:
    """Weight that a symbol's rules lack counts as stopping, since `weight-sum` reports it."""
    grammar, sums = places.grammar, places.grammar.analysis.rule_sums
    short = np.flatnonzero(places.is_defined & (sums < -1e-12))
    weights = grammar.weights - np.maximum(sums, 0)[grammar.lhs]
    stopping = Hypergraph(
        graph.size,
        np.append(graph.heads, short),
        np.pad(graph.offsets, (0, len(short)), "edge"),
        graph.tails,
    )
    return np.asarray(stopping.total(np.append(weights, np.log(-np.expm1(sums[short])))) < -1e-6)


def _grouped(places: Definitions, chosen: Bools, component: Ints) -> list[list[int]]:
    groups: dict[int, list[int]] = {}
    for symbol in places.in_order(chosen & places.is_defined & places.grammar.analysis.useful):
        groups.setdefault(int(component[symbol]), []).append(symbol)
    return list(groups.values())
