"""`pcfgc induce`."""

import sys
from pathlib import Path

import click

from pcfgc.cli.options import gathered
from pcfgc.cli.output import refuse_overwriting
from pcfgc.treebank import Induction
from pcfgc.treebank.reader import read_files

induction_options = gathered(
    "induction",
    Induction,
    click.option(
        "--horizontal",
        type=float,
        metavar="N",
        help="Siblings that a child is chosen by; inf keeps rules whole.  [default: 1]",
    ),
    click.option(
        "--vertical",
        type=int,
        metavar="N",
        help="1 for a label alone, 2 with its parent, and so on.  [default: 2]",
    ),
    click.option(
        "--splits/--no-splits",
        default=True,
        help="Split labels by words and children, where the data bears that out.",
    ),
    click.option(
        "--plain",
        is_flag=True,
        help="Relative frequencies alone: no splits, smoothing or unknown words, "
        "and no Markovization unless asked for.",
    ),
    click.option("--function-tags", is_flag=True, help="Keep labels such as NP-SBJ."),
    click.option("--encoding", help="The encoding of the files read, if not evident."),
)


@click.command("induce")
@click.argument("treebank", nargs=-1, required=True)
@click.option("-o", "--output", metavar="GRAMMAR", help="Write here, not to standard output.")
@induction_options
def command(treebank: tuple[str, ...], output: str | None, induction: Induction) -> None:
    """Make a grammar from files or folders of bracketed trees."""
    for path in treebank:
        refuse_overwriting(path, output)
        if output and Path(path).resolve() in Path(output).resolve().parents:
            for name, _ in read_files(path, induction.encoding):
                refuse_overwriting(name, output)
    if output in (None, "-"):
        sys.stdout.write(induction.text(treebank))
    else:
        induction.save(treebank, output)
