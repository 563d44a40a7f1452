"""Building very many small objects at once."""

import functools
import gc
from collections.abc import Callable, Iterable
from itertools import repeat
from typing import Any, ParamSpec, TypeVar

Given = ParamSpec("Given")
Made = TypeVar("Made")
Record = TypeVar("Record", bound=tuple[Any, ...])


class collector_paused:
    """Python's cycle collector would go over them again and again, and find nothing.

    Unlike a generator, this allocates nothing as it ends, which would start a collection at once.
    """

    def __enter__(self) -> None:
        self._was_running = gc.isenabled()
        gc.disable()

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._was_running:
            gc.enable()

    def __call__(self, function: Callable[Given, Made]) -> Callable[Given, Made]:
        @functools.wraps(function)
        def paused(*arguments: Given.args, **options: Given.kwargs) -> Made:
            with collector_paused():
                return function(*arguments, **options)

        return paused


def records(kind: type[Record], rows: Iterable[tuple[Any, ...]]) -> list[Record]:
    """A named tuple of each whole row, without a call to Python for each."""
    return list(map(tuple.__new__, repeat(kind), rows))
