"""Inside-outside (Baker 1979) and Viterbi, with weights of its own for each sentence and span.

The parsing backends build their tables from the weights, and fold unit cycles away beforehand.
Here the tables hold only the rules' shape, and cycles are closed in each span, by Gauss-Jordan
elimination (Lehmann 1977), as a span's scores apply on every round. A sentence of n words costs
O(n³ P + n² R) for R rules with P right sides, and O(n² m³) more for a scored cycle of m symbols.

The chart holds logarithms. Binary rules are summed in plain numbers, each factor scaled to at most
1 and raised to a floor. A sum so small that the floors could matter is done again in logarithms.
"""

import math
from typing import NamedTuple

from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.simd import log_add

FLOOR = 1e-75  # a product of four is still a normal number
_TRUSTED = 1e-50


class Shape(NamedTuple):
    """Lists are ragged rows, by symbol. A `side` is a right side B C, which rules may share."""

    first_side: Buffer  # by left child
    side_right: Buffer
    first_pair: Buffer  # by parent: binary rules
    pair_rule: Buffer
    pair_side: Buffer
    first_unit: Buffer  # by parent
    unit_rule: Buffer
    left: Buffer  # by rule
    right: Buffer
    label: Buffer  # by symbol; -1 if it is hidden
    # Symbols are numbered children first, and in groups: a cycle of unit rules, or one symbol.
    first_member: Buffer
    first_entry: Buffer  # by group: where its cycle's matrix starts


class Weights(NamedTuple):
    rules: Buffer
    plain: Buffer  # beside `pair_rule`, as parts of the parent's heaviest
    heaviest: Buffer
    spans: Buffer  # (start, end, label), or empty
    is_best: bool


class Cells(NamedTuple):
    """The span from i to j is row `j * (j - 1) // 2 + i`."""

    inside: Buffer  # at first, what the lexical rules give
    plain: Buffer
    tops: Buffer
    sides: Buffer  # one span's sums over its splits
    closures: Buffer
    members: Buffer  # room for a number for each symbol


class Uses(NamedTuple):
    items: Buffer
    rules: Buffer
    sides: Buffer


def cell(start: Buffer, end: Buffer) -> Buffer:
    return end * (end - 1) // 2 + start


def _plus(weights: Weights, a: float, b: float) -> float:
    return max(a, b) if weights.is_best else log_add(a, b)


def _score(shape: Shape, weights: Weights, symbol: int, start: int, end: int) -> float:
    label = shape.label[symbol]
    return weights.spans[start, end, label] if len(weights.spans) and label >= 0 else 0.0


def _sum_sides(shape: Shape, cells: Cells, start: int, end: int) -> float:
    """Fills `cells.sides`, and returns their log scale."""
    peak = -math.inf
    for side in range(len(cells.sides)):
        cells.sides[side] = 0.0
    for split in range(start + 1, end):
        peak = max(peak, cells.tops[cell(start, split)] + cells.tops[cell(split, end)])
    for split in range(start + 1, end):
        before, after = cell(start, split), cell(split, end)
        scale = cells.tops[before] + cells.tops[after]
        if scale > -math.inf:
            share = max(math.exp(scale - peak), FLOOR)
            for left in range(len(shape.label)):
                value = cells.plain[before, left] * share
                if value:
                    for side in range(shape.first_side[left], shape.first_side[left + 1]):
                        cells.sides[side] += value * cells.plain[after, shape.side_right[side]]
    return peak


def _plain_sum(shape: Shape, weights: Weights, cells: Cells, parent: int) -> float:
    total = 0.0
    for pair in range(shape.first_pair[parent], shape.first_pair[parent + 1]):
        total += weights.plain[pair] * cells.sides[shape.pair_side[pair]]
    return total


def _log_sum(
    shape: Shape, weights: Weights, cells: Cells, parent: int, start: int, end: int
) -> float:
    total = -math.inf
    for split in range(start + 1, end):
        before, after = cell(start, split), cell(split, end)
        for pair in range(shape.first_pair[parent], shape.first_pair[parent + 1]):
            rule = shape.pair_rule[pair]
            parts = cells.inside[before, shape.left[rule]] + cells.inside[after, shape.right[rule]]
            total = _plus(weights, total, weights.rules[rule] + parts)
    return total


def _close(shape: Shape, weights: Weights, cells: Cells, group: int, start: int, end: int) -> bool:
    """Sums the chains between a cycle's members, by parent and child. False if they diverge."""
    low, matrix, at = shape.first_member[group], cells.closures, shape.first_entry[group]
    size = shape.first_member[group + 1] - low
    for parent in range(size):
        row, score = at + parent * size, _score(shape, weights, low + parent, start, end)
        for child in range(size):
            matrix[row + child] = -math.inf
        for unit in range(shape.first_unit[low + parent], shape.first_unit[low + parent + 1]):
            rule = shape.unit_rule[unit]
            child = shape.left[rule] - low
            if child >= 0:
                matrix[row + child] = _plus(
                    weights, matrix[row + child], weights.rules[rule] + score
                )
    for pivot in range(size):
        own = at + pivot * size
        loop = matrix[own + pivot]
        if loop > (1e-12 if weights.is_best else -1e-12):
            return False
        rounds, matrix[own + pivot] = 0.0 if weights.is_best else -math.log(-math.expm1(loop)), 0.0
        for child in range(size):
            matrix[own + child] += rounds
        for row in range(at, at + size * size, size):
            step = matrix[row + pivot]
            if row != own and step > -math.inf:
                matrix[row + pivot] = -math.inf
                for child in range(size):
                    through = step + matrix[own + child]
                    matrix[row + child] = _plus(weights, matrix[row + child], through)
    return True


def _follow(
    shape: Shape, weights: Weights, cells: Cells, group: int, member: int, is_upward: bool
) -> float:
    """What the cycle's chains bring to one member, from `cells.members`."""
    low, total = shape.first_member[group], -math.inf
    size, own = shape.first_member[group + 1] - low, member - low
    for other in range(size):
        entry = shape.first_entry[group] + (own * size + other if is_upward else other * size + own)
        total = _plus(weights, total, cells.closures[entry] + cells.members[low + other])
    return total


def _fill(shape: Shape, weights: Weights, cells: Cells, length: int) -> int:
    """Returns -1, or a member of a cycle whose weights diverge."""
    for end in range(1, length + 1):
        for start in range(end - 1, -1, -1):
            here, peak, top = cell(start, end), _sum_sides(shape, cells, start, end), -math.inf
            for group in range(len(shape.first_member) - 1):
                low, high = shape.first_member[group], shape.first_member[group + 1]
                for parent in range(low, high):
                    value = -math.inf
                    total = _plain_sum(shape, weights, cells, parent)
                    if total:
                        if total > _TRUSTED and not weights.is_best:
                            value = math.log(total) + peak + weights.heaviest[parent]
                        else:
                            value = _log_sum(shape, weights, cells, parent, start, end)
                    value = _plus(weights, value, cells.inside[here, parent])
                    for unit in range(shape.first_unit[parent], shape.first_unit[parent + 1]):
                        rule = shape.unit_rule[unit]
                        child = shape.left[rule]
                        if child < low:
                            below = weights.rules[rule] + cells.inside[here, child]
                            value = _plus(weights, value, below)
                    value += _score(shape, weights, parent, start, end)
                    cells.inside[here, parent] = cells.members[parent] = value
                if shape.first_entry[group] < shape.first_entry[group + 1]:
                    is_new = len(weights.spans) > 0 or here == 0
                    if is_new and not _close(shape, weights, cells, group, start, end):
                        return low
                    for parent in range(low, high):
                        value = _follow(shape, weights, cells, group, parent, True)
                        cells.inside[here, parent] = value
            for symbol in range(len(shape.label)):
                top = max(top, cells.inside[here, symbol])
            cells.tops[here] = top
            for symbol in range(len(shape.label)):
                if cells.inside[here, symbol] > -math.inf:
                    cells.plain[here, symbol] = max(
                        math.exp(cells.inside[here, symbol] - top), FLOOR
                    )
    return -1


def _spread(shape: Shape, weights: Weights, cells: Cells, uses: Uses, length: int) -> None:
    """The outside pass, in expected counts. `uses.items` starts with 1 at the root."""
    for end in range(length, 0, -1):
        for start in range(end):
            here, peak = cell(start, end), _sum_sides(shape, cells, start, end)
            for side in range(len(uses.sides)):
                uses.sides[side] = 0.0
            for group in range(len(shape.first_member) - 2, -1, -1):
                low, high = shape.first_member[group], shape.first_member[group + 1]
                if shape.first_entry[group] < shape.first_entry[group + 1]:
                    _go_round(shape, weights, cells, uses, group, start, end)
                for parent in range(low, high):
                    if uses.items[here, parent]:
                        _share_out(shape, weights, cells, uses, parent, low, start, end, peak)
            for split in range(start + 1, end):
                before, after = cell(start, split), cell(split, end)
                scale = cells.tops[before] + cells.tops[after]
                if scale == -math.inf:
                    continue
                share = max(math.exp(scale - peak), FLOOR)
                for left in range(len(shape.label)):
                    value = cells.plain[before, left] * share
                    if value:
                        total = 0.0
                        for side in range(shape.first_side[left], shape.first_side[left + 1]):
                            right = shape.side_right[side]
                            used = uses.sides[side] * value * cells.plain[after, right]
                            uses.items[after, right] += used
                            total += used
                        uses.items[before, left] += total


def _go_round(
    shape: Shape, weights: Weights, cells: Cells, uses: Uses, group: int, start: int, end: int
) -> None:
    """From the entries into a cycle to all the visits to its members."""
    here, low, high = cell(start, end), shape.first_member[group], shape.first_member[group + 1]
    if len(weights.spans):
        _close(shape, weights, cells, group, start, end)
    for member in range(low, high):
        used = uses.items[here, member]
        cells.members[member] = math.log(used) - cells.inside[here, member] if used else -math.inf
    for member in range(low, high):
        outside = _follow(shape, weights, cells, group, member, False)
        uses.items[here, member] = math.exp(outside + cells.inside[here, member])


def _share_out(
    shape: Shape, weights: Weights, cells: Cells, uses: Uses,
    parent: int, low: int, start: int, end: int, peak: float,
) -> None:  # fmt: skip
    """Hands an item's uses to its rules, and on to their children or right sides."""
    here = cell(start, end)
    outside = math.log(uses.items[here, parent]) - cells.inside[here, parent]
    outside += _score(shape, weights, parent, start, end)
    for unit in range(shape.first_unit[parent], shape.first_unit[parent + 1]):
        rule = shape.unit_rule[unit]
        child = shape.left[rule]
        used = math.exp(outside + weights.rules[rule] + cells.inside[here, child])
        uses.rules[rule] += used
        if child < low:
            uses.items[here, child] += used
    total = _plain_sum(shape, weights, cells, parent)
    if total > _TRUSTED:
        factor = math.exp(outside + peak + weights.heaviest[parent])
        for pair in range(shape.first_pair[parent], shape.first_pair[parent + 1]):
            side, weight = shape.pair_side[pair], factor * weights.plain[pair]
            uses.sides[side] += weight
            uses.rules[shape.pair_rule[pair]] += weight * cells.sides[side]
        return
    for split in range(start + 1, end if total else start):
        before, after = cell(start, split), cell(split, end)
        for pair in range(shape.first_pair[parent], shape.first_pair[parent + 1]):
            rule = shape.pair_rule[pair]
            left, right = shape.left[rule], shape.right[rule]
            parts = cells.inside[before, left] + cells.inside[after, right]
            used = math.exp(outside + weights.rules[rule] + parts)
            uses.rules[rule] += used
            uses.items[before, left] += used
            uses.items[after, right] += used


FILL, SPREAD = Kernel(_fill, wraps=False), Kernel(_spread, wraps=False)
