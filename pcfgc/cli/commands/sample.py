"""`pcfgc sample`."""

import sys

import click

from pcfgc.cli.options import GrammarFile, grammar_options
from pcfgc.lm import Sampler
from pcfgc.support.escaping import printable

_USUAL_NUMBER = 10
_COUNT = click.IntRange(0, sys.maxsize)


@click.command("sample")
@grammar_options
@click.option("-n", type=_COUNT, metavar="N", help=f"How many.  [default: {_USUAL_NUMBER}]")
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Give the same ones every time.")
@click.option("--length", type=_COUNT, metavar="N", help="Only sentences of N tokens.")
@click.option("--max-length", type=_COUNT, metavar="N", help="Only sentences of up to N tokens.")
@click.option("--trees", is_flag=True, help="Print trees, in brackets.")
@click.option(
    "--shortest",
    is_flag=True,
    help="List each sentence once, shortest first. With a length and no -n, list them all.",
)
@click.option("--placeholders", is_flag=True, help="Print pattern terminals as they are written.")
def command(
    source: GrammarFile, n: int | None, seed: int | None, trees: bool, shortest: bool,
    placeholders: bool, **lengths: int | None,
) -> None:  # fmt: skip
    """Print random sentences, one a line, in proportion to their weights."""
    sampler = Sampler(source.load(), placeholders=placeholders, plugins=source.plugins)
    if n is None and not (shortest and set(lengths.values()) != {None}):
        n = _USUAL_NUMBER
    if trees and shortest:
        lines = map(str, sampler.shortest_trees(n, **lengths))
    elif trees:
        lines = map(str, sampler.trees(n, seed=seed, **lengths))
    elif shortest:
        lines = map(" ".join, sampler.shortest(n, **lengths))
    else:
        lines = map(" ".join, sampler.sentences(n, seed=seed, **lengths))
    if sys.stdout.isatty():
        lines = map(printable, lines)
    sys.stdout.writelines(line + "\n" for line in lines)
