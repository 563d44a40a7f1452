"""`pcfgc test`."""

import shutil
import sys

import click

from pcfgc.authoring.examples import run_examples
from pcfgc.authoring.text import examples_text, tally
from pcfgc.cli.options import GrammarFile, grammar_options
from pcfgc.cli.report import say, wants_colour
from pcfgc.render.records import to_json
from pcfgc.render.terminal import WIDTH


@click.command("test")
@grammar_options
@click.option("--format", "style", type=click.Choice(["text", "jsonl"]), default="text")
@click.option("--all", "everything", is_flag=True, help="List every rule that no example uses.")
def command(source: GrammarFile, style: str, everything: bool) -> None:
    """Run a grammar's %accept and %reject examples.

    The exit status is 1 if one fails.
    """
    report = run_examples(source.load(), plugins=source.plugins)
    if style == "jsonl":
        for record in report.records():
            click.echo(to_json(record))
        say(tally(report))
    else:
        width = shutil.get_terminal_size((WIDTH, 24)).columns
        click.echo(examples_text(report, width, wants_colour(sys.stdout), everything))
    click.get_current_context().exit(int(bool(report.failures)))
