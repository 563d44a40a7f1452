"""What a benchmark row is. Modules named `rows_*.py` declare rows; `__main__` runs them.

A row is skipped if it fails for want of a file under `DATA`, or of an optional library. A peer is
left out if it raises `ImportError` or `FileNotFoundError`.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parents[3] / "shared"
# `--data` and `--peers` reach each row's process through these variables.
DATA = Path(os.environ.get("PCFGC_BENCH_DATA", SHARED / "data")).resolve()
PEERS = Path(os.environ.get("PCFGC_BENCH_PEERS", SHARED / "peers")).resolve()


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
