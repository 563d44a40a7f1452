"""Reads the k best derivations' forest out of a Viterbi chart, lazily and from the root down.

Like the lazy k-best search of Huang and Chiang (2005), it visits about k × n items for n tokens.

Items are opened in order of loss: how far the best derivation through them falls short of the best
of all. Every way but an item's best gives one more derivation, so the k - 1 least such losses bound
the k-th best, and what lies beyond the bound is never looked at.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints
from pcfgc.ir.recipes import LEAF, NODE
from pcfgc.kernels.containers import empty_table, heap_drop, heap_push, table_default
from pcfgc.kernels.jit import Buffer, Kernel
from pcfgc.support.diagnostics import LimitError

Row = tuple[int, int, int, int, int, int, int]
RULE, WAY_COLUMNS = 0, 7
"""A way is a row: its rule, then symbol, start and end of each of up to two children.

A leaf has the symbol `LEAF + arc`; a missing child, -1.
"""

_SYMBOL, _START, _END, _NODE = range(4)  # columns of `found`; the node is -1 until it is opened
_FOUND, _FIRST_KEPT = range(2)  # columns of `opened`
_LEFT, _RIGHT = 1, 2  # columns of `kept`, after the RULE
_BYTES_A_WAY = 200
_BYTES_A_WAY_EVALUATED = 450  # a whole forest is read in order to sum over it


def list_ways(
    chart: Any, symbol: int, start: int, end: int, margin: float, ways: Buffer, scores: Buffer
) -> int:
    """Bound by each backend. Writes at least the ways within `margin` of the item's best.

    For a margin of 0, the first of the best will do. Returns how many there are, or -1 where they,
    or the chart, ran out of room.
    """
    raise NotImplementedError


def put_way(ways: Buffer, scores: Buffer, count: int, score: float, way: Row) -> int:
    """Append a way if there is room. Returns the new count either way."""
    if count < len(scores):
        _write_way(ways, scores, count, score, way)
    return count + 1


def put_best_way(ways: Buffer, scores: Buffer, count: int, score: float, way: Row) -> int:
    """In place of `put_way`, keeps just the first of the best."""
    if count == 0 or score > scores[0]:
        _write_way(ways, scores, 0, score, way)
    return 1


def child_of(ways: Buffer, row: int, side: int) -> tuple[int, int, int]:
    """The symbol, start and end of a way's first (0) or second (1) child."""
    return ways[row, 3 * side + 1], ways[row, 3 * side + 2], ways[row, 3 * side + 3]


def _write_way(ways: Buffer, scores: Buffer, row: int, score: float, way: Row) -> None:
    scores[row], ways[row, RULE] = score, way[RULE]
    ways[row, 1], ways[row, 2], ways[row, 3] = way[1], way[2], way[3]  # the first child
    ways[row, 4], ways[row, 5], ways[row, 6] = way[4], way[5], way[6]  # the second


class _Buffers(NamedTuple):
    table: Buffer
    found: Buffer  # a row for each item met
    opened: Buffer  # a row for each item opened
    kept: Buffer  # a row for each way within the bound at the time
    kept_slack: Buffer
    kept_loss: Buffer
    queue_keys: Buffer
    queue_values: Buffer
    bound_keys: Buffer
    bound_values: Buffer
    ways: Buffer
    scores: Buffer
    way_keys: Buffer
    way_values: Buffer


def _unfold(
    chart: Any, root: int, length: int, k: int, work: _Buffers, out: tuple[Buffer, ...]
) -> tuple[int, int, float]:
    """Returns the numbers of items and ways, or -1 if room ran out, and the best score."""
    found, kept = work.found, work.kept
    found[0, _SYMBOL], found[0, _START], found[0, _END], found[0, _NODE] = root, 0, length, -1
    queued = heap_push(work.queue_keys, work.queue_values, 0, 0.0, 0)
    met, opened, size, bounds = 1, 0, 0, 0
    bound, best = (0.0 if k == 1 else math.inf), -math.inf
    while queued and work.queue_keys[0] <= bound:
        loss, item = work.queue_keys[0], work.queue_values[0]
        queued = heap_drop(work.queue_keys, work.queue_values, queued)
        if found[item, _NODE] >= 0:
            continue
        work.opened[opened, _FOUND], work.opened[opened, _FIRST_KEPT] = item, size
        found[item, _NODE] = opened
        opened += 1
        symbol, start, end = found[item, _SYMBOL], found[item, _START], found[item, _END]
        count = list_ways(chart, symbol, start, end, bound - loss, work.ways, work.scores)
        if not 0 <= count <= len(work.scores):
            return -1, count, best
        for way in range(count):
            heap_push(work.way_keys, work.way_values, way, -work.scores[way], way)
        top = -work.way_keys[0] if count else -math.inf
        best = top if item == 0 else best
        for rank in range(count):
            way, slack = work.way_values[0], top + work.way_keys[0]
            heap_drop(work.way_keys, work.way_values, count - rank)
            if rank and loss + slack >= bound:
                break
            if size + 1 >= len(kept) or met + 3 >= len(found) or queued + 2 >= len(kept):
                return -1, 0, best
            if rank and k:
                bounds = heap_push(work.bound_keys, work.bound_values, bounds, -loss - slack, 0)
                if bounds == k:
                    bounds = heap_drop(work.bound_keys, work.bound_values, bounds)
                if bounds == k - 1:
                    bound = -work.bound_keys[0]
            kept[size, RULE] = work.ways[way, RULE]
            work.kept_slack[size], work.kept_loss[size] = slack, loss + slack
            for side in range(2):
                child, low, high = child_of(work.ways, way, side)
                if 0 <= child < LEAF:
                    key = (child * (length + 1) + low) * (length + 1) + high
                    # One derivation meets no item twice, and a large table misses the cache.
                    row = met if k == 1 else table_default(work.table, key, met)
                    if row == met:
                        found[row, _SYMBOL], found[row, _START], found[row, _END] = child, low, high
                        found[row, _NODE] = -1
                        met += 1
                    if found[row, _NODE] < 0:
                        queued = heap_push(
                            work.queue_keys, work.queue_values, queued, loss + slack, row
                        )
                    child = row
                kept[size, _LEFT + side] = child
            size += 1
    work.opened[opened, _FIRST_KEPT] = size
    return opened, _write_forest(work, opened, bound, out), best


def _write_forest(work: _Buffers, opened: int, bound: float, out: tuple[Buffer, ...]) -> int:
    items, first, offsets, parts, slack = out
    ways = size = 0
    for node in range(opened):
        for column in range(3):
            items[node, column] = work.found[work.opened[node, _FOUND], column]
        first[node] = ways
        for way in range(work.opened[node, _FIRST_KEPT], work.opened[node + 1, _FIRST_KEPT]):
            if work.kept_loss[way] > bound:
                break
            offsets[ways], slack[ways] = size, work.kept_slack[way]
            ways += 1
            for side in range(_LEFT, _RIGHT + 1):
                child = work.kept[way, side]
                if child >= 0:
                    parts[size] = child if child >= LEAF else NODE - work.found[child, _NODE]
                    size += 1
            parts[size] = work.kept[way, RULE]
            size += 1
    first[opened], offsets[ways] = ways, size
    return ways


class Unfolded(NamedTuple):
    """The fields of a `Forest` that follow its grammar and lattice."""

    items: Ints
    first: Ints
    offsets: Ints
    parts: Ints
    sorted_by: tuple[float, Floats]


class Unfolder:
    """The forest reader for charts whose ways `lister` lists, as `list_ways` describes."""

    def __init__(self, lister: Callable[..., int], **bindings: Any) -> None:
        self._kernel = Kernel(_unfold, list_ways=lister, **bindings)
        self._lister = Kernel(lister, **bindings)

    def ways(self, chart: Any, symbol: int, start: int, end: int) -> Ints | None:
        """All the ways to build one item, as rows, best first. None if the chart has no room."""
        count, rows, scores = 64, np.empty((0, WAY_COLUMNS), np.int64), np.empty(0)
        while count > len(scores):
            rows, scores = np.empty((count, WAY_COLUMNS), np.int64), np.empty(count)
            count = self._lister(
                100 * (end - start), chart, symbol, start, end, math.inf, rows, scores
            )
        return rows[np.argsort(-scores[:count], kind="stable")] if count >= 0 else None

    def __call__(
        self, chart: Any, root: int, length: int, k: int | None, steps: float, memory_limit: int
    ) -> Unfolded | None:
        """None if the chart itself ran out of room."""
        k = k if k and k < 2**24 else 0
        size = 8 * length + (64 if k == 1 else min(4096, 8 * length**2 + 64))
        most = max(memory_limit, 2**21) // (_BYTES_A_WAY if k else _BYTES_A_WAY_EVALUATED)
        while size <= most:
            nodes, ways = (
                (size if size < 2**16 or k else max(size // 8, 8 * length)),
                min(size, 2**22),
            )
            work = _Buffers(
                empty_table(0 if k == 1 else nodes),
                np.empty((nodes, 4), np.int64),
                np.empty((nodes, 2), np.int64),
                np.empty((size, 3), np.int64),
                np.empty(size),
                np.empty(size),
                np.empty(size),
                np.empty(size, np.int64),
                np.empty(min(k, size) + 1),
                np.empty(min(k, size) + 1, np.int64),
                np.empty((ways, WAY_COLUMNS), np.int64),
                np.empty(ways),
                np.empty(ways),
                np.empty(ways, np.int64),
            )
            items, first = np.empty((nodes, 3), np.int64), np.empty(nodes, np.int64)
            offsets, parts, slack = (
                np.empty(size, np.int64),
                np.empty(3 * size, np.int64),
                np.empty(size),
            )
            out = (items, first, offsets, parts, slack)
            opened, count, best = self._kernel(steps, chart, root, length, k, work, out)
            if opened >= 0:
                offsets = offsets[: count + 1]
                sorted_by = (best, slack[:count])
                return Unfolded(
                    items[:opened], first[: opened + 1], offsets, parts[: offsets[-1]], sorted_by
                )
            if count < 0:
                return None
            size = min(4 * size, most) if size < most else most + 1
        raise LimitError(
            f"the sentence's forest is past the memory limit of {memory_limit >> 20} MiB"
        )
