"""The value of one strongly connected system of equations, x = f(x)."""

from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints, floats, log_product_by, log_sum_by, max_by, sum_by
from pcfgc.diagnostics import PcfgcError

_DENSE_SIZE = 400
_SERIES_TERMS = 400
_ROUNDING = 1e-12
_NEWTON_STEPS = 200
_RUNAWAY = 1e9


class System(NamedTuple):
    """`x[heads[e]]` has a term `weights[e]` times each `x[tails[t]]` with `tail_edges[t] == e`."""

    size: int
    heads: Ints
    weights: Floats
    tail_edges: Ints
    tails: Ints

    def terms(self, logs: Floats) -> Floats:
        return log_product_by(self.tail_edges, logs[self.tails], self.weights)


def solve_linear(size: int, rows: Ints, columns: Ints, entries: Floats, right: Floats) -> Floats:
    """The x with x = M x + right, where M >= 0 is the sum of the entries. NaN if there is none."""
    try:
        if size <= _DENSE_SIZE:
            matrix = sum_by(rows * size + columns, entries, size * size).reshape(size, size)
            return np.asarray(np.linalg.solve(np.eye(size) - matrix, right), np.float64)
        # Factors of a large, well-mixed matrix fill in, but then its series settles quickly.
        solutions = []
        for column in right.reshape(size, -1).T if right.size <= 2 * size else ():
            if (solution := _sum_series(rows, columns, entries, column)) is None:
                break
            solutions.append(solution)
        if len(solutions) * size == right.size:
            return np.stack(solutions, 1).reshape(right.shape)
        from scipy import sparse
        from scipy.sparse.linalg import splu

        sparse_matrix = sparse.csc_array((entries, (rows, columns)), (size, size))
        factors = splu(sparse.csc_array(sparse.eye_array(size) - sparse_matrix))
        return np.asarray(factors.solve(right), np.float64)
    except (np.linalg.LinAlgError, RuntimeError):
        return np.full(right.shape, np.nan)


@np.errstate(over="ignore", invalid="ignore")  # a divergent series overflows, and is given up
def _sum_series(rows: Ints, columns: Ints, entries: Floats, right: Floats) -> Floats | None:
    """right + M right + M M right + ..., or None if it takes too long to tell.

    Once each term is a fixed multiple of the last, the rest is a geometric series.
    """
    total, term, scale = right.copy(), right, np.abs(right)
    for _ in range(_SERIES_TERMS):
        last, term = term, sum_by(rows, entries * term[columns], len(right))
        total += term
        scale = np.maximum(scale, np.abs(total))
        if not np.isfinite(term).all():
            return None
        if (np.abs(term) <= 1e-17 * scale).all():
            return total
        largest = np.abs(last).argmax()
        ratio = term[largest] / last[largest]
        if ratio > 0 and (np.abs(term - ratio * last) <= 1e-14 * np.abs(term)).all():
            return floats(total + term * ratio / (1 - ratio) if ratio < 1 else total * np.nan)
    return None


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


def sum_in_cycle(system: System) -> Floats:
    """The least solution, in logarithms, by Newton's method from below; infinite if none."""
    infinite = np.full(system.size, np.inf)
    if _has_mass_one(system):
        return np.zeros(system.size)
    values: Floats = best_in_cycle(system)[0]
    if np.isinf(values).any():
        return infinite
    values = _climb(system, values)
    is_linear = bool((np.diff(system.tail_edges) > 0).all())
    earlier = np.inf
    for _ in range(_NEWTON_STEPS):
        # Unknowns are measured in their current values, which keeps every number near 1.
        shares = np.exp(np.minimum(system.terms(values) - values[system.heads], 700))
        residual = sum_by(system.heads, shares, system.size) - 1
        error, noise = np.abs(residual).max(), 2e-15 * (1 + np.abs(values).max())
        step, spread = _solve_tangent(
            system, shares, np.stack([residual, np.ones_like(values)], 1)
        ).T
        if not ((spread > 0) & (spread < 1 / _ROUNDING)).all():
            # The spectral radius has reached 1: a critical solution, or there is none.
            return values if not is_linear and residual.max() < _ROUNDING else infinite
        # Even at a critical point the error falls by 4 a step, until rounding stops it.
        if not is_linear and (error <= noise or earlier / 2 < error < 1e4 * noise):
            return values
        earlier = error
        values += np.log1p(np.maximum(step, -0.5))
        if is_linear:
            return values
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


def _solve_tangent(system: System, shares: Floats, right: Floats) -> Floats:
    rows = system.heads[system.tail_edges]
    return solve_linear(system.size, rows, system.tails, shares[system.tail_edges], right)


def _has_mass_one(system: System) -> bool:
    """Proper, with spectral radius at most 1. Newton alone stalls near 1e-8 where it equals 1."""
    if np.abs(log_sum_by(system.heads, system.weights, system.size)).max() > _ROUNDING:
        return False
    weights, ones = np.exp(system.weights), np.ones(system.size)
    if not (_solve_tangent(system, weights * (1 - 100 * _ROUNDING), ones) > 0).all():
        return False
    # Only branching may bring the radius to 1: in x = x + 1e-20, rounding hides a divergence.
    is_linear = np.bincount(system.tail_edges, minlength=len(weights)) == 1
    spread = _solve_tangent(system, weights * is_linear, ones)
    return bool(((spread > 0) & (spread < 1e15)).all())
