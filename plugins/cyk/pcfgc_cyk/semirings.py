"""The arithmetic of the CYK kernel, as the names that a `Kernel` binds."""

import math
from typing import Any, NamedTuple

import numpy as np

from pcfgc.kernels import Kernel
from pcfgc.kernels.simd import (
    LANES,
    NEVER,
    SINGLE_LANES,
    SINGLES,
    add_short,
    add_shorts,
    add_singles,
    lanes_add,
    lanes_log_add,
    lanes_max,
    lanes_multiply,
    log_add,
    splat_shorts,
)
from pcfgc_cyk.layout import MODULUS, Scratch

SAFE = 1e140
"""A product of two numbers between 1 / SAFE and SAFE cannot underflow or overflow."""

EXACT = 2**53
"""Whole numbers below this add and multiply without rounding."""

TOO_SMALL, TOO_LARGE = 0x00FF, 0xFF00  # a bit for each lane


def _add(a: float, b: float) -> float:
    return a + b


def _multiply(a: float, b: float) -> float:
    return a * b


def _larger(a: float, b: float) -> float:
    return a if a > b else b


def _as_it_is(score: float, scratch: Scratch) -> float:
    return score


def _raised(score: float, scratch: Scratch) -> float:
    """As it will be raised, once its column is done."""
    return max(score, 1 / SAFE)


def remainder(value: float, modulus: int) -> float:
    """Exact below `EXACT / 2`, and many times as fast as `%`."""
    return value - math.floor(value / modulus) * modulus


def _capped(count: float, scratch: Scratch) -> float:
    """Without a cap, 0 * inf could hide a count."""
    modulus = scratch.counts[MODULUS]
    return remainder(count, modulus) if modulus else min(count, EXACT)


# The semiring. These are the values for the best tree; each table below binds others.
ZERO = -math.inf
PRUNE = GUARD = MODULAR = False
plus, times, as_factor = _larger, _add, _as_it_is
lanes_plus, lanes_times = lanes_max, lanes_add


class Semiring(NamedTuple):
    zero: float
    fill: Kernel
    number: type[np.number[Any]] = np.float64

    @property
    def lanes(self) -> int:
        return LANES if self.number is np.float64 else SINGLE_LANES


IN_SINGLES: dict[str, Any] = {**SINGLES, "lanes_times": add_singles}
"""The best tree in float32."""
IN_SHORTS: dict[str, Any] = {
    "ZERO": NEVER,
    "LANES": SINGLE_LANES,
    "splat": splat_shorts,
    "times": add_short,
    "lanes_times": add_shorts,
}
"""The best tree in int16."""
IN_LOGS: dict[str, Any] = {"plus": log_add, "lanes_plus": lanes_log_add}
"""The sum over all trees, as a logarithm."""
_PLAIN: dict[str, Any] = {
    "ZERO": 0.0,
    "plus": _add,
    "times": _multiply,
    "lanes_plus": lanes_add,
    "lanes_times": lanes_multiply,
}
SUMS: dict[str, Any] = _PLAIN | {"GUARD": True, "as_factor": _raised}
COUNTS: dict[str, Any] = _PLAIN | {"MODULAR": True, "as_factor": _capped}
