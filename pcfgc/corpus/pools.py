"""What `batch` needs of a set of workers, and threads as one such set."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol, Self, TypeVar

Value = TypeVar("Value")


class Pool(Protocol):
    chunk_seconds: float
    """How long a task must take to dwarf the cost of handing it out."""

    def size(self) -> int:
        """How many tasks can run at once."""

    def share(self, value: Value, slot: str) -> Callable[[], Value]:
        """Send a value to every worker, in place of the slot's last. Tasks call the result."""

    def submit(self, task: Callable[..., Value], *arguments: Any) -> Future[Value]: ...

    def result(self, future: Future[Value]) -> Value: ...


class Threads:
    """A context manager, after which no thread is left."""

    chunk_seconds = 0.005

    def __init__(self, count: int) -> None:
        self._count = count
        self._executor = ThreadPoolExecutor(count, "pcfgc")
        self._busy: set[int] = set()
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)
        if isinstance(error, KeyboardInterrupt | BrokenPipeError):
            self._interrupt()
        self._executor.shutdown()

    def size(self) -> int:
        return self._count

    def share(self, value: Value, slot: str) -> Callable[[], Value]:
        return lambda: value

    def submit(self, task: Callable[..., Value], *arguments: Any) -> Future[Value]:
        return self._executor.submit(self._run, task, arguments)

    def result(self, future: Future[Value]) -> Value:
        return future.result()

    def _run(self, task: Callable[..., Value], arguments: tuple[Any, ...]) -> Value:
        self._busy.add(threading.get_ident())
        try:
            return task(*arguments)
        finally:
            with self._lock:
                self._busy.discard(threading.get_ident())

    def _interrupt(self) -> None:
        """Python gives Ctrl-C to the main thread alone. Pass it on: one task may take minutes.

        The standard library has no way to do so but this documented function of its C API.
        """
        from ctypes import c_ulong, py_object, pythonapi

        with self._lock:
            for thread in list(self._busy):
                pythonapi.PyThreadState_SetAsyncExc(c_ulong(thread), py_object(KeyboardInterrupt))
