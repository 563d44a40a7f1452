"""`pcfgc surprisal`."""

import math

import attrs
import click

from pcfgc.cli.arguments import WithTextArguments
from pcfgc.cli.options import GrammarFile, grammar_options, memory_option
from pcfgc.cli.run.corpus import Corpus, Line, Record, corpus_options, format_option
from pcfgc.lm import LanguageModel, Scores
from pcfgc.lm.display import as_jsonl, as_text, as_tsv, tsv_header
from pcfgc.support.diagnostics import LimitError


@attrs.frozen
class SurprisalJob:
    model: LanguageModel
    format: str
    with_end: bool

    def __call__(self, line: Line) -> Record:
        scores = self.model.score(line.text, line=line.number)
        note = scores.error and f"line {line.number}: {scores.error}"
        return Record(self._write(scores, line), scores.error is None, note)

    def refused(self, line: Line, reason: str) -> str:
        try:
            tokens = self.model.scanner.tokens(line.text)
        except LimitError:
            tokens = line.text.split()
        unknown = [math.nan] * len(tokens)
        return self._write(Scores(tokens, unknown, unknown, math.nan, math.nan, reason), line)

    def _write(self, scores: Scores, line: Line) -> str:
        with_terminals = not self.model.is_literal
        if self.format == "tsv":
            return as_tsv(scores, line.number, self.with_end, with_terminals)
        return (as_jsonl if self.format == "jsonl" else as_text)(scores, with_terminals)


@click.command("surprisal", cls=WithTextArguments)
@grammar_options
@corpus_options
@format_option("text", "tsv", "jsonl")
@click.option("--end", "with_end", is_flag=True, help="In tsv, add a row for each sentence's end.")
@memory_option
def command(
    source: GrammarFile, corpus: Corpus, format: str, with_end: bool, memory_limit: int | None
) -> None:
    """Give each token's surprisal in bits, and the log weight of each prefix.

    The exit status is 1 if a sentence had no parse, or was past a limit.
    """
    grammar = source.load()
    grammar.require_weights("surprisal")
    model = LanguageModel(grammar, plugins=source.plugins, memory_limit=memory_limit)
    job = SurprisalJob(model, format, with_end)
    header = tsv_header(not model.is_literal) if format == "tsv" else ""
    corpus.run(job, source.encoding, header, refused=job.refused)
