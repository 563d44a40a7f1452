"""Split-merge EM on gold trees (Petrov, Barrett, Thibaux and Klein, 2006).

Each cycle splits every state in two, runs EM, and merges back the splits that gain least.
An iteration takes time in proportion to the treebank's nodes times the cube of the states.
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

_NOISE = 0.9  # how far the halves of a split state start apart, as a share of each weight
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
        self.unsplit = Refinement(layout, layout.unpacked(np.exp(grammar.weights)[shape.order]))

    def cycle(
        self, latent: Refinement, random: np.random.Generator, stop: Event
    ) -> tuple[Refinement, float]:
        """The next grammar and the trees' log-likelihood; of no use once `stop` is set."""
        latent = self._split(latent, random)
        iterations = min(max(_WORK // len(self._trees), _ITERATIONS), _MOST_ITERATIONS)
        latent = self._merge(latent, self._em(latent, iterations, stop))
        return latent, float(
            self._em(latent, _ITERATIONS_AFTER_MERGE, stop).scales[self._cuts[1:] - 1].sum()
        )

    def _em(self, latent: Refinement, iterations: int, stop: Event) -> Chart:
        layout, weights = latent
        chart = empty_chart(self._trees, layout)
        counts, extra = layout.zeros(), np.zeros(len(self._trees))
        for _ in range(iterations):
            counts[:] = 0.0
            fill(chart, weights, extra, self._cuts, counts)
            if stop.is_set():
                break
            self._estimator.update(layout, weights, counts)
        return chart

    def _split(self, latent: Refinement, random: np.random.Generator) -> Refinement:
        """State s becomes 2s and 2s + 1, but for the start's and those of symbols seen once."""
        (old, before), shape = latent, self._shape
        parts = 1 + (np.append(np.diff(self._first), 0) > 1)
        parts[shape.start] = 1
        new = Layout(shape, old.states * parts)
        weights = new.zeros()
        for symbol in shape.symbols:
            rules, b, c = new.row_states(symbol)
            left, right = parts[shape.left[rules]], parts[shape.right[rules]]
            rows = old.rows_of(rules, b // left, c // right)
            own = np.repeat(old.matrix(before, symbol)[rows], parts[symbol], 1)
            own *= random.uniform(1 - _NOISE, 1 + _NOISE, own.shape) / (left * right)[:, None]
            new.matrix(weights, symbol)[:] = own / own.sum(0)
        return Refinement(new, weights)

    def _merge(self, latent: Refinement, chart: Chart) -> Refinement:
        (old, before), shape = latent, self._shape
        split = np.flatnonzero(old.states > 1).tolist()
        if not split:
            return latent
        losses, shares = zip(*(self._losses(symbol, old, chart) for symbol in split), strict=True)
        bar = np.quantile(np.concatenate(losses), _MERGED)
        states, first = old.states.copy(), offsets_of(old.states)
        # For each old state: the new one, and how much of the new one it makes up.
        target, part = np.zeros(first[-1], np.int64), np.ones(first[-1])
        for symbol, loss, share in zip(split, losses, shares, strict=True):
            stays, own = (loss > bar)[:, None], slice(first[symbol], first[symbol + 1])
            target[own] = np.cumsum(stays | [True, False]) - 1
            part[own] = np.where(stays, 1.0, share).ravel()
            states[symbol] = len(loss) + stays.sum()
        new = Layout(shape, states)
        weights = new.zeros()
        for symbol in shape.symbols:
            rules, b, c = old.row_states(symbol)
            b, c = target[first[shape.left[rules]] + b], target[first[shape.right[rules]] + c]
            rows, merged = new.rows_of(rules, b, c), new.matrix(weights, symbol)
            for state, column in enumerate(old.matrix(before, symbol).T, first[symbol]):
                merged[:, target[state]] += part[state] * np.bincount(rows, column, len(merged))
        return Refinement(new, weights)

    def _losses(self, symbol: int, layout: Layout, chart: Chart) -> tuple[Floats, Floats]:
        """For each pair: the log-likelihood that merging costs, and each one's share."""
        nodes = self._nodes[self._first[symbol] : self._first[symbol + 1]]
        places = chart.slots[nodes, None] * LANES + np.arange(layout.states[symbol])
        places = places.reshape(len(nodes), -1, 2)
        inside, outside = chart.inside[places], chart.outside[places]
        posteriors = inside * outside
        shares = posteriors.sum(0) + _TINY
        shares /= shares.sum(1, keepdims=True)
        remains = 1 - posteriors.sum(2) + (inside * shares).sum(2) * outside.sum(2)
        return -np.log(np.maximum(remains, _TINY)).sum(0), shares
