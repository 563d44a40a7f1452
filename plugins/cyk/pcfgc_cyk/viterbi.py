"""The Viterbi derivations of many short sentences, in one call of one kernel."""

import itertools
from typing import Any

import numpy as np

from pcfgc.arrays import Ints, offsets_of
from pcfgc.forest.unfold import put_best_way
from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.simd import LANES, NEVER
from pcfgc.plugin import Best, Lattice
from pcfgc_cyk.backtrace import Ties, backtrace, new_best, new_ties
from pcfgc_cyk.engine import Engine
from pcfgc_cyk.estimates import weigh_words
from pcfgc_cyk.inside import fill
from pcfgc_cyk.layout import SLOTS, Arcs, Columns, Scratch, arcs_of
from pcfgc_cyk.pruning import NO_BEAM, Beam
from pcfgc_cyk.quantizer import DOUBLE, SHORT, SINGLE, Precision
from pcfgc_cyk.rescoring import Doubles
from pcfgc_cyk.semirings import IN_SHORTS, IN_SINGLES, PRUNE, ZERO, Semiring
from pcfgc_cyk.ways import Filled
from pcfgc_cyk.workspace import Workspace, chart_bytes, fill_seconds, fill_steps, fits_one_call

_FEW_ENTRIES = 200  # a smaller grammar gains nothing from rounding
_ROOM_FOR_DOUBT = 3  # times what one derivation needs; to follow more costs what rounding saves


def _parse_each(
    whole: Filled, scratch: Scratch, beam: Beam, root: int,
    origins: Buffer, lengths: Buffer, ties: Ties, best: Best,
) -> int:  # fmt: skip
    """Returns how many were parsed before a backtrace failed."""
    tables, down, weights, every, old = whole
    for sentence in range(len(lengths)):
        origin, length = origins[sentence], lengths[sentence]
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
        if not backtrace(chart, root, origin, ties, best, sentence):
            return sentence
    return len(lengths)


def _kernel(**bindings: Any) -> Kernel:
    return Kernel(_parse_each, wraps=False, **bindings)


_BY_PRECISION = {
    SHORT: Semiring(NEVER, _kernel(**IN_SHORTS), np.int16),
    SINGLE: Semiring(ZERO, _kernel(**IN_SINGLES), np.float32),
    DOUBLE: Semiring(ZERO, _kernel(put_way=put_best_way)),
}
_PRUNED = Semiring(ZERO, _kernel(put_way=put_best_way, PRUNE=True, **IN_SINGLES), np.float32)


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
    """Each run of sentences at the roughest precision that is likely to do, and failures again."""
    batch, runs, done = _Batch(engine, lattice, cuts, memory_limit, beam), [], 0
    quantizer, retry, lengths = batch.lifted and engine.quantizer, None, batch.lengths.tolist()
    while done < len(lengths):
        if retry:
            precision, count = retry, 1
        elif quantizer:
            precision, count = quantizer.first_run(lengths[done:])
        else:
            precision, count = DOUBLE, len(lengths) - done
        runs.append(batch.parse(precision, slice(done, done + count)))
        parsed, retry = len(runs[-1].scores), None
        done += parsed
        if quantizer:
            quantizer.note_parsed(parsed)
        if parsed < count and precision is DOUBLE:
            engine.room, retry = 2 * engine.room, DOUBLE
        elif parsed < count:
            retry = engine.quantizer.note_failure(precision)
    if len(runs) == 1:
        return runs[0]
    scores, strings, ends = zip(*runs, strict=True)
    sizes = np.concatenate(list(map(np.diff, ends)))
    return Best(np.concatenate(scores), np.concatenate(strings), offsets_of(sizes))


class _Batch:
    def __init__(
        self, engine: Engine, lattice: Lattice, cuts: Ints, memory_limit: int, beam: Beam
    ) -> None:
        self._engine, self.lengths = engine, cuts[1:] - cuts[:-1]
        self._origins = cuts[-1] - cuts[1:] if engine.mirrored else cuts[:-1]
        self._longest = int(self.lengths.max())
        self._space = Workspace.of_this_thread(engine, self._longest, memory_limit)
        self._space.holds = None
        self._arcs = arcs_of(lattice, engine.mirrored)
        self._exact = Doubles(engine.mirrored, engine.rule_weights, lattice.weights)
        self._beam = beam if beam is NO_BEAM else beam.with_room(self._longest)
        may_round = beam is NO_BEAM and engine.entries > _FEW_ENTRIES
        self.lifted = engine.quantizer.lifted(self._arcs) if may_round else None

    def parse(self, precision: Precision, run: slice) -> Best:
        """The sentences of the run, up to the first that fails."""
        engine, space, arcs, lengths = self._engine, self._space, self._arcs, self.lengths[run]
        semiring, room, lifts = _BY_PRECISION[precision], engine.room, np.zeros(0)
        if self._beam is not NO_BEAM:
            semiring, weights = _PRUNED, engine.single_weights
        elif self.lifted and precision is not DOUBLE:
            arcs = arcs._replace(weight=precision.rounded_up(self.lifted.logs))
            weights, lifts = engine.quantizer.weights(precision), self.lifted.lifts
            room *= _ROOM_FOR_DOUBT
        else:
            weights = engine.best_weights
        whole = Filled(engine.tables, engine.down, weights, arcs, space.columns_for(0, semiring))
        ties = new_ties(precision, lifts, self._exact, room, self._longest)
        best = new_best(room, len(lengths), tokens := int(lengths.sum()))
        steps = fill_steps(engine, tokens // len(lengths)) * len(lengths) * LANES
        (scratch,) = space.take_scratches(semiring, 1)
        given = whole, scratch, self._beam, engine.view.start, self._origins[run], lengths
        parsed = semiring.fill(steps, *given, ties, best)
        space.put_back(semiring, [scratch])
        ends = best.ends[: parsed + 1]
        return Best(best.scores[:parsed], best.strings[: ends[-1]], ends)
