"""Conditional probabilities with Witten-Bell interpolation, as in Collins (1999) and Bikel (2004).

An event has a kind, an outcome and a context of up to five fields, the most telling first. Contexts
form a trie in one hash table, so a probability costs two look-ups for each field that was seen.
"""

from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints
from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.containers import empty_table, table_default, table_get

NONE = -1
"""Ends a context."""

KIND, OUTCOME, CONTEXT, COLUMNS = 0, 1, 2, 7
"""The columns of a row of events."""

_KINDS = 8  # the roots of the trie; entry e is its node `_KINDS + e`
_BRANCHES = 1 << 36  # a field f is the branch 2f, and an outcome o the branch 2o + 1


class Estimates(NamedTuple):
    """An entry's value is what a context leaves to the one before it, or gives to an outcome."""

    table: Buffer
    values: Buffer
    events: Buffer
    """If it has rows, `chance` lists its events here, and counts them in `count[0]`."""
    gains: Buffer
    """For each, by what factors its context, and the last field alone, changed its probability."""
    count: Buffer

    @classmethod
    def of(cls, keys: Ints, values: Floats) -> "Estimates":
        _NUMBER(5 * len(keys), keys, table := empty_table(len(keys)))
        return cls(table, values, None, None, None).listing(0)

    def listing(self, room: int) -> "Estimates":
        events, count = np.empty((room, COLUMNS), np.int64), np.zeros(1, np.int64)
        return self._replace(events=events, gains=np.empty((room, 2)), count=count)


def _number(keys: Buffer, table: Buffer) -> None:
    for entry in range(len(keys)):
        table_default(table, keys[entry], entry)


_NUMBER = Kernel(_number)


def estimate(events: Ints, doubts: Floats) -> tuple[Ints, Floats]:
    """The keys and values of the entries.

    A context of d fields gives its parent the weight of `doubts[kind, d - 1]` events for each
    outcome that it has seen.
    """
    keys: list[Ints] = []
    values: list[Floats] = []
    nodes, size = events[:, KIND], _KINDS
    for depth in range(COLUMNS - CONTEXT):
        goes_on = events[:, CONTEXT + depth] != NONE
        events, nodes = events[goes_on], nodes[goes_on]
        branches = nodes * _BRANCHES + 2 * events[:, CONTEXT + depth]
        contexts, context, totals = np.unique(branches, return_inverse=True, return_counts=True)
        nodes = size + context
        pairs, counts = np.unique(
            nodes * _BRANCHES + 2 * events[:, OUTCOME] + 1, return_counts=True
        )
        owners, doubt = pairs // _BRANCHES - size, np.empty(len(contexts))
        doubt[context] = doubts[events[:, KIND], depth]
        doubt *= np.bincount(owners, minlength=len(contexts))
        keys += [contexts, pairs]
        values += [doubt / (totals + doubt), counts / (totals + doubt)[owners]]
        size += len(contexts) + len(pairs)
    return np.concatenate(keys), np.concatenate(values)


def chance(
    known: Estimates, kind: int, outcome: int, base: float, context: tuple[int, int, int, int, int]
) -> float:
    """The probability of an outcome that has the probability `base` without any context."""
    node, first, before = kind, base, base
    for field in context:
        if field == NONE:
            break
        before = base
        entry = table_get(known.table, node * _BRANCHES + 2 * field)
        if entry < 0:
            break
        node, base = _KINDS + entry, base * known.values[entry]
        entry = table_get(known.table, node * _BRANCHES + 2 * outcome + 1)
        if entry >= 0:
            base += known.values[entry]
    row = known.count[0]
    if row < len(known.gains):
        known.events[row, KIND], known.events[row, OUTCOME] = kind, outcome
        for depth in range(len(context)):
            known.events[row, CONTEXT + depth] = context[depth]
        known.gains[row, 0], known.gains[row, 1] = base / first, base / before
        known.count[0] = row + 1
    return base
