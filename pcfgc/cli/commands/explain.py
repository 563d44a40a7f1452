"""`pcfgc explain`."""

import click

from pcfgc.cli.arguments import WithTextArguments
from pcfgc.cli.options import GrammarFile, grammar_options
from pcfgc.inspection.explain import MOST_RULES, explain
from pcfgc.inspection.text import explanation_text
from pcfgc.pipeline import cnf_passes


@click.command("explain", cls=WithTextArguments)
@grammar_options
@click.argument("target", nargs=-1, required=True, metavar="SYMBOL-OR-RULE")
@click.option("--passes", metavar="LIST", help="Passes to run.  [default: those that give CNF]")
@click.option("--all", "everything", is_flag=True, help="Leave out nothing, however long.")
def command(
    source: GrammarFile, target: tuple[str, ...], passes: str | None, everything: bool
) -> None:
    """Show where a compiled rule or symbol comes from, and the arithmetic of its weight.

    Put a rule in quotes, to keep the shell from its arrow: 'NP -> Det N'.
    """
    most = None if everything else MOST_RULES
    steps = cnf_passes(source.plugins) if passes is None else passes
    found = explain(source.load(), " ".join(target), steps, most_rules=most, plugins=source.plugins)
    click.echo(explanation_text(found, everything))
