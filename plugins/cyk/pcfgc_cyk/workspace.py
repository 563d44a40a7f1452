"""The memory for one thread's chart, reused from sentence to sentence, and who fills what."""

import contextlib
import functools
import operator
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from pcfgc.kernels.simd import LANES, RUN, empty_vectors
from pcfgc.plugin import LimitError
from pcfgc_cyk.engine import Engine
from pcfgc_cyk.layout import (
    IS_LEAN,
    MODULUS,
    SLOTS,
    STAMP,
    TROUBLE,
    WORD,
    Arcs,
    Columns,
    Numbers,
    Scratch,
    column_of,
    place_of,
)
from pcfgc_cyk.pruning import Beam
from pcfgc_cyk.semirings import Semiring

_STEPS_A_CALL = 5e8  # a few tenths of a second at most, so that Ctrl-C is heard
_SHORTEST_SHARED = 96  # shorter ones may go in batches, so at most 128
_ROOMY_BYTES = 256 * 2**20
_TILE = 8


def count_columns(length: int) -> int:
    blocks = -(-length // LANES)
    return column_of(length, blocks, blocks * LANES + 1)


def chart_bytes(engine: Engine, length: int) -> int:
    """The most that a sentence can need. Pages that stay empty take no real memory."""
    index = engine.tables.words + engine.tables.most_waits + 1
    return count_columns(length) * (engine.entries * (8 * LANES + 4) + index * 8)


def fill_steps(engine: Engine, length: int) -> float:
    """Roughly the most vector operations that a sentence can need."""
    each = 4 * engine.entries + len(engine.ids.pair) + 100 + length * (engine.wide_hooks + 10) / 3
    return count_columns(length) * each


def fill_seconds(engine: Engine, length: int) -> float:
    return 1e-10 * fill_steps(engine, length)


def fits_one_call(engine: Engine, length: int) -> bool:
    """Whether the chart is filled by one thread, all at once."""
    return length < _SHORTEST_SHARED and fill_steps(engine, length) < _STEPS_A_CALL


def _refusal(length: int, needed: int, reason: str) -> LimitError:
    size = f"{needed >> 20:,} MiB"
    return LimitError(f"a CYK chart for {length:,} tokens could take {size}, {reason}")


class _Loan:
    """A thread's workspace, which goes back when the thread ends: fresh pages are slow to touch."""

    def __init__(self, spare: list["Workspace"]) -> None:
        self.held: list[Workspace] = []
        with contextlib.suppress(IndexError):
            self.held.append(spare.pop())
        self._spare = spare

    def __del__(self) -> None:
        self._spare += self.held


class Workspace:
    def __init__(self, engine: Engine, length: int) -> None:
        self.engine = engine
        self.capacity = length
        self.holds: tuple[Arcs, object] | None = None
        """What the chart was last filled for."""
        count = count_columns(length)
        self._arrays = (
            np.empty(count * engine.tables.words, np.uint32),
            np.empty(count * engine.tables.words, np.uint32),
            empty_vectors(count * engine.entries),
            np.empty(count * engine.entries, np.uint32),
            np.empty(count, np.uint32),
            np.empty(count * engine.tables.most_waits, np.uint32),
            np.empty(count * engine.tables.most_waits, np.uint32),
        )
        self.columns = Columns(0, *self._arrays)
        self._scratches: dict[tuple[float, type], list[Scratch]] = {}
        self.outside: Any = None
        """What the outside pass keeps between sentences."""
        self.used = 0
        """The slots that the last fill, on one thread, took."""

    @classmethod
    def of_this_thread(cls, engine: Engine, length: int, memory_limit: int) -> "Workspace":
        needed = chart_bytes(engine, length)
        if needed > memory_limit or count_columns(length) * engine.entries >= 2**32:
            raise _refusal(length, needed, f"past the memory limit of {memory_limit >> 20:,} MiB")
        loan = engine.loans.own.get("loan")
        if loan is None:
            loan = engine.loans.own["loan"] = _Loan(engine.spare_workspaces)
        if not loan.held or length > loan.held[0].capacity:
            loan.held.clear()
            is_roomy = chart_bytes(engine, 2 * length + 32) <= min(memory_limit, _ROOMY_BYTES)
            try:
                loan.held.append(cls(engine, 2 * length + 32 if is_roomy else length))
            except MemoryError:
                raise _refusal(length, needed, "more than this machine will give") from None
        return loan.held[0]

    def fill(
        self,
        semiring: Semiring,
        weights: Numbers,
        arcs: Arcs,
        beam: Beam,
        threads: int,
        first_block: int = 0,
        modulus: int = 0,
        is_lean: bool = False,
    ) -> int:
        """Returns the flags for numbers that were too small or too large."""
        length, tables = len(arcs.first) - 2, self.engine.tables
        self.holds, self.columns = None, self.columns_for(length, semiring)
        blocks, steps = (
            range((length - 1) // semiring.lanes, first_block - 1, -1),
            fill_steps(self.engine, length),
        )
        is_shared = length >= _SHORTEST_SHARED and steps > 2e7
        threads = max(min(threads, len(blocks) // 4), 1) if is_shared else 1
        scratches = self.take_scratches(semiring, threads)
        for scratch in scratches:
            scratch.counts[MODULUS], scratch.counts[IS_LEAN] = modulus, is_lean
        given = (tables, weights, arcs, self.columns)
        if threads <= 1 and steps < _STEPS_A_CALL:
            scratches[0].counts[:STAMP] = 0
            semiring.fill(
                steps * LANES, *given, scratches[0], beam, blocks[-1], blocks[0], 1, length
            )
        else:
            self._fill_in_tiles(semiring, given, beam, blocks, scratches)
        self.put_back(semiring, scratches)
        self.used = int(scratches[0].counts[SLOTS])
        return functools.reduce(
            operator.or_, [int(scratch.counts[TROUBLE]) for scratch in scratches]
        )

    def columns_for(self, length: int, semiring: Semiring) -> Columns:
        """Sixteen lanes need fewer columns than eight, so they fit the same memory."""
        bits, ranks, vectors, *rest = self._arrays
        return Columns(length, bits, ranks, vectors.view(semiring.number), *rest)

    def take_scratches(self, semiring: Semiring, count: int) -> list[Scratch]:
        """Out while in use, so that an interrupted fill leaves no dirty scratch behind."""
        spare = self._scratches.setdefault((semiring.zero, semiring.number), [])
        return [spare.pop() if spare else self._scratch(semiring) for _ in range(count)]

    def put_back(self, semiring: Semiring, scratches: list[Scratch]) -> None:
        self._scratches[semiring.zero, semiring.number] += scratches

    def longest_slots(self, block: int) -> tuple[int, int]:
        """The bounds of the symbols from a block's starts to the end of the sentence."""
        tables, (length, _, ranks, *_) = self.engine.tables, self.columns
        row = column_of(length, block, length) * tables.words
        return int(ranks[row]), int(ranks[row + tables.symbol_words])

    def root_place(self) -> int:
        """Where `vectors` holds the start symbol over the whole sentence, or -1."""
        bits, ranks = self.columns.bits.data, self.columns.ranks.data  # for Python's own integers
        columns = Columns(self.columns.length, bits, ranks, *self._arrays[2:])
        return place_of(self.engine.tables, columns, self.engine.view.start, 0, columns.length)

    def _fill_in_tiles(
        self,
        semiring: Semiring,
        given: tuple[object, ...],
        beam: Beam,
        blocks: range,
        scratches: list[Scratch],
    ) -> None:
        """Threads take blocks in turn, each staying just behind the one that fills the next."""
        length, engine, threads = self.columns.length, self.engine, len(scratches)
        lanes = semiring.lanes
        reached = {block: block * lanes for block in blocks} | {blocks[0] + 1: length}
        progress, stopped = threading.Condition(), threading.Event()

        def work(thread: int) -> None:
            earlier = sum(
                length - b * lanes for other in range(thread) for b in blocks[other::threads]
            )
            scratches[thread].counts[:STAMP] = earlier * engine.entries, 0
            try:
                for block in blocks[thread::threads]:
                    while reached[block] < length:
                        first, last = reached[block] + 1, min(reached[block] + _TILE, length)
                        with progress:
                            while reached[block + 1] < last and not stopped.is_set():
                                progress.wait()
                        if stopped.is_set():
                            return
                        semiring.fill(
                            _STEPS_A_CALL,
                            *given,
                            scratches[thread],
                            beam,
                            block,
                            block,
                            first,
                            last,
                        )
                        with progress:
                            reached[block] = last
                            progress.notify_all()
            except BaseException:
                with progress:
                    stopped.set()
                    progress.notify_all()
                raise

        with ThreadPoolExecutor(threads) as pool:
            helpers = [pool.submit(work, thread) for thread in range(1, threads)]
            work(0)
            for helper in helpers:
                helper.result()

    def _scratch(self, semiring: Semiring) -> Scratch:
        entries, symbols = self.engine.tables.words * WORD, self.engine.view.size + 1
        kind = semiring.number
        dense = empty_vectors(entries).view(kind)
        dense[:] = semiring.zero
        return Scratch(
            dense,
            np.zeros(entries, np.uint8),
            np.zeros(IS_LEAN + 1, np.int64),
            np.empty(self.engine.tables.words, np.uint32),
            np.empty(symbols, np.uint32),
            np.empty(symbols, kind),
            np.empty(entries + RUN, np.uint32),
            np.empty(len(self.engine.ids.pair) + RUN, np.uint32),
            np.empty(symbols, np.int64),
            np.zeros(symbols, np.int64),
            empty_vectors(1).view(kind),
            np.empty(symbols + len(self.engine.ids.pair), np.float32),
            np.zeros(symbols, np.int64),
        )
