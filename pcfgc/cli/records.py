"""What a job makes of a line, and what stands in for that where it fails or is done already."""

import itertools
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import attrs

from pcfgc.batch import PAUSE, Pause
from pcfgc.diagnostics import LimitError, PcfgcError
from pcfgc.lines import Line

REMOTE_RECORD_CHARACTERS = 2**26

_WORD = re.compile(r"\w+")


class Record(NamedTuple):
    """What a job makes of one line. `output` is text with its line ends, whole or in pieces."""

    output: str | Iterable[str]
    ok: bool = True
    note: str | None = None
    """For standard error."""


Job = Callable[[Line], Record]
"""Called from any thread, and sent to other processes by pickle."""

Begin = Callable[[Iterator[Line | None]], Iterator[Job]]
"""Does for several lines at once what it can of their jobs, and gives the rest of each."""


class Adopted(NamedTuple):
    """A line whose record is taken from an earlier run."""

    line: Line
    record: Record


@attrs.frozen
class Guarded:
    """Gives each line with its record, or with the reason why it has none."""

    job: Job
    begin: Begin | None
    is_remote: bool

    def each(self, lines: Iterable[Line | Adopted]) -> Iterator[tuple[Line, Record | str]]:
        if self.begin is None:
            return map(self._run, itertools.repeat(self.job), lines)
        ahead, behind = itertools.tee(lines)
        due = (None if isinstance(line, Adopted) or line.problem else line for line in ahead)
        return map(self._run, self.begin(due), behind)

    def _run(self, job: Job, line: Line | Adopted) -> tuple[Line, Record | str]:
        if isinstance(line, Adopted):
            return line
        try:
            return line, line.problem or (self._whole(job, line) if self.is_remote else job(line))
        except PcfgcError as error:
            return line, str(error)
        except MemoryError:
            return line, "out of memory"

    def _whole(self, job: Job, line: Line) -> Record:
        sys.set_int_max_str_digits(0)  # as `main` does at home
        record, pieces, size = job(line), [], 0
        for piece in [record.output] if isinstance(record.output, str) else record.output:
            pieces.append(piece)
            if (size := size + len(piece)) > REMOTE_RECORD_CHARACTERS:
                limit = f"{REMOTE_RECORD_CHARACTERS:,} characters"
                raise LimitError(f"the record is past the limit of {limit} on a cluster")
        return record._replace(output="".join(pieces))


def adopt(
    lines: Iterator[Line | Pause], path: str, header: str, was_ok: Callable[[str], bool]
) -> Iterator[Line | Pause | Adopted]:
    """Pair lines with the one-line records of a file.

    Some are left to be done again, as a check that the file is of this run: the last, those whose
    number is a power of two, and any that lack a word of their line.
    """
    with Path(path).open(encoding="utf-8", errors="replace", newline="\n") as file:
        file.read(len(header))
        records = itertools.pairwise(record for record in file if record.endswith("\n"))
        for line in lines:
            record = "" if line is PAUSE else next(records, ("", ""))[0]
            if line is PAUSE or not record or line.number.bit_count() == 1:
                yield line
            else:
                yield _adopted(line, record, was_ok)


def _adopted(line: Line, record: str, was_ok: Callable[[str], bool]) -> Line | Adopted:
    place = 0
    for word in _WORD.findall(line.text):
        if (place := record.find(word, place)) < 0:
            return line
    try:
        return Adopted(line, Record(record, was_ok(record)))
    except (ValueError, LookupError, TypeError):  # not a record at all
        return line
