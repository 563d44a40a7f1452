"""How long each kind of job waits for its kernels, starting from an empty cache.

Run it with `python -m tests.benchmarks.first_run`. A wait is the first time less the second.
"""

import os
import subprocess
import sys
import tempfile
import time

from tests.benchmarks.harness import DATA

WSJ = DATA / "wsj" / "markov2.pcfg"
JOBS = [
    "parse",
    "parse --inside",
    "parse -k 3",
    "parse --decode mbr",
    "parse --backend earley",
    "parse --backend pruned-cyk",
    "surprisal",
    "sample -n 10000",
]


def seconds(job, cache):
    name, *options = job.split()
    lines = (DATA / "wsj" / "sentences.txt").read_bytes().splitlines(keepends=True)[:40]
    started = time.monotonic()
    subprocess.run(
        [sys.executable, "-m", "pcfgc", name, WSJ, *options],
        input=b"".join(lines),
        capture_output=True,
        check=True,
        env=os.environ | {"NUMBA_CACHE_DIR": cache},
    )
    return time.monotonic() - started


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        first, second = ([seconds(job, cache) for job in JOBS] for _ in range(2))
    for job, cold, warm in zip(JOBS, first, second, strict=True):
        print(f"{job:<28}{cold:5.1f} s, then {warm:4.1f} s: a wait of {cold - warm:4.1f} s")
    print(f"all the waits: {sum(first) - sum(second):.1f} s")
