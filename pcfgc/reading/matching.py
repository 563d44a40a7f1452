"""Which of a grammar's words and patterns match at a place in a text."""

import re
from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pcfgc import limits
from pcfgc.plugin import Grammar, Kind, compile_pattern
from pcfgc.reading.follow import ANY, followers

if TYPE_CHECKING:
    from regex import Pattern

UNKNOWN, SKIPPED = -1, -2
"""In place of a terminal: text that nothing matches, and text that `%skip` drops."""

_LOOKAROUND = re.compile(r"(\\.|\[\^?\]?(?:\\.|[^]\\])*+\])|\(\?<?[=!]", re.DOTALL)


class Starters(NamedTuple):
    """What may match at one character: words of these lengths, longest first, and patterns."""

    lengths: list[int]
    patterns: "list[tuple[Pattern[str], int]]"


class Matcher:
    def __init__(self, grammar: Grammar) -> None:
        reading = grammar.reading
        self._fold = str.casefold if reading.ignore_case else None
        self.words: dict[str, list[int]] = {}
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word, terminal in grammar.names(Kind.WORD).items():
            if key := self.key(word):
                self.words.setdefault(key, []).append(terminal)
                self._by_initial[key[0]] += {word, key}
        patterns = [*grammar.names(Kind.PATTERN).items(), *((p, SKIPPED) for p in reading.skip)]
        self._patterns = [(compile_pattern(p, reading.ignore_case), own) for p, own in patterns]
        self._starters: dict[str, Starters] = {}
        self._grammar = grammar
        self.priorities = {
            ranked: priority
            for kind, name, priority in reading.priorities
            if (ranked := grammar.names(kind).get(name)) is not None
        }

    @cached_property
    def followers(self) -> list[int]:
        """By terminal, and last for UNKNOWN."""
        return [*followers(self._grammar), ANY]

    @property
    def accepts_empty(self) -> bool:
        """Whether the empty sentence has a parse."""
        return bool(self._grammar.analysis.nullable[self._grammar.start])

    def key(self, word: str) -> str:
        return self._fold(word) if self._fold else word

    def words_at(self, character: str) -> list[str]:
        return self._by_initial.get(self.key(character)[0], [])

    def starters(self, character: str) -> Starters:
        if character not in self._starters:
            lengths = sorted(set(map(len, self.words_at(character))), reverse=True)
            patterns = [pair for pair in self._patterns if _may_start(pair[0], character)]
            self._starters[character] = Starters(lengths, patterns)
        return self._starters[character]

    def matches(self, text: str, start: int, allowed: int = ANY) -> list[tuple[int, int]]:
        """The end and the terminal of each match that is not empty. `allowed` is a set of bits."""
        lengths, patterns = self._starters.get(text[start]) or self.starters(text[start])
        found = []
        for length in lengths:
            word = text[start : start + length]
            terminals = self.words.get(self._fold(word) if self._fold else word)
            if terminals and len(word) == length:
                found += [
                    (start + length, terminal) for terminal in terminals if allowed >> terminal & 1
                ]
        for pattern, terminal in patterns:
            if terminal == SKIPPED or allowed >> terminal & 1:
                match = pattern.match(text, start, None, None, False, limits.PATTERN_SECONDS)
                if match and (end := match.end()) > start:
                    found.append((end, terminal))
        return found


def _without_lookaround(pattern: "Pattern[str]") -> "Pattern[str]":
    """A pattern that matches at least as much, whatever stands beside it."""
    text = _LOOKAROUND.sub(lambda found: found[1] or "(?:|", pattern.pattern)
    return compile_pattern(text, bool(pattern.flags & re.IGNORECASE))


def _may_start(pattern: "Pattern[str]", character: str) -> bool:
    """Asks the pattern: at the start of a text, inside a word and between words."""
    try:
        fullmatch, seconds = _without_lookaround(pattern).fullmatch, limits.PATTERN_SECONDS
    except ValueError:  # the lookaround was a condition
        return True
    return any(
        fullmatch(before + character, len(before), partial=True, timeout=seconds)
        for before in ("", "a", "\n")
    )
