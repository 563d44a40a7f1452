"""Numba compiles on one core. Helper processes use the others, and share its cache."""

import atexit
import contextlib
import os
import subprocess
import sys

from pcfgc.corpus.batch import all_cores

MOST_HELPERS = 3  # each takes about 200 MB


def start_helpers(count: int) -> None:
    """Each compiles the kernels that nobody else is at. None outlives this process."""
    command = [sys.executable, "-P", "-m", "pcfgc", "precompile", "--helper"]
    nowhere = subprocess.DEVNULL
    with contextlib.suppress(OSError):  # the job gets done without them
        for _ in range(count):
            helper = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)
            atexit.register(_stop, helper)


def use_idle_cores() -> None:
    """For a command that has begun to compile: it, or the next, will want other kernels too."""
    if all_cores() > 1 and not os.environ.get("PCFGC_JIT"):
        import psutil

        idle = sum(1 - percent / 100 for percent in psutil.cpu_percent(0.05, percpu=True))
        start_helpers(min(round(idle), all_cores(), MOST_HELPERS + 1) - 1)


def _stop(helper: "subprocess.Popen[bytes]") -> None:
    helper.kill()
    helper.wait()
