"""From text to statements, by Lark's LALR parser with an inline transformer."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput

from pcfgc.diagnostics import GrammarError
from pcfgc.dsl.statements import (
    Alternative,
    Directive,
    Group,
    Line,
    Location,
    Name,
    Number,
    PlainLines,
    Repeat,
    Statement,
)
from pcfgc.dsl.syntax_errors import describe
from pcfgc.origins import SourceFile
from pcfgc.symbols import Kind

_MOST_ERRORS = 50


def parse_lines(file: SourceFile) -> list[Line]:
    """The statements of a file. A GrammarError lists the lines that are not statements."""
    text, errors = file.text + "\n", []
    while True:
        try:
            lines: Any = _parser().parse(text)
        except UnexpectedInput as error:
            errors.append(describe(error, file))
            rest = "".join(text.split("\n", error.line)[error.line :])
            text = "\n" * error.line + rest
            if error.line > 0 and len(errors) < _MOST_ERRORS:
                continue
        if errors:
            raise GrammarError(errors)
        return list(lines)


@cache
def _parser() -> Lark:
    definition = Path(__file__).with_name("pcfg.lark").read_text(encoding="utf-8")
    return Lark(definition, parser="lalr", regex=True, transformer=_Statements())


def _at(token: Token) -> Location:
    return (token.line or 0, token.column or 0, len(token))


def _through(first: Location, last: Location) -> Location:
    """From one location to the end of another, if that is on the same line."""
    return (*first[:2], last[1] + last[2] - first[1]) if first[0] == last[0] else first


def _unquote(text: str) -> str:
    inside = text[1:-1]
    return re.sub(rf"\\([\\{text[-1]}])", r"\1", inside) if "\\" in inside else inside


def _located(alternative: Alternative, mark: Location) -> Alternative:
    """An empty alternative stands at the mark before it."""
    return alternative if alternative.at[0] else alternative._replace(at=mark)


class _Statements(Transformer[Token, Any]):
    def start(self, lines: list[Line]) -> list[Line]:
        return lines

    def plain(self, children: list[Token]) -> PlainLines:
        return PlainLines(str(children[0]), _at(children[0])[0])

    def rule(self, children: list[Any]) -> Statement:
        left, (first, *others) = children
        return Statement(left, [first._replace(at=_through(left.at, first.at)), *others])

    def continuation(self, children: list[Any]) -> Statement:
        bar, (first, *others) = children
        return Statement(None, [_located(first, _at(bar)), *others])

    def directive(self, children: list[Token]) -> Directive:
        name, *tokens = children
        texts = [str(token) if token.type == "ARGUMENT" else _unquote(token) for token in tokens]
        arguments = [
            Name(text, Kind.NONTERMINAL, (), _at(token))
            for text, token in zip(texts, tokens, strict=True)
        ]
        return Directive(name[1:].strip(), arguments, _through(_at(name), _at(children[-1])))

    def alternatives(self, children: list[Any]) -> list[Alternative]:
        later = zip(children[1::2], children[2::2], strict=True)
        return [children[0], *(_located(alternative, _at(bar)) for bar, alternative in later)]

    def alternative(self, children: list[Any]) -> Alternative:
        items, weights, spots = [], [], []
        for child in children:
            if isinstance(child, Token):
                child = Number(child[1:-1], _at(child))
                weights.append(child)
            else:
                items.append(child)
            spots.append(child.at)
        return Alternative(items, weights, _through(spots[0], spots[-1]) if spots else (0, 0, 0))

    def repeat(self, children: list[Any]) -> Repeat:
        item, quantifier, chance = children
        number = Number(chance[1:], _at(chance)) if chance else None
        at = _through(item.at, _at(chance or quantifier))
        return Repeat(item, str(quantifier), number, at, item.depth)

    def group(self, children: list[Any]) -> Group:
        opening, (first, *others), closing = children
        alternatives = [_located(first, _at(opening)), *others]
        depth = max((item.depth for option in alternatives for item in option.items), default=0)
        return Group(alternatives, _through(_at(opening), _at(closing)), depth + 1)

    def nonterminal(self, children: list[Token]) -> Name:
        name, parameters = children
        if name == "ε" and not parameters:
            return Name("", Kind.WORD, (), _at(name))
        text = _unquote(name) if name.type == "QUOTED_NAME" else str(name)
        arguments = (
            tuple(part.strip() for part in parameters[1:-1].split(",")) if parameters else ()
        )
        return Name(text, Kind.NONTERMINAL, arguments, _through(_at(name), _at(parameters or name)))

    def terminal(self, children: list[Token]) -> Name:
        (token,) = children
        if token.type == "PATTERN":
            return Name(token[3:-1], Kind.PATTERN, (), _at(token))
        return Name(_unquote(token), Kind[token.type], (), _at(token))
