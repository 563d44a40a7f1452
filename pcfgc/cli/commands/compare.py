"""`pcfgc compare`."""

import math
from pathlib import Path
from typing import get_args

import attrs
import click

from pcfgc.authoring.comparison import TOLERANCE, USUAL_SECONDS, compare
from pcfgc.authoring.text import comparison_text
from pcfgc.cli.options import GrammarFile, grammar_options
from pcfgc.cli.report import report_diagnostics, say
from pcfgc.cli.search import Search, search_options
from pcfgc.ir.properties import Property
from pcfgc.render.records import to_json
from pcfgc.support.diagnostics import GrammarError, PcfgcError
from pcfgc.support.escaping import one_line


@click.command("compare")
@grammar_options
@click.argument("others", nargs=-1, required=True, metavar="OTHER...")
@search_options(USUAL_SECONDS)
@click.option(
    "--tolerance",
    type=click.FloatRange(0),
    default=TOLERANCE,
    show_default=True,
    metavar="T",
    help="How far the log weights of a sentence may differ, for each token and once more.",
)
@click.option(
    "--require",
    type=click.Choice(get_args(Property), case_sensitive=False),
    multiple=True,
    help="A property that each OTHER must have.",
)
def command(
    source: GrammarFile,
    others: tuple[str, ...],
    search: Search,
    tolerance: float,
    require: tuple[Property, ...],
) -> None:
    """Find a shortest sentence on which two grammars differ.

    Each OTHER is a grammar, or a folder of them, to compare with GRAMMAR. The exit status is 1 if
    one differs in language or weight or lacks a required property, and 2 if one cannot be read.
    """
    grammar, status = source.load(), 0
    paths = [path for name in others for path in _files(name)]
    for path in paths:
        try:
            other = attrs.evolve(source, path=path).load()
            with search.bar() as bar:
                found = compare(
                    grammar,
                    other,
                    search.max_length,
                    tolerance=tolerance,
                    require=require,
                    seconds=search.seconds,
                    plugins=source.plugins,
                    progress=bar.update,
                )
        except PcfgcError as error:
            if isinstance(error, GrammarError):
                report_diagnostics(error.diagnostics)
            else:
                say(f"error: {error}")
            status, text = 2, "not compared, because of an error"
            record = {"tokens": None, "searched": -1, "error": str(error)}
        else:
            status, text = max(status, bool(found)), comparison_text(found, source.path, path)
            is_stated = grammar.written.states_weights and other.written.states_weights
            if not is_stated and min(found.logprobs, default=-math.inf) > -math.inf:
                text += "; --unweighted compares only the languages"
            record = found.record() | {"error": None}
        if search.style == "jsonl":
            click.echo(to_json({"file": path} | record))
        else:
            for line in text.split("\n"):
                click.echo(f"{one_line(path)}: {line}")
    click.get_current_context().exit(int(status))


def _files(name: str) -> list[str]:
    if not Path(name).is_dir():
        return [name]
    files = [path for path in Path(name).iterdir() if path.is_file() and path.name[0] != "."]
    if not files:
        raise PcfgcError(f"the folder {name} holds no file")
    return sorted(map(str, files))
