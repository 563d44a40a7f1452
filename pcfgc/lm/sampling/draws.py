"""Runs a sampling kernel on a stream of random numbers.

A sample is a derivation in reverse postfix order: each rule, then its children from right to left.
Samples use the stream one after another, so how they are batched changes none of them.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints, row_of
from pcfgc.kernels import Buffer, Kernel
from pcfgc.support.diagnostics import LimitError

_USUAL_SIZE = 1 << 15


class Batch(NamedTuple):
    """String s is `strings[ends[s]:ends[s + 1]]`."""

    strings: Ints
    ends: Ints


class Buffers(NamedTuple):
    """A kernel draws whole samples until one of the first three runs out.

    It returns how many it finished, and how many of the `uniforms` those took.
    """

    uniforms: Buffer
    stack: Buffer
    strings: Buffer
    ends: Buffer


class Limit(NamedTuple):
    steps: int
    message: str


def running_sums(first: Ints, probabilities: Floats) -> Floats:
    """For `pick`: each row's running sums, scaled to end at 1."""
    rows, sums = row_of(first), np.append(0, np.cumsum(probabilities, dtype=np.longdouble))
    before = sums[first[:-1]][rows]
    return np.asarray((sums[1:] - before) / (sums[first[1:]][rows] - before), np.float64)


def pick(sums: Buffer, low: int, high: int, uniform: float) -> int:
    """The first place in a row whose running sum is above a number drawn from [0, 1)."""
    while high - low > 1:
        middle = (low + high) >> 1
        if sums[middle - 1] > uniform:
            high = middle
        else:
            low = middle
    return low


def draw(
    kernel: Kernel, tables: object, batches: Iterable[Batch], random: np.random.Generator,
    limit: Limit,
) -> Iterator[Batch]:  # fmt: skip
    """A sample for each string of the batches."""
    uniforms, size = np.empty(0), _USUAL_SIZE
    for strings, ends in batches:
        while len(ends) > 1:
            size = min(size, limit.steps)
            if len(uniforms) < size:
                uniforms = np.append(uniforms, random.random(2 * size - len(uniforms)))
            stack, drawn = np.empty((2, size), np.int64)
            work = Buffers(uniforms[:size], stack, drawn, np.zeros_like(ends))
            steps = 100 * len(ends) + 10 * (size - _USUAL_SIZE)
            done, used = kernel(steps, tables, strings, ends, work)
            if done:
                yield Batch(work.strings[: work.ends[done]], work.ends[: done + 1])
                ends, uniforms, size = ends[done:], uniforms[used:], _USUAL_SIZE
            elif size == limit.steps:
                raise LimitError(limit.message)
            else:
                size *= 4


def split(values: list[str], ends: Ints) -> list[list[str]]:
    return [values[low:high] for low, high in pairwise(ends.tolist())]
