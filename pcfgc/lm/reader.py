"""From tokens to the arcs that the prefix parser reads: each token, the terminals it matches."""

from collections.abc import Iterable, Sequence

import numpy as np
from attrs import evolve

from pcfgc.arrays import Ints
from pcfgc.diagnostics import PcfgcError
from pcfgc.dsl.writer import write_symbol
from pcfgc.grammar import Grammar
from pcfgc.lattice import Lattice
from pcfgc.lm.tables import Index, Rows
from pcfgc.lm.vocabulary import find_phrases, spelled_out
from pcfgc.registry import Plugins
from pcfgc.scanner import Scanner, words_of
from pcfgc.symbols import Kind


def single_arc(terminal: int) -> Rows:
    return Rows(np.array([0, 1], Index), np.array([terminal], Index), np.zeros(1))


class Reader:
    """`grammar` is the given one with its phrases spelled out, so that every arc is one token."""

    def __init__(self, grammar: Grammar, plugins: Plugins) -> None:
        self._scanner = self._tagging = Scanner(grammar, plugins)
        self.has_taggers = bool(self._scanner.taggers)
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

    def arcs(self, tokens: Sequence[str], first: int = 0) -> Rows:
        """A row for each token from `first` on. Those before it are context for taggers."""
        lattice = self._lattice(tokens)
        for arc in np.flatnonzero(lattice.ends > np.maximum(lattice.starts + 1, first)).tolist():
            terminal = self.grammar.symbols[lattice.terminals[arc]]
            raise PcfgcError(
                f"the class {write_symbol(terminal)} covers several tokens, "
                f'"{lattice.texts[arc]}", so the prefixes that end among them have no known weight'
            )
        bounds: Ints = np.searchsorted(lattice.starts, np.arange(first, len(tokens) + 1))
        return Rows(bounds.astype(Index), lattice.terminals.astype(Index), lattice.weights)

    def unread(self, tokens: Sequence[str]) -> str | None:
        return self._scanner.unread(tokens, self._lattice(tokens))

    def _lattice(self, tokens: Sequence[str]) -> Lattice:
        lattice = self._scanner.lattice(tokens)
        if self._scanner is self._tagging or not self.has_taggers:
            return lattice
        kinds = self.grammar.kinds
        tags = [a for a in self._tagging.lattice(tokens).arcs if kinds[a.terminal] == Kind.CLASS]
        return Lattice.of_arcs(len(tokens), [*lattice.arcs, *tags])
