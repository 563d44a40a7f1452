"""Diagnostics and messages, on standard error."""

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, TextIO

import click

from pcfgc.render.diagnostics import brief, render_diagnostics
from pcfgc.support.diagnostics import Diagnostic
from pcfgc.support.escaping import printable as printable

if TYPE_CHECKING:
    from pcfgc.ir.grammar import Grammar

_MOST_BRIEF_WARNINGS = 5


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def report_diagnostics(diagnostics: Iterable[Diagnostic], everything: bool = False) -> None:
    if text := render_diagnostics(diagnostics, wants_colour(sys.stderr), everything):
        click.echo(text, err=True)


def warn_briefly(grammar: "Grammar") -> None:
    """For commands other than `check`: a line for each cheap warning, or one for them all."""
    from pcfgc.checks.report import quick_warnings

    counts, warnings = quick_warnings(grammar)
    if sum(counts.values()) > _MOST_BRIEF_WARNINGS:
        listed = ", ".join(f"{count:,} {code}" for code, count in counts.items())
        say(f"warning: {listed}; `pcfgc check` shows them")
        return
    for warning in warnings:
        click.echo(brief(warning), err=True, color=wants_colour(sys.stderr))
