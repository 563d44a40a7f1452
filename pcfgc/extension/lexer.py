"""The contract of a tokenizer that also says which terminals it found."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from pcfgc.extension.bases import Tokenizer
from pcfgc.forest.lattice import Lattice


class Scan(NamedTuple):
    """A text's tokens, the character at which each starts, and the terminals over them."""

    tokens: list[str]
    offsets: Sequence[int]
    lattice: Lattice
    spans: Mapping[tuple[int, int, int], tuple[int, int]]
    """By start, end and terminal: the characters of arcs that may not be just their tokens'."""


class Lexer(Tokenizer):
    """Cuts text by a grammar's own terminals, which it gets from `prepare`."""

    offers_choices: ClassVar[bool] = False
    """True if a text may be cut in several ways, among which the parser chooses."""

    def scan(self, text: str) -> Scan:
        raise NotImplementedError

    def reads_as(self, token: str, terminal: int) -> bool:
        """Whether this text, standing alone, can be one match of that terminal."""
        arcs = self.scan(token).lattice.arcs
        return any((arc.terminal, arc.text) == (terminal, token) for arc in arcs)

    def choose(self, terminals: list[int]) -> list[int]:
        """Of the terminals that match a token given by itself, those that it stands for."""
        return terminals
