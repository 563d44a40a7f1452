"""Coarse-to-fine pruning by posteriors (Charniak and Johnson, 2005; Petrov and Klein, 2007).

The `cyk` backend gives the small grammar's inside and outside weights. The ways that are likely
enough are then listed, in time that is cubic in the length but counts only the likely items.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pcfgc import Plugins
from pcfgc.arrays import Ints, distinct, group_by, offsets_of
from pcfgc.kernels import Buffer, Kernel
from pcfgc.plugin import Grammar, Lattice, LimitError, Marginals
from pcfgc_models.search.pruned import NOTHING, Pruned

_BYTES_A_WAY = 200  # with what a model and the queries keep for it
_WIDENING, _LEAST_THRESHOLD = 1e-3, 1e-20


class _Rules(NamedTuple):
    """Rules by right side: B is row `singles[B]`, and B C row `pairs[lefts[B], rights[C]]`.

    Row 0 is empty.
    """

    singles: Buffer
    lefts: Buffer
    rights: Buffer
    pairs: Buffer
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


class _Cell(NamedTuple):
    """What is known of the cell in hand."""

    nodes: Buffer  # by symbol
    outside: Buffer
    stamps: Buffer  # by row of rules: the cell for which `best_uses` holds
    best_uses: Buffer


class Pruner:
    """For a grammar that has `CHART_NEEDS`. It may be shared between threads."""

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self._backend = Plugins().backends.create("cyk")
        self._prepared = self._backend.prepare(grammar)
        self._groups = np.where(grammar.is_terminal, -1, np.cumsum(~grammar.is_terminal) - 1)
        self._levels = grammar.analysis.unit_components[1]
        size, rules = len(grammar.symbols), np.flatnonzero(grammar.arity > 0)
        left, is_pair = grammar.first_child[rules], grammar.arity[rules] == 2
        right = np.where(is_pair, grammar.rhs[grammar.offsets[rules + 1] - 1], size)
        sides, side = np.unique(left * (size + 1) + right, return_inverse=True)
        first, order = group_by(rows := side + 1, len(sides) + 1)
        singles, lefts, rights = np.zeros((3, size), np.int64)
        singles[left[~is_pair]] = rows[~is_pair]
        left, right = left[is_pair], right[is_pair]
        for numbers, own in (lefts, distinct(left)), (rights, distinct(right)):
            numbers[own] = np.arange(len(own)) + 1
        pairs = np.zeros((lefts.max() + 1, rights.max() + 1), np.int32)
        pairs[lefts[left], rights[right]] = rows[is_pair]
        rules = rules[order]
        columns = first, rules, grammar.lhs[rules], grammar.weights[rules]
        self._rules = _Rules(singles, lefts, rights, pairs, *columns)

    def prune(self, lattice: Lattice, threshold: float, memory_limit: int) -> Pruned:
        """The ways with at least this posterior or, if they make no tree, with less."""
        chart: Any = self._backend.chart(self._prepared, lattice)
        chart.memory_limit = memory_limit
        while True:
            marginals = chart.likely_items(self._groups, threshold)
            floor = math.log(threshold) if threshold else -math.inf
            pruned = self._above(floor, marginals, lattice, memory_limit)
            if pruned or not threshold or marginals.total == -math.inf:
                return pruned
            threshold = threshold * _WIDENING if threshold > _LEAST_THRESHOLD else 0.0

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
        room, width, rows = 16 * len(items.symbols), len(self._levels), len(self._rules.first)
        by_symbol = np.empty(width, np.int64), np.full(width, -np.inf)
        while True:
            ways = np.empty((room, 5), np.int64)
            cell = _Cell(*by_symbol, np.zeros(rows, np.int32), np.empty(rows))
            steps = len(items.symbols) * items.length * 10
            if (count := _LIST_WAYS(steps, self._rules, items, arcs, floor, cell, ways)) <= room:
                return ways[:count].T
            require_room(room := count, limit)


def require_room(ways: int, memory_limit: int) -> None:
    if ways * _BYTES_A_WAY > memory_limit:
        limit = f"the memory limit of {memory_limit >> 20:,} MiB"
        raise LimitError(f"the sentence's pruned chart is past {limit}")


def _list_ways(
    rules: _Rules, items: _Items, arcs: _Arcs, floor: float, cell: _Cell, ways: Buffer
) -> int:
    """Fills the rows of `ways` with parent, rule, left, right and arc, as far as they fit.

    Returns how many there are.
    """
    length, first, symbols, inside = items.length, items.first, items.symbols, items.inside
    count = 0
    for width in range(1, length + 1):
        for start in range(length - width + 1):
            own = width * length + start
            if first[own] == first[own + 1]:
                continue
            for node in range(first[own], first[own + 1]):
                cell.nodes[symbols[node]], cell.outside[symbols[node]] = node, items.outside[node]
            for arc in range(arcs.first[start], arcs.first[start + 1]):
                if arcs.ends[arc] == start + width:
                    row = rules.singles[arcs.terminals[arc]]
                    least = floor - arcs.weights[arc]
                    count = _apply(rules, cell, row, least, (NOTHING, NOTHING, arc), ways, count)
            for left in range(first[own], first[own + 1]):
                row = rules.singles[symbols[left]]
                least = floor - inside[left]
                count = _apply(rules, cell, row, least, (left, NOTHING, -1), ways, count)
            for split in range(1, width):
                before, after = split * length + start, (width - split) * length + start + split
                for left in range(first[before], first[before + 1]):
                    line, wanted = rules.lefts[symbols[left]], floor - inside[left]
                    for right in range(first[after], first[after + 1] if line else 0):
                        row = rules.pairs[line, rules.rights[symbols[right]]]
                        least = wanted - inside[right]
                        if _best_use(rules, cell, row, own) > least:
                            count = _apply(rules, cell, row, least, (left, right, -1), ways, count)
            for node in range(first[own], first[own + 1]):
                cell.outside[symbols[node]] = -math.inf
    return count


def _best_use(rules: _Rules, cell: _Cell, row: int, number: int) -> float:
    """The most that any parent in this cell adds to a right side. Many split points share it."""
    if cell.stamps[row] != number:
        best = -math.inf
        for index in range(rules.first[row], rules.first[row + 1]):
            best = max(best, cell.outside[rules.parents[index]] + rules.weights[index])
        cell.stamps[row], cell.best_uses[row] = number, best
    return cell.best_uses[row]  # type: ignore[no-any-return]


def _apply(
    rules: _Rules, cell: _Cell, row: int, least: float,
    below: tuple[int, int, int], ways: Buffer, count: int,
) -> int:  # fmt: skip
    """Lists the rules of a row whose weight times the outside weight is above `least`."""
    for index in range(rules.first[row], rules.first[row + 1]):
        parent = rules.parents[index]
        if count < len(ways):
            ways[count, 0], ways[count, 1] = cell.nodes[parent], rules.numbers[index]
            ways[count, 2], ways[count, 3], ways[count, 4] = below
        count += cell.outside[parent] + rules.weights[index] > least
    return count


_LIST_WAYS = Kernel(_list_ways, wraps=False)
