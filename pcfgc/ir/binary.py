"""A grammar in binary form as columns of small numbers, which is how chart parsers read it."""

import numpy as np

from pcfgc.arrays import Ints, marked
from pcfgc.ir.grammar import Grammar


class BinaryView:
    """For rules `A -> B C`, `A -> B` and `A -> terminal`, and perhaps an empty one for the start.

    The nonterminals in use are renumbered from 0, a unit rule's child before its parent. `ranks`, a
    number for each symbol to sort by, asks for another such order.
    """

    def __init__(self, grammar: Grammar, ranks: Ints | None = None) -> None:
        size = len(grammar.symbols)
        is_used = marked(np.concatenate([grammar.lhs, grammar.rhs, [grammar.start]]), size)
        used = np.flatnonzero(is_used & ~grammar.is_terminal)
        ranks = grammar.analysis.unit_components[1] if ranks is None else ranks
        self.grammar = grammar
        self.symbols = used[np.argsort(ranks[used], kind="stable")]
        """The grammar's number for each new number."""
        self.local = local = np.full(size, -1)
        """The new number for each of the grammar's symbols, or -1."""
        local[self.symbols] = np.arange(len(used))
        self.size, self.start = len(used), int(local[grammar.start])

        is_pair, is_live = grammar.arity == 2, grammar.weights > -np.inf
        self.parent = local[grammar.lhs]
        """By rule, as are `left` and `right`. Those are -1 where there is no such nonterminal."""
        self.left = np.where(grammar.arity > 0, local[grammar.first_child], -1)
        self.right = np.full(len(grammar), -1)
        self.right[is_pair] = local[grammar.rhs[grammar.offsets[:-1][is_pair] + 1]]
        self.words = np.flatnonzero(is_live & grammar.is_lexical)
        """The lexical rules whose weight is above zero; `units` and `pairs` are the other kinds."""
        self.units = np.flatnonzero(is_live & grammar.is_unit)
        self.pairs = np.flatnonzero(is_live & is_pair)
