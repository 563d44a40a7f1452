"""`pcfgc eval`."""

import json

import click

from pcfgc.treebank.evaluation import PUNCTUATION, evaluate


@click.command("eval")
@click.argument("gold")
@click.argument("parsed")
@click.option("--max-length", type=click.IntRange(1), metavar="N", help="Skip longer sentences.")
@click.option(
    "--punctuation",
    default=" ".join(PUNCTUATION),
    show_default=True,
    metavar="TAGS",
    help="The tags of words to leave out, separated by spaces.",
)
@click.option("--by-label", is_flag=True, help="Add the scores of each label.")
@click.option("--format", "style", type=click.Choice(["text", "jsonl"]), default="text")
@click.option("--encoding", help="The encoding of the files read, if not evident.")
def command(
    gold: str,
    parsed: str,
    max_length: int | None,
    punctuation: str,
    by_label: bool,
    style: str,
    encoding: str | None,
) -> None:
    """Score parsed trees against gold trees, as EVALB does.

    An empty line in PARSED stands for a sentence without a parse. PARSED may be -, for standard
    input, as from `pcfgc parse --format brackets`.
    """
    scores = evaluate(
        gold, parsed, max_length=max_length, punctuation=punctuation.split(), encoding=encoding
    )
    click.echo(json.dumps(scores.as_dict()) if style == "jsonl" else scores)
    if by_label and style == "text":
        click.echo(f"\n{scores.by_label()}")
