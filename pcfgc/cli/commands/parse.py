"""`pcfgc parse`."""

import functools
import shutil
from collections.abc import Callable, Iterator
from typing import Any

import attrs
import click

from pcfgc.cli.options import (
    GrammarFile,
    ParserSettings,
    WithBackendOptions,
    grammar_options,
    parser_options,
)
from pcfgc.cli.run.corpus import Corpus, Job, Line, Record, corpus_options, format_option
from pcfgc.parsing.parser import Parser
from pcfgc.parsing.queries.batched import with_best
from pcfgc.parsing.result import Result
from pcfgc.render.answers import MIN_POSTERIOR, Answer, Query
from pcfgc.render.documents import FORMATS, Document
from pcfgc.render.terminal import WIDTH
from pcfgc.support.diagnostics import PcfgcError

_TREES_ON_A_PAGE = 3


@attrs.frozen
class ParseJob:
    parser: Parser
    query: Query
    format: str
    write: Callable[[Answer], Iterator[str]]
    tagged: bool
    verbose: bool
    threads: int

    def begin(self, lines: Iterator[Line | None]) -> Iterator[Job]:
        results = with_best(map(self._try_to_parse, lines))
        return (functools.partial(self, begun=result) for result in results)

    def _try_to_parse(self, line: Line | None) -> Result | None:
        try:
            return self._parse(line) if line else None
        except PcfgcError:  # raised again in the line's turn
            return None

    def _parse(self, line: Line) -> Result:
        parse = self.parser.parse_tagged if self.tagged else self.parser.parse
        return parse(line.text, self.threads)

    def __call__(self, line: Line, begun: Result | None = None) -> Record:
        result = begun or self._parse(line)
        answer = self.query.answer(result, line.number)
        pieces = self.write(answer)
        output = pieces if self.query.k is None else "".join(pieces)
        notes = (f"line {line.number}: {note}" for note in self._notes(answer, result) if note)
        return Record(output, answer.error is None, "\n".join(notes) or None)

    def refused(self, line: Line, reason: str) -> str:
        exact = self.parser.backend.exact
        return "".join(
            self.write(Answer(self.query, line.number, line.text.split(), exact, error=reason))
        )

    def _notes(self, answer: Answer, result: Result) -> Iterator[str | None]:
        """What the format has no place for, or would show only once the file is opened."""
        if self.verbose:
            yield answer.attempt(lambda: f"backend {result.backend}")
        if self.format == "brackets":
            yield from answer.remarks()
        elif self.format not in ("text", "jsonl"):
            yield answer.error


def terminal_width() -> int:
    return shutil.get_terminal_size((WIDTH, 24)).columns


@click.command("parse", cls=WithBackendOptions)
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
@click.option("--chart", is_flag=True, help="Show the CYK chart.")
@click.option("--trace", is_flag=True, help="Show Earley's sets.")
@format_option(*FORMATS)
@click.option("-v", "--verbose", is_flag=True, help="Say which backend parsed each sentence.")
@parser_options
def command(
    source: GrammarFile,
    corpus: Corpus,
    settings: ParserSettings,
    k: int | None,
    every: bool,
    format: str,
    tagged: bool,
    verbose: bool,
    **questions: Any,
) -> None:
    """Parse sentences: those given, the lines of a file, or those of standard input.

    The exit status is 1 if a sentence had no parse, or was past a limit.
    """
    if k is None and not every:
        k = _TREES_ON_A_PAGE if format == "html" and questions["decode"] == "best" else 1
    query, parser = Query(k=k, **questions), settings.parser(source)
    width = terminal_width() if corpus.output_file is None else WIDTH
    write, header, footer, finish = Document.of(format, query, parser.compiled, width)
    job = ParseJob(parser, query, format, write, tagged, verbose, corpus.jobs)
    begin = job.begin if k == 1 and query.decode == "best" else None
    corpus.run(
        job,
        source.encoding,
        header,
        footer,
        begin=begin,
        finish=finish,
        refused=job.refused,
    )
