"""The backend of the neural model: the network's tags prune the chart, and its spans rescore it."""

from functools import partial
from typing import Any, ClassVar

import numpy as np
import torch
from attrs import define, field, frozen
from pcfgc_models.search import Pruned, Rescoring, Scored
from torch import Tensor

from pcfgc.plugin import Chart, Grammar, Lattice, LimitError, PcfgcError
from pcfgc_torch.parser.storage import Network

MOST_WORDS = 2_000

_TAG_BEAM = 7.0  # how far below a word's likeliest tag another may be, in nats
_GRAMMAR_SHARE, _SPAN_SHARE, _SPAN_BONUS = 0.2, 0.7, 0.3


@define(eq=False)
class _Tagged(Lattice):
    posts: Tensor = field(kw_only=True)


@frozen
class NeuralSearch(Rescoring):
    """A tree's score adds up its tags', its labelled spans' and a little of its rules'."""

    name: ClassVar[str] = "neural"

    network: Network = field(repr=False, eq=False)
    threshold: float = 1e-4

    def load(self, grammar: Grammar) -> Any:
        """By rule, the label that it scores. One right over itself is scored only once."""
        labels = np.pad(self.network.outputs.labels, (0, len(grammar.symbols)), constant_values=-1)
        is_repeat = grammar.is_unit & (labels[grammar.lhs] == labels[grammar.first_child])
        return np.where(is_repeat, -1, labels[grammar.lhs]), is_repeat & (labels[grammar.lhs] >= 0)

    def chart(self, prepared: Any, lattice: Lattice) -> Chart:
        (encoder, classifier, outputs), length = self.network, lattice.length
        if length > MOST_WORDS:
            raise LimitError(
                f"the sentence is past the neural model's limit of {MOST_WORDS:,} words"
            )
        if not np.array_equal(lattice.starts, np.arange(length)):
            raise PcfgcError("the neural model parses a row of words, and not a lattice")
        if not length:
            return super().chart(prepared, lattice)
        with torch.inference_mode():
            tags, posts = classifier(encoder([lattice.texts])[0][None])
        weights = tags[0].double().numpy()
        starts, chosen = np.nonzero(weights >= weights.max(1, keepdims=True) - _TAG_BEAM)
        texts = [lattice.texts[start] for start in starts.tolist()]
        starts = starts.copy()
        arcs = starts, starts + 1, outputs.tags[chosen], weights[starts, chosen], texts
        chart = super().chart(prepared, _Tagged(length, *arcs, posts=posts))
        # For `mbr`: brackets chosen one by one are no better, and may break the grammar's rules.
        vars(chart)["decode"] = partial(chart.forest, 1)
        return chart

    def rescore(self, loaded: Any, pruned: Pruned, chart: Chart) -> Scored:
        (labels, is_repeat), lattice = loaded, chart.lattice
        assert isinstance(lattice, _Tagged)
        ways, width = np.flatnonzero(labels[pruned.rules] >= 0), lattice.length + 1
        _, starts, ends = pruned.items[pruned.parents[ways]].T
        spans, rows = np.unique(starts * width + ends, return_inverse=True)
        odds = self.network.classifier.spans(
            lattice.posts, *map(torch.tensor, divmod(spans, width))
        )
        shares = np.where(is_repeat, 1.0, _GRAMMAR_SHARE)
        weights = (chart.grammar.weights * shares)[pruned.rules] + pruned.arc_weights(lattice)
        weights[ways] += (
            _SPAN_SHARE * odds[0].numpy()[rows, labels[pruned.rules[ways]]] + _SPAN_BONUS
        )
        return Scored(pruned, weights)
