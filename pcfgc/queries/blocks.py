"""The chances of labels that unit rules can put on one span more than once.

Only the topmost such node may count. With C the closure of the unit rules and S a label's symbols,
their outside weights are (topmost outside weights) x C[S, S].
"""

from functools import cached_property

import numpy as np
from attrs import frozen

from pcfgc.arrays import Bools, Floats, Ints, distinct, offsets_of
from pcfgc.grammar import Grammar
from pcfgc.hypergraph import Hypergraph, solve_linear

_RANGE = 150.0  # a product of a few numbers with such logarithms is still a float


def closure(grammar: Grammar, rules: Bools, members: Ints, chosen: Ints) -> Floats:
    """The log weight of all chains of these unit rules, which join `members`, among the chosen."""
    sides = (grammar.lhs[rules], grammar.first_child[rules], chosen)
    rows, columns, places = (np.searchsorted(members, side) for side in sides)
    size, weights = len(members), grammar.weights[rules]
    if _in_range(weights).all():
        targets = (np.arange(size)[:, None] == places).astype(float)
        sums = solve_linear(size, rows, columns, np.exp(weights), targets)
        with np.errstate(divide="ignore"):
            logs = np.log(np.maximum(sums, 0))
        if _in_range(logs).all():
            return logs[places]
    offsets, weights = offsets_of(np.arange(len(rows) + 1) < len(rows)), np.append(weights, 0.0)
    graphs = (Hypergraph(size, np.append(rows, end), offsets, columns) for end in places)
    return np.stack([graph.total(weights)[places] for graph in graphs], 1)


def _in_range(logs: Floats) -> Bools:
    return np.asarray((np.abs(logs) < _RANGE) | (logs == -np.inf))


@frozen(eq=False)
class Block:
    """Symbols that unit rules tie together. Column c is `symbols[c]`, or its base. All are logs."""

    symbols: Ints
    bases: Ints
    labels: Ints
    chains: Floats  # C
    above: Floats  # from the items' outside weights to the symbols'
    below: Floats  # from the bases' inside weights to the symbols'

    def chances(self, outside: Floats, inside: Floats) -> Floats:
        """For each span, a row: the chance that each symbol is the topmost with its label."""
        chances, is_plain = np.zeros(inside.shape), np.zeros(len(inside), bool)
        if self._plain is not None:
            shift = np.nan_to_num(inside.max(1, keepdims=True), neginf=0.0)
            upper, lower = outside + shift, inside - shift
            is_plain = (_in_range(lower) & (upper < 4 * _RANGE)).all(1)
            topmost, below = self._plain
            upper, lower = np.exp(upper[is_plain]), np.exp(lower[is_plain])
            chances[is_plain] = (upper @ topmost) * (lower @ below)
        for row in np.flatnonzero(~is_plain):
            chances[row] = self._chances_by_logs(outside[row], inside[row])
        return chances

    @cached_property
    def _namesakes(self) -> list[Ints]:
        return [np.flatnonzero(self.labels == label) for label in distinct(self.labels)]

    @cached_property
    def _plain(self) -> tuple[Floats, Floats] | None:
        if not _in_range(np.stack([self.chains, self.above, self.below])).all():
            return None
        topmost = np.exp(self.above)
        for same in self._namesakes:
            chains = np.exp(self.chains[np.ix_(same, same)])
            topmost[:, same] = np.linalg.solve(chains.T, topmost[:, same].T).T
        return topmost, np.exp(self.below)

    def _chances_by_logs(self, outside: Floats, inside: Floats) -> Floats:
        """Measured in inside weights, C holds expected visits, which are modest numbers."""
        inside = np.logaddexp.reduce(inside[:, None] + self.below)
        chances = np.exp(np.logaddexp.reduce(outside[:, None] + self.above) + inside)
        for same in self._namesakes:
            same = same[inside[same] > -np.inf]
            visits = np.exp(self.chains[np.ix_(same, same)] + inside[same] - inside[same, None])
            chances[same] = np.linalg.solve(visits.T, chances[same])
        return np.asarray(chances)
