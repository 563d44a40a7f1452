"""The arrays that the prefix parser's kernel reads and writes."""

from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints, distinct, group_by, offsets_of
from pcfgc.kernels import Buffer
from pcfgc.kernels.agenda import Agenda
from pcfgc.lm.binary import BinaryGrammar
from pcfgc.lm.prefix.left_corners import left_corners

Index = np.uint32
"""Unsigned, which spares compiled code a test for negative indices."""


class Rows(NamedTuple):
    """Row r has `targets` and `weights` from `first[r]` to `first[r + 1]`."""

    first: Buffer
    targets: Buffer
    weights: Buffer

    @classmethod
    def of(cls, size: int, rows: Ints, targets: Ints, weights: Floats) -> "Rows":
        first, order = group_by(rows, size)
        return cls(first.astype(Index), targets[order].astype(Index), weights[order])


class Tables(NamedTuple):
    """A proper grammar. A `hook` is the `A -> _ C` that rules `A -> B C` have in common."""

    words: Rows
    """From a terminal to its parents."""
    units: Rows
    """From B to each A with `A -> B`."""
    hooks: Rows
    """From B to the hook of each `A -> B C`."""
    above: Rows
    """From B to each A with a rule that starts with B."""
    network: Rows
    """This and the next three are the `left_corners.Network`."""
    entries: Buffer
    exits: Buffer
    junction_symbols: Buffer
    hook_parents: Buffer
    hook_symbols: Buffer
    start: int

    @classmethod
    def in_logs(cls, binary: BinaryGrammar) -> "Tables":
        size, compiled, logprobs = binary.size, binary.grammar, binary.logprobs
        parent, left, right = binary.parent, binary.left, binary.right
        word, unit, pair = binary.words, binary.units, binary.pairs
        hooks, hook = np.unique(parent[pair] * size + right[pair], return_inverse=True)
        above = distinct((left * size + parent)[left >= 0])
        network = left_corners(size, parent, left, logprobs)
        return cls(
            Rows.of(
                len(compiled.symbols), compiled.first_child[word], parent[word], logprobs[word]
            ),
            Rows.of(size, left[unit], parent[unit], logprobs[unit]),
            Rows.of(size, left[pair], hook, logprobs[pair]),
            Rows.of(size, above // size, above % size, np.zeros(len(above))),
            Rows.of(len(network.symbols), network.sources, network.targets, network.weights),
            network.entries.astype(Index),
            network.exits.astype(Index),
            network.symbols.astype(Index),
            (hooks // size).astype(Index),
            (hooks % size).astype(Index),
            binary.start,
        )

    @property
    def rows(self) -> tuple[Rows, ...]:
        return self.words, self.units, self.hooks, self.above, self.network

    def without_logs(self) -> "Tables":
        plain = [rows._replace(weights=np.exp(rows.weights)) for rows in self.rows]
        return Tables._make([*plain, *self[len(plain) :]])


class Tape(NamedTuple):
    """Tokens to read. Token t lies under the arcs from `first[t]`, whose weights are logarithms.

    The kernel writes each token's column, its log probability, and that of the end after it; and
    for each arc whether it `fits` the tokens before.
    """

    first: Buffer
    terminals: Buffer
    weights: Buffer
    starts: Buffer
    stops: Buffer
    columns: Buffer
    logprobs: Buffer
    ends: Buffer
    fits: Buffer

    @classmethod
    def of(cls, length: int, starts: Ints, stops: Ints, terminals: Ints, weights: Floats) -> "Tape":
        """From arcs in the order of their starts."""
        tokens, arcs = starts, [terminals, weights, starts, stops]
        if (sizes := stops - starts).max(initial=1) > 1:
            copies = np.repeat(np.arange(len(starts)), sizes)
            tokens = starts[copies] + np.arange(len(copies)) - offsets_of(sizes)[copies]
            order = np.argsort(tokens, kind="stable")
            tokens, arcs = tokens[order], [array[copies[order]] for array in arcs]
        first = tokens.searchsorted(np.arange(length + 1))
        written = np.empty(length, np.int64), *np.full((2, length), -np.inf)
        return Tape._make([first, *arcs, *written, np.zeros(len(tokens), bool)])

    @classmethod
    def of_terminals(cls, terminals: Ints) -> "Tape":
        places = np.arange(len(terminals))
        return cls.of(len(terminals), places, places + 1, terminals, np.zeros(len(terminals)))


SYMBOL, COLUMN, DEPTH = range(3)
NODES, FRONT, SIDE = range(3)


class Chart(NamedTuple):
    """A node is a symbol predicted at some position. Node 0 waits for the whole sentence.

    A row of `nodes` has the SYMBOL, the first node of its COLUMN, and the DEPTH of the chain of
    nodes that end whenever this one does, or 0 if it may be a left child. A node's items, from
    `first[node]`, say which `targets` it completes, with what `weights`. The front, on one SIDE of
    its two arrays, holds the nodes that end at the last token, with their inside weights.
    """

    sizes: Buffer
    nodes: Buffer
    forward: Buffer
    first: Buffer
    front_nodes: Buffer
    front_weights: Buffer
    targets: Buffer
    weights: Buffer


class Scratch(NamedTuple):
    """Between tokens, all sums are zero, and so are `live`, `slots` and `heads`."""

    agenda: Agenda
    predicted: Agenda
    node_sums: Buffer
    hook_sums: Buffer
    junction_sums: Buffer
    touched: Buffer
    live: Buffer
    """Whether a symbol can start with the next token. `found` lists those that can."""
    found: Buffer
    slots: Buffer
    """Each symbol's node in the column at hand."""
    heads: Buffer
    """The first of the new items that wait for a symbol, in `drafts`, whose `first` links them."""
    drafts: Rows
