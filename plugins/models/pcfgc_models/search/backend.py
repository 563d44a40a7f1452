"""The backend and the chart of a model that scores a pruned forest."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pcfgc.arrays import Bools, Floats, Ints, sum_by
from pcfgc.plugin import CHART_NEEDS, Backend, Chart, Forest, Grammar, Lattice, Marginals
from pcfgc_models.search.pruned import Pruned, Sums
from pcfgc_models.search.pruning import Pruner
from pcfgc_models.search.unary_chains import lowest_visits


class Scored(NamedTuple):
    """A model's view of one sentence."""

    pruned: Pruned
    weights: Floats
    """A log weight for each way, in place of its rule's and its arc's. These rank the trees."""
    sums: Sums | None = None
    """The sentence's weight and the ways' posteriors, if they do not follow from `weights`."""
    notes: Callable[[], list[str]] = list
    """Gives lines for `parse -v`."""


class Rescoring(Backend):
    """Prunes by the grammar's posteriors, and leaves the rest to `rescore`."""

    needs = CHART_NEEDS
    exact = False

    threshold: float
    """The least posterior of a way that is kept. At 0, nothing is pruned."""

    def load(self, grammar: Grammar) -> Any:
        """Whatever `rescore` needs that is the same for every sentence."""
        return grammar

    def rescore(self, loaded: Any, pruned: Pruned, chart: Chart) -> Scored:
        """Scores a forest that has a tree. `chart` has the lattice, grammar and memory limit."""
        raise NotImplementedError

    def prepare(self, grammar: Grammar) -> "_Prepared":
        names = ["" if symbol.hidden else symbol.label for symbol in grammar.symbols]
        labels = np.unique(names, return_inverse=True)[1]
        return _Prepared(self, Pruner(grammar), self.load(grammar), labels)

    def chart(self, prepared: "_Prepared", lattice: Lattice) -> Chart:
        return _RescoredChart(prepared, lattice)


class _Prepared(NamedTuple):
    backend: Rescoring
    pruner: Pruner
    loaded: Any
    labels: Ints
    """A number for each symbol's label."""


class _RescoredChart(Chart):
    def __init__(self, prepared: _Prepared, lattice: Lattice) -> None:
        super().__init__(prepared.pruner.grammar, lattice)
        self._prepared = prepared

    @property
    def _scored(self) -> Scored:
        # Before Python 3.12, a `cached_property` would make other threads wait.
        if "scored" not in vars(self):
            backend, pruner, loaded, _ = self._prepared
            pruned = pruner.prune(self.lattice, backend.threshold, self.memory_limit)
            self.scored = (
                backend.rescore(loaded, pruned, self) if pruned else Scored(pruned, np.zeros(0))
            )
        return self.scored

    def _sums(self) -> Sums:
        return self._scored.sums or self._scored.pruned.sums(self._scored.weights)

    def forest(self, k: int | None = None) -> Forest:
        pruned, weights, *_ = self._scored
        if k == 1:
            pruned, ways = pruned.keep(pruned.best(weights))
            weights = weights[ways]
        return pruned.forest(self.grammar, self.lattice, weights)

    def total(self) -> float:
        return self._sums().total

    def marginals(self, wanted: Bools | None = None) -> Marginals:
        sums = self._sums()
        rule_uses = sum_by(self._scored.pruned.rules, sums.posteriors, len(self.grammar))
        return self._items(sums)._replace(rule_uses=rule_uses)

    def likely_items(self, groups: Ints, floor: float) -> Marginals:
        return self._items(self._sums())

    def _items(self, sums: Sums) -> Marginals:
        """A node's posterior stands for its inside weight, and the total for its outside weight."""
        pruned, (total, posteriors) = self._scored.pruned, sums
        labels = self._prepared.labels[pruned.items[:, 0]]
        visits = lowest_visits(pruned, posteriors, self.grammar.is_unit[pruned.rules], labels)
        used = np.flatnonzero(visits > 0)
        outside = np.full(len(used), total)
        return Marginals(total, np.zeros(0), pruned.items[used], np.log(visits[used]), outside)

    def notes(self) -> list[str]:
        return self._scored.notes()
