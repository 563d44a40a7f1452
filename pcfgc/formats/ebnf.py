"""What the notations with groups and repetition share. Each defines its syntax in a .lark file.

Their rules become the DSL's items, so that `?`, `*` and `+` mean the same in all of them.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from lark import Lark, Token, UnexpectedToken

from pcfgc.plugin import Alternative, GrammarBuilder, Group, Kind, Name, Repeat, composed

Item = Name | Group | Repeat
Location = tuple[int, int, int]


def at(token: Token) -> Location:
    return (token.line or 0, token.column or 0, min(len(token), 80))


def word(text: str, token: Token) -> Name:
    """The empty word is the empty string."""
    return text_item(text, at(token))


def text_item(text: str, where: Location) -> Name:
    """No word holds a line break, so text that does is a pattern."""
    if "\n" not in text and "\r" not in text:
        return Name(composed(text), Kind.WORD, (), where)
    return Name(re.escape(text).replace("\n", "n").replace("\r", "r"), Kind.PATTERN, (), where)


def pattern(text: str, token: Token) -> Name:
    return Name(text, Kind.PATTERN, (), at(token))


def character_class(text: str, token: Token) -> Name:
    """Such as `[a-z[]`, in which only a backslash, a dash and the first `^` have a meaning."""
    inside = re.sub(r'(\\.)|[\["&|~]', lambda found: found[1] or f"\\{found[0]}", text[1:])
    return pattern(f"[{inside}", token)


def nonterminal(text: str, token: Token) -> Name:
    return Name(text, Kind.NONTERMINAL, (), at(token))


def grouped(alternatives: list[Alternative], where: Location) -> Item:
    first, *others = alternatives
    if len(first.items) == 1 and not (others or first.weights):
        return first.items[0]._replace(depth=first.items[0].depth + 1)
    depth = max((item.depth for option in alternatives for item in option.items), default=0)
    return Group(alternatives, where, depth + 1)


def repeated(item: Item, quantifier: str, counts: tuple[int, int] = (0, 0)) -> Repeat:
    if isinstance(item, Repeat):
        item = Group([Alternative([item], [], item.at)], item.at, item.depth + 1)
    return Repeat(item, quantifier, None, item.at, item.depth, counts)


class Mistake(Exception):
    """Its arguments are a diagnostic's code, message, location and hint."""


class Syntax:
    """A method for each rule of a .lark file, which Lark calls with the rule's children."""

    definition: ClassVar[Path]
    shape: ClassVar[str]
    """What a statement looks like, for hints."""

    @classmethod
    @cache
    def parser(cls) -> Lark:
        text = cls.definition.read_text(encoding="utf-8")
        return Lark(text, parser="lalr", lexer="basic", start=["start", "junk"], transformer=cls())

    @classmethod
    def parse(cls, tokens: Sequence[Token], builder: GrammarBuilder, file: int = 0) -> Any:
        """One statement, or None once its mistake is recorded. So one mistake hides no other."""
        parser: Any = cls.parser().parse_interactive("", "start")
        try:
            for token in tokens:
                parser.feed_token(token)
            return parser.feed_eof(tokens[-1])
        except UnexpectedToken as error:
            code, message, where, hint = cls.explain(error.token, error.expected).args
        except Mistake as mistake:
            code, message, where, hint = mistake.args
        builder.error(code, message, (file, where[0], where[1], where[2]), hint)
        return None

    @classmethod
    def explain(cls, token: Token, expected: Iterable[str]) -> Mistake:
        """Each .lark file has a rule `junk`, of terminals that no statement takes."""
        if token.type == "STRAY" and token[0] in "\"'":
            return Mistake("unclosed-quote", "unclosed quote", at(token), None)
        if token.type == "UNCLOSED":
            return Mistake("unclosed-bracket", f"unclosed {token[:2].strip()}", at(token), None)
        found = f"{token[:40]!r} cannot stand here" if token else "the rule ends too soon"
        return Mistake("syntax", found, at(token), cls.shape)

    def alternatives(self, children: list[Alternative]) -> list[Alternative]:
        return children

    def alternative(self, children: list[Any]) -> Alternative:
        return Alternative(children, [], children[0].at if children else (0, 0, 0))

    def placed(self, alternatives: list[Alternative], near: Name) -> list[Alternative]:
        """An empty alternative has no token to stand at."""
        return [each if each.at[0] else each._replace(at=near.at) for each in alternatives]

    def group(self, children: list[Any]) -> Item:
        return grouped(self.placed(children[1], word("", children[0])), at(children[0]))

    def counted(self, children: list[Any]) -> Item:
        """`x{2}`, `x{2,5}` or `x{2,}`."""
        item, (fewest, comma, most) = children[0], children[1].strip("{}").partition(",")
        if max(len(fewest), len(most)) > 20:
            raise Mistake("limit", "this count is far too large", at(children[1]), None)
        least = repeated(item, "~", (int(fewest), int(most.strip() or fewest)))
        if most.strip() or not comma:
            return least
        return grouped([Alternative([least, repeated(item, "*")], [], item.at)], item.at)

    def optional(self, children: list[Any]) -> Repeat:
        return repeated(self.group(children), "?")

    def repeat(self, children: list[Any]) -> Repeat:
        return repeated(children[0], str(children[1]))
