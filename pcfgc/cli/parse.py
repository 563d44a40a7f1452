"""`pcfgc parse`."""

from collections.abc import Callable, Iterator

import attrs
import click

from pcfgc.cli.corpus import Line, Record, corpus_options
from pcfgc.cli.options import (
    WithBackendOptions,
    grammar_options,
    parser_options,
)
from pcfgc.parser import Parser
from pcfgc.render import Answer, Query
from pcfgc.render.records import write_brackets, write_jsonl


def write_text(answer: Answer) -> Iterator[str]:
    for tree, caption in answer.captioned():
        yield f"{caption}\n{tree}\n"
    yield "".join(f"{line}\n" for line in [*answer.totals(), answer.error] if line)


@attrs.frozen
class ParseJob:
    parser: Parser
    query: Query
    write: Callable[[Answer], Iterator[str]]
    tagged: bool
    verbose: bool
    threads: int

    def __call__(self, line: Line) -> Record:
        parse = self.parser.parse_tagged if self.tagged else self.parser.parse
        answer = self.query.answer(parse(line.text, self.threads))
        pieces = self.write(answer)
        output = pieces if self.query.k is None else "".join(pieces)
        notes = [answer.error, *answer.totals()] if self.write is write_brackets else []
        if self.verbose:
            notes.append(answer.attempt(lambda: f"backend {answer.result.backend}"))
        note = "\n".join(f"line {line.number}: {note}" for note in notes if note)
        return Record(output, answer.error is None, note or None)


@click.command("parse", cls=WithBackendOptions)
@grammar_options
@corpus_options
@parser_options
@click.option("-k", type=click.IntRange(1), metavar="N")
@click.option("--all", "every", is_flag=True)
@click.option("--inside", is_flag=True)
@click.option("--count", is_flag=True)
@click.option("--decode", type=click.Choice(["best", "mbr"]), default="best")
@click.option("--partial", is_flag=True)
@click.option("--symbols", is_flag=True)
@click.option("--tagged", is_flag=True)
@click.option("-v", "--verbose", is_flag=True)
@click.option("--format", "style", type=click.Choice(["text", "brackets", "jsonl"]), default="text")
def command(source, corpus, settings, k, every, style, tagged, verbose, **query):
    """Parse sentences."""
    write = {"text": write_text, "brackets": write_brackets, "jsonl": write_jsonl}[style]
    query = Query(k=k or (None if every else 1), **query)
    job = ParseJob(settings.parser(source), query, write, tagged, verbose, corpus.jobs)
    corpus.run(job, source.encoding)
