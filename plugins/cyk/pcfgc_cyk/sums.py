"""Sums over derivations in plain numbers, which are many times as fast as logarithms.

Each position is scaled to keep the numbers near 1: the span from i to j is multiplied by
`exp(lift[j] - lift[i])`. A number that still gets too small is raised to 1 / SAFE, so nothing
underflows and the chart is an upper bound. Its excess is at most each raised number's outside
weight over SAFE, which the outside pass shows to be negligible, or else these functions give None.
"""

import math
import operator
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints
from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.simd import LANES, empty_vectors
from pcfgc.plugin import LimitError, Marginals
from pcfgc_cyk.engine import Engine
from pcfgc_cyk.inside import SUM
from pcfgc_cyk.layout import WORD, Arcs, Numbers, column_of
from pcfgc_cyk.outside import END, FILL_OUTSIDE, START, Listing, Outside
from pcfgc_cyk.pruning import NO_BEAM
from pcfgc_cyk.semirings import SAFE, TOO_LARGE, TOO_SMALL
from pcfgc_cyk.workspace import Workspace, count_columns, fill_steps, fits_one_call

_USUAL_COST = 2.0  # what the rules above the words take from a log weight, for each word
_SAMPLE_BLOCKS = 5
_SHORTEST_SAMPLED = 96  # the numbers of a shorter sentence seldom drift out of range
_BYTES_A_SLOT = 2 * 8 * LANES + 16  # its inside and outside vectors, and their index
_BYTES_AN_ITEM = 160  # at the peak, until the items are summed by label
_SAFE_LOG = math.log(SAFE)
_HARMLESS_OUTSIDE = SAFE * 1e-30


class Scaled(NamedTuple):
    arcs: Arcs
    lift: Floats
    is_raised: bool
    weight: float

    @property
    def total(self) -> float:
        return math.log(self.weight) - float(self.lift[-1]) if self.weight else -math.inf


class _Buffers(NamedTuple):
    """For the outside pass. A workspace keeps them, as fresh pages are slow to touch."""

    hooks: Floats
    dense: Floats
    rules: Ints
    listing: Listing

    @classmethod
    def of(cls, engine: Engine, slots: int) -> "_Buffers":
        hooks, rows = empty_vectors(slots), 2 * slots * LANES
        hooks[:] = 0
        items, weights = np.empty((rows, 3), np.int64), np.empty((rows, 2))
        return cls(
            hooks,
            empty_vectors(engine.view.size),
            np.empty(len(engine.ids.pair) + 1, np.int64),
            Listing(np.zeros(0, np.int64), 0, 0, np.zeros(0), 0.0, items, weights),
        )


def plain_total(space: Workspace, arcs: Arcs, threads: int, memory_limit: int) -> float | None:
    scaled = fill_scaled(space, arcs, threads, is_lean=True)
    if scaled and scaled.weight and scaled.is_raised:
        marginals = plain_marginals(space, arcs, memory_limit, None, 0.0, counts_uses=False)
        return None if marginals is None else marginals.total
    return None if scaled is None else scaled.total


def plain_marginals(
    space: Workspace, arcs: Arcs, memory_limit: int,
    groups: Ints | None, floor: float, counts_uses: bool,
) -> Marginals | None:  # fmt: skip
    """See `Listing` for which items are listed. They are in the engine's symbols and direction."""
    engine, scaled = space.engine, fill_scaled(space, arcs, 1, is_lean=False)
    if scaled is None:
        return None
    rule_uses = np.zeros(len(engine.grammar) * counts_uses)
    if not scaled.weight:
        return Marginals(-math.inf, rule_uses, np.zeros((0, 3), np.int64), np.zeros(0), np.zeros(0))
    outside, items, weights = _run_outside(
        space, scaled, memory_limit, groups, floor, counts_uses or engine.has_raised_weights
    )
    most = _HARMLESS_OUTSIDE if scaled.is_raised else math.inf
    if not all(numbers.max(initial=0.0) < most for numbers in (*outside.uses, outside.peaks)):
        return None
    if counts_uses:
        for ids, uses, plain in zip(engine.ids, outside.uses, engine.plain_weights, strict=True):
            rule_uses[ids] = uses * plain
    lifts = scaled.lift.take(items[:, END]) - scaled.lift.take(items[:, START])
    (inside, above), total = np.log(weights).T, scaled.total
    return Marginals(total, rule_uses, items, inside - lifts, above + lifts + total)


def fill_scaled(space: Workspace, arcs: Arcs, threads: int, is_lean: bool) -> Scaled | None:
    """None if a number is too large."""
    engine, length = space.engine, len(arcs.first) - 2
    if not engine.heaviest_weight < SAFE:
        return None
    cost, lift = _USUAL_COST, np.zeros(length + 1)
    plain = Arcs(arcs.first, arcs.width, arcs.terminal, np.empty(len(arcs.weight)), arcs.ids)
    sample = (length - 1) // LANES - _SAMPLE_BLOCKS
    tries = [0] * (length < _SHORTEST_SAMPLED) + [sample, 0] * (sample > 0)
    for block in tries:
        if not _SCALE(len(arcs.weight), arcs, engine.word_peaks, cost, lift, plain.weight):
            return None
        trouble = space.fill(
            SUM,
            engine.plain_weights,
            plain,
            NO_BEAM,
            1 if block else threads,
            block,
            is_lean=is_lean,
        )
        if block:  # the end of a long sentence shows how fast the numbers drift
            first, last = space.longest_slots(block)
            peak = space.columns.vectors[first * LANES : last * LANES : LANES].max(initial=0.0)
            cost -= math.log(peak) / (length - block * LANES) if 0 < peak < math.inf else 0.0
        elif not trouble:
            break
    if trouble & TOO_LARGE:
        return None
    root = space.root_place()
    is_raised = bool(trouble & TOO_SMALL) or engine.has_raised_weights
    return Scaled(plain, lift, is_raised, float(space.columns.vectors[root]) if root >= 0 else 0.0)


def _scale(arcs: Arcs, word_peaks: Buffer, cost: float, lift: Buffer, plain: Buffer) -> bool:
    """Lift each position by its best tag, and weigh the arcs. False if one is out of range."""
    for start in range(len(lift) - 1):
        peak = -math.inf
        for arc in range(arcs.first[start], arcs.first[start + 1]):
            plain[arc] = arcs.weight[arc] + word_peaks[arcs.terminal[arc]]
            peak = max(peak, plain[arc] / arcs.width[arc])
        lift[start + 1] = lift[start] + (cost - peak if peak > -math.inf else cost)
    for start in range(len(lift) - 1):
        for arc in range(arcs.first[start], arcs.first[start + 1]):
            log = plain[arc] + lift[start + arcs.width[arc]] - lift[start]
            if log > -math.inf and abs(log) > _SAFE_LOG:
                return False
            plain[arc] = math.exp(log)
    return True


_SCALE = Kernel(_scale, brief=True, wraps=False)


def _run_outside(
    space: Workspace, scaled: Scaled, memory_limit: int,
    groups: Ints | None, floor: float, counts_uses: bool,
) -> tuple[Outside, Ints, Floats]:  # fmt: skip
    """Also returns the items listed, and their scaled inside and outside weights."""
    engine, columns, slots = space.engine, space.columns, space.used
    room = _require_room(memory_limit - slots * _BYTES_A_SLOT, memory_limit)
    tables, length, blocks = engine.tables, columns.length, range(-(-columns.length // LANES))
    ranks = columns.ranks[: count_columns(length) * tables.words].reshape(-1, tables.words)
    firsts = [ranks.item(column_of(length, block, block * LANES + 1), 0) for block in blocks]
    most = max(map(operator.sub, [slots, *firsts], firsts))  # the last block is filled first
    uses = Numbers(*(np.zeros(len(ids) * counts_uses) for ids in engine.ids))
    buffers, space.outside = space.outside, None  # out while in use, as a scratch is
    if buffers is None or len(buffers.hooks) < most * LANES:
        buffers = _Buffers.of(engine, most)
    inner = ranks[:, -(-tables.inner // WORD)].astype(np.int64) - ranks[:, 0]
    rights, shifts = np.zeros(inner.sum() * LANES), inner.cumsum() - inner - ranks[:, 0]
    arrays = buffers.hooks, rights, shifts, buffers.dense, buffers.rules
    outside = Outside(
        *arrays, np.zeros(LANES), uses, counts_uses, engine.view.start, 1 / scaled.weight
    )
    groups = np.zeros(0, np.int64) if groups is None else groups.take(engine.view.symbols)
    if not np.array_equal(groups, buffers.listing.groups):
        buffers = buffers._replace(listing=_regrouped(buffers.listing, groups))
    listing = buffers.listing._replace(floor=floor * (1 - 1e-9) if floor else -1.0)
    given = (tables, engine.plain_weights, scaled.arcs, columns, outside, listing)
    steps, block, items, weights = fill_steps(engine, length) * LANES, 0, [], []
    while block < len(blocks):
        last = len(blocks) if fits_one_call(engine, length) else block + 1
        block, size = FILL_OUTSIDE(steps, *given, block, last)
        room = _require_room(room - size * _BYTES_AN_ITEM, memory_limit)
        items.append(listing.items[:size].copy())
        weights.append(listing.weights[:size].copy())
    space.outside = buffers
    return outside, np.concatenate(items), np.concatenate(weights)


def _regrouped(listing: Listing, groups: Ints) -> Listing:
    shares = (np.bincount(groups + 1)[groups + 1] > 1) & (groups >= 0)
    shared, grouped = (int(np.flatnonzero(s).max(initial=-1)) + 1 for s in (shares, groups >= 0))
    sums = empty_vectors(int(groups.max(initial=0)) + 2)
    return listing._replace(groups=groups, shared=shared, grouped=grouped, sums=sums)


def _require_room(room: int, memory_limit: int) -> int:
    if room < 0:
        limit = f"the memory limit of {memory_limit >> 20:,} MiB"
        raise LimitError(f"the sentence's inside and outside weights are past {limit}")
    return room
