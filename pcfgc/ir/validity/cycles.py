"""Cycles of unit and empty rules, by which a symbol derives just itself."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Bools, Ints, distinct, group_by, offsets_of
from pcfgc.hypergraph import Hypergraph, components
from pcfgc.ir.validity.places import Definitions
from pcfgc.support.diagnostics import Diagnostic, Span
from pcfgc.support.weight_text import write_weight

_STEPS_SHOWN = 12


class _Path(NamedTuple):
    text: str
    weight: float
    span: Span | None
    members: str
    """The symbols of all the cycles that this one is linked with."""


class Cycles:
    """The steps by which a rule hands its whole span to a symbol that can hand it back."""

    def __init__(self, places: Definitions) -> None:
        self._places, grammar = places, places.grammar
        rules, children, weights = grammar.analysis.unit_steps
        if len(rules):
            useful = grammar.analysis.useful_rules[rules]
            rules, children, weights = rules[useful], children[useful], weights[useful]
        self._component, _ = components(len(grammar.symbols), grammar.lhs[rules], children)
        inner = self._component[grammar.lhs[rules]] == self._component[children]
        self._exits = grammar.lhs[rules[~inner]], children[~inner]
        self._rules, self._children, self._weights = rules[inner], children[inner], weights[inner]
        self._parents = grammar.lhs[self._rules]

    def errors(self) -> Iterator[Diagnostic]:
        for path in self._paths(self._is_divergent):
            if path.weight == np.inf:
                cause = f"the empty derivations round the cycle {path.text} have no finite sum"
            elif path.weight > -1e-9:
                cause = f"the cycle {path.text} has weight {write_weight(path.weight, 6)}"
            else:
                cause = (
                    f"{path.text} and the other cycles of {path.members} together lose no weight"
                )
            message = f"{cause}, so some sentences have infinite weight"
            hint = "all the ways round, by unit and empty rules, must together weigh less than 1"
            yield Diagnostic("error", "divergent-cycle", message, path.span, hint)

    def warnings(self) -> Iterator[Diagnostic]:
        for path in self._paths(~self._is_divergent):
            message = f"the cycle {path.text} gives some sentences infinitely many trees"
            hint = "it uses up no word; weights and best trees stay exact, but counts are inf"
            yield Diagnostic("warning", "cycle", message, path.span, hint)

    @cached_property
    def _is_divergent(self) -> Bools:
        """Which components give a string infinite weight themselves, not through one below."""
        facts, size = self._places.grammar.analysis, len(self._component)
        divergent = np.zeros(size, bool)
        if not len(self._rules):
            return divergent
        infinite = facts.empty_mass == np.inf
        divergent[self._component[infinite]] = True
        parents, children = self._exits
        divergent[self._component[parents[infinite[children]]]] = False

        # x[A] sums the chains from A to any symbol of its component, which then derives a token.
        steps = np.flatnonzero((self._weights < np.inf) & facts.nonempty[self._children])
        ends = distinct(self._children[steps])
        lengths = np.arange(len(steps) + len(ends)) < len(steps)
        heads = np.append(self._parents[steps], ends)
        chains = Hypergraph(size, heads, offsets_of(lengths), self._children[steps])
        totals = chains.total(np.pad(self._weights[steps], (0, len(ends))))
        divergent[self._component[totals == np.inf]] = True
        return divergent

    def _paths(self, chosen: Bools) -> Iterator[_Path]:
        """A cycle in each of these components."""
        steps = np.flatnonzero(chosen[self._component[self._parents]])
        first, order = group_by(self._component[self._parents[steps]], len(chosen))
        for component in np.flatnonzero(np.diff(first)).tolist():
            yield self._heaviest_way_round(steps[order[first[component] : first[component + 1]]])

    def _heaviest_way_round(self, steps: Ints) -> _Path:
        """Takes each symbol's heaviest step until one comes round again."""
        places, grammar = self._places, self._places.grammar
        ranked = steps[np.lexsort((-steps, self._weights[steps]))]
        heaviest = dict(zip(self._parents[ranked].tolist(), ranked.tolist(), strict=True))
        walked, symbol = dict[int, int](), int(self._parents[ranked[-1]])
        while symbol not in walked:
            walked[symbol] = len(walked)
            symbol = int(self._children[heaviest[symbol]])
        cycle = [heaviest[member] for member in list(walked)[walked[symbol] :]]
        earliest = cycle.index(min(cycle))
        cycle = cycle[earliest:] + cycle[:earliest]

        names = [places.name(member) for member in self._parents[[*cycle, cycle[0]]].tolist()]
        if len(names) > _STEPS_SHOWN:
            names[_STEPS_SHOWN - 3 : -2] = [f"({len(names) - _STEPS_SHOWN + 1:,} more)"]
        rule, lhs = int(self._rules[cycle[0]]), int(self._parents[cycle[0]])
        return _Path(
            " -> ".join(names),
            float(self._weights[cycle].sum()),
            grammar.written.rule_span(rule) if grammar is grammar.source else places.span(lhs),
            places.names(list(dict.fromkeys(self._parents[steps].tolist()))),
        )
