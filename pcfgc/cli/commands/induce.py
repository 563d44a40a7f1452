"""`pcfgc induce`."""

import logging
import sys
from collections import deque
from collections.abc import Callable
from glob import glob

import attrs
import click

from pcfgc.cli.options import WithBackendOptions, gathered, options_for, plugin_option
from pcfgc.cli.report import say
from pcfgc.cli.run.output import claim_grammar_output, print_text
from pcfgc.extension.models import Model, Training
from pcfgc.extension.registry import Plugins
from pcfgc.ir.grammar import Grammar
from pcfgc.loading import save, writer_for
from pcfgc.treebank import Induction
from pcfgc.treebank.nodes import flatten
from pcfgc.trees.brackets import read_treebank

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


class _WithModelOptions(WithBackendOptions):
    kinds = ("models",)


@click.command("induce", cls=_WithModelOptions)
@click.argument("treebank", nargs=-1, required=True)
@click.option("-o", "--output", metavar="GRAMMAR", help="Write here, not to standard output.")
@click.option(
    "--model", metavar="NAME", help="Train a richer model than a grammar, for -o M.pcfgc."
)
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="For a model.")
@click.option("-j", "--jobs", type=click.IntRange(1), default=1, metavar="N", help="For a model.")
@plugin_option
@induction_options
def command(
    treebank: tuple[str, ...], output: str | None, model: str | None, seed: int, jobs: int,
    plugin_files: tuple[str, ...], induction: Induction,
) -> None:  # fmt: skip
    """Make a grammar, or a richer model, from files or folders of bracketed trees."""
    plugins = Plugins(plugin_files)
    options = options_for(model, plugins.models)
    logging.getLogger("pcfgc").setLevel(logging.INFO)  # to say how many trees were read
    claim_grammar_output(output, writer_for(output, None, plugins))
    if sys.platform == "win32":  # whose shell leaves that to the program
        treebank = tuple(file for name in treebank for file in sorted(glob(name)) or [name])  # noqa: PTH207
    if model:
        trainer = plugins.models.create(model, **options)
        training = attrs.evolve(induction.training(jobs, seed), report=say)
        _train(trainer, treebank, induction.encoding, training, output, plugins)
    elif output in (None, "-"):
        print_text(induction.text(treebank))
    else:
        induction.save(treebank, output)


def _train(
    model: Model, treebank: tuple[str, ...], encoding: str | None, training: Training,
    output: str | None, plugins: Plugins,
) -> None:  # fmt: skip
    if (
        output is None
        or output == "-"
        or not (model.is_grammar or writer_for(output, None, plugins).stores_stages)
    ):
        raise click.UsageError("a model is stored in a file: give -o NAME.pcfgc")
    latest: deque[Callable[[], Grammar]] = deque(maxlen=1)
    trees = read_treebank(treebank, encoding)
    flatten(trees, logs=True)
    try:
        grammar = model.induce(trees, attrs.evolve(training, keep=latest.append))
    except KeyboardInterrupt:
        if latest:
            save(latest[0](), output, plugins=plugins)
            say(f"stopped; the model so far is in {output}")
        raise
    save(grammar, output, plugins=plugins)
