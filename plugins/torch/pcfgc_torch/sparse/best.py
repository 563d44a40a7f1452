"""The backend that hands a scored chart's best derivation to the core, to restore the tree."""

from attrs import define, evolve, field, frozen

from pcfgc.arrays import Floats, row_of
from pcfgc.plugin import Backend, Chart, Forest, Grammar, Lattice
from pcfgc_torch.sparse.chart import NEEDS, ScoredChart, Tables


@define(eq=False)
class ScoredLattice(Lattice):
    tables: Tables = field(kw_only=True)
    span_scores: Floats = field(kw_only=True)


@frozen
class Viterbi(Backend):
    """For a `ScoredLattice`, whose tables were made for the same compiled rules."""

    needs = NEEDS

    def chart(self, prepared: Grammar, lattice: Lattice) -> Chart:
        return _BestChart(prepared, lattice)


class _BestChart(Chart):
    def forest(self, k: int | None = None) -> Forest:
        lattice, rules = self.lattice, self.grammar.best_weights
        assert isinstance(lattice, ScoredLattice) and k == 1
        tables, spans = lattice.tables, lattice.span_scores
        chart = ScoredChart(tables, lattice, rules, lattice.weights, spans, is_best=True)
        forest = Forest.of_ways(self.grammar, lattice, chart.best_ways)
        symbols, starts, ends = forest.items[row_of(forest.first)].T
        return evolve(forest, factors=chart.scores(tables.view.local[symbols], starts, ends))
