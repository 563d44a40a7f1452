"""Sums over derivations in plain numbers, which are many times as fast as logarithms.

Each position is scaled to keep the numbers near 1: the span from i to j is multiplied by
`exp(lift[j] - lift[i])`. A number that still gets too small is raised to 1 / SAFE, so nothing
underflows and the chart is an upper bound. Its excess is at most each raised number's outside
weight over SAFE, which the outside pass shows to be negligible, or else these functions give None.
"""

import math
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Bools, Floats
from pcfgc.kernels.simd import LANES, empty_vectors
from pcfgc.plugin import LimitError, Marginals
from pcfgc_cyk.inside import SAFE, SUM, TOO_LARGE, TOO_SMALL
from pcfgc_cyk.layout import SLOTS, Arcs, Numbers, list_symbols
from pcfgc_cyk.outside import OUTSIDE, Outside
from pcfgc_cyk.pruning import NO_BEAM
from pcfgc_cyk.workspace import Workspace, fill_steps

_USUAL_COST = 2.0  # what the rules above the words take from a log weight, for each word
_SAMPLE_BLOCKS = 5
_BYTES_A_SLOT = 2 * 8 * LANES + 16  # its inside and outside vectors, and their index
_BYTES_AN_ITEM = 160  # at the peak, until the items are summed by label
_HARMLESS_OUTSIDE = SAFE * 1e-30


class _Scaled(NamedTuple):
    arcs: Arcs
    lift: Floats
    is_raised: bool
    weight: float


def plain_total(space: Workspace, arcs: Arcs, threads: int, memory_limit: int) -> float | None:
    scaled = _fill(space, arcs, threads)
    if scaled is None or not scaled.weight:
        return None if scaled is None else -math.inf
    if scaled.is_raised:
        marginals = plain_marginals(space, arcs, None, memory_limit)
        return None if marginals is None else marginals.total
    return math.log(scaled.weight) - float(scaled.lift[-1])


def plain_marginals(
    space: Workspace, arcs: Arcs, wanted: Bools | None, memory_limit: int
) -> Marginals | None:
    """Items are in the engine's symbols and direction."""
    engine, scaled = space.engine, _fill(space, arcs, 1)
    if scaled is None:
        return None
    rule_uses = np.zeros(len(engine.grammar))
    no_items = np.zeros((0, 3), np.int64), np.zeros(0), np.zeros(0)
    if not scaled.weight:
        return Marginals(-math.inf, rule_uses, *no_items)
    room = memory_limit - space.used[SLOTS] * _BYTES_A_SLOT
    _require_room(room, memory_limit)
    outside = _run_outside(space, scaled)
    is_raised = scaled.is_raised
    for numbers in (*outside.uses, outside.vectors) if is_raised else outside.uses:
        if not numbers.max(initial=0.0) < (_HARMLESS_OUTSIDE if is_raised else math.inf):
            return None
    for ids, uses, weights in zip(engine.ids, outside.uses, engine.plain_weights, strict=True):
        rule_uses[ids] = uses * weights
    total = math.log(scaled.weight) - float(scaled.lift[-1])
    if wanted is None:
        return Marginals(total, rule_uses, *no_items)
    owners = space.columns.owners[: space.used[SLOTS]]
    # Hooks have outside weights too, so this counts some items that will not be listed.
    is_used = outside.vectors.reshape(-1, LANES)[: len(owners)] > 0
    listed = np.count_nonzero(is_used[wanted[engine.view.symbols][owners]])
    _require_room(room - int(listed) * _BYTES_AN_ITEM, memory_limit)
    places, items = list_symbols(
        engine.tables, space.columns, outside.vectors, 0.0, wanted[engine.view.symbols]
    )
    if not (used := space.columns.vectors[places] > 0).all():
        places, items = places[used], items.T.compress(used, 1).T
    lifts = scaled.lift[items[:, 2]] - scaled.lift[items[:, 1]]
    inside, above = np.log(space.columns.vectors[places]), np.log(outside.vectors[places])
    return Marginals(total, rule_uses, items, inside - lifts, above + lifts + total)


def _require_room(room: int, memory_limit: int) -> None:
    if room < 0:
        limit = f"the memory limit of {memory_limit >> 20:,} MiB"
        raise LimitError(f"the sentence's inside and outside weights are past {limit}")


def _fill(space: Workspace, arcs: Arcs, threads: int) -> _Scaled | None:
    engine, length = space.engine, len(arcs.first) - 2
    if not engine.weight_range[1] < SAFE:
        return None
    starts = np.repeat(np.arange(length + 1), np.diff(arcs.first))
    logs = arcs.weight + engine.word_peaks[arcs.terminal]
    peaks = np.full(length, -np.inf)
    np.maximum.at(peaks, starts, logs / arcs.width)
    rises = _USUAL_COST - np.where(peaks > -np.inf, peaks, 0.0)
    sample = (length - 1) // LANES - _SAMPLE_BLOCKS
    for block in [sample, 0] if sample > 0 else [0]:
        lift = np.append(0.0, np.cumsum(rises))
        scaled = logs + lift[starts + arcs.width] - lift[starts]
        if (np.abs(scaled[scaled > -np.inf]) > math.log(SAFE)).any():
            return None
        plain = arcs._replace(weight=np.exp(scaled))
        trouble = space.fill(
            SUM, engine.plain_weights, plain, NO_BEAM, 1 if block else threads, block
        )
        if block:  # the end of a long sentence shows how fast the numbers drift
            first, last = space.longest_slots(block)
            peak = space.columns.vectors[first * LANES : last * LANES : LANES].max(initial=0.0)
            rises -= math.log(peak) / (length - block * LANES) if 0 < peak < math.inf else 0.0
    if trouble & TOO_LARGE:
        return None
    root = space.root_place()
    is_raised = bool(trouble & TOO_SMALL) or engine.weight_range[0] <= 1 / SAFE
    return _Scaled(plain, lift, is_raised, float(space.columns.vectors[root]) if root >= 0 else 0.0)


def _run_outside(space: Workspace, scaled: _Scaled) -> Outside:
    engine, columns, (slots, rights) = space.engine, space.columns, space.used
    uses = Numbers(*(np.zeros(len(ids)) for ids in engine.ids))
    outside = Outside(empty_vectors(slots), np.zeros(rights), empty_vectors(engine.view.size), uses)
    outside.vectors[:] = 0
    outside.vectors[space.root_place()] = 1 / scaled.weight
    steps = fill_steps(engine, columns.length) * LANES
    for block in range(-(-columns.length // LANES)):
        OUTSIDE(steps, engine.tables, engine.plain_weights, scaled.arcs, columns, outside, block)
    return outside
