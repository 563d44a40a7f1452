"""Products of small float32 matrices, for kernels. Rows are padded to a whole number of blocks."""

from pcfgc.kernels import Buffer
from pcfgc.kernels.simd import SINGLE_LANES, add_singles, lanes_multiply, load, splat_singles, store

BLOCK = 2 * SINGLE_LANES

Rows = tuple[Buffer, int, int]
"""A matrix: a flat array, where its first row starts, and the step to the next."""


def _add_row(
    sums: tuple[Buffer, Buffer], factor: float, low: Buffer, high: Buffer
) -> tuple[Buffer, Buffer]:
    times = splat_singles(factor)
    return (
        add_singles(sums[0], lanes_multiply(times, low)),
        add_singles(sums[1], lanes_multiply(times, high)),
    )


def add_product(
    out: Rows, a: Rows, a_step: int, b: Rows, rows: int, inner: int, columns: int
) -> None:
    """`out += a @ b`, four rows by a block at a time. A row of `a` has steps of `a_step`."""
    target, factors, source = out[0], a[0], b[0]
    for column in range(0, columns, BLOCK):
        for r0 in range(0, rows, 4):
            # Past the end, the last row is done again, to the same result.
            r1, r2, r3 = min(r0 + 1, rows - 1), min(r0 + 2, rows - 1), min(r0 + 3, rows - 1)
            at, step = (out[1] + column) // SINGLE_LANES, out[2] // SINGLE_LANES
            s0 = load(target, at + r0 * step), load(target, at + r0 * step + 1)
            s1 = load(target, at + r1 * step), load(target, at + r1 * step + 1)
            s2 = load(target, at + r2 * step), load(target, at + r2 * step + 1)
            s3 = load(target, at + r3 * step), load(target, at + r3 * step + 1)
            slot, place = (b[1] + column) // SINGLE_LANES, a[1]
            for _ in range(inner):
                low, high = load(source, slot), load(source, slot + 1)
                s0 = _add_row(s0, factors[place + r0 * a[2]], low, high)
                s1 = _add_row(s1, factors[place + r1 * a[2]], low, high)
                s2 = _add_row(s2, factors[place + r2 * a[2]], low, high)
                s3 = _add_row(s3, factors[place + r3 * a[2]], low, high)
                slot, place = slot + b[2] // SINGLE_LANES, place + a_step
            for row, sums in ((r0, s0), (r1, s1), (r2, s2), (r3, s3)):
                store(target, at + row * step, sums[0])
                store(target, at + row * step + 1, sums[1])


def copy_times(target: Buffer, to: int, source: Buffer, at: int, factor: float, size: int) -> None:
    for slot in range(size // SINGLE_LANES):
        values = load(source, at // SINGLE_LANES + slot)
        store(target, to // SINGLE_LANES + slot, lanes_multiply(values, splat_singles(factor)))
