"""The M step: smoothed weights from expected counts, in time linear in the number of weights.

A treebank has few uses of most rules and words. So a child's states lean towards what they are in
that rule under any state of the parent, and those towards what they are anywhere. A word's states
lean towards those of the rare words in its class.
Last, as in Petrov et al. (2006), the states of one symbol lean towards their mean.
"""

from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats
from pcfgc.kernels import Buffer, Kernel
from pcfgc.plugin import Grammar, Kind, most_specific
from pcfgc_models.latent.tensors import Layout, Shape

_RARE = 2


class Priors(NamedTuple):
    """How many uses each thing that is leant on is worth; then, two shares."""

    rule: float
    any_parent: float
    anywhere: float
    word_class: float
    any_class: float
    phrase_mean: float
    tag_mean: float


PRIORS = Priors(1.0, 3.0, 5.0, 10.0, 20.0, 0.01, 0.05)
_USUAL_NOVELTY = 0.05  # the share of words seen once, below which there is less need to smooth
_LEAST_NEED = 0.2


class _Phrase(NamedTuple):
    """For each rule of one symbol."""

    chances: Buffer
    children: Buffer  # two columns; a missing child has no states


class _Tag(NamedTuple):
    """For each rule of one symbol. Groups are numbered from 0."""

    chances: Buffer
    spellings: Buffer  # the group of words that differ only in case
    classes: Buffer  # the group of a class of unknown words, and of the words that it would hold
    is_rare: Buffer


class Estimator:
    def __init__(self, grammar: Grammar, shape: Shape, uses: Floats) -> None:
        """`uses` says how often the trees use each rule."""
        words, classes = grammar.names(Kind.WORD), grammar.names(Kind.CLASS)
        groups = np.tile(np.arange(shape.size), (2, 1))
        for word, terminal in words.items():
            groups[0, terminal] = words.get(word.lower(), terminal)
            groups[1, terminal] = classes.get(most_specific(word, words, classes) or "", terminal)
        totals = np.bincount(grammar.first_child, uses * grammar.is_lexical, shape.size)
        is_rare, novelty = totals <= _RARE, np.sum(totals == 1) / totals.sum()
        need = float(np.clip(novelty / _USUAL_NOVELTY, _LEAST_NEED, 1))
        self._priors = Priors(*(need * own for own in PRIORS))
        self._symbols: dict[int, _Phrase | _Tag] = {}
        for symbol in shape.symbols:
            rules = shape.rules(symbol)
            chances, below = np.exp(grammar.weights[rules]), grammar.first_child[rules]
            if grammar.is_lexical[rules[0]]:
                spellings, alike = (np.unique(own[below], return_inverse=True)[1] for own in groups)
                self._symbols[symbol] = _Tag(chances, spellings, alike, is_rare[below])
            else:
                children = np.stack([shape.left[rules], shape.right[rules]], 1)
                self._symbols[symbol] = _Phrase(chances, children)

    def update(self, layout: Layout, counts: Floats, weights: Floats) -> None:
        """Writes the weights for these expected counts."""
        states, most = layout.states, int(layout.states.max())
        visits, rows = np.zeros((len(self._symbols), most)), np.zeros(len(states), np.int64)
        rows[list(self._symbols)], sizes = np.arange(len(visits)), np.append(states[:-1], 0)
        for row, symbol in enumerate(self._symbols):
            seen = layout.matrix(counts, symbol)
            visits[row, : states[symbol]] = (
                np.einsum("r,ra->a", layout.is_first[symbol], seen) + 1e-9
            )
        shares = visits / visits.sum(1, keepdims=True)
        for row, (symbol, rules) in enumerate(self._symbols.items()):
            own, seen = layout.padded(weights, symbol), layout.padded(counts, symbol)
            job = own, seen, visits[row, : states[symbol]], self._priors
            if isinstance(rules, _Tag):
                pools = np.zeros((2, len(own) + 1, states[symbol]))
                _WORDS(10 * own.size, *job, rules, pools, np.zeros((2, most)))
            else:
                below = sizes[rules.children], rows[rules.children], shares
                _PHRASES(10 * own.size, *job, rules.chances, *below, np.empty(most))


def _phrases(
    weights: Buffer, counts: Buffer, visits: Buffer, priors: Priors, chances: Buffer,
    sizes: Buffer, children: Buffer, shares: Buffer, uses: Buffer,
) -> None:  # fmt: skip
    """The parent's states are a, and a child's b."""
    states, row = len(visits), 0
    for rule in range(len(chances)):
        total = 0.0
        for a in range(states):
            uses[a] = 0.0
            for b in range(sizes[rule, 0]):
                uses[a] += counts[row + b, a]
            total += uses[a]
        for side in range(2):
            for b in range(sizes[rule, side]):
                count = priors.anywhere * shares[children[rule, side], b]
                for a in range(states):
                    count += counts[row, a]
                prior = priors.any_parent * count / (total + priors.anywhere)
                for a in range(states):
                    weights[row, a] = (counts[row, a] + prior) / (uses[a] + priors.any_parent)
                    if side == 0:
                        own = uses[a] + priors.rule * chances[rule]
                        weights[row, a] *= own / (visits[a] + priors.rule)
                _towards_mean(weights, row, states, priors.phrase_mean)
                row += 1


def _words(
    weights: Buffer, counts: Buffer, visits: Buffer, priors: Priors,
    tag: _Tag, pools: Buffer, sums: Buffer,
) -> None:  # fmt: skip
    """A word's weight is the small grammar's, times how much it favours the state."""
    states, words, uses = len(visits), len(tag.chances), 0.0
    for word in range(words):
        for a in range(states):
            pools[0, tag.spellings[word], a] += counts[word, a]
            if tag.is_rare[word]:
                pools[1, tag.classes[word], a] += counts[word, a]
                pools[1, words, a] += counts[word, a]
    for a in range(states):
        uses += visits[a]
    for a in range(states):
        sums[0, a] = visits[a] / uses
    _blend(pools, 1, words, states, 1.0, sums, 0, 0)
    for word in range(words):
        _blend(pools, 1, tag.classes[word], states, priors.any_class, sums, 0, 1)
        _blend(pools, 0, tag.spellings[word], states, priors.word_class, sums, 1, 1)
        for a in range(states):
            weights[word, a] = tag.chances[word] * sums[1, a]
    for a in range(states):
        sums[0, a] = 0.0
    for word in range(words):
        for a in range(states):
            sums[0, a] += weights[word, a]
    for word in range(words):
        for a in range(states):
            weights[word, a] /= sums[0, a]
        _towards_mean(weights, word, states, priors.tag_mean)


def _blend(
    pools: Buffer, kind: int, group: int, states: int,
    worth: float, sums: Buffer, prior: int, found: int,
) -> None:  # fmt: skip
    """Row `found` of `sums` gets a group's shares of the states, leaning on row `prior`."""
    total = worth
    for a in range(states):
        total += pools[kind, group, a]
    for a in range(states):
        sums[found, a] = (pools[kind, group, a] + worth * sums[prior, a]) / total


def _towards_mean(weights: Buffer, row: int, states: int, share: float) -> None:
    total = 0.0
    for a in range(states):
        total += weights[row, a]
    for a in range(states):
        weights[row, a] = (1 - share) * weights[row, a] + share * total / states


_PHRASES, _WORDS = Kernel(_phrases, wraps=False), Kernel(_words, wraps=False)
