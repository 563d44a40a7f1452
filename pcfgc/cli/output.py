"""Records on their way to a stream, which Ctrl-C leaves whole."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Protocol

import click

from pcfgc.diagnostics import PcfgcError
from pcfgc.lines import Line

_ATOMIC_BYTES = 4096 if sys.platform == "linux" else 512  # a pipe takes this whole or not at all
_GRACE_SECONDS = 0.5


class Output(Protocol):
    failed: bool
    """Whether any record so far was not ok."""

    def write(self, data: bytes) -> None: ...

    def end_record(self, line: Line, ok: bool) -> None: ...

    def flush(self) -> None: ...


class Stream:
    def __init__(self, file: BinaryIO) -> None:
        self.failed = False
        # Nothing may wait in Python's own buffer: flushing that at exit could block.
        self._file = getattr(file, "raw", file)
        self._held = bytearray()

    def write(self, data: bytes) -> None:
        if len(self._held) + len(data) > _ATOMIC_BYTES:
            self.flush()
        self._held += data

    def end_record(self, line: Line, ok: bool) -> None:
        self.failed |= not ok

    def flush(self) -> None:
        rest, self._held = memoryview(self._held), bytearray()
        with _interrupt_deferred() if len(rest) > _ATOMIC_BYTES else contextlib.nullcontext():
            while rest:
                rest = rest[self._file.write(rest) or 0 :]


def is_stream(path: str | None) -> bool:
    """Standard output, a device or a named pipe, as opposed to a file that can be replaced."""
    return path is None or path == "-" or (Path(path).exists() and not Path(path).is_file())


def refuse_overwriting(input_file: str | None, output_file: str | None) -> None:
    paths = [Path(name) for name in (input_file, output_file) if name and name != "-"]
    if len(paths) == 2 and all(map(Path.is_file, paths)) and paths[0].samefile(paths[1]):
        raise PcfgcError(f"{output_file} is the input: writing to it would destroy it")


def refuse_overwriting_grammar(output_file: str | None) -> None:
    """Call it once the grammar is loaded, when its imports and its lexicon are known."""
    for path in click.get_current_context().meta.get("grammar_files", ()):
        refuse_overwriting(path, output_file)


@contextlib.contextmanager
def open_stream(path: str | None) -> Iterator[Stream]:
    with contextlib.ExitStack() as stack:
        sys.stdout.flush()
        file = sys.stdout.buffer
        if path is not None and path != "-":
            try:
                file = stack.enter_context(Path(path).open("wb"))
            except OSError as error:
                raise PcfgcError(f"cannot write {path}: {error.strerror}") from None
        yield (stream := Stream(file))
        stream.flush()


@contextlib.contextmanager
def _interrupt_deferred() -> Iterator[None]:
    """Ctrl-C waits for the block to end, but not for long: the pipe's reader may have stalled."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    timers: list[threading.Timer] = []

    def defer(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        timers.append(threading.Timer(_GRACE_SECONDS, os.kill, (os.getpid(), signal.SIGINT)))
        timers[0].start()

    signal.signal(signal.SIGINT, defer)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if timers:
            timers[0].cancel()
            raise KeyboardInterrupt
