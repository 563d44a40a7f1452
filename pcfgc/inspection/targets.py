"""Finds the symbols or the rule that someone asks about, however they spell them."""

import re

import numpy as np

from pcfgc.arrays import Ints, distinct
from pcfgc.dsl.statements import unquote
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.symbols import Kind
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.support.files import composed
from pcfgc.support.spelling import nearest

_QUOTED = r"""(?:re)?"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)+`"""
_RULE = re.compile(rf"({_QUOTED}|\S+?)\s*(?:--?>|→|::=)(.*?)(?:\[[^\[\]\"']*\])?")
_SYMBOL = re.compile(rf"(?:{_QUOTED})(?!\S)|\S+")


class Targets:
    """A name needs no back-quotes here, since a shell would run what is between them."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._names = {kind: grammar.names(kind) for kind in Kind}

    def symbols(self, text: str) -> list[int]:
        """The symbol of that spelling, else all with that label."""
        text, labelled = composed(text), self._grammar.symbols
        if (found := self._symbol(text)) is not None:
            return [found]
        return [index for index, symbol in enumerate(labelled) if symbol.alias == text]

    def rule(self, text: str) -> list[int]:
        """The left side, then the right side."""
        if not (match := _RULE.fullmatch(text := composed(text))):
            raise self._unknown(text)
        words = [match[1], *_SYMBOL.findall(match[2])]
        symbols = []
        for word in words:
            if (symbol := self._symbol(word)) is not None:
                symbols.append(symbol)
            elif word not in ("ε", '""', "''") or not symbols:
                raise self._unknown(word)
        return symbols

    def _symbol(self, text: str) -> int | None:
        readings = [(Kind.NONTERMINAL, text)]
        if len(text) > 2 and text[0] + text[-1] in ('""', "''", "``", "<>"):
            kind = {"`": Kind.NONTERMINAL, "<": Kind.CLASS}.get(text[0], Kind.WORD)
            readings.insert(0, (kind, unquote(text)))
        if text.startswith('re"'):
            readings.append((Kind.PATTERN, text[3:-1]))
        readings.append((Kind.WORD, text))
        return next((self._names[kind][n] for kind, n in readings if n in self._names[kind]), None)

    def _unknown(self, text: str) -> PcfgcError:
        known = self._names[Kind.WORD if text[:1] in "\"'" else Kind.NONTERMINAL]
        near = nearest(text.strip("\"'`"), list(known))
        hint = f"did you mean {near}?" if near else "`pcfgc compile` prints the compiled rules"
        return PcfgcError(f"the grammar has no symbol {text}, before or after the passes; {hint}")


def rules_like(grammar: Grammar, lhs: int, rhs: list[int]) -> Ints:
    rules = grammar.select((grammar.lhs == lhs) & (grammar.arity == len(rhs)))
    return np.array([rule.id for rule in rules if list(rule.rhs) == rhs], np.int64)


def rules_using(grammar: Grammar, symbol: int) -> Ints:
    return distinct(grammar.analysis.child_rules[grammar.rhs == symbol])
