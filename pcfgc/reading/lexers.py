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
_STRETCH = 2**16
"""The characters read between two looks at the number of tokens."""
_MOST_RIVALS = 16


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
        self._ignores_case = grammar.reading.ignore_case
        self._is_word = (grammar.kinds == Kind.WORD).tolist()
        self._has_words = any(len(word) > 1 and word.isalpha() for word in self._matcher.words)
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

    def reads_as(self, token: str, terminal: int) -> bool:
        matches = self._matcher.matches(token, 0) if token else []
        return (len(token), terminal) in (
            matches if self.offers_choices else self._longest(matches)
        )

    def _read(self, text: str, greedily: bool) -> Found:
        found, position = Found(), 0
        try:
            while position < len(text):
                stop = min(position + _STRETCH, len(text))
                position = self._read_on(text, position, stop, found, greedily)
                if len(found.tokens) > limits.TOKENS:
                    raise LimitError(f"the sentence is past the limit of {limits.TOKENS:,} tokens")
        except TimeoutError:
            seconds = limits.PATTERN_SECONDS
            raise LimitError(f"a pattern took more than the limit of {seconds:g} s") from None
        return found

    def _read_on(self, text: str, start: int, stop: int, found: Found, greedily: bool) -> int:
        """Most tokens have a first character that leaves only one terminal to try."""
        tokens, offsets, terminals = found.tokens, found.offsets, found.terminals
        shortcuts, seconds = self._shortcuts, limits.PATTERN_SECONDS
        while start < stop:
            try:
                match, terminal, rivals = shortcuts[token := text[start]]
            except KeyError:
                match, terminal, rivals = shortcuts[token] = self._shortcut(token)
            if rivals and text.startswith(rivals, start):
                end = start
            elif match:
                end = (match(text, start, None, None, False, seconds) or _NOTHING).end()
                token = text[start:end]
            else:
                end = start + 1
            if end <= start:
                end = self._settle(text, start, found, greedily)
            elif terminal != SKIPPED:
                tokens.append(token)
                offsets.append(start)
                terminals.append(terminal)
            start = end
        return start

    def _shortcut(self, character: str) -> tuple[Any, int, tuple[str, ...]]:
        """A pattern's `match`, or None for the character as a word; its terminal; and the words
        that call it into question where they stand."""
        patterns, words = self._matcher.starters(character).patterns, self._matcher.words
        rivals = self._matcher.words_at(character)
        if self._is_literal(character, rivals) and len(rivals) <= _MOST_RIVALS:
            if len(patterns) == 1:
                return patterns[0][0].match, patterns[0][1], tuple(rivals)
            if not patterns and len(words.get(character, ())) == 1:
                return None, words[character][0], tuple(set(rivals) - {character})
        return None, UNKNOWN, ("",)

    def _is_literal(self, character: str, words: list[str]) -> bool:
        """Whether what stands at this character can be told by comparing it with these words."""
        if self._has_taggers and _WORD.match(character):
            return False
        return not self._ignores_case or all(word == word.upper() == word.lower() for word in words)

    def _settle(self, text: str, start: int, found: Found, greedily: bool) -> int:
        """Read where none or several terminals may match. Returns where to go on."""
        matcher = self._matcher
        matches = [] if greedily else matcher.matches(text, start, found.allowed_next(matcher))
        if not matches:  # under `scannerless`, this token is a mistake
            matches, greedily = matcher.matches(text, start), True
        if self._has_taggers or not matches:  # a word that the grammar lacks stays whole
            end = word.end() if (word := _WORD.match(text, start)) else start + 1
            if all(own < end for own, _ in matches):
                if self._has_words and not matches and text[start].isalpha():
                    start = found.take_back_letters(start)  # "tomorow" is not "to" and "morow"
                matches = [(end, UNKNOWN)]
        if len(matches) > 1:
            if not greedily:
                return untangle(matcher, text, start, matches, found)
            matches = self._longest(matches)
        end, terminal = matches[0]
        if terminal != SKIPPED:
            found.add(text[start:end], start, [terminal for _, terminal in matches])
        return end

    def _longest(self, matches: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """By priority, then by length; then words beat patterns, and those beat `%skip`."""
        priorities, is_word = self._matcher.priorities, self._is_word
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
