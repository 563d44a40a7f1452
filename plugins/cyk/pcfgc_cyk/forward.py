"""Prefix weights from the inside chart (Jelinek and Lafferty, 1991; Nowak and Cotterell, 2023).

A symbol's *forward weight* at a position is that of all the ways in which the words before it lead
to the symbol's being predicted there. It is *wanted* as a right child, or is a left corner of one
that is. A position takes one pass over its columns, and one over the left-corner network.
"""

from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats
from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.simd import LANES, lanes_add, lanes_multiply, lanes_sum, load, splat, store
from pcfgc.plugin import Lattice, LeftCorners
from pcfgc_cyk.layout import Arcs, column_of, rank_of, waits_of
from pcfgc_cyk.semirings import SAFE
from pcfgc_cyk.sums import fill_scaled
from pcfgc_cyk.ways import Filled
from pcfgc_cyk.workspace import Workspace, fill_steps


class _Forward(NamedTuple):
    """Positions run from left to right here, even where the chart is mirrored."""

    junctions: Buffer  # the present position's weights, in the network
    vectors: Buffer  # by block and symbol: forward weights or, if mirrored, wanted ones
    first_arc: Buffer  # by position
    terminals: Buffer
    by_arc: Buffer  # the forward weight of its terminal


def _is_unsafe(weight: float) -> bool:
    return (weight != 0) & ((weight < 1 / SAFE) | (weight > SAFE))


def _fill_forward(chart: Filled, corners: LeftCorners, root: int, forward: _Forward) -> bool:
    """Returns False if a number left the safe range."""
    tables, junctions, vectors = chart.tables, forward.junctions, forward.vectors
    length, symbols, unsafe = chart.columns.length, len(corners.exits), False
    junctions[corners.entries[root]] = 1.0
    for position in range(length):
        lane = length - position if chart.down.mirrored else position
        place = lane // LANES * symbols * LANES + lane % LANES
        if chart.down.mirrored:
            for symbol in range(symbols):
                junctions[corners.entries[symbol]] += vectors[place + symbol * LANES]
        else:
            _want_by_hooks(chart, corners, forward, position)
        for step in range(len(corners.sources)):
            weight = junctions[corners.sources[step]] * corners.weights[step]
            junctions[corners.targets[step]] += weight
        if chart.down.mirrored:
            unsafe |= _want_by_rules(chart, corners, forward, lane)
        else:
            for symbol in range(symbols):
                vectors[place + symbol * LANES] = junctions[corners.exits[symbol]]
        for arc in range(forward.first_arc[position], forward.first_arc[position + 1]):
            terminal = forward.terminals[arc]
            for rule in range(tables.word_first[terminal], tables.word_first[terminal + 1]):
                weight = junctions[corners.exits[tables.word_parent[rule]]]
                forward.by_arc[arc] += weight * chart.weights.word[rule]
        for junction in range(len(junctions)):
            unsafe |= _is_unsafe(junctions[junction])
            junctions[junction] = 0.0
    return not unsafe


def _want_by_hooks(chart: Filled, corners: LeftCorners, forward: _Forward, end: int) -> None:
    """Each hook that ends here wants its right child, as far as its parent was predicted."""
    tables, columns = chart.tables, chart.columns
    for block in range((end + LANES - 1) // LANES):
        (first, last), base = waits_of(tables, columns, block, end), block * len(corners.exits)
        for wait in range(first, last):
            child, total = columns.wait_children[wait], splat(0.0)
            for slot in range(columns.wait_slots[wait], columns.wait_slots[wait + 1]):
                predicted = load(forward.vectors, base + columns.owners[slot])
                total = lanes_add(total, lanes_multiply(predicted, load(columns.vectors, slot)))
            forward.junctions[corners.entries[child]] += lanes_sum(total)


def _want_by_rules(chart: Filled, corners: LeftCorners, forward: _Forward, end: int) -> bool:
    """In a mirror, the lanes of a left child that starts here are where its sibling is wanted."""
    tables, down, weights, _, columns = chart
    unsafe = False
    for block in range((end + LANES - 1) // LANES):
        row, base = column_of(columns.length, block, end) * tables.words, block * len(corners.exits)
        for slot in range(columns.ranks[row], rank_of(columns, row, tables.inner)):
            child, inside = columns.owners[slot], load(columns.vectors, slot)
            first, last = tables.hook_first[child], tables.hook_first[child + 1]
            for index in range(down.pair_first[first], down.pair_first[last]):
                rule = down.pair_rule[index]
                parent, place = tables.owner[tables.pair_hook[rule]], base + tables.pair_left[rule]
                weight = forward.junctions[corners.exits[parent]] * weights.pair[rule]
                wanted = lanes_multiply(inside, splat(weight))
                store(forward.vectors, place, lanes_add(load(forward.vectors, place), wanted))
                unsafe |= _is_unsafe(weight)
    return unsafe


_FILL_FORWARD = Kernel(_fill_forward, wraps=False)


def prefix_weights(
    space: Workspace, lattice: Lattice, arcs: Arcs, corners: LeftCorners
) -> tuple[Floats, float] | None:
    """As `Prefixing` describes."""
    engine, length = space.engine, lattice.length
    scaled = fill_scaled(space, arcs, 1, is_lean=not engine.mirrored)
    if scaled is None or scaled.is_raised or not scaled.weight:
        return None
    symbols = engine.view.symbols
    forward = _Forward(
        np.zeros(corners.size),
        np.zeros((length // LANES + 1) * len(symbols) * LANES),
        lattice.starts.searchsorted(np.arange(length + 1)),
        lattice.terminals,
        np.zeros(len(lattice.terminals)),
    )
    chart = Filled(engine.tables, engine.down, engine.plain_weights, scaled.arcs, space.columns)
    corners = corners._replace(entries=corners.entries[symbols], exits=corners.exits[symbols])
    steps = fill_steps(engine, length) + length * len(corners.sources)
    if not _FILL_FORWARD(steps, chart, corners, engine.view.start, forward):
        return None
    lift = scaled.lift[length] - scaled.lift[::-1] if engine.mirrored else scaled.lift
    with np.errstate(divide="ignore"):
        logs = np.log(forward.by_arc)
    logs += lattice.weights + engine.word_peaks[lattice.terminals] - lift[lattice.starts]
    return logs, scaled.total
