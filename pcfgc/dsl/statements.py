"""What the lines of a grammar file say, before names and weights are resolved."""

import re
from typing import NamedTuple

from pcfgc.ir.origins import Place
from pcfgc.ir.symbols import Kind
from pcfgc.support.diagnostics import Diagnostic

Location = tuple[int, int, int]
"""A line, a column and a length."""


class Name(NamedTuple):
    """A symbol as it is written. The word without letters is the empty string."""

    text: str
    kind: Kind
    arguments: tuple[str, ...]
    at: Location
    depth: int = 0


class Number(NamedTuple):
    """A weight as it is written."""

    text: str
    at: Location


class Group(NamedTuple):
    """Alternatives in parentheses. `depth` counts the groups that nest in it, and itself."""

    alternatives: list["Alternative"]
    at: Location
    depth: int


class Repeat(NamedTuple):
    """An item with `?`, `*` or `+`, and perhaps the chance of one more; or `~` and `counts`."""

    item: Name | Group
    quantifier: str
    chance: Number | None
    at: Location
    depth: int
    counts: tuple[int, int] = (0, 0)


Item = Name | Group | Repeat


class Alternative(NamedTuple):
    """One right side as it is written: its items, and any weights."""

    items: list[Item]
    weights: list[Number]
    at: Location
    names: tuple[Name, ...] = ()
    """Each `@name`, without its `@`. More than one is an error, as with weights."""
    precs: tuple[Name, ...] = ()
    """What follows each `%prec`."""


class Statement(NamedTuple):
    """A rule. One that continues the line before has no left side."""

    left: Name | None
    alternatives: list[Alternative]
    line: int


class Directive(NamedTuple):
    """An argument in quotes is of the kind WORD, and `re"..."` of the kind PATTERN."""

    name: str
    arguments: list[Name]
    at: Location


class Broken(NamedTuple):
    """A line with a syntax error."""

    error: Diagnostic
    line: int


Line = Statement | Directive | Broken


def placed(file: int, at: Location) -> Place:
    return (file, *at)


def unquote(text: str) -> str:
    """A word, name or class without its quotes. A backslash escapes the closing one, and itself."""
    inside = text[1:-1]
    return re.sub(rf"\\([\\{text[-1]}])", r"\1", inside) if "\\" in inside else inside
