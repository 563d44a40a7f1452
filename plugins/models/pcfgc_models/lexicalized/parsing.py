"""Parsing with the lexicalized model, and the word pairs behind a tree."""

from typing import Any, Self

import numpy as np
from attrs import frozen

from pcfgc.arrays import Floats, Ints, ints, sum_by
from pcfgc.plugin import Chart, Grammar, Kind
from pcfgc_models.lexicalized.backoff import Estimates
from pcfgc_models.lexicalized.events import OBJECT, WORD, Lexicon
from pcfgc_models.lexicalized.search import HEADLESS, Job, Symbols, lexicalize
from pcfgc_models.search import Pruned, Rescoring, Scored
from pcfgc_models.stored import Stored

EVENTS_A_WAY = 12
"""The most that one way of one tree can have."""

_MOST_PAIRS, _LEAST_GAIN = 8, 1.1


@frozen(eq=False)
class LexicalizedSearch(Rescoring):
    """Scores the pruned chart with head words."""

    name = "lexicalized"

    threshold: float
    job: Job

    @classmethod
    def of(cls, grammar: Grammar) -> Self:
        stored, size = Stored(grammar), (len(grammar.symbols),)
        ranks = stored.whole("ranks", (None, None), 0, 2**31)
        categories = stored.whole("categories", size, 0, min(ranks.shape) - 1)
        symbols = Symbols(stored.whole("kinds", size, 0, HEADLESS), categories, ranks)
        keys = stored.whole("keys", (None,), 0, 2**62)
        known = Estimates.of(keys, stored.fractions("values", len(keys)))
        return cls(stored.prune, Job(known, lexicon_of(grammar, symbols), symbols))

    def rescore(self, loaded: Any, pruned: Pruned, chart: Chart) -> Scored:
        fine, weights, ways = self._search(self.job, pruned, chart, strict=True)
        if fine.items[-1, 0] != chart.grammar.start:  # each tree has a head that the rules forbid
            fine, weights, ways = self._search(self.job, pruned, chart, strict=False)

        def notes() -> list[str]:
            best = np.zeros(len(pruned), bool)
            best[ways[fine.best(weights)]] = True
            return self._word_pairs(pruned.keep(best)[0], chart)

        return Scored(fine, weights, None, notes)

    def _search(
        self, job: Job, pruned: Pruned, chart: Chart, strict: bool
    ) -> tuple[Pruned, Floats, Ints]:
        weights, cuts = pruned.weights(chart.grammar, chart.lattice), ints([len(pruned.items)])
        return lexicalize(job, pruned, weights, cuts, strict, chart.memory_limit)

    def _word_pairs(self, tree: Pruned, chart: Chart) -> list[str]:
        """The words that are most helped by the word that they depend on."""
        known = self.job.known.listing(EVENTS_A_WAY * len(tree))
        self._search(self.job._replace(known=known), tree, chart, strict=False)
        words = self.job.lexicon.words[tree.rules]
        texts = {
            word: chart.lattice.texts[arc]
            for word, arc in zip(words.tolist(), tree.arcs.tolist(), strict=True)
            if arc >= 0
        }
        pairs, count = {}, known.count[0]
        for row, (whole, last) in zip(
            known.events[:count].tolist(), known.gains.tolist(), strict=False
        ):
            kind, outcome, *context = row
            if kind == WORD and context[3] in texts:
                pairs[f"{texts[context[3]]} -> {texts[outcome]}"] = last
            elif kind == OBJECT:
                inner = texts[outcome // self.job.lexicon.categories]
                pairs[f"{texts[context[2]]} -> {texts[context[0]]} -> {inner}"] = whole
        ranked = sorted(pairs.items(), key=lambda pair: -pair[1])[:_MOST_PAIRS]
        return [
            f"{pair}: {gain:.1f} times as likely" for pair, gain in ranked if gain >= _LEAST_GAIN
        ]


def lexicon_of(grammar: Grammar, symbols: Symbols) -> Lexicon:
    terminals, folded = grammar.names(Kind.WORD), np.arange(len(grammar.symbols))
    folded[list(terminals.values())] = [terminals.get(w.lower(), t) for w, t in terminals.items()]
    words, count = folded[grammar.first_child], len(symbols.ranks)
    pairs, pair = np.unique(grammar.lhs * len(folded) + words, return_inverse=True)
    chances = sum_by(pair, np.exp(grammar.weights), len(pairs))[pair]
    return Lexicon(count, symbols.categories[grammar.lhs], words, chances)
