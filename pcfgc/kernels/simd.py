"""Vectors, and bit tricks, for kernels.

These bodies are what runs uncompiled; `intrinsics` has the machine code for each. Vector `slot`
of a float64 array is its elements `8 * slot` to `8 * slot + 7`. A kernel bound to `SINGLES` works
on float32 arrays instead, with sixteen lanes. A vector of an int16 array has sixteen lanes too.
"""

import math
import struct
from array import array as packed
from operator import add, mul
from typing import Any, TypeAlias

import numpy as np

from pcfgc.arrays import Floats
from pcfgc.kernels.jit import Buffer, primitive

LANES, SINGLE_LANES, RUN = 8, 16, 16
Vector: TypeAlias = Any

NEVER, FAINT = -32768, -32767
"""In int16, these stand for minus infinity, and for any number too low to hold."""

_VECTORS = {
    code: struct.Struct(f"{LANES if code == 'd' else SINGLE_LANES}{code}") for code in "dfh"
}
_RUN, _BYTE = struct.Struct(f"{RUN}I"), struct.Struct("8I")
_DIGITS = b"0" + b"1" * 255
SET_BITS_FIRST = np.argsort(~np.arange(256)[:, None] >> np.arange(8) & 1, kind="stable").tolist()


def empty_vectors(slots: int) -> Floats:
    """Room for vectors, each within one cache line."""
    room = np.empty((slots + 1) * LANES)
    skip = -room.ctypes.data // 8 % LANES
    return room[skip : skip + slots * LANES]


def rounded(value: float) -> float:
    """A number as a lane would hold it."""
    return value


def log_add(a: float, b: float) -> float:
    high, low = max(a, b), min(a, b)
    return high if low == -math.inf else high + math.log(1.0 + math.exp(low - high))


@primitive
def load(array: Buffer, slot: int) -> Vector:
    layout = _VECTORS[array.format]
    return layout.unpack_from(array, layout.size * slot)


@primitive
def store(array: Buffer, slot: int, vector: Vector) -> None:
    layout = _VECTORS[array.format]
    layout.pack_into(array, layout.size * slot, *vector)


@primitive
def prefetch(array: Buffer, slot: int) -> None:
    """Start to bring a slot into the cache. It need not exist."""


@primitive
def splat(value: float) -> Vector:
    return [value] * LANES


@primitive
def lanes_add(a: Vector, b: Vector) -> Vector:
    return [*map(add, a, b)]


@primitive
def lanes_multiply(a: Vector, b: Vector) -> Vector:
    return [*map(mul, a, b)]


@primitive
def lanes_max(a: Vector, b: Vector) -> Vector:
    return [x if x > y else y for x, y in zip(a, b)]  # noqa: B905 (a keyword is slow)


@primitive
def lanes_log_add(a: Vector, b: Vector) -> Vector:
    return list(map(log_add, a, b))


@primitive
def lanes_above(a: Vector, b: Vector) -> int:
    """A bit for each lane in which `a` is greater than `b`."""
    return sum(1 << lane for lane in range(len(a)) if a[lane] > b[lane])


@primitive
def lanes_keep(a: Vector, lanes: int, other: Vector) -> Vector:
    """`a` in the lanes whose bit is set, and `other` in the rest."""
    return [a[lane] if lanes >> lane & 1 else other[lane] for lane in range(len(a))]


@primitive
def lanes_sum(a: Vector) -> float:
    return float(((a[0] + a[4]) + (a[2] + a[6])) + ((a[1] + a[5]) + (a[3] + a[7])))


@primitive
def flag_bits(flags: Buffer, word: int) -> int:
    """Word `word` of a uint8 array of flags, 32 flags to the word."""
    return int(flags[word * 32 : word * 32 + 32].tobytes().translate(_DIGITS)[::-1], 2)


@primitive
def write_run(target: Buffer, place: int, first: int) -> None:
    """Write `RUN` numbers in a row, from `first` up, into a uint32 array from `place` on."""
    _RUN.pack_into(target, 4 * place, *range(first, first + RUN))


@primitive
def write_set_bits(target: Buffer, place: int, byte: int, first: int) -> None:
    """Write `first` to `first + 7` likewise, beginning with those whose bit is set in `byte`."""
    _BYTE.pack_into(target, 4 * place, *[first + bit for bit in SET_BITS_FIRST[byte]])


@primitive
def count_bits(bits: int) -> int:
    return bits.bit_count()


@primitive
def lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


@primitive
def to_single(value: float) -> float:
    return packed("f", [value])[0]


@primitive
def splat_singles(value: float) -> Vector:
    return packed("f", [value]) * SINGLE_LANES


@primitive
def add_singles(a: Vector, b: Vector) -> Vector:
    return packed("f", map(add, a, b))


def add_short(a: int, b: int) -> int:
    """Neither is above 0. The sum is `NEVER` if `a` is, and otherwise at least `FAINT`."""
    return max(a + b, min(a, FAINT))


@primitive
def splat_shorts(value: int) -> Vector:
    return [value] * SINGLE_LANES


@primitive
def add_shorts(a: Vector, b: Vector) -> Vector:
    return [*map(add_short, a, b)]


SINGLES: dict[str, Any] = {
    "LANES": SINGLE_LANES,
    "rounded": to_single,
    "splat": splat_singles,
    "lanes_add": add_singles,
}
