"""Coarse-to-fine pruning by posteriors (Charniak and Johnson, 2005; Petrov and Klein, 2007).

The `cyk` backend gives the small grammar's inside and outside weights. The ways that are likely
enough are then listed, in time that is cubic in the length but counts only the likely items.
"""

import math
from typing import NamedTuple

import numpy as np

from pcfgc import Plugins
from pcfgc.arrays import Ints, group_by, offsets_of
from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.containers import table_get
from pcfgc.plugin import Grammar, Lattice, LimitError, Marginals
from pcfgc_models.search.pruned import NOTHING, Pruned
from pcfgc_models.search.tables import numbered

_BYTES_A_WAY = 200  # with what a model and the queries keep for it
_WIDENING = 1e-3


class _Rules(NamedTuple):
    """The rules with the right side B C are row `table[B * width + C]`; C is last if absent."""

    width: int
    table: Buffer
    first: Buffer
    numbers: Buffer
    parents: Buffer
    weights: Buffer


class _Items(NamedTuple):
    """The cell from i to j is number `(j - i) * length + i`, and lists its items children first."""

    length: int
    first: Buffer
    symbols: Buffer
    inside: Buffer
    outside: Buffer


class _Arcs(NamedTuple):
    first: Buffer
    ends: Buffer
    terminals: Buffer
    weights: Buffer


class Pruner:
    """For a grammar that has `CHART_NEEDS`. It may be shared between threads."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self._backend = Plugins().backends.create("cyk")
        self._prepared = self._backend.prepare(grammar)
        self._wanted = ~grammar.is_terminal
        self._levels = grammar.analysis.unit_components[1]
        width, rules = len(grammar.symbols) + 1, np.flatnonzero(grammar.arity > 0)
        last = grammar.rhs[grammar.offsets[rules + 1] - 1]
        second = np.where(grammar.arity[rules] == 2, last, width - 1)
        sides, side = np.unique(grammar.first_child[rules] * width + second, return_inverse=True)
        first, order = group_by(side, len(sides))
        rules = rules[order]
        self._rules = _Rules(
            width, numbered(sides), first, rules, grammar.lhs[rules], grammar.weights[rules]
        )

    def prune(self, lattice: Lattice, threshold: float, memory_limit: int) -> Pruned:
        """The ways with at least this posterior or, if they make no tree, with less."""
        chart = self._backend.chart(self._prepared, lattice)
        chart.memory_limit = memory_limit
        marginals = chart.marginals(self._wanted)
        floor = math.log(threshold) if threshold > 0 else -math.inf
        while not (pruned := self._above(floor, marginals, lattice, memory_limit)):
            if floor == -math.inf:
                break
            floor = floor + math.log(_WIDENING) if floor > -100 else -math.inf
        return pruned

    def _above(self, floor: float, marginals: Marginals, lattice: Lattice, limit: int) -> Pruned:
        length, total = lattice.length, marginals.total
        likely = np.flatnonzero(marginals.inside + marginals.outside > floor + total)
        symbols, starts, ends = marginals.items[likely].T
        cells = (ends - starts) * length + starts
        likely = np.append(0, likely[np.lexsort((self._levels[symbols], cells))])
        if len(likely) == 1 or not length:
            none = np.zeros(0, np.int64)
            return Pruned(np.zeros((1, 3), np.int64), np.zeros(2, np.int64), none, none, none, none)
        rows, inside = marginals.items[likely], marginals.inside[likely]
        inside[NOTHING] = 0.0
        first = offsets_of(np.bincount(cells, minlength=length * length + 1)) + 1
        items = _Items(length, first, rows[:, 0].copy(), inside, marginals.outside[likely] - total)
        first_arcs = lattice.starts.searchsorted(np.arange(length + 1))
        arcs = _Arcs(first_arcs, lattice.ends, lattice.terminals, lattice.weights)
        parents, *ways = self._ways(items, arcs, floor, limit)
        first, order = group_by(parents, len(rows))
        root = int(np.flatnonzero(rows[:, 0] == self.grammar.start)[-1])
        order = order[: first[root + 1]]
        pruned = Pruned(rows[: root + 1], first[: root + 2], *(own[order] for own in ways))
        return pruned.keep(np.ones(len(pruned), bool))[0]

    def _ways(self, items: _Items, arcs: _Arcs, floor: float, limit: int) -> Ints:
        room, nodes = 8 * len(items.symbols), np.zeros(self._rules.width, np.int64)
        while True:
            ways = np.empty((room, 5), np.int64)
            steps = len(items.symbols) * items.length * 10
            if (count := _LIST_WAYS(steps, self._rules, items, arcs, floor, nodes, ways)) <= room:
                return ways[:count].T
            require_room(room := count, limit)


def require_room(ways: int, memory_limit: int) -> None:
    if ways * _BYTES_A_WAY > memory_limit:
        limit = f"the memory limit of {memory_limit >> 20:,} MiB"
        raise LimitError(f"the sentence's pruned chart is past {limit}")


def _list_ways(
    rules: _Rules, items: _Items, arcs: _Arcs, floor: float, nodes: Buffer, ways: Buffer
) -> int:
    """Fills the rows of `ways` with parent, rule, left, right and arc, as far as they fit.

    Returns how many there are. `nodes` gives each symbol's node in the present cell.
    """
    length, first, symbols, count = items.length, items.first, items.symbols, 0
    for width in range(1, length + 1):
        for start in range(length - width + 1):
            cell = width * length + start
            if first[cell] == first[cell + 1]:
                continue
            for node in range(first[cell], first[cell + 1]):
                nodes[symbols[node]] = node
            for arc in range(arcs.first[start], arcs.first[start + 1]):
                if arcs.ends[arc] == start + width:
                    side, least = (arcs.terminals[arc] + 1) * rules.width - 1, floor
                    least -= arcs.weights[arc]
                    count = _apply(rules, items, nodes, ways, count, side, least, 0, 0, arc)
            for left in range(first[cell], first[cell + 1]):
                side, least = (symbols[left] + 1) * rules.width - 1, floor - items.inside[left]
                count = _apply(rules, items, nodes, ways, count, side, least, left, 0, -1)
            for split in range(1, width):
                before, after = split * length + start, (width - split) * length + start + split
                for left in range(first[before], first[before + 1]):
                    for right in range(first[after], first[after + 1]):
                        side = symbols[left] * rules.width + symbols[right]
                        least = floor - items.inside[left] - items.inside[right]
                        count = _apply(
                            rules, items, nodes, ways, count, side, least, left, right, -1
                        )
            for node in range(first[cell], first[cell + 1]):
                nodes[symbols[node]] = NOTHING
    return count


def _apply(
    rules: _Rules, items: _Items, nodes: Buffer, ways: Buffer,
    count: int, side: int, least: float, left: int, right: int, arc: int,
) -> int:  # fmt: skip
    """Lists the rules with this right side whose weight times the outside weight beats `least`."""
    row = table_get(rules.table, side)
    if row >= 0:
        for index in range(rules.first[row], rules.first[row + 1]):
            parent = nodes[rules.parents[index]]
            if parent != NOTHING and items.outside[parent] + rules.weights[index] > least:
                if count < len(ways):
                    ways[count, 0], ways[count, 1] = parent, rules.numbers[index]
                    ways[count, 2], ways[count, 3], ways[count, 4] = left, right, arc
                count += 1
    return count


_LIST_WAYS = Kernel(_list_ways)
