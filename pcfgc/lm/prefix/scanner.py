"""From tokens to the tape that the prefix parser reads."""

from collections.abc import Iterable, Sequence

import numpy as np
from attrs import evolve

from pcfgc.extension.lexer import Scan
from pcfgc.extension.registry import Plugins
from pcfgc.forest.lattice import Lattice
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.printer import write_symbol
from pcfgc.ir.symbols import Kind
from pcfgc.lm.prefix.tables import Tape
from pcfgc.lm.vocabulary import find_phrases, spelled_out
from pcfgc.parsing.scanner import Scanner, words_of
from pcfgc.support.diagnostics import PcfgcError


class TapeScanner:
    """`grammar` is the given one with its phrases spelled out."""

    def __init__(self, grammar: Grammar, plugins: Plugins) -> None:
        self._scanner = self._tagging = Scanner(grammar, plugins)
        self.has_taggers = bool(self._scanner.taggers)
        self.is_plain = self._scanner.is_plain
        phrases = find_phrases(grammar, self._scanner.tokenizer)
        self.grammar = spelled_out(grammar, phrases)
        self._phrases = {grammar.symbols[phrase].name: phrases[phrase] for phrase in phrases}
        if phrases:  # taggers still get the given grammar, in which the pieces are unknown words
            reading = evolve(grammar.reading, taggers=())
            self._scanner = Scanner(evolve(self.grammar, reading=reading), plugins)

    def tokens(self, sentence: str | Iterable[str]) -> list[str]:
        if isinstance(sentence, str):
            return self._scanner.tokenize(sentence)
        tokens = list(sentence)
        if strays := [token for token in tokens if not isinstance(token, str)]:
            raise PcfgcError(f"a language model reads tokens that are strings, not {strays[0]!r}")
        words = words_of(tokens)
        if not self._phrases:
            return words
        return [piece for word in words for piece in self._phrases.get(word, [word])]

    def scan(self, sentence: str | Iterable[str]) -> Scan | None:
        return self._scanner.scan(sentence) if isinstance(sentence, str) else None

    def tape(self, tokens: Sequence[str], scan: Scan | None = None) -> Tape:
        arcs = self._scanner.lattice(tokens, scan) if scan else self._lattice(tokens)
        return Tape.of(len(tokens), arcs.starts, arcs.ends, arcs.terminals, arcs.weights)

    def last_token(self, tokens: Sequence[str]) -> Tape:
        """The tokens before it have been read, and are context for taggers."""
        arcs, last = self._lattice(tokens), len(tokens) - 1
        own = arcs.ends > last
        if len(joined := np.flatnonzero(own & (arcs.starts < last))):
            terminal = write_symbol(self.grammar.symbols[arcs.terminals[joined[0]]])
            raise PcfgcError(
                f'the class {terminal} covers several tokens, "{arcs.texts[joined[0]]}", so they '
                "cannot be fed one by one: score the whole sentence"
            )
        starts = arcs.starts[own] - last
        return Tape.of(1, starts, starts + 1, arcs.terminals[own], arcs.weights[own])

    def unread(self, tokens: Sequence[str]) -> str | None:
        return self._scanner.unread(tokens, self._lattice(tokens))

    def _lattice(self, tokens: Sequence[str]) -> Lattice:
        lattice = self._scanner.lattice(tokens)
        if self._scanner is self._tagging or not self.has_taggers:
            return lattice
        kinds = self.grammar.kinds
        tags = [a for a in self._tagging.lattice(tokens).arcs if kinds[a.terminal] == Kind.CLASS]
        return Lattice.of_arcs(len(tokens), [*lattice.arcs, *tags])
