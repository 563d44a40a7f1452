"""`pcfgc train`."""

import math
from typing import Any

import click
from attrs import evolve

from pcfgc.arrays import floats
from pcfgc.cli.options import (
    GrammarFile,
    ParserSettings,
    WithBackendOptions,
    grammar_options,
    parser_options,
)
from pcfgc.cli.report import say
from pcfgc.cli.run.corpus import cluster_option
from pcfgc.cli.run.output import claim_grammar_output, print_text
from pcfgc.cli.run.progress import Bar
from pcfgc.corpus.lines import count_lines
from pcfgc.extension.bases import Format
from pcfgc.ir.grammar import Grammar
from pcfgc.loading import dumps, save, writer_for
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.training.em import Iteration, train_steps
from pcfgc.training.m_step import reestimate


@click.command("train", cls=WithBackendOptions)
@grammar_options
@click.option(
    "-i", "--input", "input_file", default="-", metavar="FILE", help="A sentence on each line."
)
@click.option("-o", "--output", metavar="GRAMMAR", help="Write to a file.")
@click.option(
    "--iterations",
    type=click.IntRange(1),
    default=10,
    show_default=True,
    metavar="N",
    help="The most passes over the corpus.",
)
@click.option(
    "--tolerance",
    type=float,
    metavar="X",
    help="Stop once the log-likelihood changes by less than this part of itself.",
)
@click.option(
    "--pseudo-count",
    default=0.0,
    metavar="X",
    help="Add this to each rule's count, so that rules which the corpus lacks stay on.",
)
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Threads to use.  [default: all cores]",
)
@cluster_option
@parser_options
def command(
    source: GrammarFile,
    settings: ParserSettings,
    input_file: str,
    output: str | None,
    **options: Any,
) -> None:
    """Fit a grammar's weights to raw sentences, by inside-outside EM."""
    output = None if output == "-" else output
    writer = writer_for(output, None, source.plugins)
    claim_grammar_output(output, writer)
    parser = settings.parser(source)
    parser.grammar.refuse_model("training")
    _try_writing(parser.grammar.source, writer)
    last: Iteration | None = None
    try:
        with Bar(lambda: count_lines(input_file)) as bar:
            options |= {"encoding": source.encoding, "on_progress": bar.update}
            for last in train_steps(parser, input_file, **options):
                bar.clear()
                _report(last)
    except BaseException:
        if last:
            _write(last.grammar, output, source)
            say(f"stopped; the weights after iteration {last.number} are kept")
        raise
    assert last
    try:
        _write(last.grammar, output, source)
    except KeyboardInterrupt:  # too late to save any time, and it would lose all the work
        _write(last.grammar, output, source)
        raise
    if lost := _live_rules(parser.grammar.source) - _live_rules(last.grammar):
        say(f"rules now at weight 0, as no sentence uses them: {lost:,} (see --pseudo-count)")
    click.get_current_context().exit(int(last.unparsed > 0))


def _try_writing(grammar: Grammar, writer: Format) -> None:
    """Before the work, and not after it; with weights that sum to 1, as the trained ones will."""
    even = reestimate(grammar, floats(grammar.weights > -math.inf))
    writer.write(evolve(grammar.with_weights(even), scale=0.0))


def _report(step: Iteration) -> None:
    if step.log_likelihood == -math.inf:
        likelihood = "-inf (the weights of all trees have no finite sum)"
    else:
        likelihood = f"{step.log_likelihood:.6f}"
    without = f"{step.unparsed:,} of {step.sentences:,} sentences had no parse"
    say(f"iteration {step.number}: log-likelihood {likelihood}; {without}")
    if step.number == 1 and step.first_failure:
        say(f"the first is {step.first_failure}")


def _write(grammar: Grammar, output: str | None, source: GrammarFile) -> None:
    if output is not None:
        try:
            return save(grammar, output, plugins=source.plugins)
        except PcfgcError:
            say(f"{output} could not be written, so the grammar goes to standard output")
            _write(grammar, None, source)
            raise
    print_text(dumps(grammar, plugins=source.plugins).rstrip("\n") + "\n")


def _live_rules(grammar: Grammar) -> int:
    return int((grammar.weights > -math.inf).sum())
