"""The prefix parser's arithmetic: on plain numbers or, with other bindings, on logarithms."""

from pcfgc.kernels import Buffer
from pcfgc.kernels.agenda import put
from pcfgc.kernels.simd import log_add
from pcfgc.lm.prefix.tables import Scratch

RANGE = 1e100
"""Plain weights stay within this factor of 1, so that any three can be multiplied."""

LOGS, ZERO, ONE = False, 0.0, 1.0


def plus(a: float, b: float) -> float:
    return log_add(a, b) if LOGS else a + b


def times(a: float, b: float) -> float:
    return a + b if LOGS else a * b


def is_unsafe(weight: float) -> bool:
    return not (LOGS or 1 / RANGE < weight < RANGE)


def add(work: Scratch, sums: Buffer, place: int, weight: float) -> None:
    if sums[place] == ZERO:
        put(work.agenda, place)
    sums[place] = plus(sums[place], weight)


def gather(work: Scratch, sums: Buffer, count: int, place: int, weight: float) -> int:
    """Like `add`, where order does not matter: `touched` lists the places, `count` so far."""
    work.touched[count] = place
    is_new: bool = sums[place] == ZERO
    sums[place] = plus(sums[place], weight)
    return count + is_new
