"""The syntax of JSGF 1.0. Expansions become the DSL's items, so that they mean the same in both."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, NoReturn

from pcfgc import limits
from pcfgc.dsl.statements import Alternative, Group, Item, Location, Name, Number, Repeat, unquote
from pcfgc.formats.common import Offsets
from pcfgc.plugin import Kind

_TOKEN = re.compile(
    r"""(?P<skipped>//[^\n]*|/\*.*?\*/|\{(?:[^}\\]|\\.)*+\}|\A\s*\#JSGF[^;\n]*)
    |(?P<unclosed>(?:/\*|\{).*)
    |(?P<weight>/[^/\n;|]+/)
    |(?P<name><[^\s<>]+>)
    |(?P<quoted>"(?:[^"\\\n]|\\.)*+")
    |(?P<word>[^\s;=|*+<>()\[\]{}/"]+)
    |"[^\n;]*|\S""",
    re.VERBOSE | re.DOTALL,
)
_CLOSERS = {"(": ")", "[": "]"}


class Token(NamedTuple):
    """Punctuation is its own kind."""

    kind: str
    text: str
    at: Location


class Mistake(Exception):
    """Its arguments are a diagnostic's code, message, location and hint."""


def statements(text: str) -> Iterator[list[Token]]:
    """The tokens of each statement, with the `;` or, if that is missing, an `end`."""
    offsets, tokens = Offsets(text), []
    for found in _TOKEN.finditer(text):
        if found.lastgroup != "skipped":
            kind, at = found.lastgroup or found[0][0], offsets.place(found.start())
            tokens.append(Token(kind, found[0], (at[1], at[2], min(len(found[0]), 80))))
            if kind == ";":
                yield from [tokens] * (len(tokens) > 1)
                tokens = []
    if tokens:
        yield [*tokens, Token("end", "", tokens[-1].at)]


class Expansion:
    """Reads what stands between a rule's `=` and `;`. `resolve` gives a reference's full name."""

    def __init__(self, tokens: list[Token], resolve: Callable[[str], str]) -> None:
        self._tokens = tokens[::-1]
        self._resolve = resolve

    def alternatives(self, closer: str = ";", depth: int = 0) -> list[Alternative]:
        found = [self._alternative(depth)]
        while (token := self._tokens.pop()).kind == "|":
            found.append(self._alternative(depth))
        if token.kind != closer:
            _refuse(token, closer)
        for odd in found:
            if bool(odd.weights) != bool(found[0].weights):
                message = "some of these alternatives have weights and some do not"
                raise Mistake("bad-weight", message, odd.at, "JSGF takes weights on all or none")
        return found

    def _alternative(self, depth: int) -> Alternative:
        tokens, first = self._tokens, self._tokens[-1]
        weights = []
        if first.kind == "weight":
            weights.append(Number(re.sub(r"(?<=[0-9.])[fF]\s*$", "", first.text[1:-1]), first.at))
            tokens.pop()
        items = []
        while tokens[-1].kind in ("word", "quoted", "name", "(", "["):
            item = self._atom(tokens.pop(), depth)
            while tokens[-1].kind in ("*", "+"):
                item = _repeated(item, tokens.pop().kind)
            items.append(item)
        if not items:
            _refuse(tokens[-1], "a word, a <rule> or <NULL>")
        return Alternative(items, weights, first.at)

    def _atom(self, token: Token, depth: int) -> Item:
        kind, text, at = token
        if kind in _CLOSERS:
            if depth >= limits.NESTING:
                raise Mistake("limit", f"groups nest past the limit of {limits.NESTING}", at, None)
            group = _grouped(self.alternatives(_CLOSERS[kind], depth + 1), at)
            return group if kind == "(" else _repeated(group, "?")
        if text == "<NULL>":
            return Name("", Kind.WORD, (), at)
        if kind == "name":
            return Name(self._resolve(text[1:-1]), Kind.NONTERMINAL, (), at)
        return Name(unquote(text) if kind == "quoted" else text, Kind.WORD, (), at)


def _grouped(alternatives: list[Alternative], at: Location) -> Item:
    (first, *others), depths = alternatives, [i.depth for a in alternatives for i in a.items]
    if len(first.items) == 1 and not others and not first.weights:
        return first.items[0]
    return Group(alternatives, at, max(depths) + 1)


def _repeated(item: Item, quantifier: str) -> Repeat:
    if isinstance(item, Repeat):
        item = Group([Alternative([item], [], item.at)], item.at, item.depth + 1)
    return Repeat(item, quantifier, None, item.at, item.depth)


def _refuse(token: Token, wanted: str) -> NoReturn:
    if token.kind == '"':
        raise Mistake("unclosed-quote", "unclosed quote", token.at, None)
    if token.kind == "unclosed":
        raise Mistake("unclosed-bracket", "unclosed comment or tag", token.at, None)
    hint = "is the ; missing after the rule before?" if token.kind == "=" else None
    found = repr(token.text[:40]) if token.text else "the end of the file"
    raise Mistake("syntax", f"expected {wanted}, not {found}", token.at, hint)
