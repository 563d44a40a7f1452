"""Split-merge EM on gold trees (Petrov, Barrett, Thibaux and Klein, 2006).

Each cycle splits every state in two, runs EM, and merges back the splits that gain least.
An iteration takes time in proportion to the treebank's nodes times the square of the states.
"""

from threading import Event

import numpy as np

from pcfgc.arrays import Floats, floats, group_by, offsets_of
from pcfgc.kernels.simd import LANES
from pcfgc.treebank import Binarized
from pcfgc_models.latent.estimation import Estimator
from pcfgc_models.latent.inside_outside import Chart, empty_chart, fill
from pcfgc_models.latent.tensors import Layout, Refinement, Shape
from pcfgc_models.search import gold_forest

_NOISE = 0.3  # the variance of the random factors that set a split state's halves apart
_ITERATIONS, _ITERATIONS_AFTER_MERGE = 15, 5
_MOST_ITERATIONS, _WORK = 100, 1_000_000  # few nodes take longer to tell two halves apart
_MERGED = 0.5
_TINY = 1e-100


class SplitMerge:
    """It may train several grammars at once, on threads."""

    def __init__(self, treebank: Binarized) -> None:
        grammar, rules = treebank.grammar, treebank.rules
        self._shape = shape = Shape(grammar)
        self._estimator = Estimator(
            grammar, shape, floats(np.bincount(rules, minlength=len(grammar)))
        )
        self._trees, self._cuts = gold_forest(treebank)
        self._first, nodes = group_by(grammar.lhs[rules], shape.size)
        self._nodes = nodes + 1
        layout = Layout(shape, np.ones(shape.size + 1, np.int64))
        self.unsplit = Refinement(layout, layout.zeros())
        for symbol in shape.symbols:
            rows = layout.row_states(symbol)
            logs = np.where(rows.is_second, 0.0, grammar.weights[rows.rules])
            layout.matrix(self.unsplit.weights, symbol)[:, 0] = np.exp(logs)

    def cycle(
        self, latent: Refinement, random: np.random.Generator, stop: Event
    ) -> tuple[Refinement, float]:
        """The next grammar and the trees' log-likelihood; of no use once `stop` is set."""
        latent = self._split(latent, random)
        iterations = min(max(_WORK // len(self._trees), _ITERATIONS), _MOST_ITERATIONS)
        latent = self._merge(latent.layout, *self._em(latent, iterations, stop))
        chart, _ = self._em(latent, _ITERATIONS_AFTER_MERGE, stop)
        return latent, float(chart.scales[self._cuts[1:] - 1].sum())

    def _em(self, latent: Refinement, iterations: int, stop: Event) -> tuple[Chart, Floats]:
        """Changes the weights in place. Returns the last chart and its expected counts."""
        layout, weights = latent
        chart = empty_chart(self._trees, layout)
        counts, extra = layout.zeros(), np.zeros(len(self._trees))
        for _ in range(iterations):
            counts[:] = 0.0
            fill(chart, weights, extra, self._cuts, counts)
            counts *= weights
            if stop.is_set():
                break
            self._estimator.update(layout, counts, weights)
        return chart, counts

    def _split(self, latent: Refinement, random: np.random.Generator) -> Refinement:
        """State s becomes 2s and 2s + 1, but for the start's and those of symbols seen once."""
        (old, before), shape = latent, self._shape
        parts = 1 + (np.append(np.diff(self._first), 0) > 1)
        parts[shape.start] = 1
        new = Layout(shape, old.states * parts)
        weights = new.zeros()
        for symbol in shape.symbols:
            rules, is_second, children, states = new.row_states(symbol)
            rows = old.rows_of(rules, is_second, states // parts[children])
            own = np.repeat(old.matrix(before, symbol)[rows], parts[symbol], 1)
            noise = random.gamma(1 / _NOISE, _NOISE, own.shape)
            new.matrix(weights, symbol)[:] = own * noise / parts[children, None]
        return Refinement(new, weights)

    def _merge(self, old: Layout, chart: Chart, before: Floats) -> Refinement:
        """Adds up the counts of the pairs whose merging loses least."""
        states, first = old.states.copy(), offsets_of(old.states)
        target = np.zeros(first[-1], np.int64)
        losses = {own: self._losses(own, old, chart) for own in np.flatnonzero(states > 1).tolist()}
        bar = np.quantile(np.concatenate(list(losses.values())), _MERGED) if losses else 0.0
        for symbol, loss in losses.items():
            is_new = (loss > bar)[:, None] | [True, False]
            target[first[symbol] : first[symbol + 1]] = np.cumsum(is_new) - 1
            states[symbol] = is_new.sum()
        new = Layout(self._shape, states)
        counts, weights = new.zeros(), new.zeros()
        for symbol in self._shape.symbols:
            rules, is_second, children, below = old.row_states(symbol)
            rows = new.rows_of(rules, is_second, target[first[children] + below])
            merged = new.matrix(counts, symbol)
            for state, column in enumerate(old.matrix(before, symbol).T, first[symbol]):
                merged[:, target[state]] += np.bincount(rows, column, len(merged))
        self._estimator.update(new, counts, weights)
        return Refinement(new, weights)

    def _losses(self, symbol: int, layout: Layout, chart: Chart) -> Floats:
        """For each pair of states, about how much log-likelihood their merging would cost."""
        nodes = self._nodes[self._first[symbol] : self._first[symbol + 1]]
        places = chart.slots[nodes, None] * LANES + np.arange(layout.states[symbol])
        places = places.reshape(len(nodes), -1, 2)
        inside, outside = chart.inside[places], chart.outside[places]
        posteriors = inside * outside
        shares = posteriors.sum(0) + _TINY
        shares /= shares.sum(1, keepdims=True)
        remains = 1 - posteriors.sum(2) + (inside * shares).sum(2) * outside.sum(2)
        return floats(-np.log(np.maximum(remains, _TINY)).sum(0))
