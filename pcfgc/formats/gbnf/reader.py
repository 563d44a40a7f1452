"""Reads GBNF. Spaces are characters like any other, and a class matches one character."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lark import Token

from pcfgc.formats.common import enough_errors
from pcfgc.formats.ebnf import Mistake, Syntax, at, character_class, nonterminal, pattern, word
from pcfgc.plugin import Grammar, GrammarBuilder, Name, Reading, RuleMaker, Source

_ESCAPE = re.compile(r"\\(x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U00[01][0-9A-Fa-f]{5}|.)")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", **{sign: sign for sign in '\\"[]-^/'}}


def read_gbnf(source: Source) -> Grammar:
    builder = GrammarBuilder("gbnf")
    builder.file(source.name, source.text)
    builder.reading, maker = Reading("scannerless", skip=()), RuleMaker(builder)
    statements: list[list[Token]] = [[]]
    for token in _Gbnf.parser().lex(source.text):
        if token == "::=" and len(statements[-1]) > 1:
            statements.append([statements[-1].pop()])
        statements[-1].append(token)
    lefts: dict[str, Name] = {}
    for tokens in filter(None, statements):
        if not enough_errors(builder) and (rule := _Gbnf.parse(tokens, builder)):
            left: Name = rule[0]
            if (first := lefts.setdefault(left.text, left)) is not left:
                message, hint = f"{left.text} is defined twice", f"first on line {first.at[0]}"
                builder.error("repeated-rule", message, (0, *left.at), hint)
            for alternative in rule[1]:
                maker.alternative(left, alternative, 0)
    if lefts:
        builder.start = builder.symbol("root" if "root" in lefts else next(iter(lefts)))
    return builder.finish()


class _Gbnf(Syntax):
    definition = Path(__file__).with_name("gbnf.lark")
    shape = 'a rule looks like list ::= [a-z]+ ("," item){0,3}'

    @classmethod
    def explain(cls, token: Token, expected: Iterable[str]) -> Mistake:
        if token.type != "MODEL_TOKEN":
            return super().explain(token, expected)
        message = f"{token} is a token of some language model, which pcfgc cannot know"
        return Mistake("unsupported", message, at(token), "write its text in quotes")

    def start(self, children: list[Any]) -> tuple[Name, Any]:
        left = self.reference(children)
        return left, self.placed(children[1], left)

    def reference(self, children: list[Token]) -> Name:
        return nonterminal(str(children[0]), children[0])

    def string(self, children: list[Token]) -> Name:
        (token,) = children
        return word(_ESCAPE.sub(lambda found: _character(found[1], token), token[1:-1]), token)

    def characters(self, children: list[Token]) -> Name:
        (token,) = children
        for escape in _ESCAPE.findall(token):
            _character(escape, token)
        if token == ".":
            return pattern("(?s:.)", token)
        return character_class(token.replace("\n", r"\n"), token)


def _character(escape: str, token: Token) -> str:
    code = int(escape[1:], 16) if escape[1:] else None
    if code is not None and code < 0x110000 and not 0xD800 <= code < 0xE000:
        return chr(code)
    if escape not in _ESCAPES:
        raise Mistake("syntax", f"GBNF has no escape \\{escape}", at(token), None)
    return _ESCAPES[escape]
