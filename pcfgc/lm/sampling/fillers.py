"""Tokens for patterns and classes, which say what they match but not how likely each token is."""

import contextlib
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, islice
from random import Random
from typing import TYPE_CHECKING

from pcfgc import limits
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.symbols import Kind
from pcfgc.lm.vocabulary import text_of
from pcfgc.parsing.scanner import Scanner
from pcfgc.support.diagnostics import GrammarError
from pcfgc.support.pattern_examples import sample_of
from pcfgc.support.patterns import compile_pattern

if TYPE_CHECKING:
    from regex import Pattern

_USUAL = string.ascii_lowercase + string.digits
_OTHERS = string.ascii_uppercase + string.punctuation + " \n"
_STOP = 0.35
"""The chance that a token is brought to an end after each character."""
_OWN = 0.15
"""The chance that the pattern's own characters are tried first, such as the dot of a number."""
_LONGEST = 300
_ATTEMPTS = 20
_MADE_UP = 20_000


class Fillers:
    def __init__(self, grammar: Grammar, scanner: Scanner) -> None:
        self._grammar, self._scanner = grammar, scanner
        self._examples: dict[int, str] = {}
        self._members: dict[int, tuple[list[str], list[float]]] = {}

    def draw(self, terminal: int, random: Random) -> str:
        if self._grammar.symbols[terminal].kind is Kind.CLASS:
            words, sums = self._words_of(terminal)
            return random.choices(words, cum_weights=sums)[0]
        for _ in range(_ATTEMPTS):
            token = _random_match(self._pattern(terminal), random)
            with contextlib.suppress(TimeoutError):
                if token and self._reads_as(token, terminal):
                    return token
        return self.example(terminal)

    def example(self, terminal: int) -> str:
        """Always the same token."""
        symbol = self._grammar.symbols[terminal]
        if symbol.kind is Kind.CLASS:
            return self._words_of(terminal)[0][0]
        if terminal not in self._examples:
            found = sample_of(self._pattern(terminal), lambda text: self._reads_as(text, terminal))
            if found is None:
                raise GrammarError.single(
                    "cannot-sample",
                    f"cannot sample the pattern {text_of(symbol)}: found no token that it matches",
                    self._grammar.span_of(terminal),
                    "list some words in its place, or give --placeholders to print it as it stands",
                )
            self._examples[terminal] = found
        return self._examples[terminal]

    def _pattern(self, terminal: int) -> "Pattern[str]":
        return compile_pattern(self._grammar.symbols[terminal].name)

    def _reads_as(self, token: str, terminal: int) -> bool:
        """Also where a lexer reserves keywords, or a lazy pattern would stop early."""
        if lexer := self._scanner.lexer:
            return lexer.reads_as(token, terminal)
        return self._scanner.tokenize(token) == [token]

    def _words_of(self, terminal: int) -> tuple[list[str], list[float]]:
        """A class's single tokens, and their running weights. Without any, it stands for itself."""
        if terminal not in self._members:
            symbol, scanner = self._grammar.symbols[terminal], self._scanner
            offers = (pair for own in scanner.taggers for pair in own.suggest(symbol.name, None))
            pairs = [(word, weight) for word, weight in offers if weight > 0]
            pairs = [pair for pair in pairs if scanner.tokenize(pair[0]) == [pair[0]]]
            pairs = pairs or [(word, 1.0) for word in self._made_up.get(terminal, ())]
            words, weights = zip(*pairs or [(text_of(symbol), 1.0)], strict=True)
            self._members[terminal] = list(words), list(accumulate(weights))
        return self._members[terminal]

    @cached_property
    def _made_up(self) -> dict[int, list[str]]:
        """By class: the grammar's words, each a little changed, that a tagger puts in it."""
        members, scanner = defaultdict(list), self._scanner
        words = list(self._grammar.names(Kind.WORD)) if scanner.taggers else []
        changed = dict.fromkeys(_changed(words, Random(0)))
        for arc in scanner.lattice([w for w in changed if scanner.tokenize(w) == [w]]).arcs:
            if arc.end == arc.start + 1:
                members[arc.terminal].append(arc.text)
        return members


def _changed(words: list[str], random: Random) -> Iterator[str]:
    """Each keeps its ending and, but for a capital, its shape, by which classes differ."""
    for word in random.sample(words, len(words)) * min(1 + _MADE_UP // (len(words) + 1), 100):
        kinds = (string.digits, string.ascii_uppercase, string.ascii_lowercase)
        place = random.randrange(min(len(word), 2))
        letters = next((kind for kind in kinds if word[place] in kind), word[place])
        yield word[: place + 1] + random.choice(letters) + word[place + 1 :]
        yield word.title()


def _random_match(pattern: "Pattern[str]", random: Random) -> str | None:
    """A random walk through the strings that a match could start with, by asking the pattern."""
    own, text, is_ending, is_whole = list(dict.fromkeys(pattern.pattern)), "", False, False
    while len(text) < _LONGEST and not (is_ending and is_whole):
        rows = [_USUAL, own, _OTHERS]
        if is_ending or random.random() < _OWN:
            rows = [own, _USUAL, _OTHERS]
        steps = _steps(pattern, text, (_shuffled(row, random) for row in rows))
        step = next(steps, None)
        if step is None:
            break
        if is_ending and not step[1]:  # look a little further for a character that ends it
            step = next((other for other in islice(steps, len(own)) if other[1]), step)
        text, is_whole = step
        is_ending = is_ending or random.random() < _STOP
    return text if is_whole else None


def _steps(
    pattern: "Pattern[str]", text: str, rows: Iterator[Iterator[str]]
) -> Iterator[tuple[str, bool]]:
    for row in rows:
        for letter in row:
            try:
                found = pattern.fullmatch(
                    text + letter, partial=True, timeout=limits.PATTERN_SECONDS
                )
            except TimeoutError:
                return
            if found:
                yield text + letter, not found.partial


def _shuffled(letters: Iterable[str], random: Random) -> Iterator[str]:
    """Fisher and Yates's shuffle, as far as it is asked for."""
    left = list(letters)
    while left:
        place = int(random.random() * len(left))
        left[place], left[-1] = left[-1], left[place]
        yield left.pop()
