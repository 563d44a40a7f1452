"""Runs one function over a stream of inputs, on threads or a cluster, keeping their order."""

import contextlib
import os
import queue
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from enum import Enum
from itertools import groupby
from typing import Any, Generic, NamedTuple, TypeVar

import attrs

from pcfgc.corpus.pools import Pool, Threads
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.support.memory import shared_by

Input = TypeVar("Input")
Output = TypeVar("Output")

_MOST_IN_CHUNK = 1000
_RUNNING_PER_WORKER = 3
_WAITING_PER_WORKER = 32  # so that one slow input does not idle the other workers


class Pause(Enum):
    """Among inputs: give out every result so far before asking for more, which may take long."""

    PAUSE = 0


PAUSE = Pause.PAUSE


@attrs.frozen
class Streamed(Generic[Output]):
    """In place of a function: `each(inputs)` gives an output for each, and may read ahead."""

    each: Callable[..., Iterator[Output]]


def _outputs(function: Any, inputs: Iterable[Any], shared: Sequence[Any]) -> Iterator[Any]:
    if isinstance(function, Streamed):
        return function.each(inputs, *shared)
    return (function(item, *shared) for item in inputs)


def ordered_map(
    function: Callable[[Input], Output] | Streamed[Output],
    inputs: Iterable[Input],
    jobs: int = 1,
    cluster: Any = None,
) -> Iterator[Output]:
    """`map` on `jobs` threads, or on a Dask cluster given by its address or a Client.

    Inputs are read on the caller's thread, a bounded way ahead. An exception comes in its turn.
    """
    with open_workers(function, jobs, cluster) as workers:
        for outputs in workers.batches(inputs):
            yield from outputs


def all_cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def open_workers(
    function: Callable[..., Output] | Streamed[Output], jobs: int = 1, cluster: Any = None
) -> Generator["Workers[Output]", None, None]:
    """Workers that are sent the function once, however many streams they then take."""
    if jobs < 1:
        raise PcfgcError(f"jobs must be at least 1, and is {jobs}")
    if cluster is None and jobs == 1:
        yield Workers(function, None)
    elif cluster is None:
        with shared_by(jobs), Threads(jobs) as threads:
            yield Workers(function, threads)
    else:
        from pcfgc.corpus.cluster import connect

        with connect(cluster) as remote:
            yield Workers(function, remote)


class Workers(Generic[Output]):
    def __init__(
        self, function: Callable[..., Output] | Streamed[Output], pool: Pool | None
    ) -> None:
        self._pool = pool
        self._function = pool.share(function, "function") if pool else lambda: function

    def batches(self, inputs: Iterable[Any], *shared: Any) -> Iterator[list[Output]]:
        """`function(input, *shared)` for each input, in order, as many at a time as are ready."""
        if self._pool is None:
            runs = (
                run for paused, run in groupby(inputs, lambda item: item is PAUSE) if not paused
            )
            return ([output] for run in runs for output in _outputs(self._function(), run, shared))
        arguments = self._pool.share(shared, "arguments") if shared else tuple
        return _Stream(self._pool, self._function, arguments).batches(iter(inputs))


class _Done(NamedTuple):
    outputs: list[Any]
    seconds: float
    error: Exception | None


def _run_chunk(
    get_function: Callable[[], Any],
    get_arguments: Callable[[], Sequence[Any]],
    inputs: list[Any],
    patience: float,
) -> _Done:
    """Leaves the rest of a chunk that turns out slow, to be shared out again."""
    function, arguments = get_function(), get_arguments()
    outputs, started = [], time.perf_counter()
    try:
        for output in _outputs(function, inputs, arguments):
            outputs.append(output)
            if time.perf_counter() - started > patience:
                break
    except Exception as error:
        return _Done(outputs, 0.0, error)
    return _Done(outputs, time.perf_counter() - started, None)


class _Stream:
    """Hands out inputs in chunks, sized by how long the last ones took."""

    def __init__(self, pool: Pool, *getters: Callable[[], Any]) -> None:
        self._pool = pool
        self._getters = getters
        self._size = 1
        self._started = time.perf_counter()
        self._pending: deque[tuple[Future[_Done], list[Any]]] = deque()
        self._running = 0
        self._finished: queue.SimpleQueue[object] = queue.SimpleQueue()

    def batches(self, inputs: Iterator[Any]) -> Iterator[list[Any]]:
        chunk: list[Any] = []
        due = 0.0  # slow inputs do not wait for their chunk to fill
        while True:
            try:
                item = next(inputs)
            except StopIteration:
                break
            except Exception:
                yield from self._drain(chunk)
                raise
            if item is PAUSE:
                yield from self._drain(chunk)
                chunk = []
                continue
            chunk.append(item)
            if len(chunk) >= self._size or time.perf_counter() > due:
                self._pending.append(self._submit(chunk))
                chunk, workers = [], self._pool.size()
                while (
                    self._running >= _RUNNING_PER_WORKER * workers
                    or len(self._pending) >= _WAITING_PER_WORKER * workers
                    or not self._finished.empty()
                ):
                    yield from self._wait()
                due = time.perf_counter() + self._pool.chunk_seconds
        yield from self._drain(chunk)

    def _chunk_seconds(self) -> float:
        """Longer chunks cost less, but the last leaves workers idle: so they grow with the run."""
        least = self._pool.chunk_seconds
        return min(max((time.perf_counter() - self._started) / 40, least), 8 * least)

    def _submit(self, chunk: list[Any]) -> tuple[Future[_Done], list[Any]]:
        future = self._pool.submit(_run_chunk, *self._getters, chunk, 3 * self._chunk_seconds())
        self._running += 1
        future.add_done_callback(lambda _, put=self._finished.put: put(None))  # type: ignore[misc]
        return future, chunk

    def _drain(self, last: list[Any]) -> Iterator[list[Any]]:
        if last:
            self._pending.append(self._submit(last))
        while self._pending:
            yield from self._wait()

    def _wait(self) -> Iterator[list[Any]]:
        """Wait for any chunk to finish, and give what is then ready at the front."""
        self._finished.get()
        self._running -= 1
        while self._pending and self._pending[0][0].done():
            future, chunk = self._pending.popleft()
            outputs, seconds, error = self._pool.result(future)
            if error is not None:
                yield outputs
                raise error
            fitting = len(outputs) * self._chunk_seconds() / max(seconds, 1e-9)
            self._size = size = max(1, int(min(fitting, 2 * self._size, _MOST_IN_CHUNK)))
            starts = range(len(outputs), len(chunk), size)
            self._pending.extendleft([self._submit(chunk[s : s + size]) for s in starts][::-1])
            yield outputs
