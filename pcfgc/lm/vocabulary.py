"""Terminals as tokens. A phrase, a word that the tokenizer splits, stands for its pieces."""

from typing import NamedTuple

import numpy as np
from attrs import evolve

from pcfgc.extension.bases import Tokenizer
from pcfgc.extension.lexer import Lexer
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.printer import write_symbol
from pcfgc.ir.symbols import Kind, Symbol, fresh_name


class Placeholder(NamedTuple):
    """Among words, a pattern or class as the DSL writes it, or the end of the sentence."""

    text: str

    def __repr__(self) -> str:
        return self.text


END = Placeholder("END")
"""The end of the sentence, as an entry among the next tokens."""


def text_of(terminal: Symbol) -> str:
    return terminal.name if terminal.kind == Kind.WORD else write_symbol(terminal)


def find_phrases(grammar: Grammar, tokenizer: Tokenizer) -> dict[int, list[str]]:
    if isinstance(tokenizer, Lexer):  # which takes each word whole
        return {}
    return {
        terminal: pieces
        for word, terminal in grammar.names(Kind.WORD).items()
        if len(pieces := tokenizer.tokenize(word)) > 1
    }


def spelled_out(grammar: Grammar, phrases: dict[int, list[str]]) -> Grammar:
    """The grammar in which each phrase is a nonterminal that derives its pieces."""
    if not phrases:
        return grammar
    symbols, words, taken = list(grammar.symbols), grammar.names(Kind.WORD), set(grammar.names())
    for phrase, pieces in phrases.items():
        taken.add(name := fresh_name(symbols[phrase].name, taken))
        symbols[phrase] = Symbol(name, hidden=True)
        for piece in pieces:
            if words.setdefault(piece, len(symbols)) == len(symbols):
                symbols.append(Symbol(piece, Kind.WORD))
    written = grammar.written
    if grammar is not grammar.source:
        places = np.zeros((len(grammar), 4), np.int64)
        written = evolve(written, weights=grammar.weights, rule_places=places, marks={}, levels=())
    rules = [(phrase, [words[piece] for piece in phrases[phrase]], 0.0) for phrase in phrases]
    return evolve(grammar, symbols=tuple(symbols), origin=written).extended((), rules)
