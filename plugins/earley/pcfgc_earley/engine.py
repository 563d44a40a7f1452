"""A grammar as the kernels want it."""

import math
from functools import cached_property

import numpy as np

from pcfgc.arrays import Floats, Ints, group_by
from pcfgc.kernels.per_thread import PerThread
from pcfgc.plugin import Grammar
from pcfgc_earley.layout import Tables, Weights

SECONDS_A_STEP = 1e-8
LEAD = 3
"""How many times cheaper than its rival Earley must be, to go on with a bid."""
_SHORTEST_BID = 48


class Engine:
    """Symbols are renumbered: `symbols` leads to the grammar's numbers, and `local` back."""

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
    def symbols(self) -> Ints:
        grammar = self.grammar
        nonterminals = np.flatnonzero(~grammar.is_terminal)
        return nonterminals[
            np.argsort(grammar.analysis.unit_components[1][nonterminals], kind="stable")
        ]

    @cached_property
    def local(self) -> Ints:
        local = np.full(len(self.grammar.symbols), -1)
        local[self.symbols] = np.arange(len(self.symbols))
        return local

    @cached_property
    def tables(self) -> Tables:
        grammar, local, count = self.grammar, self.local, len(self.symbols)
        live = (grammar.weights > -np.inf) & (grammar.arity > 0)
        words, rules = (
            np.flatnonzero(live & grammar.is_lexical),
            np.flatnonzero(live & ~grammar.is_lexical),
        )
        word_first, order = group_by(grammar.first_child[words], len(grammar.symbols))
        words = words[order]
        rules = rules[np.argsort(grammar.arity[rules], kind="stable")]
        rule_first, order = group_by(local[grammar.first_child[rules]], count)
        rules = rules[order]
        parents, is_pair = local[grammar.lhs[rules]], grammar.arity[rules] == 2
        seconds = np.where(is_pair, local[grammar.rhs[grammar.offsets[rules + 1] - 1]], -1)
        children = np.stack([local[grammar.first_child[rules]], seconds])
        units, pairs = np.flatnonzero(~is_pair), np.flatnonzero(is_pair)
        unit_first, order = group_by(parents[units], count)
        return Tables(
            count,
            int(local[grammar.start]),
            word_first,
            local[grammar.lhs[words]],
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
