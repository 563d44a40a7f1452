"""Building very many small objects at once."""

import contextlib
import gc
from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any, TypeVar

Record = TypeVar("Record", bound=tuple[Any, ...])


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Python's cycle collector would go over them again and again, and find nothing."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def records(kind: type[Record], rows: Iterable[tuple[Any, ...]]) -> list[Record]:
    """A named tuple of each whole row, without a call to Python for each."""
    return list(map(tuple.__new__, repeat(kind), rows))
