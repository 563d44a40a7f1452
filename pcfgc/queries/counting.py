"""The exact number of source derivations of a sentence."""

import math

from pcfgc.backend import Chart
from pcfgc.hypergraph import Count


def count_derivations(chart: Chart) -> Count:
    counts = chart.grammar.counts
    # The two best derivations often settle it, at a fraction of the whole forest's cost.
    forest = chart.forest(2)
    if forest.sorted_by is not None:
        factors = [counts[rule] for rule in forest.rules.tolist()]
        if math.inf in factors:
            return math.inf
        if len(factors) <= len(forest.items):
            return math.prod(factors) if factors else 0
        forest = chart.forest()
    return forest.recipes.count(counts)[0]
