"""Records on their way to a stream, which Ctrl-C leaves whole."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Iterator
from typing import BinaryIO, Protocol

from pcfgc.corpus.lines import Line
from pcfgc.extension.bases import Format
from pcfgc.support.escaping import printable
from pcfgc.support.files import claim_output, open_stream, writing_to

_ATOMIC_BYTES = 4096 if sys.platform == "linux" else 512  # a pipe takes this whole or not at all
_GRACE_SECONDS = 0.5


class Output(Protocol):
    failed: bool
    """Whether any record so far was not ok."""

    def write(self, data: bytes) -> None: ...

    def end_record(self, line: Line, ok: bool) -> None: ...

    def flush(self) -> None: ...


class Stream:
    def __init__(self, file: BinaryIO, name: str) -> None:
        self.failed = False
        self._name = name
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
        whole = _interrupt_deferred() if len(rest) > _ATOMIC_BYTES else contextlib.nullcontext()
        with whole, writing_to(self._name):
            while rest:
                rest = rest[self._file.write(rest) or 0 :]


def claim_grammar_output(path: str | None, writer: Format) -> None:
    if path is not None and path != "-":
        for suffix in ("", *writer.companions):
            claim_output(path + suffix)


def print_text(text: str) -> None:
    """A file or a pipe gets the words as they are. A terminal must not obey them."""
    with writing_to("standard output"):
        sys.stdout.write(printable(text) if sys.stdout.isatty() else text)
        sys.stdout.flush()


@contextlib.contextmanager
def streaming(path: str | None) -> Iterator[Stream]:
    with contextlib.ExitStack() as stack:
        sys.stdout.flush()
        stream = Stream(sys.stdout.buffer, "standard output")
        if path is not None and path != "-":
            with writing_to(path):
                stream = Stream(stack.enter_context(open_stream(path)), path)
        yield stream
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
