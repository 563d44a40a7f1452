"""Lets a backend that needs a proper grammar parse with one whose trees have no finite sum.

Each terminal pays a toll in the rules, which its arc in the lattice gives back, so no tree changes
its weight. Sentence weights grow at most exponentially with length, so some toll is enough.
"""

import numpy as np

from pcfgc.arrays import floats
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.rewrite import Rewrite

_HIGHEST_TOLL = 2.0**40


def with_finite_mass(grammar: Grammar) -> tuple[Grammar, float]:
    """The grammar to normalize, and the log weight to add to each arc."""
    terminals = grammar.arity - np.diff(grammar.analysis.graph.offsets)
    tolled, toll = grammar, 0.0
    while tolled.analysis.mass[grammar.start] == np.inf and toll < _HIGHEST_TOLL:
        toll, new = 2 * toll + 1, Rewrite(grammar)
        new.reweigh(floats(-toll * terminals))
        tolled = new.finish()
    return tolled, toll
