"""Array types, and helpers for ragged rows: row i is `values[offsets[i]:offsets[i + 1]]`."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]


def ints(values: ArrayLike) -> Ints:
    return np.ascontiguousarray(values, dtype=np.int64)


def floats(values: ArrayLike) -> Floats:
    return np.ascontiguousarray(values, dtype=np.float64)


def distinct(values: ArrayLike) -> Ints:
    """`np.unique` by sorting, which for integers is many times as fast as its hash table."""
    ordered = np.sort(ints(values))
    return np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]])


def numbered(keys: Ints, bound: int) -> tuple[Ints, Ints]:
    """The distinct keys, all below `bound`, and the place of each key among them."""
    if bound > 16 * len(keys):
        return np.unique(keys, return_inverse=True)
    used, places = np.flatnonzero(marked(keys, bound)), np.empty(bound, np.int64)
    places[used] = np.arange(len(used))
    return used, places.take(keys)


def offsets_of(lengths: ArrayLike) -> Ints:
    sizes = ints(lengths)
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def row_of(offsets: Ints) -> Ints:
    """The row that each value belongs to."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def take_rows(offsets: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The offsets of just these rows, and where their values stand in the whole."""
    lengths = offsets[rows + 1] - offsets[rows]
    taken = offsets_of(lengths)
    return taken, np.arange(taken[-1]) + np.repeat(offsets[rows] - taken[:-1], lengths)


def group_by(keys: Ints, size: int) -> tuple[Ints, Ints]:
    """Ragged rows in which row k lists, in order, the places where `keys` holds k."""
    return offsets_of(np.bincount(keys, minlength=size)), np.argsort(keys, kind="stable")


def sum_by(keys: Ints, values: Floats, size: int) -> Floats:
    return floats(np.bincount(keys, values, size))


def max_by(keys: Ints, values: Floats, size: int) -> Floats:
    top = np.full(size, -np.inf)
    np.maximum.at(top, keys, values)
    return top


def log_sum_by(keys: Ints, logs: Floats, size: int) -> Floats:
    top = max_by(keys, logs, size)
    shift = np.where(np.isfinite(top), top, 0.0)
    with np.errstate(divide="ignore", over="ignore"):
        return np.log(sum_by(keys, np.exp(logs - shift[keys]), size)) + shift


def log_product_by(keys: Ints, logs: Floats, factors: Floats) -> Floats:
    """`factors[k]` times the values with key k, in logarithms. Zero times infinity is zero."""
    with np.errstate(invalid="ignore"):
        products = factors + sum_by(keys, logs, len(factors))
    products[np.isnan(products)] = -np.inf
    return products


def marked(places: ArrayLike, size: int) -> Bools:
    """True at these places. Indexing it is a quick `np.isin`."""
    marks = np.zeros(size, bool)
    marks[ints(places)] = True
    return marks
