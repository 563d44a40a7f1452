"""`pcfgc correct`."""

import attrs
import click

from pcfgc.cli.commands.parse import terminal_width
from pcfgc.cli.options import (
    GrammarFile,
    ParserSettings,
    WithBackendOptions,
    grammar_options,
    parser_options,
)
from pcfgc.cli.run.corpus import Corpus, Line, Record, corpus_options, format_option
from pcfgc.render.records import to_json
from pcfgc.repair import Correction, Corrector, render_correction


@attrs.frozen
class CorrectJob:
    corrector: Corrector
    format: str
    width: int

    def __call__(self, line: Line) -> Record:
        correction = self.corrector.correct(line.text)
        return Record(self._write(correction), correction.grammatical)

    def refused(self, line: Line, message: str) -> str:
        return self._write(Correction(line.text, [], error=message))

    def _write(self, correction: Correction) -> str:
        if self.format == "jsonl":
            return to_json(correction.record()) + "\n"
        return render_correction(correction, self.width) + "\n\n"


@click.command("correct", cls=WithBackendOptions)
@grammar_options
@corpus_options
@format_option("text", "jsonl")
@parser_options
def command(source: GrammarFile, corpus: Corpus, settings: ParserSettings, format: str) -> None:
    """Mend sentences with the fewest insertions, deletions and replacements.

    The exit status is 1 if a sentence needed mending, or was past a limit.
    """
    job = CorrectJob(Corrector(settings.parser(source)), format, terminal_width())
    corpus.run(job, source.encoding, refused=job.refused)
