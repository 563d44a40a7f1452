"""Diagnostics and messages, on standard error."""

import re
from collections.abc import Iterable

import click

from pcfgc.diagnostics import Diagnostic

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control characters are spelled out."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def report(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        say(f"{diagnostic.severity}[{diagnostic.code}]: {diagnostic}")
