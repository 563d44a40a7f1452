"""The exact number of source derivations of a sentence."""

import contextlib
import copy
import math
from collections.abc import Callable, Iterable
from functools import reduce

from pcfgc.extension.backend import Chart
from pcfgc.hypergraph.counts import Count, checked, multiply
from pcfgc.support.diagnostics import LimitError

_FEW = 200
_MODEST_FOREST_BYTES = 2**26


def count_derivations(chart: Chart, other_charts: Callable[[], Iterable[Chart]]) -> Count:
    """A forest may be cubic in size, so before a large one, other backends' charts are asked."""
    if (count := _quick_count(chart)) is not None:
        return checked(count)
    modest = copy.copy(chart)
    modest.memory_limit = min(
        chart.memory_limit, _MODEST_FOREST_BYTES + 2**13 * chart.lattice.length
    )
    try:
        count = _count_in_forest(modest)
    except LimitError:
        for other in other_charts():
            with contextlib.suppress(LimitError):
                if count is None and other.backend != chart.backend:
                    count = _quick_count(other)
    return checked(_count_in_forest(chart) if count is None else count)


def _quick_count(chart: Chart) -> Count | None:
    return chart.small_count() if hasattr(chart, "small_count") else None


def _count_in_forest(chart: Chart) -> Count:
    counts = chart.grammar.counts
    # The best few derivations often settle it, at a fraction of the whole forest's cost.
    forest = chart.forest(_FEW)
    factors = [counts[rule] for rule in forest.rules.tolist()]
    if forest.sorted_by is not None:
        alternatives = len(factors) - len(forest.items)
        if math.inf in factors:
            return math.inf
        if alternatives <= 0:
            return reduce(multiply, factors) if factors else 0
        if alternatives >= _FEW - 1:
            forest = chart.forest()
    return forest.count()
