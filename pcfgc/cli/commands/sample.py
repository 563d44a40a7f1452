"""`pcfgc sample`."""

import sys
from functools import partial

import click

from pcfgc.cli.options import GrammarFile, grammar_options
from pcfgc.lm import Sampler
from pcfgc.lm.sampling.sampler import Sample
from pcfgc.support.escaping import printable
from pcfgc.trees.nested import nested_json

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
@click.option(
    "--placeholders", is_flag=True, help="Print patterns and classes as they are written."
)
@click.option(
    "--format",
    type=click.Choice(["text", "jsonl"]),
    default="text",
    help="jsonl gives each sentence with its log weight and its nested tree.",
)
def command(
    source: GrammarFile, n: int | None, seed: int | None, trees: bool, shortest: bool,
    placeholders: bool, format: str, **lengths: int | None,
) -> None:  # fmt: skip
    """Print random sentences, one a line, in proportion to their weights."""
    grammar = source.load()
    sampler = Sampler(grammar, placeholders=placeholders, plugins=source.plugins)
    if n is None and not (shortest and set(lengths.values()) != {None}):
        n = _USUAL_NUMBER
    options = lengths if shortest else lengths | {"seed": seed}
    if trees or format == "jsonl":
        samples = (sampler.shortest_samples if shortest else sampler.samples)(n, **options)
        as_jsonl = partial(_as_jsonl, is_weighted=grammar.is_weighted)
        lines = map(as_jsonl if format == "jsonl" else lambda sample: str(sample.tree), samples)
    else:
        lines = map(
            sampler.join, (sampler.shortest if shortest else sampler.sentences)(n, **options)
        )
    if sys.stdout.isatty():
        lines = map(printable, lines)
    sys.stdout.writelines(line + "\n" for line in lines)


def _as_jsonl(sample: Sample, is_weighted: bool) -> str:
    from pcfgc.render.records import to_json

    weight = {"logprob": sample.logprob} if is_weighted else {}
    fields = to_json({"text": sample.text, "tokens": sample.tokens, **weight})
    return f'{fields[:-1]}, "tree": {nested_json(sample.tree, to_json)}}}'
