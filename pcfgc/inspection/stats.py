"""A grammar's sizes, its recursion, and the distribution over trees that it defines."""

import math

import numpy as np
from attrs import frozen

from pcfgc.arrays import Bools, Floats, Ints, floats, log_product_by, offsets_of, sum_by
from pcfgc.hypergraph import components
from pcfgc.hypergraph.recursion import own_recursion
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.symbols import Kind

_NUDGE = 1e-11


@frozen
class Stats:
    """Sizes count all the rules; the rest is about those that some sentence uses.

    Expectations are over trees drawn in proportion to their weight. They are `inf` for a critical
    grammar, and None where the total mass is infinite, so that there is no such distribution.
    """

    start: str
    rules: int
    useless_rules: int
    lexical_rules: int
    unit_rules: int
    empty_rules: int
    longest_rule: int
    nonterminals: int
    words: int
    patterns: int
    classes: int
    properties: list[str]
    nullable: list[str]
    recursive: list[str]
    left_recursive: list[str]
    right_recursive: list[str]
    self_embedding: list[str]
    cyclic: list[str]
    shortest_sentence: float
    longest_sentence: float
    log_mass: float | None
    """None for a grammar without weights, as are the expectations."""
    expected_length: float | None
    expected_rules: float | None
    entropy: float | None
    """Of derivations, in bits."""

    def __str__(self) -> str:
        from pcfgc.inspection.text import stats_text

        return stats_text(self)

    def _repr_html_(self) -> str:
        from pcfgc.inspection.text import stats_rows
        from pcfgc.render.notebook import table_html

        return table_html(stats_rows(self).items())


def stats(grammar: Grammar) -> Stats:
    """The size, recursion and expected tree of a grammar, as `pcfgc stats` prints them."""
    facts, properties = grammar.analysis, grammar.properties
    in_use = np.zeros(len(grammar.symbols), bool)
    in_use[grammar.lhs] = in_use[grammar.rhs] = True
    sizes = np.bincount(grammar.kinds[in_use], minlength=len(Kind)).tolist()
    recursion = _Recursion(grammar)
    words = sum_by(facts.child_rules, floats(grammar.is_terminal[grammar.rhs]), len(grammar))
    shapes: tuple[str, ...] = (
        "trim",
        "proper",
        "binary",
        "epsilon_free",
        "unit_free",
        "cnf",
        "gnf",
    )
    shapes = tuple(shape for shape in shapes if grammar.is_weighted or shape != "proper")

    def names(chosen: Bools) -> list[str]:
        return [grammar.symbols[symbol].name for symbol in np.flatnonzero(chosen).tolist()]

    return Stats(
        grammar.symbols[grammar.start].name,
        len(grammar),
        int((~facts.useful_rules).sum()),
        int(grammar.is_lexical.sum()),
        int(grammar.is_unit.sum()),
        int((grammar.arity == 0).sum()),
        int(grammar.arity.max(initial=0)),
        sizes[Kind.NONTERMINAL],
        sizes[Kind.WORD],
        sizes[Kind.PATTERN],
        sizes[Kind.CLASS],
        [shape for shape in shapes if getattr(properties, shape)],
        names(facts.nullable & facts.useful),
        names(recursion.by(recursion.usable)),
        names(recursion.by(recursion.usable & ~recursion.solid_before)),
        names(recursion.by(recursion.usable & ~recursion.solid_after)),
        names(recursion.growing(recursion.words_before) & recursion.growing(recursion.words_after)),
        names(recursion.by(recursion.usable & ~recursion.solid_before & ~recursion.solid_after)),
        -_best(grammar, -words) + 0.0,
        math.inf if recursion.is_unbounded else _best(grammar, words),
        float(facts.mass[grammar.start] + grammar.scale) if grammar.is_weighted else None,
        *_expectations(grammar, words),
    )


class _Recursion:
    """Masks have an entry for each symbol on a right side: an arc from the left side to it."""

    def __init__(self, grammar: Grammar) -> None:
        facts = grammar.analysis
        self._grammar, self._parents = grammar, grammar.lhs[facts.child_rules]
        self.usable = facts.useful_rules[facts.child_rules] & ~grammar.is_terminal[grammar.rhs]
        self.solid_before, self.solid_after = self._beside(~facts.nullable)
        self.words_before, self.words_after = self._beside(facts.nonempty)
        self._component, self._inner = self._cycles(self.usable)
        self.is_unbounded = bool((self._inner & (self.words_before | self.words_after)).any())

    def _beside(self, marked: Bools) -> tuple[Bools, Bools]:
        """Whether a marked symbol stands before it in its rule, and after it."""
        grammar, rules = self._grammar, self._grammar.analysis.child_rules
        counted = offsets_of(marked[grammar.rhs])
        first, last = counted[grammar.offsets[rules]], counted[grammar.offsets[rules + 1]]
        return counted[:-1] > first, counted[1:] < last

    def _cycles(self, arcs: Bools) -> tuple[Ints, Bools]:
        children = self._grammar.rhs
        component, _ = components(len(self._grammar.symbols), self._parents[arcs], children[arcs])
        return component, arcs & np.asarray(component[self._parents] == component[children])

    def by(self, arcs: Bools) -> Bools:
        """The symbols that these arcs lead back to."""
        component, inner = self._cycles(arcs)
        return np.isin(component, component[self._parents[inner]])

    def growing(self, arcs: Bools) -> Bools:
        """The symbols that lead back to themselves by way of one of these arcs."""
        return np.isin(self._component, self._component[self._parents[self._inner & arcs]])


def _best(grammar: Grammar, gains: Floats) -> float:
    facts = grammar.analysis
    return float(facts.graph.best(np.where(facts.useful_rules, gains, -np.inf))[0][grammar.start])


def _expectations(
    grammar: Grammar, words: Floats
) -> tuple[float | None, float | None, float | None]:
    """A tree's expected number of words and of rules, and the entropy."""
    facts, graph = grammar.analysis, grammar.analysis.graph
    if not (grammar.is_weighted and np.isfinite(facts.mass[grammar.start])):
        return None, None, None
    mass = np.where(facts.useful, facts.mass, 0.0)
    weights = np.where(facts.useful_rules, grammar.weights, -np.inf)
    chances = log_product_by(facts.child_rules, mass[grammar.rhs], weights - mass[grammar.lhs])
    demand = floats(np.arange(graph.size) == grammar.start)
    # Rounding leaves a critical part just short of it, but only there does a nudge make it diverge.
    demand[own_recursion(graph)[0].total(chances + _NUDGE) == np.inf] = np.inf
    uses = graph.flow(weights, mass, demand)

    def expected(values: Floats) -> float:
        counted = (uses > 0) & (values > 0)
        return float(uses[counted] @ values[counted])

    has_rival = np.bincount(grammar.lhs[facts.useful_rules], minlength=graph.size)[grammar.lhs] > 1
    bits = np.where(has_rival, -chances / math.log(2), 0.0)
    return expected(words), float(uses.sum()), expected(bits)
