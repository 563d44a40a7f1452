"""Memory for kernels that each thread keeps between calls."""

import threading
from typing import Any
from weakref import WeakKeyDictionary


class _Lifetime:
    """Is freed when its thread ends."""


class _Current(threading.local):
    def __init__(self) -> None:
        self.lifetime = _Lifetime()


_CURRENT = _Current()


class PerThread:
    """In place of a `threading.local`, which is not safe to drop.

    Python before 3.11.9 deadlocks if it collects one while a profiler, such as every Dask worker's,
    reads the stacks: https://github.com/python/cpython/issues/106883.
    """

    def __init__(self) -> None:
        self._by_thread: WeakKeyDictionary[_Lifetime, dict[str, Any]] = WeakKeyDictionary()

    @property
    def own(self) -> dict[str, Any]:
        return self._by_thread.setdefault(_CURRENT.lifetime, {})
