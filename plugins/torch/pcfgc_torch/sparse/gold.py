"""The derivations of one given tree, of which hidden symbols and shared labels may allow many.

They are the parses of the tree's bracketed text, under the parenthesis grammar (McNaughton 1967)
in which each rule of a visible symbol writes its own brackets. Its rules keep their numbers.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from attrs import evolve

from pcfgc import Parser, Tree
from pcfgc.arrays import Floats, Ints, ints, offsets_of, row_of, sum_by
from pcfgc.plugin import LEAF, Forest, Grammar, Kind, Lattice, Reading, Symbol


class Derivations(NamedTuple):
    forest: Forest
    arcs: Ints
    """For each of the forest's arcs, the sentence's arc that it is, or -1 for a bracket."""
    nodes: list[tuple[str, int, int]]
    """The label and span of each node that a visible symbol makes."""

    def weigh(self, rules: Floats, arcs: Floats) -> tuple[float, Floats, Floats]:
        """Their log weight, and the expected uses of the forest's rules and the sentence's arcs."""
        lattice = evolve(self.forest.lattice, weights=np.append(arcs, 0.0)[self.arcs])
        recipes = evolve(self.forest, lattice=lattice).recipes
        inside = recipes.graph.total(weights := recipes.weigh(rules))
        uses = recipes.graph.flow(weights, inside, np.eye(1, recipes.size)[0])
        is_leaf = recipes.parts >= LEAF
        leaves = self.arcs[recipes.parts[is_leaf] - LEAF] + 1
        arc_uses = sum_by(leaves, uses[row_of(recipes.offsets)[is_leaf]], len(arcs) + 1)
        return float(inside[0]), recipes.rule_uses(uses, len(rules)), arc_uses[1:]


class TreeParser:
    def __init__(self, source: Grammar, labels: dict[str, int]) -> None:
        self._start, self._close = source.symbols[source.start], len(source.symbols)
        self._opening = {label: self._close + 1 + number for label, number in labels.items()}
        brackets = [
            Symbol(f" {name}", Kind.CLASS) for name in [")", *(f"({own}" for own in labels)]
        ]
        opening = ints([-1 if s.hidden else self._opening.get(s.label, -1) for s in source.symbols])
        shown = np.flatnonzero(opening[source.lhs] >= 0)
        places = np.stack([source.offsets[shown], source.offsets[shown + 1]], 1)
        added = np.stack([opening[source.lhs[shown]], np.full(len(shown), self._close)], 1)
        bracketed = evolve(
            source,
            symbols=(*source.symbols, *brackets),
            offsets=offsets_of(source.arity + 2 * (opening[source.lhs] >= 0)),
            rhs=np.insert(source.rhs, places.ravel(), added.ravel()),
            reading=Reading(),
        )
        self._parser = Parser(bracketed, "earley")

    def derivations(self, tree: Tree, sentence: Lattice) -> list[Derivations]:
        """In one forest or two, as a hidden start symbol shows only if it is not over one node."""
        events, nodes = list(tree.events()), tree.constituents()
        readings = [(events, nodes)]
        is_wrapper = len(tree.children) == 1 and isinstance(tree.children[0], Tree)
        if self._start.hidden and tree.label == self._start.label and not is_wrapper:
            readings.append((events[1:-1], nodes[:-1]))
        found = ((self._parse(own, sentence), nodes) for own, nodes in readings)
        return [Derivations(*parsed, [*nodes]) for parsed, nodes in found if parsed]

    def _parse(
        self, events: list[Tree | str | None], sentence: Lattice
    ) -> tuple[Forest, Ints] | None:
        leaves = defaultdict(list)
        for number, arc in enumerate(sentence.arcs):
            leaves[arc.start, arc.end, arc.text].append((arc.terminal, number))
        rows: list[tuple[int, int, int]] = []
        read = 0
        for place, event in enumerate(events):
            if isinstance(event, str):
                start, read = read, read + getattr(event, "width", 1)
                choices = leaves[start, read, event]
            elif event is None:
                choices = [(self._close, -1)]
            else:
                choices = [(self._opening[event.label], -1)] if event.label in self._opening else []
            if not choices:
                return None
            rows += [(place, *choice) for choice in choices]
        if read != sentence.length:
            return None
        starts, terminals, arcs = ints(rows).reshape(-1, 3).T.copy()
        lattice = Lattice(
            len(events), starts, starts + 1, terminals, np.zeros(len(rows)), [""] * len(rows)
        )
        forest = self._parser.parse_lattice(lattice).chart.forest()
        return (forest, arcs) if len(forest.parts) else None
