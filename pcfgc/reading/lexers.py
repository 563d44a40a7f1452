"""Lexers made of a grammar's own words and patterns: maximal munch, and scannerless.

Both read straight on while only one terminal matches, and differ in what they do where several do.
Time is linear in the text, but for what the patterns themselves take.
"""

import re
from collections.abc import Sequence
from typing import Any, Self

from pcfgc import limits
from pcfgc.plugin import Grammar, Kind, Lexer, LimitError, Scan
from pcfgc.reading.matching import SKIPPED, UNKNOWN, Matcher
from pcfgc.reading.tangles import Found, untangle

_WORD = re.compile(r"\w+")


class LongestMatch(Lexer):
    """Takes the longest of the grammar's words and patterns; a word beats a pattern as long."""

    name = "grammar"

    def prepare(self, grammar: Grammar) -> Self:
        lexer = type(self)()
        lexer._learn(grammar)
        return lexer

    def _learn(self, grammar: Grammar) -> None:
        self._matcher = Matcher(grammar)
        self._has_taggers = bool(grammar.reading.taggers)
        self._is_word = (grammar.kinds == Kind.WORD).tolist()
        self._priorities = {
            terminal: priority
            for kind, name, priority in grammar.reading.priorities
            if (terminal := grammar.names(kind).get(name)) is not None
        }
        self._shortcuts: dict[str, Any] = {}
        spaces = [gap for gap in " \t" if not self.tokenize(gap)]
        self._gaps = [*spaces, "", *(["\n"] if not (spaces or self.tokenize("\n")) else [])]

    def tokenize(self, text: str) -> list[str]:
        return self._read(text, greedily=True).tokens

    def scan(self, text: str) -> Scan:
        return self._read(text, greedily=True).finish()

    def join(self, tokens: Sequence[str]) -> str:
        texts = [gap.join(tokens) for gap in self._gaps]
        return next((text for text in texts if self.tokenize(text) == list(tokens)), texts[0])

    def choose(self, terminals: list[int]) -> list[int]:
        return [terminal for _, terminal in self._longest([(0, own) for own in terminals])]

    def _read(self, text: str, greedily: bool) -> Found:
        found, position = Found(), 0
        try:
            while position < len(text):
                position = self._read_on(text, position, found)
                if position < len(text):
                    position = self._settle(text, position, found, greedily)
        except TimeoutError:
            seconds = limits.PATTERN_SECONDS
            raise LimitError(f"a pattern took more than the limit of {seconds:g} s") from None
        return found

    def _read_on(self, text: str, start: int, found: Found) -> int:
        """Take tokens as long as their first character leaves only one terminal to try."""
        tokens, offsets, terminals = found.tokens, found.offsets, found.terminals
        shortcuts, seconds, length = self._shortcuts, limits.PATTERN_SECONDS, len(text)
        while start < length:
            try:
                match, terminal = shortcuts[character := text[start]]
            except KeyError:
                match, terminal = shortcuts[character] = self._shortcut(character)
            if match:
                end = (match(text, start, None, None, False, seconds) or _NOTHING).end()
                if end <= start:
                    break
                character = text[start:end]
            elif terminal == UNKNOWN:
                break
            else:
                end = start + 1
            if terminal != SKIPPED:
                tokens.append(character)
                offsets.append(start)
                terminals.append(terminal)
            start = end
        return start

    def _shortcut(self, character: str) -> tuple[Any, int]:
        """The one pattern's `match`, or None for the character as a word; and its terminal."""
        lengths, patterns = self._matcher.starters(character)
        words = self._matcher.words.get(self._matcher.key(character), ())
        if not (self._has_taggers and _WORD.match(character)):
            if len(patterns) == 1 and not lengths:
                return patterns[0][0].match, patterns[0][1]
            if lengths == [1] and len(words) == 1 and not patterns:
                return None, words[0]
        return None, UNKNOWN

    def _settle(self, text: str, start: int, found: Found, greedily: bool) -> int:
        """Read where none or several terminals may match. Returns where to go on."""
        matches = self._matcher.matches(text, start)
        if self._has_taggers or not matches:  # a word that the grammar lacks stays whole
            end = word.end() if (word := _WORD.match(text, start)) else start + 1
            if all(own < end for own, _ in matches):
                matches = [(end, UNKNOWN)]
        if len(matches) > 1:
            if not greedily:
                return untangle(self._matcher, self._priorities, text, start, matches, found)
            matches = self._longest(matches)
        end, terminal = matches[0]
        if terminal != SKIPPED:
            found.add(text[start:end], start, [terminal for _, terminal in matches])
        return end

    def _longest(self, matches: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """By priority, then by length; then words beat patterns, and those beat `%skip`."""
        priorities, is_word = self._priorities, self._is_word
        ranks = [(priorities.get(t, 0), end, t >= 0 and 1 + is_word[t]) for end, t in matches]
        best = max(ranks, default=None)
        return [match for match, rank in zip(matches, ranks, strict=True) if rank == best]


class Scannerless(LongestMatch):
    """Every word and pattern that matches is offered to the parser, which chooses."""

    name = "scannerless"
    offers_choices = True

    def scan(self, text: str) -> Scan:
        return self._read(text, greedily=False).finish()

    def choose(self, terminals: list[int]) -> list[int]:
        return terminals


_NOTHING: Any = re.match("", "")
