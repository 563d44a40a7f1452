"""The M step of EM: from the expected counts of a source grammar's rules to new weights."""

import numpy as np

from pcfgc.arrays import Floats, log_product_by, log_sum_by, sum_by
from pcfgc.ir.grammar import Grammar

NEGLIGIBLE_COUNT = 1e-30
"""Rules below this are switched off. No sentence needs them, and as their weights go on falling
they would force every chart into logarithms, which are many times slower."""

_ROUNDING = 1e-12


def reestimate(grammar: Grammar, counts: Floats, pseudo_count: float = 0.0) -> Floats:
    """Log weights in proportion to the counts. A left side without any keeps its own."""
    size, lhs = len(grammar.symbols), grammar.lhs
    counts = np.where(counts < NEGLIGIBLE_COUNT, 0.0, counts)
    totals = sum_by(lhs, counts, size)[lhs]
    is_counted, is_endless = np.isfinite(totals) & (totals > 0), ~np.isfinite(totals)
    weights = grammar.weights.copy()
    if pseudo_count:
        counts = counts + pseudo_count * grammar.analysis.productive_rules
        # The pseudo-count keeps unused left sides within reach, so they must not add mass.
        weights -= np.maximum(grammar.analysis.rule_sums, 0.0)[lhs] * (totals == 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = np.log(counts) - np.log(sum_by(lhs, counts, size))[lhs]
    weights[is_counted] = shares[is_counted]
    if is_endless.any():
        weights[is_endless] = _pushed(grammar)[is_endless]
    return weights


def _pushed(grammar: Grammar) -> Floats:
    """For a critical ε-cycle, whose rules are used infinitely often on average.

    Their counts grow in proportion to the chances that the rules have already, so those stay.
    """
    facts = grammar.analysis
    weights = log_product_by(facts.child_rules, facts.mass[grammar.rhs], grammar.weights)
    totals = log_sum_by(grammar.lhs, weights, len(grammar.symbols))[grammar.lhs]
    is_finite = np.isfinite(totals)
    return np.where(is_finite, weights - np.where(is_finite, totals, 0.0), grammar.weights)


def excess_mass(grammar: Grammar) -> float:
    """The log of the total weight of all trees where that is above 1, else 0.

    Sentence weights must be divided by it to be compared with those after an M step.
    """
    facts = grammar.analysis
    if grammar.scale <= 0 and (facts.rule_sums[facts.useful] < _ROUNDING).all():
        return 0.0
    return max(float(facts.mass[grammar.start]) + grammar.scale, 0.0)
