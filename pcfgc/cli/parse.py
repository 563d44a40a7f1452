"""`pcfgc parse`."""

import click

from pcfgc.cli.corpus import Corpus, Line, Record, corpus_options
from pcfgc.cli.options import (
    GrammarFile,
    ParserSettings,
    WithBackendOptions,
    grammar_options,
    parser_options,
)


@click.command("parse", cls=WithBackendOptions)
@grammar_options
@corpus_options
@parser_options
@click.option("-k", type=click.IntRange(1), default=1)
@click.option("--format", "style", default="text")
def command(
    source: GrammarFile, corpus: Corpus, settings: ParserSettings, k: int, style: str
) -> None:
    """Parse sentences."""
    parser = settings.parser(source)

    def job(line: Line) -> Record:
        result = parser.parse(line.text)
        return Record(
            "".join(f"{parse.tree}\n" for parse in result.k_best(k)),
            bool(result.best),
            result.error,
        )

    corpus.run(job, source.encoding)
