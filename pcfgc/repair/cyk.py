"""Minimum-distance error-correcting CYK (Aho and Peterson, 1972), in time n³ × rules.

With edits, every symbol fits every span, so the chart is dense.

The spans of one width are the vectors from `rows[width]` on: for each symbol in turn, its scores by
start position, in as many vectors as that takes. Lanes past the last start hold numbers that mean
nothing, and feed only other such lanes.
"""

from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.simd import LANES, lanes_above, lanes_add, lanes_max, load, splat, store
from pcfgc.repair.cover import Rules, Steps


def _fill_width(
    pairs: Rules, wide_pairs: int, steps: Steps, order: Buffer,
    scores: Buffer, rows: Buffer, changed: Buffer, width: int,
) -> None:  # fmt: skip
    """Join narrower spans; then insert siblings, for symbols in `order`, until nothing gains."""
    size, row = len(order), rows[width]
    blocks = (rows[width + 1] - row) // size
    for split in range(1, width):
        left_row, right_row = rows[split], rows[width - split]
        left_blocks = (rows[split + 1] - left_row) // size
        right_blocks = (rows[width - split + 1] - right_row) // size
        shifted = scores[right_row * LANES + split :]  # a right child starts `split` tokens later
        for rule in range(len(pairs.parent) if split == 1 else wide_pairs):
            left, right = (
                left_row + pairs.left[rule] * left_blocks,
                pairs.right[rule] * right_blocks,
            )
            parent, weight = row + pairs.parent[rule] * blocks, splat(pairs.weight[rule])
            for block in range(blocks):
                joined = lanes_add(load(scores, left + block), load(shifted, right + block))
                best = lanes_max(lanes_add(joined, weight), load(scores, parent + block))
                store(scores, parent + block, best)

    for symbol in range(size):
        changed[symbol] = 1
    gains = 1
    while gains:
        gains = 0
        for child in order:
            if changed[child]:
                changed[child] = 0
                for step in range(steps.first[child], steps.first[child + 1]):
                    parent, weight = steps.parent[step], splat(steps.weight[step])
                    for block in range(blocks):
                        slot = row + parent * blocks + block
                        new = lanes_add(load(scores, row + child * blocks + block), weight)
                        if lanes_above(new, load(scores, slot)):
                            store(scores, slot, lanes_max(new, load(scores, slot)))
                            changed[parent] = gains = 1


FILL_WIDTH = Kernel(_fill_width)
