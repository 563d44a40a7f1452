"""Symbols and rules, the vocabulary of the IR."""

import re
import zlib
from collections.abc import Container
from enum import IntEnum
from typing import NamedTuple


class Kind(IntEnum):
    """Whether a symbol is a nonterminal, and if not, which kind of terminal it is."""

    NONTERMINAL = 0
    WORD = 1
    PATTERN = 2
    """Any token that a regular expression matches in full."""
    CLASS = 3
    """Any tokens that a tagger puts in this class."""


class Symbol(NamedTuple):
    """A symbol's identity is its kind and name. A hidden one leaves no node in trees."""

    name: str
    kind: Kind = Kind.NONTERMINAL
    alias: str | None = None
    hidden: bool = False

    @property
    def label(self) -> str:
        """What trees show."""
        return self.name if self.alias is None else self.alias

    @property
    def is_group(self) -> bool:
        """Whether it is spelled as a group or a repetition, which messages do not name."""
        return self.hidden and bool(re.search(r"(?:[)?*+]|~[0-9.]+)(?:\^[0-9]+)?$", self.name))


class Rule(NamedTuple):
    """Rule number `id` of a grammar. Its symbols are indices into `grammar.symbols`."""

    id: int
    lhs: int
    rhs: tuple[int, ...]


def fresh_name(wish: str, taken: Container[str]) -> str:
    """A name like `wish` that is short, free of spaces, and not taken."""
    name = "_".join(wish.split())
    if len(name) > 60:
        name = f"{name[:24]}..{zlib.crc32(name.encode()):08x}..{name[-16:]}"
    number, candidate = 1, name
    while candidate in taken:
        number += 1
        candidate = f"{name}^{number}"
    return candidate
