"""The posteriors of labels that unit rules can put on one span more than once.

Only the topmost such node may count. With C the closure of the unit rules and S a label's symbols,
their outside weights are (topmost outside weights) x C[S, S].
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from attrs import frozen

from pcfgc.arrays import Bools, Floats, Ints, distinct, group_by, marked
from pcfgc.ir.grammar import Grammar

_RANGE = 150.0  # a product of a few numbers with such logarithms is still a float
_MOST_DENSE = 300  # symbols for which matrix products beat following the rules
_CELLS_AT_ONCE = 2**22


class Chains:
    """Sums over chains of some acyclic unit rules, in time linear in the rules."""

    def __init__(self, grammar: Grammar, rules: Bools, ends: Ints, downward: bool = False) -> None:
        """Weights flow from children to parents, or `downward`. `ends` may be fed or read."""
        targets, sources = grammar.lhs[rules], grammar.first_child[rules]
        self._members = distinct(np.concatenate([targets, sources, ends]))
        levels = grammar.analysis.unit_components[1][self._members]
        if downward:
            targets, sources, levels = sources, targets, -levels
        self._first, order = group_by(self._members.searchsorted(targets), len(self._members))
        self._sources = self._members.searchsorted(sources[order])
        self._weights = grammar.weights[rules][order, None]
        ordered = np.argsort(levels, kind="stable")
        self._order = ordered[np.diff(self._first)[ordered] > 0].tolist()

    def batches(self, rows: int) -> Iterator[slice]:
        """Of so many rows, as many at a time as `carry` takes in modest memory."""
        size = max(_CELLS_AT_ONCE // len(self._members), 1)
        return (slice(low, low + size) for low in range(0, rows, size))

    def carry(self, logs: Floats, fed: Ints, read: Ints) -> Floats:
        """For each row of log weights put in at the symbols `fed`, what arrives at `read`."""
        sums = np.full((len(self._members), len(logs)), -np.inf)
        sums[self._members.searchsorted(fed)] = logs.T
        for member in self._order:
            own = slice(self._first[member], self._first[member + 1])
            for term in sums[self._sources[own]] + self._weights[own]:
                np.logaddexp(sums[member], term, out=sums[member])
        return sums[self._members.searchsorted(read)].T

    def between(self, fed: Ints, read: Ints) -> Floats:
        return self.carry(np.where(np.eye(len(fed), dtype=bool), 0.0, -np.inf), fed, read)


def _in_range(logs: Floats) -> Bools:
    return np.asarray((np.abs(logs) < _RANGE) | (logs == -np.inf))


@frozen(eq=False)
class Block:
    """Symbols that unit rules tie together. Column c is `symbols[c]`, or its base. All are logs.

    A chart lists a cycle's members only where they are entered, and their bases only where they
    are left. Following the cycle's own rules gives every member's whole weights.
    """

    grammar: Grammar
    """In which each cycle of unit rules has become chains from its members to their bases."""
    rules: Bools
    """The unit rules that tie the symbols together."""
    cycle_rules: Bools
    symbols: Ints
    bases: Ints
    labels: Ints

    def posteriors(self, outside: Floats, inside: Floats) -> Floats:
        """For each span, a row: the probability that each symbol is the topmost with its label."""
        posteriors, is_plain = np.zeros(inside.shape), np.zeros(len(inside), bool)
        if self._plain is not None:
            shift = inside.max(1, keepdims=True, initial=-1e300)
            upper, lower = outside + shift, inside - shift
            is_plain = (_in_range(lower) & (upper < 4 * _RANGE)).all(1)
            topmost, below = self._plain
            upper, lower = np.exp(upper[is_plain]), np.exp(lower[is_plain])
            posteriors[is_plain] = (upper @ topmost) * (lower @ below)
        if len(rows := np.flatnonzero(~is_plain)):
            posteriors[rows] = self._posteriors_by_logs(outside[rows], inside[rows])
        return posteriors

    def _chains(self, rules: Bools, downward: bool = False) -> Chains:
        return Chains(self.grammar, rules, np.append(self.symbols, self.bases), downward)

    @cached_property
    def _up(self) -> Chains:
        """A base's inside weight in the chart already has the steps from base to base."""
        return self._chains(self.cycle_rules & np.isin(self.grammar.lhs, self.symbols))

    @cached_property
    def _down(self) -> Chains:
        """Likewise, a member's outside weight has the steps from member to member."""
        to_bases = self.cycle_rules & np.isin(self.grammar.first_child, self.bases)
        return self._chains(to_bases, downward=True)

    @cached_property
    def _returns(self) -> Floats:
        """The diagonal of C: the chains from each symbol back to itself."""
        returns, chains = np.zeros(len(self.symbols)), self._chains(self.cycle_rules)
        for some in chains.batches(len(returns)):
            returns[some] = chains.between(self.bases[some], self.symbols[some]).diagonal()
        return returns

    @cached_property
    def _namesakes(self) -> list[tuple[Ints, Floats]]:
        """The columns of each label that has several, and C among them."""
        labels, sizes = np.unique(self.labels[self.labels >= 0], return_counts=True)
        shared = np.flatnonzero(np.isin(self.labels, labels[sizes > 1]))
        if not len(shared):
            return []
        closure = self._chains(self.rules).between(self.bases[shared], self.symbols[shared]).T
        groups = (np.flatnonzero(self.labels[shared] == label) for label in labels[sizes > 1])
        return [(shared[own], closure[np.ix_(own, own)]) for own in groups]

    @cached_property
    def _is_alone(self) -> Bools:
        shared = [column for same, _ in self._namesakes for column in same]
        return ~marked(shared, len(self.symbols))

    @cached_property
    def _plain(self) -> tuple[Floats, Floats] | None:
        if len(self.symbols) > _MOST_DENSE:
            return None
        above = self._down.between(self.symbols, self.bases)
        below = self._up.between(self.bases, self.symbols)
        matrices = [above, below, *(closure for _, closure in self._namesakes)]
        if not all(_in_range(matrix).all() for matrix in matrices):
            return None
        topmost = np.exp(above - self._returns * self._is_alone)
        for same, closure in self._namesakes:
            topmost[:, same] = np.linalg.solve(np.exp(closure).T, topmost[:, same].T).T
        return topmost, np.exp(below)

    def _posteriors_by_logs(self, outside: Floats, inside: Floats) -> Floats:
        """Measured in inside weights, C holds expected visits, which are modest numbers."""
        inside = self._up.carry(inside, self.bases, self.symbols)
        outside = self._down.carry(outside, self.symbols, self.bases)
        posteriors = np.exp(outside + inside - self._returns * self._is_alone)
        for columns, closure in self._namesakes:
            for row, logs in zip(posteriors, inside[:, columns], strict=True):
                live = np.flatnonzero(logs > -np.inf)
                visits = np.exp(closure[np.ix_(live, live)] + logs[live] - logs[live, None])
                row[columns[live]] = np.linalg.solve(visits.T, row[columns[live]])
        return np.asarray(posteriors)
