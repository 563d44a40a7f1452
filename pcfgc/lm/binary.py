"""A grammar in the shape that everything in this package runs on."""

import math
from functools import cached_property

import numpy as np

from pcfgc.arrays import Floats, log_product_by, offsets_of
from pcfgc.extension.registry import Plugins
from pcfgc.hypergraph import Hypergraph, components
from pcfgc.ir.binary import BinaryView
from pcfgc.ir.grammar import Grammar
from pcfgc.pipeline import supply
from pcfgc.support.diagnostics import GrammarError

_MOSTLY_EMPTY = math.log(0.999)
_NAMES_SHOWN = 10


class BinaryGrammar(BinaryView):
    """The binary view of what the passes make of a `given` grammar."""

    def __init__(self, given: Grammar, plugins: Plugins | None = None) -> None:
        super().__init__(supply(given, plugins=plugins))
        self.given = given

    @property
    def mass(self) -> float:
        """The log weight of all trees, without the grammar's scale."""
        return float(self.given.analysis.mass[self.given.start])

    def empty_weight(self, weights: Floats) -> float:
        """The log weight of the empty sentence, under these weights of the rules."""
        return float(weights[self.grammar.arity == 0].max(initial=-np.inf))

    def require_finite(self, consequence: str, hint: str) -> None:
        """Names the recursive symbols at which the total weight becomes infinite, if it does."""
        if self.mass < math.inf:
            return
        given, facts = self.given, self.given.analysis
        is_infinite = facts.useful & (facts.mass == np.inf)
        arcs = facts.useful_rules[facts.child_rules] & is_infinite[given.rhs]
        _, level = components(
            len(given.symbols), given.lhs[facts.child_rules[arcs]], given.rhs[arcs]
        )
        culprits = np.flatnonzero(is_infinite & (level == 0)).tolist()
        culprits.sort(key=lambda symbol: given.symbols[symbol].hidden)
        names = ", ".join(given.symbols[symbol].name for symbol in culprits[:_NAMES_SHOWN])
        if len(culprits) > _NAMES_SHOWN:
            names += f" and {len(culprits) - _NAMES_SHOWN} more"
        message = f"{consequence}: the total weight of the trees of {names} is infinite"
        raise GrammarError.single("infinite-mass", message, given.span_of(culprits[0]), hint)

    @cached_property
    def logprobs(self) -> Floats:
        """Log weights that sum to 1 for each left side, and divide every tree's by the mass."""
        compiled, masses = self.grammar, self._masses()
        weights = log_product_by(
            compiled.analysis.child_rules, masses[compiled.rhs], compiled.weights
        )
        return weights - masses[compiled.lhs]

    def _masses(self) -> Floats:
        """Each compiled symbol's mass, taken from the given grammar's wherever that loses nothing.

        Solving afresh would take as long again, and would blur a critical mass of exactly 1.
        """
        compiled, facts = self.grammar, self.given.analysis
        with np.errstate(all="ignore"):
            empty = facts.empty_mass - facts.mass
            nonempty = np.where(
                empty < _MOSTLY_EMPTY, facts.mass + np.log1p(-np.exp(empty)), np.nan
            )
        masses = np.pad(nonempty, (0, len(compiled.symbols) - len(empty)), constant_values=np.nan)
        masses[compiled.start] = self.mass
        is_open = np.isnan(masses)
        masses[is_open] = 0.0
        weights = log_product_by(
            compiled.analysis.child_rules, masses[compiled.rhs], compiled.weights
        )
        inner = is_open[compiled.rhs]
        rest = Hypergraph(
            len(masses), compiled.lhs, offsets_of(inner)[compiled.offsets], compiled.rhs[inner]
        )
        masses[is_open] = rest.total(np.where(is_open[compiled.lhs], weights, -np.inf))[is_open]
        return masses
