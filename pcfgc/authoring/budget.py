"""How far and how long a search may go."""

import time
from collections.abc import Callable

from pcfgc import limits
from pcfgc.support.diagnostics import LimitError, PcfgcError
from pcfgc.support.memory import memory_budget

USUAL_LENGTH = 30
SECONDS_FOR_A_LENGTH = 60.0
"""The time allowed where the caller names a length, and so means to get there."""

_STEPS_A_CHECK = 2_000
_BYTES_A_STEP = 100

Progress = Callable[[int], None]
"""Called now and then with the length searched so far."""


class OutOfTime(Exception):
    pass


class Budget:
    """Searches report their steps to `spend`, which stops them when the time is up."""

    def __init__(
        self,
        max_length: int | None,
        seconds: float | None,
        usual_seconds: float,
        progress: Progress | None,
    ) -> None:
        if seconds is None:
            seconds = usual_seconds if max_length is None else SECONDS_FOR_A_LENGTH
        self.max_length = USUAL_LENGTH if max_length is None else max_length
        if self.max_length < 0 or not seconds > 0:
            raise PcfgcError("the length must not be negative, and the time must be above 0")
        if self.max_length > limits.SEARCH_LENGTH:
            raise LimitError(f"the length is past the limit of {limits.SEARCH_LENGTH} tokens")
        self.searched = -1
        self.steps = 0
        self._progress = progress
        self._deadline = time.monotonic() + seconds
        self._next_check = _STEPS_A_CHECK
        self._room = memory_budget() // _BYTES_A_STEP

    def stop_within(self, seconds: float) -> None:
        self._deadline = min(self._deadline, time.monotonic() + seconds)

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps >= self._next_check:
            self._next_check = self.steps + _STEPS_A_CHECK
            if self._progress:
                self._progress(max(self.searched, 0))
            if time.monotonic() > self._deadline or self.steps > self._room:
                raise OutOfTime
