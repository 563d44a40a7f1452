"""The default backend, which leaves each sentence to the exact backend that bids lowest."""

import math
from collections.abc import Sequence
from typing import Any

from pcfgc.arrays import Ints
from pcfgc.extension.backend import Backend, Chart
from pcfgc.extension.hookspecs import hookimpl
from pcfgc.extension.registry import Plugins
from pcfgc.extension.shortcuts import Abstaining, Batching, Best
from pcfgc.forest.lattice import Lattice
from pcfgc.ir.grammar import Grammar
from pcfgc.pipeline import CHART_NEEDS


class Auto(Backend):
    """The faster exact backend for the grammar and the sentence."""

    needs = CHART_NEEDS

    def prepare(self, grammar: Grammar) -> list[tuple[Backend, Any]]:
        bidders = [
            backend()
            for backend in Plugins().backends
            if getattr(backend, "automatic", False)
            and backend.exact
            and set(backend.needs) <= set(self.needs)
        ]
        return [(bidder, bidder.prepare(grammar)) for bidder in bidders]

    def charts(self, prepared: Sequence[tuple[Backend, Any]], lattice: Lattice) -> list[Chart]:
        charts = [bidder.chart(tables, lattice) for bidder, tables in prepared]
        for (bidder, _), chart in zip(prepared, charts, strict=True):
            chart.backend = bidder.name
        return charts

    def batch_costs(
        self, prepared: Sequence[tuple[Backend, Any]], memory_limit: int
    ) -> Sequence[float]:
        """The first bidder's, as far as no other would bid against it."""
        (bidder, tables), *rivals = prepared
        costs: list[float] = []
        if not isinstance(bidder, Batching):
            return costs
        for length, cost in enumerate(bidder.batch_costs(tables, memory_limit), 1):
            if any(_least_cost(rival, own, length) <= cost for rival, own in rivals):
                break
            costs.append(cost)
        return costs

    def best_of_each(
        self,
        prepared: Sequence[tuple[Backend, Any]],
        lattice: Lattice,
        cuts: Ints,
        memory_limit: int,
    ) -> Best:
        bidder, tables = prepared[0]
        assert isinstance(bidder, Batching)
        return bidder.best_of_each(tables, lattice, cuts, memory_limit)


def _least_cost(backend: Backend, prepared: Any, length: int) -> float:
    return backend.least_cost(prepared, length) if isinstance(backend, Abstaining) else 0.0


def cheapest(charts: Sequence[Chart]) -> Chart:
    """The chart that bids lowest; the last one if none can bid."""
    chosen, lowest = charts[-1], math.inf
    for chart in charts if len(charts) > 1 else ():
        if hasattr(chart, "cost") and (cost := chart.cost(lowest)) < lowest:
            chosen, lowest = chart, cost
    return chosen


@hookimpl
def pcfgc_backends() -> list[type[Backend]]:
    return [Auto]
