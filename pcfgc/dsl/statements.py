"""What the lines of a grammar file say, before names and weights are resolved."""

from typing import NamedTuple

from pcfgc.origins import Place
from pcfgc.symbols import Kind

Location = tuple[int, int, int]
"""A line, a column and a length."""


class Name(NamedTuple):
    text: str
    kind: Kind
    arguments: tuple[str, ...]
    at: Location
    depth: int = 0


class Number(NamedTuple):
    text: str
    at: Location


class Group(NamedTuple):
    alternatives: list["Alternative"]
    at: Location
    depth: int


class Repeat(NamedTuple):
    item: Name | Group
    quantifier: str
    chance: Number | None
    at: Location
    depth: int


Item = Name | Group | Repeat


class Alternative(NamedTuple):
    items: list[Item]
    weights: list[Number]
    at: Location


class Statement(NamedTuple):
    """A rule. One that continues the line before has no left side."""

    left: Name | None
    alternatives: list[Alternative]


class Directive(NamedTuple):
    name: str
    arguments: list[Name]
    at: Location


class PlainLines(NamedTuple):
    text: str
    line: int


Line = Statement | Directive | PlainLines


def placed(file: int, at: Location) -> Place:
    return (file, *at)
