"""`pcfgc discover`. It imports torch only when it runs, so that its help needs none."""

from pathlib import Path
from typing import Any

import click

import pcfgc
from pcfgc.cli import Bar, claim_grammar_output, plugin_option, print_text, say
from pcfgc.plugin import claim_output
from pcfgc_torch.extras import require


def _count(flag: str, default: int, most: int | None, help: str) -> Any:
    limits = click.IntRange(1, most)
    return click.option(
        flag, type=limits, default=default, show_default=True, metavar="N", help=help
    )


@click.command("discover")
@click.option(
    "-i", "--input", "input_file", default="-", metavar="FILE", help="A sentence on each line."
)
@click.option("-o", "--output", metavar="GRAMMAR", help="Write here, after each pass that gains.")
@click.option("--dev", metavar="FILE", help="Held-out sentences.  [default: a tenth of the input]")
@_count("--nonterminals", 30, 100, "Symbols for phrases.")
@_count("--tags", 60, 200, "Symbols for classes of words.")
@_count("--starts", 5, None, "Random starts to try briefly; the best one goes on.")
@_count("--epochs", 50, None, "The most passes over the corpus.")
@_count("--patience", 3, None, "Stop after this many passes in a row that gain little.")
@_count("--batch-size", 16, None, "The most sentences in a step.")
@click.option(
    "--learning-rate",
    type=click.FloatRange(0, 1, min_open=True),
    default=3e-3,
    show_default=True,
    metavar="X",
    help="That of the first pass.",
)
@_count("--max-length", 40, 300, "Leave out sentences of more tokens.")
@_count("--min-count", 2, None, "Rarer words share the class <unk>.")
@click.option("--checkpoint", metavar="FILE", help="Keep the state here, and go on from it.")
@click.option(
    "--seed", type=click.IntRange(0, 2**32), default=0, metavar="N", help="For the random starts."
)
@click.option("--tokenizer", default="whitespace", metavar="NAME", help="How to cut the lines.")
@click.option("--encoding", help="The encoding of the files read, if not evident.")
@click.option("--device", default="cpu", metavar="NAME", help="A PyTorch device, such as cuda.")
@click.option(
    "-j", "--jobs", type=click.IntRange(1), default=1, metavar="N", help="Threads to use."
)
@plugin_option
def command(
    input_file: str, output: str | None, dev: str | None, checkpoint: str | None,
    encoding: str | None, jobs: int, plugin_files: tuple[str, ...], **options: Any,
) -> None:  # fmt: skip
    """Find a grammar for raw sentences, by training a neural PCFG."""
    plugins, output = pcfgc.Plugins(plugin_files), None if output == "-" else output
    claim_grammar_output(output, writer := pcfgc.writer_for(output, None, plugins))
    if checkpoint:
        claim_output(checkpoint)
        if output and Path(output).resolve() == Path(checkpoint).resolve():
            raise click.UsageError("-o and --checkpoint name the same file")
    require("torch", "pcfgc discover")
    from pcfgc_torch.discovery.export import example
    from pcfgc_torch.discovery.training import Discovery
    from pcfgc_torch.threads import using_threads

    try:
        discovery = Discovery(**options)
    except ValueError as error:
        raise click.UsageError(error.args[0]) from None
    corpus, best = discovery.read(input_file, dev, encoding, plugins), None
    writer.write(example(corpus.words, discovery.tokenizer))  # refuse before the work, not after
    say(
        f"{len(corpus.training):,} sentences to train on, {len(corpus.held_out):,} held out, "
        f"{corpus.skipped:,} left out as too long or unreadable; {len(corpus.words):,} words"
    )
    if not (checkpoint and Path(checkpoint).exists()):
        say(f"trying random starts: {discovery.starts}")
    try:
        with using_threads(jobs), Bar(lambda: len(corpus.training)) as bar:
            for epoch in discovery.steps(corpus, checkpoint, bar.update):
                bar.clear()
                if epoch.grammar:
                    if output:
                        pcfgc.save(epoch.grammar, output, plugins=plugins)
                    best = epoch
                say(
                    f"epoch {epoch.number}: perplexity {epoch.perplexity:.2f}, "
                    f"held out {epoch.held_out_perplexity:.2f}"
                )
    finally:
        if best and best.grammar:
            if not output:
                print_text(pcfgc.dumps(best.grammar, plugins=plugins))
            say(f"kept the grammar of epoch {best.number}, with {len(best.grammar):,} rules")
