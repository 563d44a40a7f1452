"""The default backend, which leaves each sentence to the exact backend that bids lowest."""

import math
from collections.abc import Sequence
from typing import Any

from pcfgc.arrays import Ints
from pcfgc.backend import Backend, Best, Chart
from pcfgc.grammar import Grammar
from pcfgc.lattice import Lattice
from pcfgc.pipeline import CHART_NEEDS
from pcfgc.registry import Plugins


class Auto(Backend):
    """The faster exact backend for the grammar and the sentence."""

    needs = CHART_NEEDS

    def prepare(self, grammar: Grammar) -> list[tuple[Backend, Any]]:
        bidders = [
            backend()
            for backend in Plugins().backends
            if backend.automatic and backend.exact and set(backend.needs) <= set(self.needs)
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
        """Those of the backend that is alone in bidding for short sentences."""
        (bidder, tables), *rivals = sorted(prepared, key=_shortest_bid)
        costs = bidder.batch_costs(tables, memory_limit)
        return costs[: max(_shortest_bid(rivals[0]) - 1, 0)] if rivals else costs

    def best_of_each(
        self,
        prepared: Sequence[tuple[Backend, Any]],
        lattice: Lattice,
        cuts: Ints,
        memory_limit: int,
    ) -> Best:
        bidder, tables = min(prepared, key=_shortest_bid)
        return bidder.best_of_each(tables, lattice, cuts, memory_limit)


def _shortest_bid(bidder: tuple[Backend, Any]) -> int:
    return bidder[0].shortest_bid


def cheapest(charts: Sequence[Chart]) -> Chart:
    """The chart that bids lowest; the last one if none can bid."""
    chosen, lowest = charts[-1], math.inf
    for chart in charts if len(charts) > 1 else ():
        if (cost := chart.cost(lowest)) < lowest:
            chosen, lowest = chart, cost
    return chosen
