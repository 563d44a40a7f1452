"""The Viterbi derivations of many short sentences, in one call of one kernel."""

import itertools

import numpy as np

from pcfgc.arrays import Ints
from pcfgc.forest.unfold import put_best_way
from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.simd import LANES, NEVER
from pcfgc.plugin import Best, Lattice
from pcfgc_cyk.backtrace import FOUND, OUT_OF_RANGE, Ties, backtrace, new_ties
from pcfgc_cyk.engine import Engine
from pcfgc_cyk.estimates import weigh_words
from pcfgc_cyk.inside import IN_SHORTS, IN_SINGLES, PRUNE, ZERO, Semiring, fill
from pcfgc_cyk.layout import SLOTS, Arcs, Columns, Scratch, arcs_of
from pcfgc_cyk.pruning import NO_BEAM, Beam
from pcfgc_cyk.quantizer import Quantized
from pcfgc_cyk.rescoring import Doubles
from pcfgc_cyk.ways import Filled
from pcfgc_cyk.workspace import Workspace, chart_bytes, fill_seconds, fill_steps, fits_one_call

_FEW_ENTRIES = 200  # a smaller grammar gains nothing from int16
_MOST_ROOM_IN_SHORTS = 16
_RETRY_COST = 4


def _parse_each(
    whole: Filled, scratch: Scratch, beam: Beam, root: int, cuts: Buffer, ties: Ties, best: Best
) -> int:
    """Stops at the first backtrace that fails."""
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
        chart = Filled(tables, down, weights, arcs, columns)
        outcome = backtrace(chart, root, ties, best, sentence, origin)
        if outcome != FOUND:
            return outcome
    return FOUND


_DOUBLE = Semiring(ZERO, Kernel(_parse_each, wraps=False, put_way=put_best_way))
_SHORT = Semiring(NEVER, Kernel(_parse_each, wraps=False, **IN_SHORTS), np.int16)
_PRUNED = Semiring(
    ZERO,
    Kernel(_parse_each, wraps=False, put_way=put_best_way, PRUNE=True, **IN_SINGLES),
    np.float32,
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

    def attempt(semiring: Semiring, given: Quantized, beam: Beam) -> tuple[int, Best]:
        scale, weights, arcs, lifts = given
        whole = Filled(engine.tables, engine.down, weights, arcs, space.columns_for(0, semiring))
        size = engine.room * (lattice.length + 8)
        ties = new_ties(scale, lifts, exact, size)
        strings = np.empty(size + lattice.length, np.int64)
        best = Best(np.empty(sentences), strings, np.zeros(sentences + 1, np.int64))
        (scratch,) = space.take_scratches(semiring, 1)
        outcome = semiring.fill(steps, whole, scratch, beam, engine.view.start, cuts, ties, best)
        space.put_back(semiring, [scratch])
        return outcome, best

    # The answers are the same in int16, so earlier sentences may decide whether to use it.
    may_round = beam is NO_BEAM and engine.entries > _FEW_ENTRIES and engine.rounding_credit > 0
    while may_round and (quantized := engine.quantizer(arcs, longest)):
        outcome, best = attempt(_SHORT, quantized, beam)
        if outcome == FOUND:
            engine.rounding_credit += 1
            return best
        if outcome == OUT_OF_RANGE:
            engine.quantizer.coarsen()
        elif engine.room < _MOST_ROOM_IN_SHORTS:
            engine.room *= 2
        else:
            engine.rounding_credit -= _RETRY_COST
            break
    if beam is NO_BEAM:
        semiring, weights = _DOUBLE, engine.best_weights
    else:
        semiring, weights, beam = _PRUNED, engine.single_weights, beam.with_room(longest)
    while True:
        outcome, best = attempt(semiring, Quantized(0.0, weights, arcs, np.zeros(0)), beam)
        if outcome == FOUND:
            return best
        engine.room *= 2
