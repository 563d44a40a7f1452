"""The backends `cyk` and `pruned-cyk`."""

from typing import TYPE_CHECKING

from attrs import field, frozen, validators

from pcfgc.arrays import Ints
from pcfgc.plugin import CHART_NEEDS, Backend, Best, Chart, Grammar, Lattice, hookimpl

if TYPE_CHECKING:
    from pcfgc_cyk.engine import Engine
    from pcfgc_cyk.pruning import Beam


@frozen
class Cyk(Backend):
    """Exact and vectorised. The fastest on dense grammars, such as a treebank's."""

    needs = CHART_NEEDS
    automatic = True
    bottom_up = True

    def prepare(self, grammar: Grammar) -> "Engine":
        from pcfgc_cyk.engine import Engine

        return Engine(grammar)

    def chart(self, prepared: "Engine", lattice: Lattice) -> Chart:
        from pcfgc_cyk.charts import CykChart

        return CykChart(prepared, lattice)

    def batch_costs(self, prepared: "Engine", memory_limit: int) -> list[float]:
        from pcfgc_cyk.viterbi import batch_costs

        return batch_costs(prepared, memory_limit)

    def best_of_each(
        self, prepared: "Engine", lattice: Lattice, cuts: Ints, memory_limit: int
    ) -> Best:
        from pcfgc_cyk.viterbi import best_of_each

        return best_of_each(prepared, lattice, cuts, memory_limit, self._beam(prepared))

    def _beam(self, engine: "Engine") -> "Beam":
        from pcfgc_cyk.pruning import NO_BEAM

        return NO_BEAM


@frozen
class PrunedCyk(Cyk):
    """CYK that drops unlikely symbols from each cell. It may miss the best tree."""

    exact = False
    automatic = False

    beam: int = field(
        default=500, validator=validators.gt(0), metadata={"help": "Symbols kept in a cell."}
    )
    threshold: float = field(
        default=7.5,
        validator=validators.gt(0),
        metadata={"help": "Distance kept from a cell's best symbol, as a natural logarithm."},
    )

    def chart(self, prepared: "Engine", lattice: Lattice) -> Chart:
        from pcfgc_cyk.charts import PrunedChart

        return PrunedChart(prepared, lattice, self._beam(prepared))

    def _beam(self, engine: "Engine") -> "Beam":
        from pcfgc_cyk.pruning import NO_BEAM, Beam

        return Beam(min(self.beam, 2**40), float(self.threshold), engine.estimates, NO_BEAM.context)


@hookimpl
def pcfgc_backends() -> list[type[Backend]]:
    return [Cyk, PrunedCyk]
