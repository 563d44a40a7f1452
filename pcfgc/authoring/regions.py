"""One token for each way in which tokens can match some patterns and not others.

Thompson's construction (1968) makes one automaton of all the patterns, and the subset construction
explores it breadth first, so the tokens are short. The `regex` library says which characters each
atom matches. The cost is the number of subsets, and the search gives up past `_MOST_STATES`.
"""

import re
import string
import sys
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from pcfgc.support.patterns import compile_pattern, matches

_MOST_STATES = 20_000
_PREFERRED = string.ascii_lowercase + "123456789" + string.ascii_uppercase + "0"
_FLAGS = re.compile(r"\^?(?:\(\?([isu]+)\))?\^?")
_PIECE = re.compile(
    r"""(?xs)
    \( (?: \?(?P<flags>[isu]*): | \?P?<\w+> | (?P<atomic>\?>) | (?![?*]) ) (?P<open>)
    | (?P<close>\)) | (?P<bar>\|)
    | (?P<repeat> [*+?] | \{(?:\d+|\d*,\d*)\} ) (?: \? | (?P<possessive>\+) )? (?![+{])
    | (?P<end>\$\Z)
    | (?P<atom> \\[pPN]\{[^}]*\} | \\x\w\w | \\u\w{4} | \\U\w{8} | \\[dDsSwWafnrtv] | \\\W
        | \[\^?\]?(?:\\.|\[:\w+:\]|[^]\\])*+\] | \{(?![\w,]) | [^\\()*+?^$\[{] )
    """
)
_SIGNS = {"*": ",", "+": "1,", "?": ",1"}


class _Fragment(NamedTuple):
    """States from `first` on, of which `entry` leads in and `exit` out."""

    first: int
    entry: int
    exit: int


class Automaton:
    """For patterns made of atoms, groups and repeats. The rest are listed in `opaque`."""

    def __init__(self, patterns: Iterable[tuple[str, bool]]) -> None:
        """Each pattern comes with whether it ignores case."""
        self._atoms: list[str | None] = []  # a state reads its atom, if any, and goes on to `_next`
        self._next: list[list[int]] = []
        self.entries: dict[tuple[str, bool], int] = {}
        self.exits: set[int] = set()
        self._loose: dict[int, tuple[str, bool]] = {}  # by exit: those read as if they backtracked
        self.opaque: list[tuple[str, bool]] = []
        for pattern in patterns:
            size = len(self._atoms)
            try:
                whole = self._read(*pattern)
            except ValueError:
                del self._atoms[size:], self._next[size:]
                self.opaque.append(pattern)
            else:
                self.entries[pattern] = whole.entry
                self.exits.add(whole.exit)
                if any(piece["atomic"] or piece["possessive"] for piece in _pieces(pattern[0])):
                    self._loose[whole.exit] = pattern

    def tokens(self, words: Collection[str], ignore_case: bool) -> tuple[list[str], bool]:
        """A token that is none of `words` for each set of patterns; and whether that is all."""
        fold = str.casefold if ignore_case else str
        words = set(map(fold, words))
        own = {letter for word in words for letter in word}
        characters = self.characters(own | {c.upper() for c in own if ignore_case and c.isascii()})
        prefixes = {word[:end] for word in words for end in range(len(word) + 1)}
        found: dict[frozenset[int], str] = {}
        for usable in ([c for c in characters if not c.isspace()], characters):
            queue, seen = [("", self.closure(self.entries.values()))], set()
            for text, states in queue:
                if len(queue) > _MOST_STATES + len(prefixes):
                    return list(found.values()), False
                for character in usable:
                    longer, after = text + character, self.after(states, character)
                    key = (fold(longer) if fold(longer) in prefixes else None, after)
                    if after and key not in seen:
                        seen.add(key)
                        queue.append((longer, after))
                        if (ended := after & self.exits) and key[0] not in words:
                            found.setdefault(ended, longer)
        # Matching too much does no harm to a pattern that overlaps no other and matches its token.
        for end, pattern in self._loose.items():
            met = [(len(ends), token) for ends, token in found.items() if end in ends]
            if not all(size == 1 and matches(compile_pattern(*pattern), t) for size, t in met):
                self.opaque.append(pattern)
        return list(found.values()), True

    def characters(self, own: Collection[str]) -> list[str]:
        """These characters, and one of each other kind that the atoms tell apart."""
        atoms = sorted({atom for atom in self._atoms if atom})
        bounds = {bound for atom in [*atoms, r"\s"] for bound in _bounds(atom)}
        bounds |= {ord(character) + step for character in own for step in (0, 1)}
        others = sorted(map(chr, (bounds | {0}) - {sys.maxunicode + 1}))
        kinds: dict[object, str] = {character: character for character in own}
        for character in sorted([*_PREFERRED, *others], key=lambda c: not c.isprintable()):
            if character not in own:
                kind = character.isspace(), *(_reads(atom, character) for atom in atoms)
                kinds.setdefault(kind, character)
        return sorted(kinds.values(), key=lambda c: (_PREFERRED.find(c) % 100, c))

    def after(self, states: Iterable[int], character: str) -> frozenset[int]:
        return self.closure(
            self._next[state][0]
            for state in states
            if (atom := self._atoms[state]) and _reads(atom, character)
        )

    def closure(self, states: Iterable[int]) -> frozenset[int]:
        reached = set(pending := list(states))
        while pending:
            if not self._atoms[state := pending.pop()]:
                pending += (fresh := set(self._next[state]) - reached)
                reached |= fresh
        return frozenset(s for s in reached if self._atoms[s] or s in self.exits)

    def _read(self, pattern: str, ignore_case: bool) -> _Fragment:
        head = _FLAGS.match(pattern)
        assert head
        # For each open group: its flags, its first state, and its alternatives.
        groups: list[tuple[str, int, list[list[_Fragment]]]] = [
            ("i" * ignore_case + (head[1] or ""), len(self._atoms), [[]])
        ]
        for piece in _pieces(pattern):
            flags, _, alternatives = groups[-1]
            if piece["atom"]:
                entry = self._state(f"(?{flags}:{piece['atom']})", len(self._atoms) + 1)
                alternatives[-1].append(_Fragment(entry, entry, self._state()))
            elif piece["repeat"] and alternatives[-1]:
                alternatives[-1].append(self._repeated(alternatives[-1].pop(), piece["repeat"]))
            elif piece["bar"]:
                alternatives.append([])
            elif piece["close"] and len(groups) > 1:
                closed = self._either(*groups.pop()[1:])
                groups[-1][2][-1].append(closed)
            elif piece["open"] is not None:
                groups.append((flags + (piece["flags"] or ""), len(self._atoms), [[]]))
            elif not piece["end"]:
                raise ValueError
        return self._either(*groups[0][1:])

    def _state(self, atom: str | None = None, *following: int) -> int:
        if len(self._atoms) > _MOST_STATES:
            raise ValueError
        self._atoms.append(atom)
        self._next.append(list(following))
        return len(self._atoms) - 1

    def _either(self, first: int, alternatives: list[list[_Fragment]]) -> _Fragment:
        entry, end = self._state(), self._state()
        for row in alternatives:
            last = entry
            for fragment in row:
                self._next[last].append(fragment.entry)
                last = fragment.exit
            self._next[last].append(end)
        return _Fragment(first, entry, end)

    def _repeated(self, once: _Fragment, sign: str) -> _Fragment:
        low, comma, high = _SIGNS.get(sign, sign[1:-1]).partition(",")
        least, size = int(low or 0), len(self._atoms) - once.first
        most = int(high) if high else max(least, 1) if comma else least
        copies = [once][:most]
        for shift in range(size, size * most, size):
            for state in range(once.first, once.first + size):
                self._state(self._atoms[state], *(target + shift for target in self._next[state]))
            copies.append(_Fragment(*(state + shift for state in once)))
        copies = [self._either(copy.first, [[copy]]) for copy in copies]
        if comma and not high:
            self._next[copies[-1].exit].append(copies[-1].entry)
        copies[least:] = [self._either(copy.first, [[copy], []]) for copy in copies[least:]]
        return self._either(once.first, [copies])


def _pieces(pattern: str) -> Iterator[re.Match[str]]:
    place = head.end() if (head := _FLAGS.match(pattern)) else 0
    while place < len(pattern):
        if not (piece := _PIECE.match(pattern, place)):
            raise ValueError
        yield piece
        place = piece.end()


@cache
def _reads(atom: str, character: str) -> bool:
    return regex.fullmatch(atom, character) is not None


@cache
def _bounds(atom: str) -> list[int]:
    """The code points at which an atom starts or stops matching."""
    return [end for run in regex.finditer(atom + "+", _every_character()) for end in run.span()]


@cache
def _every_character() -> str:
    return np.arange(sys.maxunicode + 1, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
