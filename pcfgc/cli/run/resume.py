"""An output file that can be carried on after Ctrl-C, or after the process was killed.

Records go to FILE.partial, which takes the place of FILE once it is complete. FILE.resume is the
journal. Without one, nothing shows that a record in FILE is right, so each is made again.
"""

import contextlib
import itertools
import os
import stat
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from pcfgc.cli.report import say
from pcfgc.cli.run.journal import Checkpoint, Run, journal_entry, read_journal
from pcfgc.corpus.batch import PAUSE, Pause
from pcfgc.corpus.lines import Line
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.support.files import claim_output, writing_to

_CHECKPOINT_SECONDS = 0.1
_HELD_BYTES = 2**16


@contextlib.contextmanager
def resumable(
    path: str, run: Run, resume: bool, lines: Iterator[Line | Pause]
) -> Iterator["ResumableFile"]:
    """Reads past the lines that have their records already."""
    target = Path(path).resolve()
    with _locked(target, path):
        file = ResumableFile(path, target, run, resume)
        file.skip(lines)
        try:
            with contextlib.ExitStack() as files:
                file.open(files)
                yield file
                file.finish()
        except BaseException:
            file.abandon()
            raise
        file.commit()


@contextlib.contextmanager
def _locked(target: Path, name: str) -> Iterator[None]:
    """The system's own lock, which a killed process does not keep."""
    import filelock

    path = target.with_name(f".{target.name[:200]}.pcfgc-lock")
    lock = filelock.FileLock(path, timeout=0)
    with writing_to(name), contextlib.suppress(NotImplementedError):  # a file system without locks
        try:
            lock.acquire()
        except filelock.Timeout:
            raise PcfgcError(f"cannot write {name}: another run is writing it") from None
    try:
        yield
    finally:
        lock.release()
        with contextlib.suppress(OSError):
            path.unlink()


def _side_files(target: Path) -> tuple[Path, Path]:
    """The draft and the journal, numbered where someone else's file has the journal's name."""
    for number in itertools.count(1):
        stem = f"{target}.{number}" if number > 1 else target
        draft, journal = Path(f"{stem}.partial"), Path(f"{stem}.resume")
        if os.path.lexists(draft) or not os.path.lexists(journal) or read_journal(journal):
            break
    return draft, journal


class ResumableFile:
    def __init__(self, name: str, target: Path, run: Run, resume: bool) -> None:
        self._name, self._target, self._run = name, target, run
        self._draft, self._journal = _side_files(target)
        journal = read_journal(self._journal)
        if os.path.lexists(self._draft) and journal is None:
            if resume and self._journal.exists():
                raise self._refusal(f"{self._journal} is damaged", f"remove {self._draft}")
            raise PcfgcError(f"cannot write {name}: {self._draft} is in the way")
        claim_output(self._draft)
        claim_output(self._journal)
        goes_on = journal and resume and self._draft.exists()
        self._done = self._verified(*journal) if journal and goes_on else Checkpoint()
        self._written = self._done
        """The last checkpoint that has surely reached the draft."""
        self._size, self._sum, self.failed = self._done[2:]
        self.is_fresh = not self._done.lines
        self._compares = resume and self.is_fresh and target.exists()
        self._earlier: BinaryIO | None = None
        self._held = bytearray()
        self._saved = 0.0

    def skip(self, lines: Iterator[Line | Pause]) -> None:
        count = checksum = 0
        for line in itertools.islice(
            (line for line in lines if line is not PAUSE), self._done.lines
        ):
            count, checksum = count + 1, _line_sum(line, checksum)
        if (count, checksum) != self._done[:2]:
            raise self._refusal("it was begun with other input")

    def open(self, files: contextlib.ExitStack) -> None:
        """Unbuffered, so that closing cannot fail on a full disk."""
        with writing_to(self._name):
            if self._compares:
                self._earlier = files.enter_context(self._target.open("rb"))
            self._journal.touch()
            self._save()
            self._file = files.enter_context(self._draft.open("wb" if self.is_fresh else "r+b", 0))
            if self._target.exists():
                self._draft.chmod(self._target.stat().st_mode | stat.S_IWUSR)
            self._file.truncate(self._file.seek(self._size))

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
        self._held += data
        self._size, self._sum = self._size + len(data), zlib.crc32(data, self._sum)
        if len(self._held) > _HELD_BYTES:
            self.flush()

    def end_record(self, line: Line, ok: bool) -> None:
        self.failed |= not ok
        input_sum = _line_sum(line, self._done.input_sum)
        self._done = Checkpoint(line.number, input_sum, self._size, self._sum, self.failed)

    def flush(self) -> None:
        with writing_to(self._name):
            while self._held:
                del self._held[: self._file.write(self._held)]
            self._written = self._done
            if self._earlier is None and time.monotonic() > self._saved + _CHECKPOINT_SECONDS:
                self._save()
                self._saved = time.monotonic()

    def finish(self) -> None:
        if self._earlier is not None and self._earlier.read(1):
            raise self._refusal("it holds more records than the input has lines")
        self._earlier = None
        self.flush()
        with writing_to(self._name):
            os.fsync(self._file.fileno())

    def commit(self) -> None:
        with writing_to(self._name):
            self._draft.replace(self._target)
        self._journal.unlink(missing_ok=True)

    def abandon(self) -> None:
        """Keeps the whole records, unless the earlier file still holds them all."""
        if self._earlier is not None or not self._written.lines:
            self._draft.unlink(missing_ok=True)
            self._journal.unlink(missing_ok=True)
            return
        with contextlib.suppress(OSError):  # the last journal still holds, for fewer records
            os.truncate(self._draft, self._written.size)
            self._save()
        say(f"{self._written.lines:,} records are in {self._draft}; --resume carries them on")

    def _save(self) -> None:
        with self._journal.open("r+b", 0) as journal:
            journal.write(journal_entry(self._run, self._written))

    def _verified(self, run: Run, done: Checkpoint) -> Checkpoint:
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

    def _refusal(self, reason: str, remedy: str = "leave out --resume") -> PcfgcError:
        return PcfgcError(f"cannot resume {self._name}: {reason}; {remedy} to start again")


def _line_sum(line: Line, earlier: int) -> int:
    return zlib.crc32(f"{line.text}\n{line.problem}\n".encode(), earlier)
