"""What a benchmark row is. Modules named `rows_*.py` declare rows; `__main__` runs them."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).parents[3] / "shared"
DATA = SHARED / "data"


class Timed(NamedTuple):
    """What a function returns if it has timed itself, such as a peer in another process."""

    seconds: float


class Job(NamedTuple):
    """One job, done three ways. Whatever is not to be timed happens before this is returned."""

    size: str
    api: Callable[[], object] | None = None
    cli: Sequence[object] = ()
    peers: Mapping[str, Callable[[], object]] = {}
    """Compared with `api`, or with `cli` where there is no `api`. Each imports its own library."""


ROWS = {}


def row(name, scales=(1, 10)):
    """Declare `function(scale, folder) -> Job`. `folder` is empty, for the job's files."""

    def declare(function):
        ROWS[name] = (function, scales)
        return function

    return declare
