"""An output file that can be carried on after Ctrl-C, or after the process was killed.

Records go to FILE.partial, which takes the place of FILE once it is complete. FILE.resume says
what run this is, and how much of FILE.partial is whole records.
"""

import contextlib
import hashlib
import itertools
import json
import os
import stat
import sys
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import click

from pcfgc.batch import PAUSE, Pause
from pcfgc.cli.report import say
from pcfgc.diagnostics import PcfgcError
from pcfgc.files import refuse_protected
from pcfgc.grammar import Grammar
from pcfgc.lines import Line

_CHECKPOINT_SECONDS = 0.1
_JOURNAL_BYTES = 512  # one write of a fixed size, which a kill cannot tear
_LEAVE_RECORDS_ALONE = {
    "path",
    "sentences",
    "input_file",
    "output_file",
    "resume",
    "jobs",
    "cluster",
}

Run = dict[str, str | None]
"""Digests of what the records depend on. None is for what cannot be known beforehand."""


class _Checkpoint(NamedTuple):
    lines: int = 0
    input_sum: int = 0
    size: int = 0
    output_sum: int = 0
    failed: bool = False


def describe_run(input_file: str | None, *more_options: str) -> Run:
    from importlib.metadata import version

    context = click.get_current_context()
    given = {name: v for name, v in context.params.items() if name not in _LEAVE_RECORDS_ALONE}
    backend_options = context.meta.get("backend_option_", {})
    options = (context.command.name, sorted((given | backend_options).items()), more_options)
    whole_input = None
    if input_file and input_file != "-" and Path(input_file).is_file():
        with Path(input_file).open("rb") as file:
            whole_input = hashlib.file_digest(file, "sha256").hexdigest()
    grammar = context.meta.get("grammar")
    return {
        "another grammar": grammar and _digest(grammar),
        "other options": hashlib.sha256(ascii(options).encode()).hexdigest(),
        "other input": whole_input,
        "another version of pcfgc": version("pcfgc"),
    }


def _digest(grammar: Grammar) -> str:
    settings = (grammar.symbols, grammar.start, grammar.scale, grammar.reading)
    digest = hashlib.sha256(ascii(settings).encode())
    for array in (grammar.lhs, grammar.offsets, grammar.rhs, grammar.weights):
        digest.update(array.tobytes())
    return digest.hexdigest()


class ResumableFile:
    """A context manager. With `resume` and no FILE.resume, FILE itself is taken to be partial.

    All that it holds must then be written again, unchanged.
    """

    def __init__(self, path: str, run: Run, resume: bool) -> None:
        refuse_protected(path)
        self._name, self._run = path, run
        self._target = Path(path).resolve()
        self._draft, self._journal = (
            Path(f"{self._target}.{end}") for end in ("partial", "resume")
        )
        if self._draft.exists() and not self._journal.exists():
            raise PcfgcError(f"cannot write {path}: {self._draft} is in the way")
        self._done = self._read_journal() if resume and self._draft.exists() else _Checkpoint()
        self._size, self._sum, self.failed = self._done[2:]
        self.is_fresh = not self._done.lines
        self.adopts = resume and self.is_fresh and self._target.exists()
        self._earlier: BinaryIO | None = None
        self._saved = 0.0

    def __enter__(self) -> "ResumableFile":
        with contextlib.ExitStack() as stack:
            try:
                if self.adopts:
                    self._earlier = stack.enter_context(self._target.open("rb"))
                self._journal.touch()
                self._journal_file = stack.enter_context(self._journal.open("r+b", 0))
                if not _lock(self._journal_file):
                    raise PcfgcError(f"cannot write {self._name}: another run is writing it")
                self._write_journal()
                self._file = stack.enter_context(self._draft.open("wb" if self.is_fresh else "r+b"))
                if self._target.exists():
                    self._draft.chmod(self._target.stat().st_mode | stat.S_IWUSR)
            except OSError as error:
                raise PcfgcError(f"cannot write {self._name}: {error.strerror}") from None
            self._file.truncate(self._file.seek(self._size))
            self._files = stack.pop_all()
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        with self._files:
            leftover = self._earlier is not None and self._earlier.read(1)
            is_kept = error is not None and self._done.lines and self._earlier is None
            if is_kept:
                self._file.truncate(self._done.size)
                self._write_journal()
            elif error is None:
                self._file.flush()
                os.fsync(self._file.fileno())
        if is_kept:
            say(f"{self._done.lines:,} records are in {self._draft}; --resume carries them on")
            return
        if error is None and not leftover:
            self._draft.replace(self._target)
        self._draft.unlink(missing_ok=True)
        self._journal.unlink(missing_ok=True)
        if error is None and leftover:
            raise self._refusal("it holds more records than the input has lines")

    def skip(self, lines: Iterator[Line | Pause]) -> None:
        """Read past the lines that have their records."""
        count = checksum = 0
        for line in itertools.islice(
            (line for line in lines if line is not PAUSE), self._done.lines
        ):
            count, checksum = count + 1, _line_sum(line, checksum)
        if (count, checksum) != self._done[:2]:
            raise self._refusal("it was begun with other input")

    def write(self, data: bytes) -> None:
        if self._earlier is not None:
            expected = self._earlier.read(len(data))
            if not data.startswith(expected):
                raise self._refusal(
                    f"its record {self._done.lines + 1} is not what this grammar, input and "
                    "options give"
                )
            if len(expected) < len(data):
                self._earlier = None
        self._file.write(data)
        self._size, self._sum = self._size + len(data), zlib.crc32(data, self._sum)

    def end_record(self, line: Line, ok: bool) -> None:
        self.failed |= not ok
        input_sum = _line_sum(line, self._done.input_sum)
        self._done = _Checkpoint(line.number, input_sum, self._size, self._sum, self.failed)

    def flush(self) -> None:
        self._file.flush()
        if self._earlier is None and time.monotonic() > self._saved + _CHECKPOINT_SECONDS:
            self._write_journal()
            self._saved = time.monotonic()

    def _write_journal(self) -> None:
        self._journal_file.seek(0)
        self._journal_file.write(json.dumps([self._run, self._done]).encode().ljust(_JOURNAL_BYTES))

    def _read_journal(self) -> _Checkpoint:
        try:
            run, numbers = json.loads(self._journal.read_bytes())
            run, done = dict(run), _Checkpoint(*map(int, numbers))  # type: ignore[arg-type]
        except (ValueError, TypeError):
            raise self._refusal(f"{self._journal} is damaged") from None
        for what, digest in self._run.items():
            if digest and run.get(what) not in (digest, None):
                raise self._refusal(f"it was begun with {what}")
        size = checksum = 0
        with self._draft.open("rb") as file:
            while block := file.read(max(0, min(2**20, done.size - size))):
                size, checksum = size + len(block), zlib.crc32(block, checksum)
        if (size, checksum) != (done.size, done.output_sum):
            raise self._refusal(f"{self._draft} has been changed")
        return done

    def _refusal(self, reason: str) -> PcfgcError:
        return PcfgcError(
            f"cannot resume {self._name}: {reason}; leave out --resume to start again"
        )


def _lock(file: BinaryIO) -> bool:
    """False if another process holds the file. A killed one holds nothing."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:  # some network file systems have no locks
            return not isinstance(error, BlockingIOError)
    return True


def _line_sum(line: Line, earlier: int) -> int:
    return zlib.crc32(f"{line.text}\n{line.problem}\n".encode(), earlier)
