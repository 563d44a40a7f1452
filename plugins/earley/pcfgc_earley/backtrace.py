"""The Viterbi backtrace: one best derivation, depth first, in time and memory linear in its size.

It gives what the forest of the one best would, in a third of the memory.
"""

import numpy as np

from pcfgc.arrays import Ints
from pcfgc.forest.unfold import RULE, WAY_COLUMNS, child_of, put_best_way
from pcfgc.kernels import Buffer, Kernel
from pcfgc.plugin import LEAF
from pcfgc_earley.ways import Filled, list_ways


def _backtrace(chart: Filled, string: Buffer, stack: Buffer, way: Buffer, score: Buffer) -> int:
    """Returns the string's length, or -1 if the sets have no room for the items it restores."""
    stack[0, 0], stack[0, 1], stack[0, 2] = chart.tables.start, 0, chart.sets.length
    depth, size = 1, 0
    while depth:
        depth -= 1
        part = stack[depth, 0]
        if part < LEAF:
            if list_ways(chart, part, stack[depth, 1], stack[depth, 2], 0.0, way, score) < 0:
                return -1
            part = way[0, RULE]
            for side in range(2):
                stack[depth, 0], stack[depth, 1], stack[depth, 2] = child_of(way, 0, side)
                if stack[depth, 0] >= 0:
                    depth += 1
        string[size] = part
        size += 1
    return size


_BACKTRACE = Kernel(_backtrace, put_way=put_best_way)


def backtrace(chart: Filled) -> Ints | None:
    """The root's string, as in a `Best`. None if the sets ran out of room."""
    length, items = chart.sets.length, len(chart.sets.items)
    string, stack = np.empty(items + length, np.int64), np.empty((length + 2, 3), np.int64)
    way, score = np.empty((1, WAY_COLUMNS), np.int64), np.empty(1)
    size = _BACKTRACE(100 * length, chart, string, stack, way, score)
    return string[:size] if size >= 0 else None
