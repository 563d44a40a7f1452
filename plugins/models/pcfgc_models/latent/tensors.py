"""Where the weights of a latent grammar's rules lie in one array.

A symbol has a matrix with a column for each of its states, padded to whole vectors. Each of its
rules takes a row for every choice of states for the children; a word has one state.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints, group_by, offsets_of
from pcfgc.kernels.simd import LANES, empty_vectors
from pcfgc.plugin import Grammar


class Shape:
    """The rules of a small grammar, by parent. A missing child is the symbol after the last."""

    def __init__(self, grammar: Grammar) -> None:
        self.size = size = len(grammar.symbols)
        self.parents, self.start = grammar.lhs, grammar.start
        self.left = np.where(grammar.is_lexical, size, grammar.first_child)
        self.right = np.where(grammar.arity == 2, grammar.rhs[grammar.offsets[1:] - 1], size)
        self.first, self.order = group_by(grammar.lhs, size)
        self.symbols: list[int] = np.flatnonzero(np.diff(self.first)).tolist()
        """Those with rules."""

    def rules(self, symbol: int) -> Ints:
        return self.order[self.first[symbol] : self.first[symbol + 1]]


class Layout:
    """The places of the weights, for a number of states for each symbol (and 1 after the last)."""

    def __init__(self, shape: Shape, states: Ints) -> None:
        self.shape, self.states = shape, states
        self.rows = states[shape.left] * states[shape.right]
        """How many each rule has."""
        self.vectors = -(-states // LANES)
        ends = offsets_of((self.rows * self.vectors[shape.parents])[shape.order])
        self.slots = np.empty_like(shape.order)
        """The vector at which each rule's rows begin."""
        self.slots[shape.order] = ends[:-1]
        self._bounds = ends[shape.first] * LANES
        self.size = int(ends[-1])
        """In vectors."""
        self.parameters = int(self.rows @ states[shape.parents])
        self.total = int(states[shape.symbols].sum())
        """The number of states."""

    def zeros(self) -> Floats:
        values = empty_vectors(self.size)
        values[:] = 0.0
        return values

    def padded(self, values: Floats, symbol: int) -> Floats:
        """A view of one symbol's part."""
        own = values[self._bounds[symbol] : self._bounds[symbol + 1]]
        return own.reshape(-1, self.vectors[symbol] * LANES)

    def matrix(self, values: Floats, symbol: int) -> Floats:
        return self.padded(values, symbol)[:, : self.states[symbol]]

    def matrices(self, values: Floats) -> Iterator[Floats]:
        return (self.matrix(values, symbol) for symbol in self.shape.symbols)

    def row_states(self, symbol: int) -> tuple[Ints, Ints, Ints]:
        """For each row of a symbol's matrix: its rule, and its left and right child's state."""
        own = self.shape.rules(symbol)
        rules, first = np.repeat(own, self.rows[own]), offsets_of(self.rows[own])
        places = np.arange(first[-1]) - np.repeat(first[:-1], self.rows[own])
        return rules, *np.divmod(places, self.states[self.shape.right[rules]])

    def rows_of(self, rules: Ints, left: Ints | int = 0, right: Ints | int = 0) -> Ints:
        """The inverse of `row_states`."""
        parents = self.shape.parents[rules]
        first = (self.slots[rules] - self._bounds[parents] // LANES) // self.vectors[parents]
        return first + left * self.states[self.shape.right[rules]] + right

    def packed(self, values: Floats) -> Floats:
        """Without the padding, as a file holds it."""
        return np.concatenate([matrix.ravel() for matrix in self.matrices(values)])

    def unpacked(self, packed: Floats) -> Floats:
        values, place = self.zeros(), 0
        for matrix in self.matrices(values):
            matrix[:] = packed[place : place + matrix.size].reshape(matrix.shape)
            place += matrix.size
        return values


class Refinement(NamedTuple):
    """A latent grammar."""

    layout: Layout
    weights: Floats
