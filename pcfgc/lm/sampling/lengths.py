"""The weight of each symbol's trees of each length. It is finite even where their sum is not.

Quadratic in the length, or linear where each rule has a child of bounded length, as in a list.
"""

import math
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints, group_by, log_sum_by
from pcfgc.kernels import Buffer, Kernel
from pcfgc.lm.binary import BinaryGrammar
from pcfgc.lm.sampling.draws import running_sums
from pcfgc.support.diagnostics import LimitError
from pcfgc.support.memory import memory_budget

TABLE_BYTES = 2 * 2**30
TABLE_STEPS = 5 * 10**10

_FIRST_LENGTH = 32
_STEPS_A_CALL = 10**8
_NOTHING = -(2**61)
_DECAY = np.append(np.exp(-np.arange(63.0)), 0.0)


class Options(NamedTuple):
    """Symbol A has the options from `first[A]`, heaviest first, and option o has the `rules` from
    `first_rule[o]`. Its row is a child's, a pair's, or -1 - n for words of n tokens.
    """

    first: Buffer
    rows: Buffer
    weights: Buffer
    first_rule: Buffer
    rules: Buffer
    sums: Buffer
    terminals: Buffer
    """Beside `rules`; -1 where there is none."""
    lefts: Buffer
    """With `rights`, the pairs of children. Their rows follow those of the symbols."""
    rights: Buffer
    start: int

    @classmethod
    def of(cls, binary: BinaryGrammar, token_counts: Ints) -> "Options":
        compiled, size, is_binary = binary.grammar, binary.size, binary.right >= 0
        terminals = np.where(compiled.is_lexical, compiled.first_child, -1)
        rows = np.where(compiled.is_lexical, -1 - token_counts[terminals], binary.left)
        pairs, pair = np.unique((rows * size + binary.right)[is_binary], return_inverse=True)
        rows[is_binary] = size + pair
        _, examples, option = np.unique(
            rows * size + binary.parent, return_index=True, return_inverse=True
        )
        weights = log_sum_by(option, compiled.weights, len(examples))
        order = np.lexsort((-weights, binary.parent[examples]))
        first_rule, rules = group_by(np.argsort(order)[option], len(order))
        return cls(
            group_by(binary.parent[examples], size)[0],
            rows[examples[order]],
            weights[order],
            first_rule,
            rules,
            running_sums(first_rule, np.exp(compiled.weights - weights[option])[rules]),
            terminals[rules],
            pairs // size,
            pairs % size,
            binary.start,
        )


class Table(NamedTuple):
    """`logs[row, length]`. A symbol's weight is also `fractions * exp(wholes)`, to multiply fast.

    `shortest` and `longest` bound each symbol's lengths so far.
    """

    options: Options
    logs: Buffer
    wholes: Buffer
    fractions: Buffer
    shortest: Buffer
    longest: Buffer


def option_weight(table: Table, option: int, length: int) -> float:
    row, weight = table.options.rows[option], table.options.weights[option]
    if row < 0:
        return float(weight) if length == -1 - row else -math.inf
    return float(weight + table.logs[row, length])


def splits(table: Table, left: int, right: int, length: int) -> tuple[int, int]:
    """The least and the greatest length that the left child may have."""
    low = max(table.shortest[left], length - table.longest[right])
    return low, min(table.longest[left], length - table.shortest[right])


def _pair_weight(table: Table, decay: Buffer, left: int, right: int, length: int) -> float:
    low, high = splits(table, left, right, length)
    wholes, fractions, top, total = table.wholes, table.fractions, _NOTHING, 0.0
    for split in range(low, high + 1):
        top = max(top, wholes[left, split] + wholes[right, length - split])
    for split in range(low, high + 1):
        gap = min(top - wholes[left, split] - wholes[right, length - split], len(decay) - 1)
        total += fractions[left, split] * fractions[right, length - split] * decay[gap]
    return top + math.log(total) if total else -math.inf


def _fill(table: Table, decay: Buffer, low: int, high: int) -> None:
    options, symbols = table.options, len(table.shortest)
    for length in range(low, high):
        for pair in range(len(options.lefts)):
            left, right = options.lefts[pair], options.rights[pair]
            table.logs[symbols + pair, length] = _pair_weight(table, decay, left, right, length)
        for symbol in range(symbols):
            top, total = -math.inf, 0.0
            for option in range(options.first[symbol], options.first[symbol + 1]):
                weight = option_weight(table, option, length)
                if weight > top:
                    top, total = weight, total * math.exp(top - weight) + 1
                elif weight > -math.inf:
                    total += math.exp(weight - top)
            table.logs[symbol, length] = weight = top + math.log(total) if total else top
            table.wholes[symbol, length] = whole = math.floor(weight) if total else _NOTHING
            table.fractions[symbol, length] = math.exp(weight - whole)
            if total:
                table.shortest[symbol] = min(table.shortest[symbol], length)
                table.longest[symbol] = length


_FILL = Kernel(_fill)


class Lengths:
    """A table that is filled for the lengths below `size`, and grows on demand."""

    def __init__(self, options: Options) -> None:
        symbols = len(options.first) - 1
        rows = np.empty((symbols + len(options.lefts), 0))
        wholes, fractions = np.empty((symbols, 0), np.int64), np.empty((symbols, 0))
        bounds = np.full(symbols, -_NOTHING), np.zeros(symbols, np.int64)
        self.table = Table(options, rows, wholes, fractions, *bounds)
        self.size = 0

    @property
    def sentences(self) -> Floats:
        """The log weight of the sentences of each length."""
        return np.asarray(self.table.logs[self.table.options.start])

    @property
    def is_whole(self) -> bool:
        """No sentence is longer: a longer tree would have a subtree that the table has missed."""
        longest_word = -1 - self.table.options.rows.min()
        return bool(self.size > max(2 * self.table.longest.max(), longest_word))

    def grow(self, goal: int) -> None:
        """Double the table, but not past the length `goal`."""
        size = min(max(2 * self.size, _FIRST_LENGTH), goal + 1)
        self.require_reach(size - 1)
        steps = self.steps(size)
        options, *arrays, shortest, longest = self.table
        arrays = [np.pad(array, ((0, 0), (0, size - self.size))) for array in arrays]
        self.table = Table._make([options, *arrays, shortest, longest])
        stride = max(1, _STEPS_A_CALL // steps)
        for low in range(self.size, size, stride):
            _FILL(3 * steps * (size - low), self.table, _DECAY, low, min(low + stride, size))
        self.size = size

    def steps(self, length: int) -> int:
        """About how much work it is to add that length to the table."""
        longest, options = self.table.longest, self.table.options
        spans = np.where(2 * longest >= max(self.size, 1), length, longest)
        return len(options.rows) + int(
            np.minimum(spans[options.lefts], spans[options.rights]).sum()
        )

    def require_reach(self, length: int) -> None:
        cells = length * (len(self.table.logs) + 2 * len(self.table.wholes))
        room = memory_budget(most=TABLE_BYTES)
        if 8 * cells > room or length * self.steps(length) > 2 * TABLE_STEPS:
            raise LimitError(
                f"weighing this grammar's sentences of up to {length:,} tokens is past the limit "
                f"of {room >> 20:,} MiB or {TABLE_STEPS:,} steps; ask for shorter ones"
            )
