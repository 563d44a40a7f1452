"""Finds the rules that are written more than once."""

import numpy as np

from pcfgc.arrays import Ints, row_of


def first_equal_rows(bounds: Ints, values: Ints) -> Ints:
    """For each ragged row, none of them empty, the first row that is equal to it."""
    # Only rows that share a hash are compared, which is few of them.
    places = np.arange(len(values)) - bounds[row_of(bounds)]
    mixed = (values + (places << 32) + 1).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(32)
    hashes = np.add.reduceat(mixed * mixed, bounds[:-1])
    ordered = np.sort(hashes)
    firsts, seen = np.arange(len(hashes)), dict[bytes, int]()
    for row in np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]])).tolist():
        firsts[row] = seen.setdefault(values[bounds[row] : bounds[row + 1]].tobytes(), row)
    return firsts
