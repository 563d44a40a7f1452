"""`pcfgc explain`."""

import click

from pcfgc.cli.arguments import WithTextArguments
from pcfgc.cli.options import GrammarFile, grammar_options
from pcfgc.inspection.explain import MOST_RULES, explain
from pcfgc.inspection.text import explanation_text
from pcfgc.pipeline import CNF_PASSES


@click.command("explain", cls=WithTextArguments)
@grammar_options
@click.argument("target", nargs=-1, required=True, metavar="SYMBOL-OR-RULE")
@click.option(
    "--passes", default=CNF_PASSES, show_default=True, metavar="LIST", help="Passes to run."
)
@click.option("--all", "everything", is_flag=True, help="Leave out nothing, however long.")
def command(source: GrammarFile, target: tuple[str, ...], passes: str, everything: bool) -> None:
    """Show where a compiled rule or symbol comes from, and the arithmetic of its weight.

    Put a rule in quotes, to keep the shell from its arrow: 'NP -> Det N'.
    """
    most = None if everything else MOST_RULES
    found = explain(
        source.load(), " ".join(target), passes, most_rules=most, plugins=source.plugins
    )
    click.echo(explanation_text(found, everything))
