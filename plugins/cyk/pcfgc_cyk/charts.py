"""The queries that CYK answers. A chart object is light: the numbers live in a workspace."""

import math

import numpy as np

from pcfgc.arrays import Floats, Ints
from pcfgc.forest import empty_ways, ways_of_rows
from pcfgc.kernels.lanes import LANES, empty_vectors
from pcfgc.plugin import Chart, Forest, Item, Lattice, Marginals, Way
from pcfgc_cyk.engine import Engine
from pcfgc_cyk.fill import BEST, BEST_PRUNED, LOG_SUM, SAFE, SUM, Semiring
from pcfgc_cyk.layout import Arcs, Numbers, column_of, list_symbols
from pcfgc_cyk.outside import OUTSIDE, Outside
from pcfgc_cyk.pruning import Beam
from pcfgc_cyk.ways import UNFOLD, Filled
from pcfgc_cyk.workspace import Workspace, chart_bytes, fill_steps

_NO_BEAM = Beam(0, 0.0, np.zeros(0), np.zeros(0))
_USUAL_COST = 2.0  # what the rules above the words take from a log weight, for each word
_SAMPLE_BLOCKS = 5


class CykChart(Chart):
    def __init__(self, engine: Engine, lattice: Lattice) -> None:
        super().__init__(engine.grammar, lattice)
        self._engine = engine
        self._root = int(engine.local[engine.grammar.start])
        starts, ends, terminals, weights = (
            lattice.starts,
            lattice.ends,
            lattice.terminals,
            lattice.weights,
        )
        self._arc_ids = np.arange(len(starts))
        if engine.mirrored:
            self._arc_ids = order = np.argsort(-ends, kind="stable")
            starts, ends = lattice.length - ends[order], lattice.length - starts[order]
            terminals, weights = terminals[order], weights[order]
        self._starts = starts
        self._arcs = Arcs(
            starts.searchsorted(np.arange(lattice.length + 2)), ends, terminals, weights
        )

    def cost(self, rival: float) -> float:
        if chart_bytes(self._engine, self.lattice.length) > self.memory_limit:
            return math.inf
        return 1e-10 * fill_steps(self._engine, self.lattice.length)

    def ways(self, item: Item) -> list[Way]:
        symbol, (start, end) = int(self._engine.local[item.symbol]), item[1:]
        if start == end:
            return empty_ways(self.grammar, item)
        if (
            self._engine.symbols[symbol] != item.symbol
            or not 0 <= start < end <= self.lattice.length
        ):
            return []
        if self._engine.mirrored:
            start, end = self.lattice.length - end, self.lattice.length - start
        rows = UNFOLD.ways(self._filled(BEST, _NO_BEAM), symbol, start, end)
        assert rows is not None
        return ways_of_rows(rows, self.lattice, self._as_items)

    def items(self) -> list[tuple[Item, float]]:
        if self.lattice.length == 0:
            return super().items()
        columns = self._filled(BEST, _NO_BEAM).columns
        places, items = list_symbols(self._engine.tables, columns, columns.vectors, -math.inf)
        rows = zip(self._as_items(items).tolist(), columns.vectors[places].tolist(), strict=True)
        return [(Item(*item), score) for item, score in rows]

    def forest(self, k: int | None = None) -> Forest:
        return self._forest(k, BEST, _NO_BEAM)

    def _forest(self, k: int | None, semiring: Semiring, beam: Beam) -> Forest:
        length = self.lattice.length
        if length == 0:
            return super().forest()
        chart, steps = self._filled(semiring, beam), 300 * length * (k or length**2)
        found = UNFOLD(chart, self._root, length, k, steps, self.memory_limit)
        assert found is not None
        return Forest(self.grammar, self.lattice, self._as_items(found.items), *found[1:])

    def _filled(self, semiring: Semiring, beam: Beam) -> Filled:
        engine, space, wanted = self._engine, self._workspace(), (self._arcs, beam[:2])
        weights = engine.best_weights
        if space.holds is None or space.holds[0] is not wanted[0] or space.holds[1] != wanted[1]:
            space.fill(semiring, weights, self._arcs, beam, self.threads)
            space.holds = wanted
        return Filled(engine.tables, engine.down, weights, self._arcs, self._arc_ids, space.columns)

    def total(self) -> float:
        if self.lattice.length == 0:
            return self.forest().total()
        space = self._workspace()
        if scaled := self._fill_plain(space, self.threads):
            root = self._root_place(space)
            weight = space.columns.vectors[root] if root >= 0 else 0.0
            return math.log(weight) - scaled[1][-1] if weight else -math.inf
        space.fill(LOG_SUM, self._engine.log_weights, self._arcs, _NO_BEAM, self.threads)
        root = self._root_place(space)
        return float(space.columns.vectors[root]) if root >= 0 else -math.inf

    def marginals(self, with_items: bool = True) -> Marginals:
        engine, length, space = self._engine, self.lattice.length, self._workspace()
        scaled = self._fill_plain(space, 1) if length else None
        if (
            scaled is None
            or (root := self._root_place(space)) < 0
            or not space.columns.vectors[root]
        ):
            return super().marginals()
        (arcs, lift), (slots, rights), weight = scaled, space.used, space.columns.vectors[root]
        uses = Numbers(*(np.zeros(len(ids)) for ids in engine.ids))
        outside = Outside(
            empty_vectors(slots), np.zeros(rights), empty_vectors(len(engine.symbols)), uses
        )
        outside.vectors[:] = 0
        outside.vectors[root] = 1 / weight
        steps = fill_steps(engine, length) * LANES
        for block in range(-(-length // LANES)):
            OUTSIDE(steps, engine.tables, engine.plain_weights, arcs, space.columns, outside, block)
        rule_uses = np.zeros(len(self.grammar))
        for ids, own, weights in zip(engine.ids, uses, engine.plain_weights, strict=True):
            rule_uses[ids] = own * weights
        if not math.isfinite(rule_uses.sum()):
            return super().marginals()
        total = math.log(weight) - lift[-1]
        if not with_items:
            return Marginals(total, rule_uses, np.zeros((0, 3), np.int64), np.zeros(0), np.zeros(0))
        places, items = list_symbols(engine.tables, space.columns, outside.vectors, 0.0)
        used = space.columns.vectors[places] > 0
        places, items = places[used], items[used]
        inside, above = np.log(space.columns.vectors[places]), np.log(outside.vectors[places])
        inside -= lift[items[:, 2]] - lift[items[:, 1]]
        above += total + lift[items[:, 2]] - lift[items[:, 1]]
        return Marginals(total, rule_uses, self._as_items(items), inside, above)

    def _workspace(self) -> Workspace:
        return Workspace.of_this_thread(self._engine, self.lattice.length, self.memory_limit)

    def _root_place(self, space: Workspace) -> int:
        first, last = self._symbol_slots(space, 0)
        slots = first + np.flatnonzero(space.columns.owners[first:last] == self._root)
        return int(slots[0]) * LANES if len(slots) else -1

    def _symbol_slots(self, space: Workspace, block: int) -> tuple[int, int]:
        """The bounds of the symbols from a block's starts to the end of the sentence."""
        tables, length = self._engine.tables, self.lattice.length
        row = column_of(length, block, length) * tables.words
        return int(space.columns.ranks[row]), int(space.columns.ranks[row + tables.symbol_words])

    def _fill_plain(self, space: Workspace, threads: int) -> tuple[Arcs, Floats] | None:
        """Sum plain numbers, many times as fast as logarithms, or give None if they will not fit.

        Each position is scaled to keep the numbers near 1: the span from i to j is multiplied by
        `exp(lift[j] - lift[i])`. Returns the scaled arcs, and `lift`.
        """
        engine, length, arcs = self._engine, self.lattice.length, self._arcs
        if not 1 / SAFE < engine.weight_range[0] <= engine.weight_range[1] < SAFE:
            return None
        logs = arcs.weight + engine.word_peaks[arcs.terminal]
        peaks = np.full(length, -np.inf)
        np.maximum.at(peaks, self._starts, logs / (arcs.end - self._starts))
        rises = _USUAL_COST - np.where(peaks > -np.inf, peaks, 0.0)
        sample = (length - 1) // LANES - _SAMPLE_BLOCKS
        for block in [sample, 0] if sample > 0 else [0]:
            lift = np.append(0.0, np.cumsum(rises))
            scaled = logs + lift[arcs.end] - lift[self._starts]
            if (np.abs(scaled[scaled > -np.inf]) > math.log(SAFE)).any():
                return None
            plain = arcs._replace(weight=np.exp(scaled))
            is_safe = space.fill(
                SUM, engine.plain_weights, plain, _NO_BEAM, 1 if block else threads, block
            )
            if block:  # the end of a long sentence shows how fast the numbers drift
                first, last = self._symbol_slots(space, block)
                peak = space.columns.vectors[first * LANES : last * LANES : LANES].max(initial=0.0)
                rises -= math.log(peak) / (length - block * LANES) if 0 < peak < math.inf else 0.0
        return (plain, lift) if is_safe else None

    def _as_items(self, items: Ints) -> Ints:
        """From the engine's symbols and direction to the grammar's."""
        items[:, 0] = self._engine.symbols[items[:, 0]]
        if self._engine.mirrored:
            items[:, 1:] = self.lattice.length - items[:, :0:-1]
        return items


class PrunedChart(CykChart):
    """Prunes the search for the best trees. Sums and counts are those of the whole chart."""

    def __init__(self, engine: Engine, lattice: Lattice, size: int, threshold: float) -> None:
        super().__init__(engine, lattice)
        self._beam = Beam(min(size, 2**40), float(threshold), *engine.outside)

    def forest(self, k: int | None = None) -> Forest:
        size, threshold, *outside = self._beam
        for widening in (1, 2, 4) if k else ():
            forest = self._forest(
                k, BEST_PRUNED, Beam(size * widening**2, threshold * widening, *outside)
            )
            if len(forest.parts):
                return forest
        return super().forest(k)

    def exhaustive(self) -> Chart:
        chart = CykChart(self._engine, self.lattice)
        chart.threads, chart.memory_limit = self.threads, self.memory_limit
        return chart
