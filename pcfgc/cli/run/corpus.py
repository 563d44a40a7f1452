"""Runs a job over the input's sentences and writes a record for each."""

import contextlib
import itertools
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NoReturn

import attrs
import click

from pcfgc.cli.options import Decorator, gathered
from pcfgc.cli.report import say
from pcfgc.cli.run.journal import describe_run
from pcfgc.cli.run.output import Output, streaming
from pcfgc.cli.run.progress import Bar
from pcfgc.cli.run.records import Begin, Guarded, Job, Record
from pcfgc.cli.run.resume import resumable
from pcfgc.corpus.batch import Pause, Streamed, open_workers
from pcfgc.corpus.lines import (
    Line,
    count_lines,
    line_of_argument,
    line_of_file,
    lines_of,
    open_input,
)
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.support.files import claim_output, is_stream
from pcfgc.support.guard import note_input

__all__ = ["Corpus", "Job", "Line", "Record", "cluster_option", "corpus_options", "format_option"]

_INPUT_FILES = "input files"  # a key of click's `meta`


@attrs.frozen
class Corpus:
    sentences: tuple[str, ...]
    input_file: str | None
    jobs: int
    output_file: str | None = None
    resume: bool = False
    cluster: str | None = None
    files: tuple[str, ...] = ()
    """If there are any, each is one sentence, and there are no others."""

    def __attrs_post_init__(self) -> None:
        if self.resume and self._streams:
            raise click.UsageError("--resume needs the file to carry on: give -o FILE")
        if self.output_file is not None and self.output_file != "-":
            claim_output(self.output_file)
        if self.input_file not in (None, "-"):
            note_input(self.input_file, self.input_file)

    def as_whole_files(self) -> "Corpus":
        """With the arguments taken as the names of files, after which come those of each -i."""
        files = (*self.sentences, *click.get_current_context().meta.get(_INPUT_FILES, ()))
        for file in files:
            if file != "-":
                note_input(file, file)
        return attrs.evolve(self, sentences=(), input_file=None, files=files or ("-",))

    @property
    def _streams(self) -> bool:
        return self.output_file is None or self.output_file == "-" or is_stream(self.output_file)

    @property
    def to_terminal(self) -> bool:
        return self.output_file in (None, "-") and sys.stdout.isatty()

    def run(
        self,
        job: Job,
        encoding: str | None,
        header: str = "",
        footer: str = "",
        *,
        begin: Begin | None = None,
        finish: Callable[[str], str] | None = None,
        refused: Callable[[Line, str], str] = lambda line, reason: "\n",
    ) -> NoReturn:
        """Write every record, and exit with status 1 if any was not ok.

        `finish` makes the output out of all the records at once. `refused` gives the record of a
        line that could not be read, or on which the job raised.
        """
        if self.resume and finish:
            raise click.UsageError("this format is written all at once, and cannot be resumed")
        with contextlib.ExitStack() as stack:
            lines = self._lines(encoding, stack)
            output: Output
            if self.output_file is None or self._streams:
                output, is_fresh = stack.enter_context(streaming(self.output_file)), True
            else:
                run = describe_run(self.files or [self.input_file], header, footer)
                file = stack.enter_context(resumable(self.output_file, run, self.resume, lines))
                output, is_fresh = file, file.is_fresh

            is_typed = not (self.sentences or self.input_file or self.files) and sys.stdin.isatty()
            if is_typed:
                say("Type a sentence on each line; Ctrl-D ends.")
            bar = stack.enter_context(Bar(self._count, not (self.to_terminal or is_typed)))
            guarded = Streamed(Guarded(job, begin, self.cluster is not None).each)
            workers = stack.enter_context(open_workers(guarded, self.jobs, self.cluster))
            writer = _Writer(output, bar, refused, [] if finish else None)
            writer.write(header if is_fresh else "")
            for batch in workers.batches(lines):
                for line, outcome in batch:
                    writer.add(line, outcome)
                output.flush()
            writer.write(footer)
            if finish:
                output.write(_encoded(finish("".join(writer.held or ()))))
        if output.failed and not writer.any_ok:
            self._hint()
        click.get_current_context().exit(int(output.failed))

    def _hint(self) -> None:
        """Slips in the call that would make every sentence fail."""
        if files := list(filter(os.path.isfile, self.sentences)):
            say(f"hint: {files[0]} was taken as a sentence; to read the file, give -i {files[0]}")
        elif len(self.sentences) > 1 and all(len(text.split()) == 1 for text in self.sentences):
            say("hint: each word was taken as a sentence; put a sentence in quotes")

    def _lines(self, encoding: str | None, stack: contextlib.ExitStack) -> Iterator[Line | Pause]:
        if self.files:
            return (line_of_file(n, file, encoding) for n, file in enumerate(self.files, 1))
        given = (line_of_argument(n, text, encoding) for n, text in enumerate(self.sentences, 1))
        if self.sentences and self.input_file is None:
            return given
        path = "-" if self.input_file is None else self.input_file
        stream = stack.enter_context(open_input(path))
        return itertools.chain(given, lines_of(stream, path, encoding, len(self.sentences) + 1))

    def _count(self) -> int | None:
        if self.input_file is None:
            return len(self.files or self.sentences) or None
        count = count_lines(self.input_file)
        return count and count + len(self.sentences)


@attrs.define
class _Writer:
    output: Output
    bar: Bar
    refused: Callable[[Line, str], str]
    held: list[str] | None
    """Where text is gathered, if it is not to be written yet."""
    any_ok: bool = False

    def write(self, text: str) -> None:
        if self.held is None:
            self.output.write(_encoded(text))
        else:
            self.held.append(text)

    def add(self, line: Line, outcome: Record | str) -> None:
        if isinstance(outcome, str):
            outcome = Record(self.refused(line, outcome), False, f"line {line.number}: {outcome}")
        text, ok, note = outcome
        if isinstance(text, str):
            self.write(text)
        elif error := self._write_pieces(iter(text)):
            ok, note = False, f"line {line.number}: {error}"
        if self.held is None:
            self.output.end_record(line, ok)
        self.output.failed |= not ok
        self.any_ok |= ok
        if note:
            self.output.flush()
            self.bar.clear()
            say(note)
        self.bar.update(line.number)

    def _write_pieces(self, pieces: Iterator[str]) -> PcfgcError | None:
        """A record that may have no end cannot wait to be whole, but a short one does."""
        while True:
            some: list[str] = []
            try:
                some.extend(itertools.islice(pieces, 256))
            except PcfgcError as error:
                self.write("".join(some) + "\n")
                return error
            if not some:
                return None
            self.write("".join(some))


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def format_option(*formats: str) -> Decorator:
    """`--format`, which is the first of these unless the output file's extension names another."""

    def choose(ctx: click.Context, _: click.Parameter, given: str | None) -> str:
        # click has dealt with the options that were given before it comes to a missing one.
        extension = Path(ctx.params.get("output_file") or "").suffix.lower()[1:]
        return given or (extension if extension in formats else formats[0])

    text = f"[default: by the extension of -o FILE, else {formats[0]}]"
    return click.option("--format", type=click.Choice(formats), callback=choose, help=text)


def _last_input(ctx: click.Context, _: click.Parameter, files: tuple[str, ...]) -> str | None:
    ctx.meta[_INPUT_FILES] = files
    return files[-1] if files else None


cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Run on the Dask cluster whose scheduler is there."
)

corpus_options = gathered(
    "corpus",
    Corpus,
    click.argument("sentences", nargs=-1, metavar="[SENTENCE]..."),
    click.option(
        "-i",
        "--input",
        "input_file",
        metavar="FILE",
        multiple=True,
        callback=_last_input,
        help="Read a sentence from each line.",
    ),
    click.option("-o", "--output", "output_file", metavar="FILE", help="Write to a file."),
    click.option("--resume", is_flag=True, help="Carry on an interrupted -o FILE."),
    click.option(
        "-j", "--jobs", type=click.IntRange(1), default=1, metavar="N", help="Threads to use."
    ),
    cluster_option,
)
