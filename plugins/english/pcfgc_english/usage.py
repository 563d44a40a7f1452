"""Weighs a word's classes by usage, so that a tree's weight is roughly the sentence's probability.

By Bayes' rule, P(word | class) = P(word) × P(class | word) / P(class).
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from pcfgc.plugin import Tag
from pcfgc_english.context import tag_phrases, tag_words
from pcfgc_english.counts import shared_counts
from pcfgc_english.dictionary import Entry
from pcfgc_english.lexicon import Classes, looks_plural
from pcfgc_english.vocabulary import CACHED_WORDS, Vocabulary

# The share of running text that each class has. A verb's is by its form.
_SHARES = {
    "noun.sg": 0.09,
    "noun.pl": 0.05,
    "noun.mass": 0.07,
    "noun.modifier": 0.005,
    "noun.unit": 0.02,
    "noun.clausal": 0.02,
    "name": 0.06,
    "name.pl": 0.02,
    "number": 0.02,
    "adjective": 0.06,
    "adverb": 0.03,
    "adjective.comparative": 0.002,
    "adjective.superlative": 0.002,
    "adverb.comparative": 0.001,
    "adverb.superlative": 0.001,
    "base": 0.035,
    "s": 0.008,
    "past": 0.015,
    "en": 0.02,
    "ing": 0.015,
}
_FRAMES = 12  # the grammar spreads a verb phrase's weight evenly over this many frames
_CLOSED = {"alone.sg": 0.1, "alone.pl": 0.1}
_MARKS = {",": 0.05, ".": 0.04}
_OTHER_MARK = 0.003
_NUMBER, _NEW_WORD, _NEW_LETTER = 8.0, 12.0, 1.3  # minus the logs of chances
_LEAST_LOG = -600.0  # keeps a long aside's weight above 0
_BEFORE_BARE_NOUNS = frozenset(["at", "in", "on", "of", "into", "under", "off"])
_IDIOM = 0.2
_RARE = -12.5

# Neighbours that show a word to be a noun or a verb, and the share of its uses that have them.
_BEFORE_NOUNS = "the a an of its their his your my our these any no in for", 0.45
_BEFORE_BASE = "to will can would not should could must may we they i you", 0.7
_BEFORE_S = "he she it that which who also", 0.3
_PRIOR_COUNT = 300_000
_LEAST_SHARE = 0.003


class Usage:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.lexicon, self.counts = vocabulary, vocabulary.lexicon, shared_counts()
        self.log_chance = lru_cache(CACHED_WORDS)(self._log_chance)
        self.parts = lru_cache(CACHED_WORDS)(self._parts)
        self.class_families = lru_cache(CACHED_WORDS)(self._class_families)
        self.forms = lru_cache(CACHED_WORDS)(self._forms)
        self._weights = lru_cache(CACHED_WORDS)(self._weigh)

    def tag(self, tokens: Sequence[str]) -> Iterator[Tag]:
        for tag in tag_words(self.vocabulary, tokens, self._weights):
            yield tag._replace(weight=_CLOSED[tag.name]) if tag.name in _CLOSED else tag
        for tag in tag_phrases(self.vocabulary, tokens):
            words = [token for token in tokens[tag.start : tag.end] if token[:1].isalnum()]
            chance = math.exp(max(sum(map(self.log_chance, words)), _LEAST_LOG))
            yield tag._replace(weight=tag.weight * chance / _share_of(tag.name))
        if tokens and tokens[0] and self._may_be_name(tokens[0]):
            yield Tag(0, 1, "name", self._weights(tokens[0], False).get("name", 0.0))
        for place in range(1, len(tokens)):
            if self._is_idiom(tokens[place - 1].lower(), tokens[place]):
                weight = self._weights(tokens[place], False)["noun.sg"]
                yield Tag(place, place + 1, "noun.mass", weight * _IDIOM)

    def _may_be_name(self, first: str) -> bool:
        """Whether a sentence's first word is so rare a noun that it may be a name: "Goldsmith"."""
        classes = self.vocabulary.classes(first, True)
        is_singular = "noun.sg" in classes and "noun.pl" not in classes and "name" not in classes
        return is_singular and self.log_chance(first) < _RARE

    def _is_idiom(self, preposition: str, noun: str) -> bool:
        """Whether a count noun often does without an article here: "on hand", "in office"."""
        if preposition not in _BEFORE_BARE_NOUNS:
            return False
        classes = self.class_families(noun)
        is_counted = "noun.sg" in classes and "noun.mass" not in classes
        return is_counted and self.counts.attraction(preposition, noun) > 0.5

    def is_known(self, word: str) -> bool:
        dictionary = self.lexicon.dictionary
        return (
            word in self.counts.words
            or word in dictionary
            or word.title() in dictionary
            or self.vocabulary.is_closed(word)
        )

    def _class_families(self, word: str) -> frozenset[str]:
        """The dictionary's classes for a word, and their beginnings: `verb`, `verb.gerund`."""
        names = (name.split(".") for name in self.lexicon.classes(word))
        return frozenset(".".join(parts[:n]) for parts in names for n in range(1, len(parts) + 1))

    def _forms(self, word: str, part: str) -> list[tuple[str, Entry]]:
        """Each form of a noun or a main verb that the word can be, with its entry."""
        return [
            (form, entry)
            for entry in self.lexicon.dictionary.entries(word)
            if entry.part == part and part in self.parts(word) and entry.lemma != "be"
            for form, spellings in entry.forms.items()
            if word in spellings
        ]

    def _log_chance(self, token: str) -> float:
        word = token.lower().replace("’", "'")
        if self.is_known(word) and any(map(str.isalpha, word)):
            return self.counts.log_chance(word)
        if not any(map(str.isalnum, word)):
            return math.log(_MARKS.get(word, _OTHER_MARK))
        if not any(map(str.isalpha, word)):
            return -_NUMBER
        # Any string may be a new word or a name, but there are many more long strings than short.
        return -_NEW_WORD - _NEW_LETTER * min(len(word), 12)

    def _weigh(self, token: str, is_first: bool) -> Classes:
        classes = self.vocabulary.classes(token, is_first)
        shares = self._shares(token, classes)
        totals: dict[str, float] = defaultdict(float)
        for name, weight in classes.items():
            totals[_rivals(name)] += weight
        chance, weights = math.exp(self.log_chance(token)), {}
        for name, weight in classes.items():
            if (part := name.partition(".")[0]) == "verb":
                weight *= _FRAMES / totals[_rivals(name)]
            else:
                weight = 1.0
            is_open = name[0].isalpha() and name != "n't"
            weights[name] = chance * shares[part] * weight / _share_of(name) if is_open else 1.0
        return weights

    def _parts(self, word: str) -> dict[str, float]:
        """P(part of speech | word), for a word in lower case."""
        return self._shares(word, self.vocabulary.classes(word))

    def _shares(self, token: str, classes: Classes) -> dict[str, float]:
        shares: dict[str, float] = {}
        for name, weight in classes.items():
            part = name.partition(".")[0]
            shares[part] = max(shares.get(part, 0.0), weight / 5 if part == "verb" else weight)
        word = token.lower()
        if "noun" in shares and "adjective" in shares and "name" not in shares:
            # An adjective that is often a noun is often in the plural.
            plural = math.exp(self.counts.log_chance(word + "s") - self.counts.log_chance(word))
            shares["noun"] *= min(0.2 + 8 * plural, 4)
        total = sum(shares.values())
        shares = {part: share / total for part, share in shares.items()}
        is_finite = any(name.endswith((".base", ".s")) for name in classes)
        if is_finite and 0 < shares["verb"] < 1 and "adverb" not in shares:
            verb = self._verb_share(word, shares["verb"])
            rest = (1 - verb) / (1 - shares["verb"])
            shares = {part: share * rest for part, share in shares.items()} | {"verb": verb}
        return shares

    def _verb_share(self, word: str, prior: float) -> float:
        verb, noun = (
            sum(self.counts.pair(cue, word) for cue in cues.split()) / share
            for cues, share in (_BEFORE_S if looks_plural(word) else _BEFORE_BASE, _BEFORE_NOUNS)
        )
        share = (verb + prior * _PRIOR_COUNT) / (verb + noun + _PRIOR_COUNT)
        return min(max(share, _LEAST_SHARE), 1 - _LEAST_SHARE)


def _rivals(name: str) -> str:
    """A verb's frames share out the uses of each of its forms."""
    return name.rpartition(".")[2] if name.startswith("verb.") else name


def _share_of(name: str) -> float:
    return _SHARES.get(_rivals(name)) or _SHARES.get(name.rpartition(".")[0], 1.0)
