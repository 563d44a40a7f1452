"""The words that a repair may write, and how far each is from what was typed."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from pcfgc.arrays import Floats, Ints, distinct, ints
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.symbols import Kind
from pcfgc.parsing.scanner import Scanner
from pcfgc.support.diagnostics import PluginError
from pcfgc.support.pattern_examples import sample_of
from pcfgc.support.patterns import compile_pattern, matches

LETTER_COST = 3.0
"""Among repairs with equally many edits, what each changed letter takes from the log weight."""

PARADIGM_BONUS = 2 * LETTER_COST
"""What a replacement gets back for sharing a paradigm with the typed word, as "are" is to "is"."""

_COMPARED = 64
DEAREST_CHANGE = LETTER_COST * (_COMPARED + 1)


class Spelling(NamedTuple):
    """One way to write a terminal, with the log weight of its arc."""

    terminal: int
    tokens: list[str]
    weight: float = 0.0


class Letters:
    """Words, ready to be compared. Deleting and inserting are changes to and from `""`."""

    def __init__(self, words: Sequence[str]) -> None:
        self._keys = [word.casefold()[:_COMPARED] for word in words]
        self._initials = np.array([ord(key[0]) if key else -1 for key in self._keys])

    def costs(self, others: "Letters") -> Floats:
        """A row for each of these words. The first letter counts twice: few slips change it."""
        changed = cdist(self._keys, others._keys, scorer=OSA.distance, dtype=np.int8)
        changed += self._initials[:, None] != others._initials
        return np.asarray(changed * LETTER_COST)


NOTHING = Letters([""])


class Paradigms:
    """Words share a paradigm if rules give both the same label, whatever its parameters."""

    def __init__(self, source: Grammar, numbers: Mapping[str, int]) -> None:
        members: dict[str, list[int]] = defaultdict(list)
        self._labels: dict[str, list[str]] = defaultdict(list)
        rules = source.is_lexical & (source.kinds[source.first_child] == Kind.WORD)
        for lhs, word in zip(
            *(side[rules].tolist() for side in (source.lhs, source.first_child)), strict=True
        ):
            if not (parent := source.symbols[lhs]).hidden:
                text = source.symbols[word].name
                self._labels[text.casefold()].append(parent.label)
                if text in numbers:
                    members[parent.label].append(numbers[text])
        self._members = {label: ints(words) for label, words in members.items()}

    def of(self, typed: str) -> Ints:
        """The numbers of the words in its paradigms, some perhaps twice."""
        labels = self._members.keys() & self._labels.get(typed.casefold(), ())
        return np.concatenate([ints([]), *(self._members[label] for label in labels)])


class Speller:
    """Knows how the terminals that a grammar uses are written."""

    def __init__(self, grammar: Grammar, scanner: Scanner) -> None:
        self._scanner = scanner
        used = distinct(grammar.first_child[grammar.is_lexical])
        self._words, self._classes, patterns = (
            [(grammar.symbols[terminal].name, terminal) for terminal in chosen.tolist()]
            for kind in (Kind.WORD, Kind.CLASS, Kind.PATTERN)
            for chosen in [used[grammar.kinds[used] == kind]]
        )
        self._patterns = [
            (compile_pattern(text, grammar.reading.ignore_case), terminal)
            for text, terminal in patterns
        ]

    def lexicon(self) -> Iterator[Spelling]:
        """What may be written anywhere."""
        tokenize = self._scanner.tokenize
        for word, terminal in self._words:
            if len(tokens := tokenize(word)) > 1 or tokens == [word]:
                yield Spelling(terminal, tokens)
        for pattern, terminal in self._patterns:
            if sample := sample_of(pattern, partial(self._is_token, terminal)):
                yield Spelling(terminal, [sample])
            else:
                message = 'found no token that re"%s" matches, so repairs will not insert one'
                logging.getLogger("pcfgc").warning(message, ascii(pattern.pattern)[1:-1])
        yield from (spelling for spelling in self._suggested(None) if spelling.tokens)

    def near(self, typed: str) -> Iterator[Spelling]:
        """What else may replace this token. These count as its paradigm."""
        yield from (spelling for spelling in self._suggested(typed) if len(spelling.tokens) == 1)
        if self._patterns and len(typed) <= _COMPARED:
            shorter = (typed[:place] + typed[place + 1 :] for place in range(len(typed)))
            for word in dict.fromkeys([typed.lower(), typed.title(), typed.upper(), *shorter]):
                for pattern, terminal in self._patterns:
                    if matches(pattern, word) and self._is_token(terminal, word):
                        yield Spelling(terminal, [word])

    def _is_token(self, terminal: int, word: str) -> bool:
        """Not if a lexer reserves it as a keyword."""
        return self._scanner.tokenize(word) == [word] and terminal in self._scanner.terminals(word)

    def _suggested(self, typed: str | None) -> Iterator[Spelling]:
        for tagger in self._scanner.taggers:
            for name, terminal in self._classes:
                for word, weight in tagger.suggest(name, typed):
                    if not 0 <= weight < math.inf:
                        raise PluginError(
                            f"the tagger {tagger.name} suggested {word!r} with a bad weight"
                        )
                    if weight:
                        yield Spelling(terminal, self._scanner.tokenize(word), math.log(weight))
