"""The Viterbi derivations of many short sentences, in one call of one kernel."""

import itertools
import math

import numpy as np

from pcfgc.arrays import Ints
from pcfgc.forest.unfold import put_best_way
from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.simd import LANES, SINGLE_LANES
from pcfgc.plugin import Best, Lattice
from pcfgc_cyk.backtrace import Ties, backtrace, new_ties
from pcfgc_cyk.engine import HUGE, Engine
from pcfgc_cyk.estimates import weigh_words
from pcfgc_cyk.inside import IN_SINGLES, PRUNE, ZERO, Semiring, fill
from pcfgc_cyk.layout import SLOTS, Arcs, Columns, Scratch, arcs_of
from pcfgc_cyk.pruning import NO_BEAM, Beam
from pcfgc_cyk.rescoring import Doubles
from pcfgc_cyk.ways import Filled
from pcfgc_cyk.workspace import Workspace, chart_bytes, fill_seconds, fill_steps, fits_one_call

_FEW_ENTRIES = 200  # a smaller grammar gains nothing from float32
_MOST_ROOM_IN_SINGLES = 16
_RETRY_COST = 4


def _parse_each(
    whole: Filled, scratch: Scratch, beam: Beam, root: int, cuts: Buffer, ties: Ties, best: Best
) -> bool:
    """Returns False if room ran out."""
    tables, down, weights, every, old = whole
    for sentence in range(len(cuts) - 1):
        length = cuts[sentence + 1] - cuts[sentence]
        origin = cuts[len(cuts) - 1] - cuts[sentence + 1] if down.mirrored else cuts[sentence]
        arcs = Arcs(every.first[origin:], every.width, every.terminal, every.weight, every.ids)
        columns = Columns(
            length, old.bits, old.ranks, old.vectors, old.owners, old.wait_ends,
            old.wait_children, old.wait_slots,
        )  # fmt: skip
        scratch.counts[SLOTS] = 0
        if PRUNE:
            weigh_words(tables, beam.estimates, arcs, length, beam.context)
        fill(tables, weights, arcs, columns, scratch, beam, 0, (length - 1) // LANES, 1, length)
        if not backtrace(Filled(tables, down, weights, arcs, columns), root, ties, best, sentence):
            return False
    return True


_DOUBLE = Semiring(ZERO, Kernel(_parse_each, wraps=False, put_way=put_best_way))
_SINGLE = Semiring(ZERO, Kernel(_parse_each, wraps=False, **IN_SINGLES), SINGLE_LANES)
_PRUNED = Semiring(
    ZERO,
    Kernel(_parse_each, wraps=False, put_way=put_best_way, PRUNE=True, **IN_SINGLES),
    SINGLE_LANES,
)


def batch_costs(engine: Engine, memory_limit: int) -> list[float]:
    costs: list[float] = []
    for length in itertools.count(1):
        if not fits_one_call(engine, length) or chart_bytes(engine, length) > memory_limit:
            break
        costs.append(fill_seconds(engine, length))
    return costs


def best_of_each(
    engine: Engine, lattice: Lattice, cuts: Ints, memory_limit: int, beam: Beam
) -> Best:
    sentences, longest = len(cuts) - 1, int((cuts[1:] - cuts[:-1]).max())
    space = Workspace.of_this_thread(engine, longest, memory_limit)
    space.holds = None
    arcs = arcs_of(lattice, engine.mirrored)
    steps = fill_steps(engine, lattice.length // sentences) * sentences * LANES
    exact = Doubles(engine.mirrored, engine.rule_weights, lattice.weights)

    def attempt(semiring: Semiring, beam: Beam, rounding: float) -> Best | None:
        zero, kernel, lanes = semiring
        weights = engine.best_weights if lanes == LANES else engine.single_weights
        whole = Filled(engine.tables, engine.down, weights, arcs, space.columns_for(0, lanes))
        size = engine.room * (lattice.length + 8)
        ties, strings = (
            new_ties(rounding, exact, size),
            np.empty(size + lattice.length, np.int64),
        )
        best = Best(np.empty(sentences), strings, np.zeros(sentences + 1, np.int64))
        (scratch,) = space.take_scratches(zero, lanes, 1)
        has_room = kernel(steps, whole, scratch, beam, engine.view.start, cuts, ties, best)
        space.put_back(zero, lanes, [scratch])
        return best if has_room else None

    while beam is NO_BEAM and _may_round(engine, lattice):
        if best := attempt(_SINGLE, beam, engine.rounding):
            engine.singles_credit += 1
            return best
        if engine.room >= _MOST_ROOM_IN_SINGLES:
            engine.singles_credit -= _RETRY_COST
            break
        engine.room *= 2
    semiring, beam = (_DOUBLE, beam) if beam is NO_BEAM else (_PRUNED, beam.with_room(longest))
    while not (best := attempt(semiring, beam, 0.0)):
        engine.room *= 2
    return best


def _may_round(engine: Engine, lattice: Lattice) -> bool:
    """Whether to fill in float32. The answers are the same, so earlier sentences may decide."""
    if engine.entries <= _FEW_ENTRIES or engine.singles_credit <= 0 or engine.rounding == math.inf:
        return False
    return bool(((lattice.weights <= 0) & (lattice.weights > -HUGE)).all())
