"""What a job makes of a line, and what stands in for that where it fails."""

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import attrs

from pcfgc.corpus.lines import Line
from pcfgc.support.diagnostics import LimitError, PcfgcError

REMOTE_RECORD_CHARACTERS = 2**26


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


@attrs.frozen
class Guarded:
    """Gives each line with its record, or with the reason why it has none."""

    job: Job
    begin: Begin | None
    is_remote: bool

    def each(self, lines: Iterable[Line]) -> Iterator[tuple[Line, Record | str]]:
        if self.begin is None:
            return map(self._run, itertools.repeat(self.job), lines)
        ahead, behind = itertools.tee(lines)
        due = (None if line.problem else line for line in ahead)
        return map(self._run, self.begin(due), behind)

    def _run(self, job: Job, line: Line) -> tuple[Line, Record | str]:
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
