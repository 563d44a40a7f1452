"""`pcfgc stats`."""

import json
import math

import attrs
import click

from pcfgc.cli.options import GrammarFile, grammar_options
from pcfgc.inspection.stats import stats
from pcfgc.pipeline import compile


@click.command("stats")
@grammar_options
@click.option("--passes", default="", metavar="LIST", help="Passes to run first.")
@click.option("--format", "style", type=click.Choice(["text", "json", "jsonl"]), default="text")
def command(source: GrammarFile, passes: str, style: str) -> None:
    """Show a grammar's sizes, recursion, total mass, expected length and entropy."""
    grammar = source.load()
    grammar.refuse_model("stats")
    if all(getattr(stage.origin, "keeps_weights", True) for stage in grammar.stages):
        grammar = grammar.source  # a stored grammar answers as its source does
    found = stats(compile(grammar, passes, plugins=source.plugins))
    if style == "text":
        click.echo(found)
    else:
        fields = attrs.asdict(found).items()
        record = {name: "inf" if value == math.inf else value for name, value in fields}
        click.echo(json.dumps(record, indent=2 if style == "json" else None))
