"""Samples derivations of a given length by the recursive method (Flajolet and others, 1994)."""

import math

import numpy as np

from pcfgc.arrays import Floats
from pcfgc.ir.recipes import LEAF
from pcfgc.kernels import Buffer, Kernel
from pcfgc.lm.sampling.draws import Buffers, pick
from pcfgc.lm.sampling.lengths import Lengths, Table, option_weight, splits
from pcfgc.support.diagnostics import PcfgcError

_ROUNDING = 1e-13
_HOPEFUL_STEPS = 10**9


def length_probabilities(lengths: Lengths, least: int, most: int, mass: float) -> Floats:
    """The probability of each length from 0 on, among those from `least` to `most`.

    Stops early where, up to rounding, the shorter sentences already weigh `mass`.
    """
    while lengths.size <= most and not lengths.is_whole:
        if lengths.size and np.logaddexp.reduce(lengths.sentences) > mass - _ROUNDING:
            break
        may_stop_soon = (
            mass < np.inf and lengths.steps(lengths.size) * lengths.size < _HOPEFUL_STEPS
        )
        if lengths.size and not may_stop_soon:
            lengths.require_reach(most)
        lengths.grow(most)
    weights = np.where(np.arange(lengths.size) >= least, lengths.sentences, -np.inf)
    if weights.max() == -np.inf:
        wanted = f"{'' if least == most else 'at most '}{most:,} token{'s' * (most != 1)}"
        raise PcfgcError(f"the grammar has no sentence of {wanted}{_nearby(lengths, least)}")
    return np.asarray(np.exp(weights - weights.max()))


def _nearby(lengths: Lengths, length: int) -> str:
    if lengths.size < 64:
        lengths.grow(64)
    found = np.flatnonzero(lengths.sentences > -np.inf)
    near = [*found[found < length][-1:], *found[found >= length][:1]]
    return f"; it has some of {' and of '.join(map(str, near))}" if near else ""


def _choose_option(table: Table, symbol: int, length: int, uniform: float) -> int:
    chosen, total = 0, table.logs[symbol, length]
    for option in range(table.options.first[symbol], table.options.first[symbol + 1]):
        weight = option_weight(table, option, length)
        if weight > -math.inf:
            chosen, uniform = option, uniform - math.exp(weight - total)
            if uniform < 0:
                break
    return chosen


def _choose_split(
    table: Table, row: int, left: int, right: int, length: int, uniform: float
) -> int:
    """Tries splits from both ends by turns, which takes n log n for a whole tree, not n²."""
    low, high = splits(table, left, right, length)
    chosen, total = low, table.logs[row, length]
    for turn in range(high - low + 1):
        split = high - (turn >> 1) if turn & 1 else low + (turn >> 1)
        weight = table.logs[left, split] + table.logs[right, length - split]
        if weight > -math.inf:
            chosen, uniform = split, uniform - math.exp(weight - total)
            if uniform < 0:
                break
    return chosen


def _derive(table: Table, lengths: Buffer, ends: Buffer, work: Buffers) -> tuple[int, int]:
    """The stack holds pairs of a symbol and its length."""
    options, stack, symbols, size, used = table.options, work.stack, len(table.shortest), 0, 0
    for sample in range(len(ends) - 1):
        stack[0], stack[1], depth, kept = options.start, lengths[ends[sample]], 2, used
        while depth:
            if max(size, used, depth) + 2 > len(stack):
                return sample, kept
            depth -= 2
            symbol, length = stack[depth], stack[depth + 1]
            option = options.first[symbol]
            if options.first[symbol + 1] > option + 1:
                option = _choose_option(table, symbol, length, work.uniforms[used])
                used += 1
            row, uniform = options.rows[option], work.uniforms[used]
            low, high = options.first_rule[option], options.first_rule[option + 1]
            rule = pick(options.sums, low, high, uniform) if row < 0 else low
            work.strings[size] = options.rules[rule]
            size, used = size + 1, used + 1
            if row >= symbols:
                left, right = options.lefts[row - symbols], options.rights[row - symbols]
                split = _choose_split(table, row, left, right, length, uniform)
                stack[depth], stack[depth + 1] = left, split
                stack[depth + 2], stack[depth + 3] = right, length - split
                depth += 4
            elif row >= 0:
                stack[depth] = row
                depth += 2
            elif length:
                work.strings[size] = LEAF + options.terminals[rule]
                size += 1
        work.ends[sample + 1] = size
    return len(ends) - 1, used


DERIVE = Kernel(_derive)
