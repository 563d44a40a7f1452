"""Reads grammars whose alternatives are text with holes in it. Text is joined as it is written."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, UnexpectedInput

from pcfgc.formats.common import enough_errors
from pcfgc.formats.ebnf import text_item
from pcfgc.formats.json_text import members_of
from pcfgc.formats.mappings import Member
from pcfgc.plugin import Grammar, GrammarBuilder, Kind, Place, Reading, Source

_STARTS = {"tracery": "origin", "fuzzingbook": "start"}


@cache
def _parser() -> Lark:
    definition = Path(__file__).with_name("templates.lark").read_text(encoding="utf-8")
    return Lark(definition, parser="lalr", start=list(_STARTS))


def read_templates(source: Source, format: str) -> Grammar:
    builder = GrammarBuilder(format)
    builder.reading = Reading("scannerless", skip=())
    members = members_of(source, builder)
    for member in members:
        lhs = builder.symbol(_name(member.key, format), place=member.place)
        if builder.start is None or builder.symbols[lhs].name == _STARTS[format]:
            builder.start = lhs
        for value, place in _alternatives(member):
            if enough_errors(builder):
                break
            try:
                text, weight = _with_weight(value, builder, place)
                tokens: Any = _parser().parse(text, format).children
                builder.add(
                    lhs, [_symbol(token, builder, place) for token in tokens], weight, place
                )
            except UnexpectedInput:
                builder.error("syntax", "a # is never closed", place, "as text, write it \\\\#")
            except ValueError as error:
                builder.error("unsupported", str(error), place)
    return builder.finish()


def _name(text: str, format: str) -> str:
    return (text[1:-1] if format == "fuzzingbook" and re.fullmatch("<.+>", text) else text) or '""'


def _alternatives(member: Member) -> Iterator[tuple[Any, Place]]:
    if isinstance(member.value, list):
        yield from zip(member.value, member.places, strict=True)
    else:
        yield member.value, member.place


def _with_weight(value: Any, builder: GrammarBuilder, place: Place) -> tuple[str, float | None]:
    """The Fuzzing Book writes `["text", {"prob": 0.4}]`; the others share what is left."""
    match value:
        case str():
            value.encode()  # JSON can spell half a character, which is a ValueError here
            return str(value), None
        case [str(text), dict(options)] if options.keys() <= {"prob"}:
            chance = options.get("prob")
            weight = None if chance is None else builder.weight(str(chance), place)
            return _with_weight(text, builder, place)[0], weight
    raise ValueError('expected text, or ["text", {"prob": 0.4}]; no other option is read')


def _symbol(token: Token, builder: GrammarBuilder, place: Place) -> int:
    if token.type == "ACTION":
        raise ValueError("Tracery's actions, as in [hero:#name#], are not context-free")
    if token.type == "SYMBOL" and "." in token:
        modifier = token[:-1].partition(".")[2]
        raise ValueError(f"Tracery's modifiers, such as .{modifier}, are not read: write rules")
    if token.type in ("SYMBOL", "NONTERMINAL"):
        return builder.symbol(token[1:-1] or '""', Kind.NONTERMINAL, place)
    text = re.sub(r"(?s)\\(.)", r"\1", token) if token.type == "WORDS" else str(token)
    return builder.symbol(*text_item(text, place[1:])[:2], place)
