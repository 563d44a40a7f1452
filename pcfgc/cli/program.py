"""The `pcfgc` group: it finds the command, and turns whatever goes wrong into a message."""

import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from pcfgc.cli.arguments import plugins_of
from pcfgc.cli.idle_cores import use_idle_cores
from pcfgc.cli.report import report_diagnostics, say
from pcfgc.cli.run.signals import stop_status, unwind_on_signals
from pcfgc.kernels import Kernel
from pcfgc.support.diagnostics import GrammarError, PcfgcError
from pcfgc.support.guard import guarding_inputs, note_output
from pcfgc.support.spelling import nearest


class _Commands(click.Group):
    """Those that the installed plugins offer, and the files that --plugin names."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(plugins_of(ctx).commands.classes)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        offer = plugins_of(ctx).commands.classes.get(cmd_name)
        return offer().build() if offer else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = plugins_of(ctx, args).commands.classes
        if args[0] not in names and not ctx.resilient_parsing:
            near = nearest(args[0], names, 0.6)
            hint = f"did you mean {near}?" if near else f"there are: {', '.join(names)}"
            ctx.fail(f"there is no command {args[0]!r}; {hint}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with guarding_inputs():
                note_output(sys.stdout, "standard output")
                try:
                    return super().invoke(ctx)
                finally:
                    sys.stdout.flush()
        except GrammarError as error:
            report_diagnostics(error.diagnostics)
        except PcfgcError as error:
            say(f"error: {error}")
        except MemoryError:
            say("error: out of memory")
        except BrokenPipeError:
            _discard_output()
            ctx.exit(0)
        except OSError as error:
            say(f"error: {error}")
        except BaseException as error:
            if status := stop_status(error):
                ctx.exit(status)
            raise
        try:
            sys.stdout.flush()
        except OSError:  # or Python would report it again as it exits
            _discard_output()
        ctx.exit(2)


def _discard_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pcfgc")
def cli() -> None:
    """Compile weighted context-free grammars, and parse with them.

    GRAMMAR is a file, or the name of a bundled grammar such as telescope.
    """


def main(arguments: Sequence[str] | None = None) -> None:
    sys.set_int_max_str_digits(0)  # counts of trees are exact, however long
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by whoever started the process
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logging.basicConfig(format="pcfgc: %(message)s")
    unwind_on_signals()
    Kernel.on_first_compile.append(use_idle_cores)
    cli(arguments, prog_name="pcfgc", windows_expand_args=False)
