"""The value of one strongly connected system: its best derivation, and its least solution.

Best derivations are found by Bellman-Ford, in at most one round over the edges for each node.
Sums are found by Newton's method, as Etessami and Yannakakis (2009) apply it to grammars.
"""

import math
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints, log_sum_by, max_by, sum_by
from pcfgc.hypergraph.critical import turning_point
from pcfgc.hypergraph.system import System
from pcfgc.support.diagnostics import PcfgcError

_ROUNDING = 1e-12
_PRINTING = 2e-13  # the most that printing weights and reading them again moves a sum
_EPSILON = 2**-53
_NEWTON_STEPS = 200
_NEAR_A_ROOT = 1e-8
_RUNAWAY = 1e9


class Solution(NamedTuple):
    values: Floats
    error: float = 0.0
    """How far rounding, here and in the weights, may have moved any of these logarithms."""


def best_in_cycle(system: System) -> tuple[Floats, Ints]:
    """Bellman-Ford: each unknown's best derivation, and the term that it starts with.

    Only a strict gain changes a choice, so following the choices never goes round a cycle.
    """
    values, chosen = np.full(system.size, -np.inf), np.full(system.size, -1)
    for _ in range(system.size + 1):
        terms = system.terms(values)
        improved = max_by(system.heads, terms, system.size)
        gained = improved > values
        if not gained.any():
            return values, chosen
        winners = np.flatnonzero(gained[system.heads] & (terms == improved[system.heads]))[::-1]
        chosen[system.heads[winners]] = winners
        values = improved
    return np.full(system.size, np.inf), chosen


def sum_in_cycle(system: System, weight_error: float = 0.0) -> Solution:
    """The least solution, in logarithms; infinite if there is none.

    A system that is critical up to the rounding of its weights is taken to be exactly so.
    """
    if _has_mass_one(system):
        return Solution(np.zeros(system.size), weight_error)
    is_linear = bool((np.diff(system.tail_edges) > 0).all())
    if is_linear and system.size == 1:
        return _geometric_series(system, weight_error)
    values: Floats = best_in_cycle(system)[0]
    if np.isinf(values).any():
        return _divergent(system)
    return _newton(system, _climb(system, values), is_linear, weight_error)


def _divergent(system: System) -> Solution:
    return Solution(np.full(system.size, np.inf))


def _geometric_series(system: System, weight_error: float) -> Solution:
    """x = a x + b, without the cancellation in 1 - a."""
    is_loop = np.bincount(system.tail_edges, minlength=len(system.weights))
    rest, loop = log_sum_by(is_loop, system.weights, 2).tolist()
    if loop > -_ROUNDING:
        return _divergent(system)
    leaving = -math.expm1(loop)
    return Solution(np.array([rest - math.log(leaving)]), weight_error / leaving)


def _newton(system: System, values: Floats, is_linear: bool, weight_error: float) -> Solution:
    earlier, may_be_critical = np.inf, not is_linear
    for _ in range(_NEWTON_STEPS):
        # Unknowns are measured in their current values, which keeps every number near 1.
        shares = np.exp(np.minimum(system.terms(values) - values[system.heads], 700))
        residual = sum_by(system.heads, shares, system.size) - 1
        error, noise = np.abs(residual).max(), 2e-15 * (1 + np.abs(values).max())
        # Towards a double root the error falls by just 4 a step; towards any other, far faster.
        if may_be_critical and earlier / 8 < error < _NEAR_A_ROOT:
            may_be_critical, point = False, turning_point(system, values)
            doubt = weight_error + 5 * noise
            if point and -max(_PRINTING, doubt) < point.excess < max(_ROUNDING, doubt):
                return Solution(point.values, weight_error)
        both = np.stack([residual, np.ones_like(values)], 1)
        step, spread = system.solve_tangent(shares, both).T
        if not ((spread > 0) & (spread < 1 / _ROUNDING)).all():
            # The spectral radius has reached 1: a critical solution, or there is none.
            is_root = not is_linear and residual.max() < _ROUNDING
            return Solution(values, weight_error) if is_root else _divergent(system)
        is_settled = error <= noise or earlier / 2 < error < 1e4 * noise
        earlier, values = error, values + np.log1p(np.maximum(step, -0.5))
        if is_linear or is_settled:
            return Solution(values, float(spread.max()) * (weight_error + _EPSILON))
    raise PcfgcError(f"the weights of a cycle of {system.size} symbols did not converge")


def _climb(system: System, values: Floats) -> Floats:
    """Iterate f from below until it gains little, or is seen to diverge.

    A sum may be any number of times its best term, which Newton would take for divergence.
    """
    rows = system.heads[system.tail_edges]
    for _ in range(system.size - 1):
        terms = system.terms(values)
        if (log_sum_by(rows, terms[system.tail_edges], system.size) >= values).all():
            break  # the spectral radius has reached 1
        last, values = values, log_sum_by(system.heads, terms, system.size)
        if not 1 / system.size < (values - last).max() < _RUNAWAY:
            break
    return values


def _has_mass_one(system: System) -> bool:
    """Proper, with spectral radius at most 1, so that every derivation ends."""
    if np.abs(log_sum_by(system.heads, system.weights, system.size)).max() > _PRINTING:
        return False
    weights, ones = np.exp(system.weights), np.ones(system.size)
    if not (system.solve_tangent(weights * (1 - 100 * _ROUNDING), ones) > 0).all():
        return False
    # Only branching may bring the radius to 1: in x = x + 1e-20, rounding hides a divergence.
    is_linear = np.bincount(system.tail_edges, minlength=len(weights)) == 1
    spread = system.solve_tangent(weights * is_linear, ones)
    return bool(((spread > 0) & (spread < 1e15)).all())
