"""The default memory limit, which follows the memory present and the threads that share it."""

import contextlib
import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pcfgc import limits

_CGROUPS = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")

_lock = threading.Lock()
_workers = 0


def memory_budget(limit: int | None = None, most: int = limits.CHART_BYTES) -> int:
    """The bytes for one table: `limit`, or else this thread's share, up to `most`.

    A sentence may hold a chart and a forest at once, and the rest of the process needs room too.
    """
    return limit or min(most, memory_present() * 2 // 5 // max(_workers, 1))


@contextlib.contextmanager
def shared_by(threads: int) -> Iterator[None]:
    global _workers
    with _lock:
        _workers += threads
    try:
        yield
    finally:
        with _lock:
            _workers -= threads


@cache
def memory_present() -> int:
    """The machine's or, where it is less, that of the container or batch job."""
    import psutil

    return min([int(psutil.virtual_memory().total), *_cgroup_limits()])


def _cgroup_limits() -> Iterator[int]:
    """psutil does not report these. The limit of every enclosing group applies."""
    with contextlib.suppress(OSError):
        for line in _OWN_CGROUPS.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                with contextlib.suppress(OSError, ValueError):  # "max" stands for no limit
                    yield int((_CGROUPS / controllers / folder / name).read_text())
