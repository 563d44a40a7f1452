"""Runs a job over the input's sentences and writes a record for each."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import attrs
import click

from pcfgc.batch import ordered_map
from pcfgc.cli.options import gathered
from pcfgc.cli.report import say
from pcfgc.files import decode, read_text


class Line(NamedTuple):
    number: int
    text: str


class Record(NamedTuple):
    """What a job makes of one line. `output` is text with its line ends, whole or in pieces."""

    output: str | Iterable[str]
    ok: bool = True
    note: str | None = None
    """For standard error."""


Job = Callable[[Line], Record]
"""Called from any thread, and sent to other processes by pickle."""


@attrs.frozen
class Corpus:
    sentences: tuple[str, ...]
    input_file: str | None
    jobs: int

    def lines(self, encoding: str | None) -> Iterator[Line]:
        texts = list(self.sentences)
        if self.input_file:
            texts += read_text(self.input_file, encoding).splitlines()
        elif not texts:
            texts = decode(sys.stdin.buffer.read(), "standard input", encoding).splitlines()
        return (Line(number, text) for number, text in enumerate(texts, 1))

    def run(self, job: Job, encoding: str | None, header: str = "", footer: str = "") -> None:
        """Write every record, and exit with status 1 if any was not ok."""
        status = 0
        sys.stdout.write(header)
        for record in ordered_map(job, self.lines(encoding), self.jobs):
            sys.stdout.writelines(
                [record.output] if isinstance(record.output, str) else record.output
            )
            if record.note:
                say(record.note)
            status |= not record.ok
        sys.stdout.write(footer)
        click.get_current_context().exit(status)


corpus_options = gathered(
    "corpus",
    Corpus,
    click.argument("sentences", nargs=-1, metavar="[SENTENCE]..."),
    click.option(
        "-i", "--input", "input_file", metavar="FILE", help="Read a sentence from each line."
    ),
    click.option(
        "-j", "--jobs", type=click.IntRange(1), default=1, metavar="N", help="Threads to use."
    ),
)
