"""`pcfgc correct`."""

from typing import NoReturn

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
from pcfgc.cli.run.output import print_text
from pcfgc.render.records import to_json
from pcfgc.repair import Correction, Corrector, render_correction, render_prose
from pcfgc.support.files import read_text, write_file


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
        if self.format == "mended":
            return (correction.text if correction.repaired is None else correction.repaired) + "\n"
        return render_correction(correction, self.width) + "\n\n"


@click.command("correct", cls=WithBackendOptions)
@grammar_options
@corpus_options
@click.option(
    "--prose", is_flag=True, help="Read running text, and report each edit by line and column."
)
@format_option("text", "jsonl", "mended")
@parser_options
def command(
    source: GrammarFile, corpus: Corpus, settings: ParserSettings, prose: bool, format: str
) -> None:
    """Mend sentences by inserting, deleting and replacing words.

    The fewest edits win, unless the grammar's tagger says what each costs, as that of `english`
    does. The exit status is 1 if a sentence needed mending or had no repair; under --prose, a
    sentence that could not be analysed does not count.
    """
    if prose and (corpus.resume or corpus.cluster):
        raise click.UsageError("--prose reads a text whole, so it takes no --resume or --cluster")
    corrector = Corrector(settings.parser(source))
    if prose:
        _run_prose(corrector, corpus, source.encoding, format)
    job = CorrectJob(corrector, format, terminal_width())
    corpus.run(job, source.encoding, refused=job.refused)


def _run_prose(corrector: Corrector, corpus: Corpus, encoding: str | None, format: str) -> NoReturn:
    if corpus.sentences and corpus.input_file:
        raise click.UsageError("--prose reads one text: give it as arguments or with -i, not both")
    path = corpus.input_file or "-"
    text = "\n\n".join(corpus.sentences) + "\n" if corpus.sentences else read_text(path, encoding)
    prose = corrector.correct_prose(text, corpus.jobs)
    if format == "mended":
        output = prose.repaired
    else:
        name = "<input>" if path == "-" else path
        lines = map(to_json, prose.records()) if format == "jsonl" else render_prose(prose, name)
        output = "".join(line + "\n" for line in lines)
    if corpus.output_file is None or corpus.output_file == "-":
        print_text(output)
    else:
        write_file(corpus.output_file, output)
    click.get_current_context().exit(int(prose.has_faults))
