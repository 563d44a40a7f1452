"""Edits and pieces come before weight by costing more than weight can ever make up for."""

import numpy as np

from pcfgc.arrays import Floats
from pcfgc.ir.grammar import Grammar


def largest(logs: Floats) -> float:
    """The greatest finite magnitude."""
    return float(np.abs(logs[np.isfinite(logs)]).max(initial=0.0))


def swing(grammar: Grammar) -> float:
    """How far from 0 a tree's log weight can be, for each leaf, in a grammar with `CHART_NEEDS`.

    A leaf accounts for a lexical and a binary rule, each under one chain of unit rules.
    """
    weights, longest_chain = grammar.best_weights, int(grammar.analysis.unit_components[1].max())
    chains = longest_chain * largest(weights[grammar.is_unit])
    return 2 * (chains + largest(weights[~grammar.is_unit]))
