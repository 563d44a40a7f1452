"""`pcfgc check`."""

import json

import click

from pcfgc.checks.report import Checked, check_file
from pcfgc.cli.options import GrammarFile, grammar_options
from pcfgc.cli.report import report_diagnostics
from pcfgc.render.diagnostics import as_record
from pcfgc.support.escaping import one_line


@click.command("check")
@grammar_options
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--format", "style", type=click.Choice(["text", "jsonl"]), default="text")
@click.option("--all", "everything", is_flag=True, help="Show every diagnostic, however many.")
def command(source: GrammarFile, strict: bool, style: str, everything: bool) -> None:
    """Report a grammar's errors and warnings."""
    checked = check_file(
        source.path,
        source.read_as,
        encoding=source.encoding,
        lexicon=source.lexicon,
        unweighted=source.unweighted,
        start=source.start,
        tokenizer=source.tokenizer,
        plugins=source.plugins,
    )
    if style == "jsonl":
        for diagnostic in checked.diagnostics:
            click.echo(json.dumps(as_record(diagnostic, source.path)))
    else:
        report_diagnostics(checked.diagnostics, everything)
    if checked.grammar is not None or any(d.span and d.span.text for d in checked.diagnostics):
        click.echo(one_line(f"{source.path}: {_verdict(checked)}"), err=style == "jsonl")
    if any(strict or diagnostic.severity == "error" for diagnostic in checked.diagnostics):
        click.get_current_context().exit(2)


def _verdict(checked: Checked) -> str:
    errors = sum(diagnostic.severity == "error" for diagnostic in checked.diagnostics)
    found = {"error": errors, "warning": len(checked.diagnostics) - errors}
    tally = ", ".join(_counted(count, noun) for noun, count in found.items() if count)
    size = "" if checked.grammar is None else f", {_counted(len(checked.grammar.source), 'rule')}"
    layout = checked.grammar.written.layout if checked.grammar is not None else ""
    return f"read as {checked.format}{layout and f' ({layout})'}{size}; {tally or 'no problems'}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
