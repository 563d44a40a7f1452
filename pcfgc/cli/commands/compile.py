"""`pcfgc compile`."""

import sys

import click

from pcfgc.cli.options import GrammarFile, grammar_options
from pcfgc.cli.report import wants_colour
from pcfgc.cli.run.output import claim_grammar_output, print_text
from pcfgc.loading import as_grammar, dumps, save, writer_for
from pcfgc.pipeline import Step, compile, resolve_passes, supply


@click.command("compile")
@grammar_options
@click.option("-o", "--output", metavar="FILE", help="Write here, not to standard output.")
@click.option(
    "--passes",
    metavar="LIST",
    help="The passes to run; '' for none.  [default: those that give Chomsky normal form]",
)
@click.option(
    "--to",
    metavar="FORMAT",
    help="One of those that `pcfgc plugins` lists.  [default: by FILE's extension, else the DSL]",
)
@click.option("--show-passes", is_flag=True, help="Show what each pass changes.")
def command(
    source: GrammarFile, output: str | None, passes: str | None, to: str | None, show_passes: bool
) -> None:
    """Convert a grammar to Chomsky normal form, or to another format.

    A .pcfgc file holds the compiled grammar with its source, and is the quickest to load. Unless
    --passes is given, it gets the shape that the backends run on.
    """
    plugins = source.plugins
    writer = writer_for(output, to, plugins)
    claim_grammar_output(output, writer)
    passes = writer.default_passes if passes is None else passes
    steps = None if passes is None else resolve_passes(passes, plugins)
    on_step = _show if show_passes else None
    grammar = as_grammar(source.load(), plugins)
    if passes is None and writer.stores_stages:
        grammar = supply(grammar, plugins=plugins, on_step=on_step)
    else:
        grammar = compile(grammar, steps, plugins=plugins, on_step=on_step)
    if output in (None, "-"):
        own = plugins.formats.classes.get(grammar.written.format)
        to = to or (own.name if own and own.answers_in_kind else None)
        print_text(dumps(grammar, to, plugins=plugins))
    else:
        save(grammar, output, to, plugins=plugins)


def _show(step: Step) -> None:
    from pcfgc.render.passes import render_step

    sys.stdout.write(render_step(step, wants_colour(sys.stdout)).rstrip("\n") + "\n\n")
