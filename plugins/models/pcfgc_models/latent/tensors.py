"""Where the weights of a latent grammar's rules lie in one array.

Given a rule and its parent's state, the two children's states are independent. That is as accurate
as a weight for every three states, and costs the square of the number of states, not the cube.

A symbol has a matrix with a column for each of its states, padded to whole vectors. Each of its
rules takes a row for each state b of its first child, with P(rule, b | a), and then one for each
state c of any second child, with P(c | rule, a). A word has one state.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Bools, Floats, Ints, floats, group_by, offsets_of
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


class Rows(NamedTuple):
    """What each row of a symbol's matrix is for: a state of one child of a rule."""

    rules: Ints
    is_second: Bools
    children: Ints
    states: Ints


class Layout:
    """The places of the weights, for a number of states for each symbol (and 1 after the last)."""

    def __init__(self, shape: Shape, states: Ints) -> None:
        self.shape, self.states = shape, states
        self.rows = states[shape.left] + states[shape.right] * (shape.right < shape.size)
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

    def row_states(self, symbol: int) -> Rows:
        own = self.shape.rules(symbol)
        rules, first = np.repeat(own, self.rows[own]), offsets_of(self.rows[own])
        places = np.arange(first[-1]) - np.repeat(first[:-1], self.rows[own])
        lefts = self.states[self.shape.left[rules]]
        is_second = places >= lefts
        children = np.where(is_second, self.shape.right[rules], self.shape.left[rules])
        return Rows(rules, is_second, children, places - lefts * is_second)

    @cached_property
    def is_first(self) -> dict[int, Floats]:
        """For each symbol: 1 for the rows of first children, and 0 for the rest."""
        return {own: floats(~self.row_states(own).is_second) for own in self.shape.symbols}

    def rows_of(self, rules: Ints, is_second: Bools | bool = False, states: Ints | int = 0) -> Ints:
        """The inverse of `row_states`."""
        parents = self.shape.parents[rules]
        first = (self.slots[rules] - self._bounds[parents] // LANES) // self.vectors[parents]
        return first + is_second * self.states[self.shape.left[rules]] + states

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
