"""The double root of a critical system, such as x = x²/4 + 1.

Newton's method finds a double root to only half the digits of the weights, and each critical system
that stands on it would halve them again. But the point at which the Jacobian's spectral radius is
1, once all weights are scaled to make it a solution, is a simple root of a larger system. This
finds that point, the turning point of the equations, at the cost of a few dozen linear solves.
"""

from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, log_sum_by, sum_by
from pcfgc.hypergraph.system import System

_SHIFT = 1 - 1e-7  # keeps the linear systems just short of singular
_INVERSE_ITERATIONS = 3
_MOST_STEPS = 20
_SETTLED = 1e-10  # convergence is quadratic, so nothing is left after such a step


class TurningPoint(NamedTuple):
    values: Floats
    excess: float
    """The log of how much heavier the weights are than critical ones: above 0, there is no root."""


@np.errstate(all="ignore")  # a start that is far from any turning point ends in NaN
def turning_point(system: System, values: Floats) -> TurningPoint | None:
    """The one near these values, if there is one."""
    right = left = np.ones(system.size)
    for _ in range(_MOST_STEPS):
        terms = system.terms(values)
        sums = log_sum_by(system.heads, terms, system.size)
        shares, residual = np.exp(terms - sums[system.heads]), sums - values
        shifted = shares * _SHIFT
        for _ in range(_INVERSE_ITERATIONS):  # towards the Jacobian's Perron vectors
            right, left = right / right.max(), left / left.sum()
            right = system.solve_tangent(shifted, right)
            left = system.solve_tangent(shifted, left, transposed=True)
        right, left = right / right.max(), left / left.sum()
        if not (right.min() >= 0 and left.min() >= 0):
            return None
        excess = float(left @ residual)
        across = system.solve_tangent(shifted, residual - excess)
        across -= right * (left @ across) / (left @ right)

        # Along a direction, each term changes by the sum over its unknowns. The first derivative
        # of log f is the mean of that change, and the second is its covariance.
        along, aside = (
            sum_by(system.tail_edges, direction[system.tails], len(terms))
            for direction in (right, across)
        )
        slope = sum_by(system.heads, shares * along, system.size)
        centred = left[system.heads] * shares * (along - slope[system.heads])
        length = (left @ (right - slope) - centred @ aside) / (centred @ along)
        step = across + np.clip(length, -0.5, 0.5) * right
        values = values + step
        if np.abs(step).max() < _SETTLED:
            return TurningPoint(values, excess)
    return None
