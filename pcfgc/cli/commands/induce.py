"""`pcfgc induce`."""

import sys
from glob import glob

import click

from pcfgc.cli.options import gathered
from pcfgc.cli.run.output import claim_grammar_output, print_text
from pcfgc.loading import writer_for
from pcfgc.treebank import Induction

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
    claim_grammar_output(output, writer_for(output))
    if sys.platform == "win32":  # whose shell leaves that to the program
        treebank = tuple(file for name in treebank for file in sorted(glob(name)) or [name])  # noqa: PTH207
    if output in (None, "-"):
        print_text(induction.text(treebank))
    else:
        induction.save(treebank, output)
