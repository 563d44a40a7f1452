"""Linear systems x = M x + b with M >= 0: by LU factors, or by the series where that is quicker."""

import numpy as np

from pcfgc.arrays import Floats, Ints, floats, sum_by

_DENSE_SIZE = 400
_SERIES_TERMS = 400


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
