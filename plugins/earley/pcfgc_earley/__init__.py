"""The backend `earley`."""

from typing import TYPE_CHECKING

from attrs import frozen

from pcfgc.plugin import CHART_NEEDS, Backend, Chart, Grammar, Lattice, hookimpl

if TYPE_CHECKING:
    from pcfgc_earley.engine import Engine


@frozen
class Earley(Backend):
    """Exact and left to right. Linear on lists and nesting; says where a sentence goes wrong."""

    needs = CHART_NEEDS
    automatic = True

    def prepare(self, grammar: Grammar) -> "Engine":
        from pcfgc_earley.engine import Engine

        return Engine(grammar)

    def chart(self, prepared: "Engine", lattice: Lattice) -> Chart:
        from pcfgc_earley.charts import EarleyChart

        return EarleyChart(prepared, lattice)

    def least_cost(self, prepared: "Engine", length: int) -> float:
        return prepared.least_cost(length)


@hookimpl
def pcfgc_backends() -> list[type[Backend]]:
    return [Earley]
