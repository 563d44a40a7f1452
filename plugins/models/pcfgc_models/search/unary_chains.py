"""A chain of unit rules, such as NP over S over NP, puts a label on its span only once."""

import numpy as np

from pcfgc.arrays import Bools, Floats, Ints, offsets_of, row_of, sum_by, take_rows
from pcfgc_models.search.pruned import Pruned


def lowest_visits(pruned: Pruned, posteriors: Floats, is_unit: Bools, labels: Ints) -> Floats:
    """The probability that each node is used, and has no node with its label in a chain below it.

    Each step down a chain is taken with its way's share of its node's posterior.
    """
    size = len(pruned.items)
    visits = sum_by(pruned.parents, posteriors, size)
    units = np.flatnonzero(is_unit & (posteriors > 0))
    parents, children = pruned.parents[units], pruned.left[units]
    first, shares = (
        offsets_of(np.bincount(parents, minlength=size)),
        posteriors[units] / visits[parents],
    )
    tops, reached, chances = parents, children, posteriors[units]
    while len(tops):
        repeats = labels[tops] == labels[reached]
        visits -= sum_by(tops[repeats], chances[repeats], size)
        goes_on = ~repeats & (first[reached + 1] > first[reached])
        pairs, pair = np.unique((tops * size + reached)[goes_on], return_inverse=True)
        chances = sum_by(pair, chances[goes_on], len(pairs))
        offsets, steps = take_rows(first, pairs % size)
        own = row_of(offsets)
        tops, reached, chances = pairs[own] // size, children[steps], chances[own] * shares[steps]
    return visits
