"""Keeps a command from writing to any file that it reads, by whatever name or link.

Every file that is read is noted here, and every output is claimed here. Whichever comes second is
refused, so a command that claims its output first is stopped before it has done any work.
"""

import contextlib
import os
import stat
from collections.abc import Iterator
from contextvars import ContextVar
from typing import IO, Any, NamedTuple

from pcfgc.support.diagnostics import PcfgcError

File = str | os.PathLike[str] | IO[Any]
_Identity = tuple[int, int]


class _Run(NamedTuple):
    inputs: dict[_Identity, str]
    outputs: dict[_Identity, str]


_RUN: ContextVar[_Run | None] = ContextVar("run", default=None)


@contextlib.contextmanager
def guarding_inputs() -> Iterator[None]:
    """For one command. A program that calls the library may save a grammar where it loaded it."""
    token = _RUN.set(_Run({}, {}))
    try:
        yield
    finally:
        _RUN.reset(token)


def note_input(file: File, name: object) -> None:
    if (run := _RUN.get()) and (identity := _identity(file)):
        run.inputs[identity] = str(name)
        _refuse_clash(run, identity)


def note_output(file: File, name: object) -> None:
    if (run := _RUN.get()) and (identity := _identity(file)):
        run.outputs[identity] = str(name)
        _refuse_clash(run, identity)


def _refuse_clash(run: _Run, identity: _Identity) -> None:
    if identity in run.inputs and identity in run.outputs:
        read, written = run.inputs[identity], run.outputs[identity]
        known_as = "" if read == written else f" ({read})"
        raise PcfgcError(f"{written} is the input{known_as}: writing to it would destroy it")


def _identity(file: File) -> _Identity | None:
    """None for what writing cannot destroy: a pipe, a device, or a file that is not there."""
    try:
        status = os.stat(file if isinstance(file, str | os.PathLike) else file.fileno())  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
