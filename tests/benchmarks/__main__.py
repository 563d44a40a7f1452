"""Times pcfgc beside its peers, and prints a Markdown table. See docs/explanation/benchmarks.md.

Each row and size has a process of its own, so that its peak memory is its own.
"""

import importlib
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from tests.benchmarks.harness import DATA, PEERS, ROWS, Timed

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


def find_rows():
    """The module that declares each row."""
    modules = {}
    for path in sorted(Path(__file__).parent.glob("rows_*.py")):
        try:
            importlib.import_module(module := f"tests.benchmarks.{path.stem}")
        except ModuleNotFoundError as error:
            if not (library := missing_library(str(error))):
                raise
            click.echo(f"{path.name}: skipped, as it needs {library}", err=True)
        modules |= {name: module for name in ROWS if name not in modules}
    return modules


def missing_library(error):
    names = re.findall(r"No module named '(\w+)", error)
    return next((name for name in names if not name.startswith(("pcfgc", "tests"))), None)


def missing_file(error, data):
    paths = re.findall(re.escape(str(data)) + r"[\w./-]*", error)
    return next((path for path in paths if not Path(path).exists()), None)


def run_row(module, name, scale, data, peers):
    """Print the row, or why there is none. Return whether it failed."""
    settings = {"OPENBLAS_NUM_THREADS": 1, "PCFGC_BENCH_DATA": data, "PCFGC_BENCH_PEERS": peers}
    environment = os.environ | {key: str(value) for key, value in settings.items()}
    command = [sys.executable, "-m", "tests.benchmarks", "--one", module, name, str(scale)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    if not done.returncode:
        click.echo(table_row(name, json.loads(done.stdout.splitlines()[-1])))
    elif needed := missing_file(done.stderr, data) or missing_library(done.stderr):
        click.echo(f"{name}: skipped, as it needs {needed}", err=True)
    else:
        click.echo(f"{name} at {scale} failed:\n{done.stderr}", err=True)
        return True
    return False


FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True)


@click.command()
@click.argument("texts", metavar="[TEXT]...", nargs=-1)
@click.option("--data", type=FOLDER, help="The folder of public grammars and treebanks.")
@click.option("--peers", type=FOLDER, help="The folder of other people's parsers.")
@click.option("--smallest", is_flag=True, help="Run each row at its first size only.")
@click.option("--list", "only_list", is_flag=True, help="Print the rows' names, and run nothing.")
@click.option("--one", type=(str, str, int), hidden=True)
def main(texts, data, peers, smallest, only_list, one):
    """Run the rows whose names contain one of the texts, or all the rows."""
    if one:
        importlib.import_module(one[0])
        click.echo("\n" + json.dumps(measure(*one[1:])))
        return
    modules = find_rows()
    for text in texts:
        if not any(text in name for name in modules):
            raise click.UsageError(f"no row's name contains {text!r}; --list shows the names")
    names = [name for name in modules if not texts or any(text in name for text in texts)]
    if only_list:
        click.echo("\n".join(names))
        return
    click.echo("| Job | Size | API | Command line | Peer, and its time over ours |")
    click.echo("| --- " * 5 + "|")
    failures = [
        run_row(modules[name], name, scale, data or DATA, peers or PEERS)
        for name in names
        for scale in ROWS[name][1][: 1 if smallest else None]
    ]
    sys.exit(any(failures))


if __name__ == "__main__":
    main(prog_name="python -m tests.benchmarks")
