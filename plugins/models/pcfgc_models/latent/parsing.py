"""Coarse-to-fine parsing with max-rule decoding (Petrov and Klein, 2007; Petrov, 2010).

The best tree has the greatest product of its anchored rules' posteriors, which sum over the states.
"""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pcfgc.arrays import Floats, ints
from pcfgc.plugin import Chart, Grammar
from pcfgc_models import MOST_CYCLES, MOST_GRAMMARS
from pcfgc_models.latent.inside_outside import empty_chart, fill
from pcfgc_models.latent.tensors import Layout, Refinement, Shape
from pcfgc_models.search import Pruned, Rescoring, Scored, Sums
from pcfgc_models.stored import Stored

_LEAST = 1e-300  # a way whose posterior underflows can still be among the k best
_STRICTER = 3.0  # a latent grammar can be trusted to prune more than the X-bar grammar


@frozen(eq=False)
class LatentSearch(Rescoring):
    """Scores the pruned chart with latent grammars."""

    name = "latent"

    threshold: float
    between: list[Refinement]
    """Smaller grammars that prune further."""
    grammars: list[Refinement]

    @classmethod
    def of(cls, grammar: Grammar) -> Self:
        stored, shape = Stored(grammar), Shape(grammar)
        table = stored.whole("states", (None, shape.size + 1), 1, 2**MOST_CYCLES)
        (skipped,) = stored.whole("between", (1,), 0, len(table) - 1)
        is_sound = (table[:, [shape.start, -1]] == 1).all() and len(table) <= MOST_GRAMMARS + 1
        stored.require(is_sound, "number of states")
        found = []
        for number, layout in enumerate(Layout(shape, states) for states in table):
            weights = stored.fractions(f"weights{number}", layout.parameters)
            found.append(Refinement(layout, layout.unpacked(weights)))
        return cls(stored.prune, found[:skipped], found[skipped:])

    def rescore(self, loaded: Any, pruned: Pruned, chart: Chart) -> Scored:
        for latent in self.between if self.threshold else ():
            posteriors = _sums(latent, pruned, pruned.arc_weights(chart.lattice)).posteriors
            pruned, _ = pruned.above(posteriors, _STRICTER * self.threshold)
        arcs = pruned.arc_weights(chart.lattice)
        totals, each = zip(*(_sums(latent, pruned, arcs) for latent in self.grammars), strict=True)
        total = float(np.logaddexp.reduce(totals)) - math.log(len(totals))
        weights = np.log(np.clip(each, _LEAST, 1.0)).mean(0)
        return Scored(pruned, weights, Sums(total, np.mean(each, 0)))


def _sums(latent: Refinement, pruned: Pruned, arcs: Floats) -> Sums:
    chart = empty_chart(pruned, latent.layout)
    fill(chart, latent.weights, arcs, ints([1, len(pruned.items)]))
    return Sums(float(chart.scales[-1]), chart.posteriors)


def stored_arrays(
    between: Sequence[Refinement], grammars: Sequence[Refinement]
) -> dict[str, NDArray[Any]]:
    """What `LatentSearch.of` reads. Weights are stored in single precision."""
    every = [*between, *grammars]
    arrays: dict[str, NDArray[Any]] = {
        "states": ints([layout.states for layout, _ in every]),
        "between": ints([len(between)]),
    }
    for number, (layout, weights) in enumerate(every):
        arrays[f"weights{number}"] = layout.packed(weights).clip(1e-37, 1).astype(np.float32)
    return arrays
