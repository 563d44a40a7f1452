"""Runs one function over a stream of inputs, in parallel, keeping their order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Input = TypeVar("Input")
Output = TypeVar("Output")


def ordered_map(
    function: Callable[[Input], Output], inputs: Iterable[Input], jobs: int = 1
) -> Iterator[Output]:
    if jobs == 1:
        yield from map(function, inputs)
        return
    pending: deque[Future[Output]] = deque()
    with ThreadPoolExecutor(jobs) as pool:
        for item in inputs:
            pending.append(pool.submit(function, item))
            if len(pending) > 16 * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
