"""The exact number of source derivations of a sentence."""

import math

from pcfgc.backend import Chart
from pcfgc.hypergraph import Count

_FEW = 200


def count_derivations(chart: Chart) -> Count:
    if (count := chart.small_count()) is not None:
        return count
    counts = chart.grammar.counts
    # The best few derivations often settle it, at a fraction of the whole forest's cost.
    forest = chart.forest(_FEW)
    factors = [counts[rule] for rule in forest.rules.tolist()]
    if forest.sorted_by is not None:
        alternatives = len(factors) - len(forest.items)
        if math.inf in factors:
            return math.inf
        if alternatives <= 0:
            return math.prod(factors) if factors else 0
        if alternatives >= _FEW - 1:
            forest = chart.forest()
    return forest.count()
