"""The queries that CYK answers. A chart object is light: the numbers live in a workspace."""

import math

import numpy as np

from pcfgc.arrays import Bools, Floats, Ints
from pcfgc.forest.packed import empty_ways, ways_of_rows
from pcfgc.hypergraph import Count
from pcfgc.plugin import Chart, Forest, Item, Lattice, LeftCorners, Marginals, Way
from pcfgc_cyk.counts import count_trees
from pcfgc_cyk.engine import Engine
from pcfgc_cyk.estimates import WEIGH_WORDS
from pcfgc_cyk.forward import prefix_weights
from pcfgc_cyk.inside import LOG_SUM, VITERBI, VITERBI_PRUNED
from pcfgc_cyk.layout import arcs_of, list_symbols
from pcfgc_cyk.pruning import NO_BEAM, Beam
from pcfgc_cyk.rescoring import Doubles, rescored
from pcfgc_cyk.semirings import Semiring
from pcfgc_cyk.sums import plain_marginals, plain_total
from pcfgc_cyk.ways import UNFOLD, UNFOLD_SINGLES, Filled
from pcfgc_cyk.workspace import Workspace, chart_bytes, fill_seconds


class CykChart(Chart):
    def __init__(self, engine: Engine, lattice: Lattice) -> None:
        super().__init__(engine.grammar, lattice)
        self._engine = engine
        self._arcs = arcs_of(lattice, engine.mirrored)

    def cost(self, rival: float) -> float:
        if chart_bytes(self._engine, self.lattice.length) > self.memory_limit:
            return math.inf
        return fill_seconds(self._engine, self.lattice.length)

    def ways(self, item: Item) -> list[Way]:
        symbol, (start, end) = int(self._engine.view.local[item.symbol]), item[1:]
        if start == end:
            return empty_ways(self.grammar, item)
        if symbol < 0 or not 0 <= start < end <= self.lattice.length:
            return []
        if self._engine.mirrored:
            start, end = self.lattice.length - end, self.lattice.length - start
        rows = UNFOLD.ways(self._filled(VITERBI, NO_BEAM), symbol, start, end)
        assert rows is not None
        return ways_of_rows(rows, self.lattice, self._as_items)

    def items(self) -> list[tuple[Item, float]]:
        if self.lattice.length == 0:
            return super().items()
        scores, items = list_symbols(self._engine.tables, self._filled(VITERBI, NO_BEAM).columns)
        rows = zip(self._as_items(items).tolist(), scores.tolist(), strict=True)
        return [(Item(*item), score) for item, score in rows]

    def forest(self, k: int | None = None) -> Forest:
        return self._forest(k, VITERBI, NO_BEAM)

    def _forest(self, k: int | None, semiring: Semiring, beam: Beam) -> Forest:
        length = self.lattice.length
        if length == 0:
            return super().forest()
        chart, steps = self._filled(semiring, beam), 100 * length * min(k or math.inf, length)
        unfold = UNFOLD if semiring is VITERBI else UNFOLD_SINGLES
        found = unfold(chart, self._engine.view.start, length, k, steps, self.memory_limit)
        assert found is not None
        return Forest(self.grammar, self.lattice, self._as_items(found.items), *found[1:])

    def _filled(self, semiring: Semiring, beam: Beam) -> Filled:
        engine, space, wanted = self._engine, self._workspace(), (self._arcs, beam[:2])
        weights = engine.best_weights if semiring is VITERBI else engine.single_weights
        if space.holds is None or space.holds[0] is not wanted[0] or space.holds[1] != wanted[1]:
            space.fill(semiring, weights, self._arcs, beam, self.threads)
            space.holds = wanted
        return Filled(engine.tables, engine.down, weights, self._arcs, space.columns)

    def total(self) -> float:
        if self.lattice.length == 0:
            return super().total()
        space = self._workspace()
        if (total := plain_total(space, self._arcs, self.threads, self.memory_limit)) is not None:
            return total
        space.fill(LOG_SUM, self._engine.log_weights, self._arcs, NO_BEAM, self.threads)
        root = space.root_place()
        return float(space.columns.vectors[root]) if root >= 0 else -math.inf

    def small_count(self) -> Count | None:
        if self.lattice.length == 0:
            return None
        return count_trees(self._workspace(), self._arcs, self.threads)

    def marginals(self, wanted: Bools | None = None) -> Marginals:
        groups = None if wanted is None else np.where(wanted, 0, -1)
        return self._marginals(groups, 0.0, counts_uses=True)

    def likely_items(self, groups: Ints, floor: float) -> Marginals:
        return self._marginals(groups, floor, counts_uses=False)

    def prefix_weights(self, corners: LeftCorners) -> tuple[Floats, float] | None:
        return prefix_weights(self._workspace(), self.lattice, self._arcs, corners)

    def _marginals(self, groups: Ints | None, floor: float, counts_uses: bool) -> Marginals:
        found = self.lattice.length and plain_marginals(
            self._workspace(), self._arcs, self.memory_limit, groups, floor, counts_uses
        )
        return found._replace(items=self._as_items(found.items)) if found else super().marginals()

    def _workspace(self) -> Workspace:
        return Workspace.of_this_thread(self._engine, self.lattice.length, self.memory_limit)

    def _as_items(self, items: Ints) -> Ints:
        """From the engine's symbols and direction to the grammar's."""
        items[:, 0] = self._engine.view.symbols.take(items[:, 0])
        if self._engine.mirrored:
            items[:, 1:] = self.lattice.length - items[:, :0:-1]
        return items


class PrunedChart(CykChart):
    """Prunes the search for the best trees. Sums and counts are those of the whole chart."""

    def __init__(self, engine: Engine, lattice: Lattice, beam: Beam) -> None:
        super().__init__(engine, lattice)
        self._beam = beam

    def forest(self, k: int | None = None) -> Forest:
        if not k or not (length := self.lattice.length):
            return super().forest(k)
        size, threshold, estimates, context = self._beam.with_room(length)
        WEIGH_WORDS(len(context), self._engine.tables, estimates, self._arcs, length, context)
        exact = Doubles(self._engine.mirrored, self._engine.rule_weights, self.lattice.weights)
        for widening in (1, 2, 4):
            beam = Beam(size * widening**2, threshold * widening, estimates, context)
            forest = self._forest(k, VITERBI_PRUNED, beam)
            if len(forest.parts):
                return rescored(forest, exact)
        return super().forest(k)

    def exhaustive(self) -> Chart:
        chart = CykChart(self._engine, self.lattice)
        chart.threads, chart.memory_limit = self.threads, self.memory_limit
        return chart
