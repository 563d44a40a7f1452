"""The dense chart in float32 on a CPU: what `chart` does, with the outside pass written out.

A chart's matrices are so small that PyTorch spends more time calling its products than doing them.
Every row of N numbers is padded to `size`, a whole number of blocks.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.simd import SINGLE_LANES, splat_singles, store
from pcfgc_torch.dense.chart import Factors, Sums
from pcfgc_torch.dense.products import BLOCK, add_product, copy_times


class _Factors(NamedTuple):
    """One sentence's `Factors`, flat. Rows are parents or, in the upward copy, children."""

    two_words: Buffer
    first_word: Buffer
    last_word: Buffer
    no_word: Buffer


class _Room(NamedTuple):
    """The span from i to j is cell `i * (length + 1) + j`."""

    inside: Buffer
    outside: Buffer
    pairs: Buffer  # for each span, by width: the products of its parts, summed over the splits
    to_pairs: Buffer  # their outside weights, for one width
    flipped: Buffer  # those of one span, transposed
    lefts: Buffer  # one span's parts, each times its split's share
    rights: Buffer
    shares: Buffer
    peaks: Buffer  # by cell: the log scale of the heaviest split,
    tops: Buffer  # and the largest value, by which the cell was divided
    scales: Buffer


def _share_out(room: _Room, length: int, size: int, start: int, end: int) -> None:
    row, peak = length + 1, -math.inf
    for split in range(start + 1, end):
        peak = max(peak, room.scales[start * row + split] + room.scales[split * row + end])
    room.peaks[start * row + end] = peak
    for split in range(start + 1, end):
        left, right = start * row + split, split * row + end
        room.shares[split] = share = math.exp(room.scales[left] + room.scales[right] - peak)
        copy_times(room.lefts, split * size, room.inside, left * size, share, size)
        copy_times(room.rights, split * size, room.inside, right * size, share, size)


def _fill(up: _Factors, room: _Room, length: int, phrases: int, size: int, floor: float) -> None:
    inside, row, square, done = room.inside, (length + 1) * size, phrases * size, 0
    for width in range(2, length + 1):
        spans = length - width + 1
        for start in range(spans):
            end = start + width
            cell = (inside, start * row + end * size, 0)
            if width == 2:
                copy_times(inside, cell[1], up.two_words, start * size, 1.0, size)
                continue
            _share_out(room, length, size, start, end)
            for words, word, parts, split in (
                (up.first_word, start, room.rights, start + 1),
                (up.last_word, end - 1, room.lefts, end - 1),
            ):
                matrix = (words, word * square, size)
                add_product(cell, (parts, split * size, 0), 1, matrix, 1, phrases, size)
            pairs = (room.pairs, (done + start) * square, size)
            lefts, rights = (room.lefts, (start + 2) * size, 1), (inside, cell[1] + 2 * row, row)
            add_product(pairs, lefts, size, rights, phrases, width - 3, size)
        if width > 3:
            cells, pairs = (inside, width * size, row + size), (room.pairs, done * square, square)
            add_product(cells, pairs, 1, (up.no_word, 0, size), spans, square, size)
            done += spans
        for start in range(spans):
            place, top = start * (length + 2) + width, floor
            for symbol in range(place * size, place * size + phrases):
                inside[symbol] += floor
                top = max(top, inside[symbol])
            copy_times(inside, place * size, inside, place * size, 1 / top, size)
            room.tops[place], room.scales[place] = top, room.peaks[place] + math.log(top)


def _spread(
    down: _Factors, uses: _Factors, room: _Room, length: int, phrases: int, size: int
) -> None:
    """From the root's outside weights. Leaves each cell's gradient, as it was before scaling."""
    outside, row, square = room.outside, (length + 1) * size, phrases * size
    done = (length - 3) * (length - 2) // 2
    for width in range(length, 1, -1):
        spans = length - width + 1
        for start in range(spans):
            place = start * (length + 2) + width
            copy_times(outside, place * size, outside, place * size, 1 / room.tops[place], size)
            if width == 2:
                copy_times(uses.two_words, start * size, outside, place * size, 1.0, size)
        if width > 3:
            done -= spans
            for slot in range(spans * square // SINGLE_LANES):
                store(room.to_pairs, slot, splat_singles(0.0))
            cells, rules = (outside, width * size, row + size), (down.no_word, 0, square)
            add_product((room.to_pairs, 0, square), cells, 1, rules, spans, phrases, square)
            rules, pairs = (uses.no_word, 0, square), (room.pairs, done * square, square)
            add_product(rules, (outside, cells[1], 1), cells[2], pairs, phrases, spans, square)
        for start in range(spans if width > 2 else 0):
            _share_out(room, length, size, start, start + width)
            _spread_span(down, uses, room, row, phrases, size, start, start + width)


def _spread_span(
    down: _Factors, uses: _Factors, room: _Room,
    row: int, phrases: int, size: int, start: int, end: int,
) -> None:  # fmt: skip
    outside, square, cell = room.outside, phrases * size, start * row + end * size
    for words, word_uses, word, parts, split, part in (
        (down.first_word, uses.first_word, start, room.rights, start + 1, cell + row),
        (down.last_word, uses.last_word, end - 1, room.lefts, end - 1, cell - size),
    ):
        matrix, sibling = (word_uses, word * square, size), (parts, split * size, 0)
        add_product(matrix, (outside, cell, 1), 0, sibling, phrases, 1, size)
        copy_times(room.flipped, 0, outside, cell, room.shares[split], size)
        matrix = (words, word * square, size)
        add_product((outside, part, 0), (room.flipped, 0, 0), 1, matrix, 1, phrases, size)
    if end - start > 3:
        for left in range(phrases):
            for right in range(phrases):
                value = room.to_pairs[start * square + left * size + right]
                room.flipped[right * size + left] = value
        for parts, siblings, to_pairs in (
            ((outside, cell + 2 * row, row), room.lefts, (room.to_pairs, start * square, size)),
            (
                (outside, start * row + (start + 2) * size, size),
                room.rights,
                (room.flipped, 0, size),
            ),
        ):
            rows = (siblings, (start + 2) * size, size)
            add_product(parts, rows, 1, to_pairs, end - start - 3, phrases, size)


def _sum(
    up: _Factors, down: _Factors, uses: _Factors, root: Buffer, root_uses: Buffer,
    room: _Room, length: int, size: int, floor: float,
) -> tuple[float, float]:  # fmt: skip
    """The log total, and the sum of all outside weights. `root` holds plain doubles."""
    phrases, whole, total, all_outside = len(root), length * size, 0.0, 0.0
    _fill(up, room, length, phrases, size, floor)
    for symbol in range(phrases):
        total += room.inside[whole + symbol] * root[symbol]
    if not total > 0:
        return -math.inf, math.inf
    for symbol in range(phrases):
        room.outside[whole + symbol] = root[symbol] / total
        root_uses[symbol] = room.inside[whole + symbol] * root[symbol] / total
    _spread(down, uses, room, length, phrases, size)
    for weight in room.outside:
        all_outside += weight
    return math.log(total) + room.scales[length], all_outside


_SUM = Kernel(_sum, wraps=False)


def sum_in_kernel(factors: Factors, root: Tensor, lengths: Tensor, floor: float) -> Sums:
    batch, phrases = root.shape
    size = -(-phrases // BLOCK) * BLOCK
    more, rules = size - phrases, factors.no_word
    rules = pad(rules[:1] if rules.stride(0) == 0 else rules, (0, more))
    down = [*(pad(x, (0, more)) for x in factors[:3]), rules]
    up = [pad(x, (0, more)) for x in (*(x.mT for x in factors[1:3]), rules.movedim(1, 3))]
    uses = [x.new_zeros(batch, *x.shape[1:]) for x in down]
    arrays = [
        [x.flatten(1).contiguous().expand(batch, -1).numpy() for x in group]
        for group in ([down[0], *up], down, uses)
    ]
    root_scale = root.amax(1).nan_to_num(neginf=0.0)
    roots = (root.double() - root_scale[:, None]).exp().numpy()
    root_uses = np.zeros(root.shape, np.float32)

    def run(sentence: int, length: int) -> tuple[float, float]:
        own = [_Factors(*(x[sentence] for x in group)) for group in arrays]
        ends = roots[sentence], root_uses[sentence]
        sums = _SUM(math.inf, *own, *ends, _room(length, phrases, size), length, size, floor)
        return sums[0], sums[1]

    if (threads := min(torch.get_num_threads(), batch)) > 1:
        with ThreadPoolExecutor(threads) as pool:
            sums = list(pool.map(run, range(batch), lengths.tolist()))
    else:
        sums = list(map(run, range(batch), lengths.tolist()))
    totals, all_outside = root.new_tensor(sums).unbind(1)
    outside = Factors(*(x[..., :phrases] for x in uses))
    return Sums(totals + root_scale, outside, torch.from_numpy(root_uses), all_outside)


def _room(length: int, phrases: int, size: int) -> _Room:
    """PyTorch, unlike NumPy, starts each array at a cache line."""
    cells, square, parts = length * (length + 1), phrases * size, length * size
    pairs = (length - 1) * (length - 2) // 2 * square
    singles = [cells * size, cells * size, pairs, length * square, square, parts, parts]
    block = torch.zeros(sum(singles), dtype=torch.float32).numpy()
    arrays: list[Buffer] = [block[a:b] for a, b in pairwise(accumulate(singles, initial=0))]
    arrays += [np.zeros(length), *np.zeros((3, cells))]
    return _Room(*arrays)
