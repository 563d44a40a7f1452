"""`pcfgc parse`."""

import functools
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
import click

from pcfgc.cli.options import (
    GrammarFile,
    ParserSettings,
    WithBackendOptions,
    grammar_options,
    options_for,
    parser_options,
)
from pcfgc.cli.run.corpus import Corpus, Job, Line, Record, corpus_options
from pcfgc.extension.frontends import OutputFormat
from pcfgc.extension.registry import Plugins
from pcfgc.parsing.parser import Parser, engine_of
from pcfgc.parsing.queries.batched import best_in_batches
from pcfgc.parsing.result import Result
from pcfgc.parsing.sentence import Sentence
from pcfgc.render.answers import MIN_POSTERIOR, Answer, Layout, Query
from pcfgc.render.documents import choose_format, require_fit
from pcfgc.render.terminal import WIDTH
from pcfgc.support.diagnostics import PcfgcError


@attrs.frozen
class ParseJob:
    parser: Parser
    query: Query
    format: OutputFormat
    width: int
    tagged: bool = False
    verbose: bool = False
    threads: int = 1
    files: tuple[str, ...] = ()
    """Where each sentence is a whole file, their names."""

    @functools.cached_property
    def layout(self) -> Layout:
        return Layout(engine_of(self.parser).compiled, self.width, self.parser.grammar.model)

    def __reduce__(self) -> tuple[Any, ...]:
        return ParseJob, attrs.astuple(self, recurse=False)

    def begin(self, lines: Iterator[Line | None]) -> Iterator[Job]:
        for sentence, best in best_in_batches(map(self._try_to_read, lines)):
            yield functools.partial(self, begun=Result(sentence, best) if sentence else None)

    def _try_to_read(self, line: Line | None) -> Sentence | None:
        try:
            return self._read(line) if line else None
        except PcfgcError:  # raised again in the line's turn
            return None

    def _read(self, line: Line) -> Sentence:
        read = Sentence.of_tagged if self.tagged else Sentence.of
        sentence = read(engine_of(self.parser), line.text, self.threads)
        sentence.first_line = 1 if self.files else line.number
        return sentence

    def __call__(self, line: Line, begun: Result | None = None) -> Record:
        result = begun or Result(self._read(line))
        answer = self.query.answer(result, line.number)
        pieces = self.format.write(answer, self.layout)
        output = pieces if self.query.k is None else "".join(pieces)
        place = self.files[line.number - 1] if self.files else f"line {line.number}"
        notes = (f"{place}: {note}" for note in self._notes(answer, result) if note)
        return Record(output, answer.error is None, "\n".join(notes) or None)

    def refused(self, line: Line, reason: str) -> str:
        exact = engine_of(self.parser).backend.exact
        answer = Answer(self.query, line.number, line.text.split(), exact, error=reason)
        return "".join(self.format.write(answer, self.layout))

    def _notes(self, answer: Answer, result: Result) -> Iterator[str | None]:
        """What the format has no place for, or would show only once the file is opened."""
        if self.verbose:
            yield answer.attempt(lambda: f"backend {result.backend}")
            yield from answer.attempt(lambda: result.chart.notes()) or ()
        if not self.format.shows_remarks:
            yield from answer.remarks(caret=True)
        elif not self.format.shows_errors:
            yield answer.error


def terminal_width() -> int:
    return shutil.get_terminal_size((WIDTH, 24)).columns


class _WithFormatOptions(WithBackendOptions):
    kinds = ("backends", "output_formats")


@click.command("parse", cls=_WithFormatOptions)
@grammar_options
@corpus_options
@click.option("-k", type=click.IntRange(1), metavar="N", help="Give the N best trees.")
@click.option("--all", "every", is_flag=True, help="Give every tree, best first.")
@click.option("--inside", is_flag=True, help="Give the sentence's weight: the sum over its trees.")
@click.option("--count", is_flag=True, help="Give the exact number of trees.")
@click.option("--posteriors", is_flag=True, help="Give the probability of each labelled span.")
@click.option(
    "--min-posterior",
    default=MIN_POSTERIOR,
    show_default=True,
    metavar="P",
    help="Leave out the spans that are less likely than this.",
)
@click.option("--expected-counts", is_flag=True, help="Give each rule's mean number of uses.")
@click.option(
    "--decode",
    type=click.Choice(["best", "mbr"]),
    default="best",
    help="mbr gives the tree with the most expected correct brackets.",
)
@click.option("--partial", is_flag=True, help="Without a parse, give the best row of constituents.")
@click.option("--tagged", is_flag=True, help="Read tokens as word/TAG.")
@click.option("--symbols", is_flag=True, help="Show symbols' full names, with their parameters.")
@click.option("--nested", is_flag=True, help="In jsonl, give trees as objects, with positions.")
@click.option(
    "--whole", is_flag=True, help="Take each file, named with or without -i, as one sentence."
)
@click.option("--chart", is_flag=True, help="Show the CYK chart.")
@click.option("--trace", is_flag=True, help="Show Earley's sets.")
@click.option(
    "--format",
    metavar="NAME",
    help=f"{', '.join(Plugins().output_formats.classes)}.  "
    "[default: by the extension of -o FILE, else the first]",
)
@click.option(
    "-v", "--verbose", is_flag=True, help="Say which backend parsed each sentence, and why."
)
@parser_options
def command(
    source: GrammarFile,
    corpus: Corpus,
    settings: ParserSettings,
    k: int | None,
    every: bool,
    format: str | None,
    tagged: bool,
    verbose: bool,
    whole: bool,
    **questions: Any,
) -> None:
    """Parse sentences: those given, the lines of a file, or those of standard input.

    The exit status is 1 if a sentence had no parse, or was past a limit.
    """
    writer = choose_format(format, source.plugins, Path(corpus.output_file or "").suffix)
    if options := options_for(writer.name, source.plugins.output_formats):
        writer = writer.create(options)
    if k is None and not every:
        k = writer.usual_trees if questions["decode"] == "best" else 1
    query = Query(k=k, **questions)
    require_fit(writer, query, source.plugins)
    width = terminal_width() if corpus.output_file is None else WIDTH
    corpus = corpus.as_whole_files() if whole else corpus
    parser = settings.parser(source)
    job = ParseJob(parser, query, writer, width, tagged, verbose, corpus.jobs, corpus.files)
    query.require_fit(job.layout.grammar)
    corpus.run(
        job,
        source.encoding,
        writer.header(job.layout),
        writer.footer(job.layout),
        begin=job.begin if k == 1 and query.decode == "best" else None,
        finish=None if writer.streams else writer.finish,
        refused=job.refused,
    )
