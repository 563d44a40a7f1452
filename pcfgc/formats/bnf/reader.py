"""Reads BNF and EBNF."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from lark import Token

from pcfgc.formats.bnf.tokens import Rules
from pcfgc.formats.common import enough_errors, warn
from pcfgc.formats.ebnf import (
    Item,
    Mistake,
    Syntax,
    at,
    character_class,
    nonterminal,
    pattern,
    repeated,
    word,
)
from pcfgc.plugin import Grammar, GrammarBuilder, Kind, Name, Reading, Repeat, RuleMaker, Source

_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def read_bnf(source: Source, has_operators: bool | None) -> Grammar:
    builder = GrammarBuilder("bnf")
    builder.file(source.name, source.text)
    rules, maker = Rules(source.text, _Bnf.parser().lex, has_operators), RuleMaker(builder)
    for tokens in rules.statements:
        if not enough_errors(builder) and (rule := _Bnf.parse(tokens, builder)):
            for alternative in rule[1]:
                maker.alternative(rule[0], alternative, 0)
            if builder.start is None:
                builder.start = builder.symbol(rule[0].text)
    builder.raise_errors()
    seen = set()
    for code, token, message, hint in _doubts(rules, has_operators is None):
        if (code, hint) not in seen:
            seen.add((code, hint))
            warn(builder, code, message, (0, *at(token)), hint)
    builder.reading = _reading(builder)
    builder.layout = "bare text" if rules.is_literal else "words in quotes"
    builder.layout += ", EBNF's brackets" * (rules.has_operators and rules.is_literal)
    builder.layout += ", spaces count" * (not builder.reading.skip)
    return builder.finish()


def _doubts(rules: Rules, is_guessed: bool) -> Iterator[tuple[str, Token, str, str]]:
    """The places where the author may have meant something else."""
    bare = [t for tokens in rules.statements for t in tokens[2:] if t.type == "TEXT"]
    if bare and not rules.is_literal:
        names = ", ".join(list(dict.fromkeys(bare))[:8])
        message = f"these have neither rules nor quotes, and are read as words: {names}"
        yield "two-readings", bare[0], message, "quote a word, and give a symbol a rule"
    for tokens in rules.statements:
        for before, token, after in zip(tokens[1:], tokens[2:], [*tokens[3:], None], strict=False):
            is_close = before.end_pos == token.start_pos
            is_followed = after is not None and after.type in ("NAME", "STRING", "TEXT")
            if token.type == "TEXT" and rules.is_literal and is_guessed:
                is_suffix = is_close and before[-1] in ">)" and token in ("?", "*", "+")
                is_infix = is_followed and after and after.start_pos == token.end_pos
                if token in ("[", "{") or (is_suffix and not is_infix):
                    message = f"{token} is read as text, but could be an operator of EBNF"
                    hint = "say --from 'bnf(operators=yes)' or 'bnf(operators=no)'"
                    yield "two-readings", token, message, hint
            elif token.type == "QUANTIFIER" and token != "?" and is_followed and not is_close:
                message = f"the bare {token} repeats what stands before it"
                yield "bare-operator", token, message, "if it is a word, quote it"


def _reading(builder: GrammarBuilder) -> Reading:
    """BNF often spells words letter by letter, where the longest match would be wrong."""
    words = sorted(symbol.name for symbol in builder.symbols if symbol.kind is Kind.WORD)
    patterns = [symbol.name for symbol in builder.symbols if symbol.kind is Kind.PATTERN]
    if any(text != text.strip(" ") for text in words):
        return Reading("scannerless", skip=())
    if any(r"\n" in text for text in patterns):
        return Reading("scannerless", skip=(r"[^\S\n]+",))
    is_plain = not patterns and not any(b.startswith(a) for a, b in pairwise(words))
    return Reading("grammar" if is_plain else "scannerless")


class _Bnf(Syntax):
    definition = Path(__file__).with_name("bnf.lark")
    shape = 'a rule looks like <list> ::= <item> { "," <item> }; put a word in quotes'

    def start(self, children: list[Any]) -> tuple[Name, Any]:
        left = self.reference(children[:1])
        return left, self.placed(children[2], left)

    def reference(self, children: list[Token]) -> Name:
        return nonterminal(children[0].removeprefix("<").removesuffix(">"), children[0])

    def terminal(self, children: list[Token]) -> Name:
        (token,) = children
        if token.type == "CLASS":
            text = re.sub("#x([0-9A-Fa-f]{1,5})", lambda found: f"\\U{found[1]:0>8}", token)
            return character_class(text, token)
        texts = {"EMPTY": "", "TEXT": str(token)}
        if token.type == "CODE":
            return word(chr(int(token[2:], 16)), token)
        return word(texts[token.type] if token.type in texts else _unquoted(token), token)

    def range(self, children: list[Token]) -> Name:
        low, high = (token.strip("\"'“”‘’") for token in children[::2])
        if low > high:
            raise Mistake("syntax", f"the range {low}..{high} is empty", at(children[1]), None)
        return pattern(f"[{low}-{high}]", children[0])

    def times(self, children: list[Any]) -> Item:
        return self.counted(children[::-1])

    def braces(self, children: list[Any]) -> Repeat:
        return repeated(self.group(children), "*")


def _unquoted(token: Token) -> str:
    return re.sub(r"""\\([ntr\\"'])""", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])
