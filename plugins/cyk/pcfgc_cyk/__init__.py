"""The backends `cyk` and `pruned-cyk`."""

from typing import TYPE_CHECKING

from attrs import field, frozen, validators

from pcfgc.plugin import CHART_NEEDS, Backend, Chart, Grammar, Lattice, hookimpl

if TYPE_CHECKING:
    from pcfgc_cyk.engine import Engine


@frozen
class Cyk(Backend):
    """Exact and vectorised. The fastest on dense grammars, such as a treebank's."""

    needs = CHART_NEEDS
    automatic = True

    def prepare(self, grammar: Grammar) -> "Engine":
        from pcfgc_cyk.engine import Engine

        return Engine(grammar)

    def chart(self, prepared: "Engine", lattice: Lattice) -> Chart:
        from pcfgc_cyk.charts import CykChart

        return CykChart(prepared, lattice)


@frozen
class PrunedCyk(Cyk):
    """CYK that drops unlikely symbols from each cell. It may miss the best tree."""

    exact = False
    automatic = False

    beam: int = field(
        default=500, validator=validators.gt(0), metadata={"help": "Symbols kept in a cell."}
    )
    threshold: float = field(
        default=9.5,
        validator=validators.gt(0),
        metadata={"help": "Distance kept from a cell's best symbol, as a natural logarithm."},
    )

    def chart(self, prepared: "Engine", lattice: Lattice) -> Chart:
        from pcfgc_cyk.charts import PrunedChart

        return PrunedChart(prepared, lattice, self.beam, self.threshold)


@hookimpl
def pcfgc_backends() -> list[type[Backend]]:
    return [Cyk, PrunedCyk]
