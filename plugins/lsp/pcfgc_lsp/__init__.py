"""A language server for the DSL, which `pcfgc lsp` starts."""

import gc
import importlib.util
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from pcfgc.plugin import Command, PcfgcError, hookimpl

if TYPE_CHECKING:
    import click


class Lsp(Command):
    """Start the language server, for an editor."""

    def build(self) -> "click.Command":
        import click

        # Many clients pass --stdio unasked.
        stdio = click.Option(["--stdio"], is_flag=True, expose_value=False, hidden=True)
        return click.Command(self.name, params=[stdio], callback=serve, help=Lsp.__doc__)


def serve() -> None:
    """Speak the Language Server Protocol on standard input and output, then end the process."""
    _leave_working_folder()
    if importlib.util.find_spec("pygls") is None:
        raise PcfgcError("the language server needs pygls: pip install 'pcfgc[lsp]'")
    from pcfgc_lsp.server import server

    # Most objects live long, and full collections would take longer than checking does.
    gc.freeze()
    gc.set_threshold(200_000)
    # The protocol gets the streams to itself, so that no plugin or child process garbles it.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    server.start_io(requests, replies)


def _leave_working_folder() -> None:
    """Editors start a server in the folder that they open, which may be a stranger's.

    Python may import from there, and Numba would read settings there that say what to unpickle.
    """
    here = Path.cwd()
    sys.path[:] = [entry for entry in sys.path if Path(entry).is_absolute() and Path(entry) != here]
    os.chdir(here.anchor)


@hookimpl
def pcfgc_commands() -> list[type[Command]]:
    return [Lsp]
