"""`pcfgc ambiguity`."""

import shutil

import click

from pcfgc.authoring.ambiguity import USUAL_SECONDS, find_ambiguity
from pcfgc.authoring.text import ambiguity_text
from pcfgc.cli.options import GrammarFile, grammar_options
from pcfgc.cli.search import Search, search_options
from pcfgc.render.records import to_json
from pcfgc.render.terminal import WIDTH


@click.command("ambiguity")
@grammar_options
@search_options(USUAL_SECONDS)
def command(source: GrammarFile, search: Search) -> None:
    """Find a shortest sentence that has two trees.

    The exit status is 1 if there is one.
    """
    grammar = source.load()
    with search.bar() as bar:
        found = find_ambiguity(
            grammar,
            search.max_length,
            seconds=search.seconds,
            plugins=source.plugins,
            progress=bar.update,
        )
    if search.style == "jsonl":
        click.echo(to_json(found.record()))
    else:
        click.echo(ambiguity_text(found, shutil.get_terminal_size((WIDTH, 24)).columns))
    click.get_current_context().exit(int(bool(found)))
