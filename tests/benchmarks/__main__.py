"""Usage: python -m tests.benchmarks [TEXT...]

Runs the rows whose names contain one of the texts, or all, and prints a Markdown table.
Each row and size has a process of its own, so that its peak memory is its own.
"""

import importlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.harness import ROWS, Timed

ENOUGH_SECONDS = 2
ENOUGH_RUNS, LEAST_SECONDS = 7, 0.5


def least_seconds(function):
    """The best of several runs, the first of which fills caches. A very slow job runs once."""
    times, started = [], time.perf_counter()
    while len(times) < ENOUGH_RUNS or time.perf_counter() - started < LEAST_SECONDS:
        begun = time.perf_counter()
        result = function()
        times.append(result.seconds if isinstance(result, Timed) else time.perf_counter() - begun)
        del result
        spent = time.perf_counter() - started
        if spent > (ENOUGH_SECONDS if len(times) > 1 else 5 * ENOUGH_SECONDS):
            break
    return min(times)


def measure_cli(arguments):
    # A small process of its own starts the command: a child's peak begins at its parent's.
    launcher = (
        "import resource, subprocess, sys, time; began = time.perf_counter();"
        "done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - began, done.returncode,"
        "resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", launcher, sys.executable, "-m", "pcfgc", *map(str, arguments)]
    peaks = []

    def run():
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        seconds, status, peak = done.stdout.split()
        if int(status) not in (0, 1) or "Traceback" in done.stderr:
            raise RuntimeError(done.stderr)
        peaks.append(int(peak))
        return Timed(float(seconds))

    return least_seconds(run), min(peaks) >> 10


def measure(name, scale):
    with tempfile.TemporaryDirectory() as folder:
        job = ROWS[name][0](scale, Path(folder))
        found = {"size": job.size, "peers": {}}
        if job.api:
            seconds = least_seconds(job.api)
            usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
            found["api"] = seconds, max(usage.ru_maxrss for usage in usages) >> 10
        if job.cli:
            found["cli"] = measure_cli(job.cli)
        for peer, function in job.peers.items():
            try:
                found["peers"][peer] = least_seconds(function)
            except (ImportError, FileNotFoundError):
                found["peers"][peer] = None
        return found


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def table_row(name, found):
    own = (found.get("api") or found["cli"])[0]
    ways = [
        f"{duration(found[w][0])}, {found[w][1]} MB" if w in found else "" for w in ("api", "cli")
    ]
    peers = [
        f"{peer}: {duration(seconds)}, **{seconds / own:,.{1 if seconds > 2 * own else 2}f}×**"
        if seconds
        else f"{peer}: not installed"
        for peer, seconds in found["peers"].items()
    ]
    return f"| {' | '.join([name, found['size'], *ways, '; '.join(peers)])} |"


def main(arguments):
    for module in sorted(Path(__file__).parent.glob("rows_*.py")):
        importlib.import_module(f"tests.benchmarks.{module.stem}")
    if arguments[:1] == ["--one"]:
        print("\n" + json.dumps(measure(arguments[1], int(arguments[2]))))
        return 0
    status, environment = 0, os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    print(
        "| Job | Size | API | Command line | Peer, and its time over ours |\n" + "| --- " * 5 + "|"
    )
    for name, (_, scales) in ROWS.items():
        for scale in scales if not arguments or any(text in name for text in arguments) else ():
            command = [sys.executable, "-m", "tests.benchmarks", "--one", name, str(scale)]
            done = subprocess.run(command, capture_output=True, text=True, env=environment)
            if done.returncode:
                status = 1
                print(f"{name} at {scale} failed:\n{done.stderr}", file=sys.stderr)
            else:
                print(table_row(name, json.loads(done.stdout.splitlines()[-1])), flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
