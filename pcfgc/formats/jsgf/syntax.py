"""The statements of a JSGF file."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, cast

from lark import Token

from pcfgc.formats.common import enough_errors
from pcfgc.formats.ebnf import Item, Mistake, Syntax, at, nonterminal, word
from pcfgc.plugin import Alternative, GrammarBuilder, Group, Name, Number


class Definition(NamedTuple):
    is_public: bool
    left: Name
    alternatives: list[Alternative]


class Import(NamedTuple):
    name: Name


def statements(builder: GrammarBuilder, file: int) -> Iterator[Definition | Import | str]:
    """Text stands for the grammar's name."""
    runs: list[list[Token]] = [[]]
    for token in _Jsgf.parser().lex(builder.files[file].text):
        runs[-1].append(token)
        if token == ";":
            runs.append([])
    for tokens in runs:
        if tokens not in ([], [";"]) and not enough_errors(builder):
            yield from filter(None, [_Jsgf.parse(tokens, builder, file)])


class _Jsgf(Syntax):
    definition = Path(__file__).with_name("jsgf.lark")
    shape = "a statement is <rule> = ...; or import <grammar.rule>; or grammar name;"

    @classmethod
    def explain(cls, token: Token, expected: Iterable[str]) -> Mistake:
        if token in ("=", "") and "SEMICOLON" in expected:
            return Mistake("syntax", "a rule lacks its closing ;", at(token), None)
        return super().explain(token, expected)

    def rule(self, children: list[Any]) -> Definition:
        public, left, alternatives = children
        return Definition(bool(public), nonterminal(left[1:-1], left), [*map(_named, alternatives)])

    def tagged(self, children: list[Any]) -> Item:
        """A named alternative in a group makes a node of its own."""
        item, tag = children
        if not (text := " ".join(re.sub(r"\\([\\}])", r"\1", tag[1:-1]).split())):
            return cast(Item, item)
        inside = Alternative([item], [], item.at, (nonterminal(text, tag),))
        return Group([inside], item.at, item.depth + 1)

    def imported(self, children: list[Token]) -> Import:
        return Import(nonterminal(children[1][1:-1], children[1]))

    def title(self, children: list[Token]) -> str:
        return str(children[1])

    def alternatives(self, children: list[Alternative]) -> list[Alternative]:
        for odd in children:
            if bool(odd.weights) != bool(children[0].weights):
                message = "some of these alternatives have weights and some do not"
                raise Mistake("bad-weight", message, odd.at, "JSGF takes weights on all or none")
        return children

    def alternative(self, children: list[Any]) -> Alternative:
        weight, *items = children
        if not weight:
            return Alternative(items, [], items[0].at)
        number = Number(re.sub(r"(?<=[0-9.])[fF]\s*$", "", weight[1:-1]), at(weight))
        return Alternative(items, [number], number.at)

    def word(self, children: list[Token]) -> Name:
        (token,) = children
        text = re.sub(r'\\([\\"])', r"\1", token[1:-1]) if token.type == "QUOTED" else str(token)
        return word(text, token)

    def reference(self, children: list[Token]) -> Name:
        (token,) = children
        return word("", token) if token == "<NULL>" else nonterminal(token[1:-1], token)


def _named(alternative: Alternative) -> Alternative:
    """A tag at the end of a rule's own alternative names that alternative."""
    match alternative.items:
        case [*before, Group([Alternative([item], names=(_,) as names)])]:
            return alternative._replace(items=[*before, item], names=names)
    return alternative
