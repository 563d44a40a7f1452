"""A grammar as the kernels want it."""

import math
from functools import cached_property

import numpy as np

from pcfgc.arrays import Floats, group_by
from pcfgc.kernels.per_thread import PerThread
from pcfgc.plugin import BinaryView, Grammar
from pcfgc_earley.layout import Tables, Weights

SECONDS_A_STEP = 1e-8
LEAD = 3
"""How many times cheaper than its rival Earley must be, to go on with a bid."""
_SHORTEST_BID = 48


class Engine:
    """Symbols have the numbers that `view` gives them."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.latest = PerThread()
        """Each thread's scratch, and its last sets, which the next query probably wants too."""
        self.last_size = (1, 4)
        """The last sentence's length and rows, from which to guess the room for the next."""
        self.inner_rules = int((~grammar.is_lexical).sum())

    def least_cost(self, length: int) -> float:
        steps = length * self.inner_rules / 4
        return steps * SECONDS_A_STEP * LEAD if length >= _SHORTEST_BID else math.inf

    @cached_property
    def view(self) -> BinaryView:
        return BinaryView(self.grammar)

    @cached_property
    def tables(self) -> Tables:
        grammar, view, count = self.grammar, self.view, self.view.size
        word_first, order = group_by(grammar.first_child[view.words], len(grammar.symbols))
        words, rules = view.words[order], np.append(view.units, view.pairs)
        rule_first, order = group_by(view.left[rules], count)
        rules = rules[order]
        parents, seconds = view.parent[rules], view.right[rules]
        children = np.stack([view.left[rules], seconds])
        units, pairs = np.flatnonzero(seconds < 0), np.flatnonzero(seconds >= 0)
        unit_first, order = group_by(parents[units], count)
        return Tables(
            count,
            view.start,
            word_first,
            view.parent[words],
            words,
            rule_first.astype(np.uint32),
            parents.astype(np.uint32),
            children.astype(np.int32),
            np.unique(seconds * count + parents, return_inverse=True)[1].astype(np.uint32),
            rules,
            unit_first,
            units[order],
            group_by(parents[pairs], count)[0],
            np.stack([pairs[np.lexsort((side[pairs], parents[pairs]))] for side in children]),
        )

    def _weights(self, by_rule: Floats) -> Weights:
        return Weights(by_rule[self.tables.word_id], by_rule[self.tables.rule_id])

    @cached_property
    def best_weights(self) -> Weights:
        return self._weights(self.grammar.best_weights)

    @cached_property
    def sum_weights(self) -> Weights:
        return self._weights(self.grammar.weights)
