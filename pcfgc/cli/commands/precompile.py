"""`pcfgc precompile`."""

import logging
import os
import time

import click

from pcfgc.cli.idle_cores import MOST_HELPERS, start_helpers
from pcfgc.cli.options import plugin_option
from pcfgc.corpus.batch import all_cores
from pcfgc.extension.registry import Plugins
from pcfgc.kernels import Kernel
from pcfgc.support.diagnostics import PcfgcError


@click.command("precompile")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help=f"Processes to use. By default, one for each core, up to {MOST_HELPERS + 1}.",
)
@click.option("--helper", is_flag=True, hidden=True)
@plugin_option
def command(jobs: int | None, helper: bool, plugin_files: tuple[str, ...]) -> None:
    """Compile every kernel now, so that no later job has to wait.

    Use it when you build an image. The machine code is for this kind of processor.
    """
    from pcfgc.cli.warm_up import warm_up_jobs
    from pcfgc.kernels.numba_internals import obstacles

    started, work = time.monotonic(), list(warm_up_jobs(Plugins(plugin_files)))
    os.environ["PCFGC_JIT"] = "always"
    logging.getLogger("pcfgc").setLevel(logging.ERROR)
    start_helpers(0 if helper else (jobs or min(all_cores(), MOST_HELPERS + 1)) - 1)
    # The second round waits for whatever was left to another process, and shows that it is there.
    for waits in [False] if helper else [False, True]:
        Kernel.waits = waits
        for job in work:
            job()
            if obstacles:
                raise PcfgcError(f"cannot precompile: {obstacles[0]}")
    click.echo(f"all kernels are compiled ({time.monotonic() - started:.0f} s)")
