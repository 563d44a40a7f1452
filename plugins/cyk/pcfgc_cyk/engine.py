"""A grammar as the kernels want it."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcfgc.arrays import Floats, Ints, distinct, floats, group_by, marked, max_by, row_of
from pcfgc.hypergraph import Count, reachable
from pcfgc.kernels.per_thread import PerThread
from pcfgc.plugin import BinaryView, Grammar
from pcfgc_cyk.estimates import Estimates, as_singles, estimate
from pcfgc_cyk.layout import WORD, Numbers, Tables
from pcfgc_cyk.quantizer import Quantizer
from pcfgc_cyk.semirings import EXACT, SAFE
from pcfgc_cyk.ways import Downward


class Engine:
    """Symbols have the numbers that `view` gives them.

    A grammar that branches to the right has fewer hooks seen in a mirror, and is parsed so.
    """

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.loans = PerThread()
        self.spare_workspaces: list[Any] = []
        self.room = 4
        """For each token, the room that best derivations have needed so far."""
        size, units = len(grammar.symbols), grammar.is_unit
        pairs = np.flatnonzero((grammar.arity == 2) & (grammar.weights > -np.inf))
        is_wide = marked(grammar.lhs[pairs], size)
        is_wide = reachable(is_wide, grammar.first_child[units], grammar.lhs[units])
        sides = [grammar.rhs[grammar.offsets[pairs] + side] for side in (0, 1)]
        mirror, straight = (
            len(distinct((grammar.lhs[pairs] * size + side)[is_wide[side]])) for side in sides
        )
        self.mirrored = mirror < straight
        self.wide_hooks = min(mirror, straight)
        if self.mirrored:
            sides.reverse()

        inner = distinct(np.concatenate([sides[1], grammar.first_child[units], [grammar.start]]))
        inner = inner[np.lexsort((grammar.analysis.unit_components[1][inner], is_wide[inner]))]
        ranks = np.full(size, 2 * size)
        ranks[inner] = np.arange(len(inner))
        # The other symbols follow their right children, so that completing writes to neighbours.
        np.minimum.at(ranks, grammar.lhs[pairs], size + ranks[sides[1]])
        self.view = view = BinaryView(grammar, ranks)
        count, is_wide = view.size, is_wide[view.symbols]
        parents, lefts, rights = view.parent[pairs], view.local[sides[0]], view.local[sides[1]]

        symbol_words = -(-count // WORD)
        base = symbol_words * WORD
        hooks, hook_of = np.unique(rights * count + parents, return_inverse=True)
        hook_rights, hook_parents = np.divmod(hooks, count)
        self.entries = count + len(hooks)
        self.most_hooks = int(np.bincount(hook_parents, minlength=1).max())
        pair_first, order = group_by(np.where(is_wide[rights], lefts, count + rights), 2 * count)
        # Neighbours with the same hook would each wait for the store of the one before.
        order = order[np.lexsort((lefts[order], row_of(pair_first)))]
        pair_hook = base + hook_of[order]
        word_first, word_order = group_by(grammar.first_child[view.words], size)
        unit_first, unit_order = group_by(view.left[view.units], count)
        self.ids = ids = Numbers(view.words[word_order], view.units[unit_order], pairs[order])
        self.tables = Tables(
            int((~is_wide[: len(inner)]).sum()),
            len(inner),
            symbol_words,
            symbol_words + -(-len(hooks) // WORD) + 1,  # the last word is empty: it ends the column
            len(distinct(rights)) + 1,
            _small(np.concatenate([np.arange(base), hook_parents])),
            _small(np.concatenate([np.zeros(base, np.int64), hook_rights])),
            _small(base + group_by(hook_rights, len(inner))[0]),
            _small(word_first),
            _small(view.parent[ids.word]),
            _small(unit_first),
            _small(view.left[ids.unit]),
            _small(view.parent[ids.unit]),
            is_wide,
            _small(pair_first[: count + 1]),
            _small(pair_first[count:]),
            _small(lefts[order]),
            _small(pair_hook),
        )
        units_first, units_down = group_by(view.parent[ids.unit], count)
        hooks_first, hooks_down = group_by(hook_parents, count)
        self.down = Downward(
            self.mirrored,
            units_first,
            units_down,
            hooks_first,
            base + hooks_down,
            *group_by(pair_hook, base + len(hooks)),
            ids,
        )

    def _numbers(self, by_rule: Floats) -> Numbers:
        return Numbers(*(by_rule[ids] for ids in self.ids))

    @cached_property
    def rule_weights(self) -> Floats:
        return self.grammar.best_weights.copy()  # kernels are compiled for arrays they may write

    @cached_property
    def best_weights(self) -> Numbers:
        return self._numbers(self.rule_weights)

    @cached_property
    def single_weights(self) -> Numbers:
        return Numbers(*map(as_singles, self.best_weights))

    @cached_property
    def quantizer(self) -> Quantizer:
        terminals = self.grammar.first_child[self.ids.word]
        return Quantizer(self.best_weights, terminals, len(self.grammar.symbols))

    @cached_property
    def log_weights(self) -> Numbers:
        return self._numbers(self.grammar.weights)

    @cached_property
    def counts(self) -> Numbers:
        """The source derivations behind each rule, up to `EXACT`."""
        return self._numbers(floats([min(count, EXACT) for count in self.grammar.counts]))

    @cached_property
    def distinct_counts(self) -> tuple[list[Count], Numbers]:
        """The numbers of source derivations that occur, and which of them each rule has."""
        places: dict[Count, int] = {}
        kinds = [places.setdefault(count, len(places)) for count in self.grammar.counts]
        return list(places), self._numbers(np.array(kinds))

    @cached_property
    def word_peaks(self) -> Floats:
        """For each terminal, the greatest log weight of a rule for it."""
        terminals = self.grammar.first_child[self.ids.word]
        return max_by(terminals, self.log_weights.word, len(self.grammar.symbols))

    @cached_property
    def plain_weights(self) -> Numbers:
        """Not logarithms. A lexical rule's is over its terminal's peak, which the arc carries."""
        word, unit, pair = self.log_weights
        word = word - self.word_peaks[self.grammar.first_child[self.ids.word]]
        with np.errstate(over="ignore"):
            return Numbers(*(np.maximum(np.exp(logs), 1 / SAFE) for logs in (word, unit, pair)))

    @cached_property
    def heaviest_weight(self) -> float:
        return max(float(weights.max(initial=1.0)) for weights in self.plain_weights)

    @cached_property
    def has_raised_weights(self) -> bool:
        return any((weights <= 1 / SAFE).any() for weights in self.plain_weights)

    @cached_property
    def estimates(self) -> Estimates:
        return estimate(self)


def _small(values: Ints) -> NDArray[np.uint32]:
    """Half the cache space, and as indices they need no check for a minus sign."""
    return values.astype(np.uint32)
