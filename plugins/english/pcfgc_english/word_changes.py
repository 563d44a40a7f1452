"""What one word may be a mistake for, whatever its neighbours: another form or spelling."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from pcfgc_english.dictionary import Entry, word_table
from pcfgc_english.guesses import misinflected
from pcfgc_english.neighbours import CUES
from pcfgc_english.spelling import Speller, slip_cost
from pcfgc_english.usage import Usage
from pcfgc_english.vocabulary import CACHED_WORDS

# `reasons` puts more exact words in place of the first four.
DETERMINER = "the determiner must agree with its noun"
PRONOUN = "the pronoun needs another form here"
NOUN_NUMBER = "the noun needs another number"
VERB_FORM = "the verb needs another form here"
MISSPELLED = "the word is misspelled"

# The form typed, the form meant, the cost, and what a word near by should call for.
_INFLECTIONS = {
    "noun": [("sg", "pl", 4.0, "pl"), ("pl", "sg", 4.0, "sg")],
    "verb": [
        ("base", "s", 4.5, "subject.sg"),
        ("s", "base", 4.5, "subject.pl"),
        ("s", "base", 3.0, "base"),
        ("past", "base", 3.5, "base"),
        ("en", "base", 5.0, "base"),
        ("ing", "base", 6.0, "base"),
        ("past", "en", 3.0, "en"),
        ("base", "en", 4.5, "en"),
        ("s", "en", 6.0, "en"),
        ("en", "past", 5.0, "finite"),
        ("base", "ing", 5.0, "ing"),
        ("s", "ing", 7.0, "ing"),
    ],
}
# By a word's last letter, the regular ending and the forms that have it.
_ENDINGS = {
    "s": ("s", ("pl", "s")),
    "d": ("ed", ("past", "en")),
    "r": ("er", ("comparative",)),
    "t": ("est", ("superlative",)),
}
_COMMON = -10.5  # a word with a greater log chance is taken to be spelled as it was meant
_STATIVE = {"ing": 4.0, "en": 2.0}
_RARER_FORM, _RAREST_FORM = 5.0, -17.0
_REGULARISED = -2.0
_DERIVED = 8.0
_NON_WORD, _REAL_WORD, _OBSCURE = 3.0, 6.0, 3.0
_PREFIXED, _SUFFIXED = 9.0, 4.0
_RUN_TOGETHER = 2.5
_SLIP_A_LETTER = 1.7
_MOST_SPELLINGS = 5


class Rewording(NamedTuple):
    text: str
    cost: float
    reason: str
    form: str = ""
    """What a word near by should call for; see `Neighbours.surcharge`."""


class WordChanges:
    def __init__(self, usage: Usage) -> None:
        self._usage, self._lexicon = usage, usage.lexicon
        self.swaps: dict[str, list[Rewording]] = defaultdict(list)
        for group in word_table("mistakes")["swaps"]:
            for pair in group["pairs"].split():
                one, other = pair.replace("_", " ").replace("=", ">").split(">")
                for typed, meant in [(one, other), (other, one)][: 1 + ("=" in pair)]:
                    self.swaps[typed.lower()].append(
                        Rewording(meant, group["cost"], group["reason"], group.get("form", ""))
                    )
        self._speller = Speller(
            [*usage.counts.words, *filter(str.islower, self._lexicon.dictionary)]
        )
        self.of = lru_cache(CACHED_WORDS)(self._of)
        self.slips = lru_cache(CACHED_WORDS)(lambda word: list(self._slips(word)))

    def _of(self, word: str) -> list[Rewording]:
        """For a word in lower case."""
        found = list(self.swaps.get(word, ()))
        if word.isalpha() and word.isascii():
            if not self._usage.is_known(word):
                found += self._for_unknown(word)
            elif not self._usage.vocabulary.is_closed(word) or word in self._lexicon.dictionary:
                found += [*self._inflections(word), *self._derivations(word)]
        return found

    def _inflections(self, word: str) -> Iterator[Rewording]:
        if not self._lexicon.classes(word) and not self._usage.vocabulary.is_closed(word):
            yield from self._regularised(word, list(self._lexicon.dictionary.entries(word)))
        for part, reason in (("noun", NOUN_NUMBER), ("verb", VERB_FORM)):
            for (form, entry), (typed, meant, cost, cue) in product(
                self._usage.forms(word, part), _INFLECTIONS[part]
            ):
                other = next(iter(entry.forms[meant]), word)
                if typed == form and other != word and self._is_in_use(other, part, word):
                    if entry.lemma in CUES["stative"]:
                        cost += _STATIVE.get(meant, 0.0)
                    cost -= math.log(self._usage.parts(word)[part]) / 2
                    yield Rewording(other, cost, reason, cue)

    def _is_in_use(self, form: str, part: str, typed: str) -> bool:
        """The dictionary has every form of every word, down to "knowledges"."""
        least = max(self._usage.log_chance(typed) - _RARER_FORM, _RAREST_FORM)
        return part in self._usage.parts(form) and self._usage.log_chance(form) > least

    def _derivations(self, word: str) -> Iterator[Rewording]:
        if "adjective" in self._usage.parts(word):
            for adverb in (word + "ly", word[:-1] + "ily", word[:-1] + "y", word + "ally"):
                if adverb.endswith("ly") and "adverb" in self._lexicon.classes(adverb):
                    yield Rewording(adverb, _DERIVED, "an adverb is needed here")

    def _slips(self, word: str) -> Iterator[Rewording]:
        """A real word may be a slip for a much commoner one."""
        if word not in self._lexicon.dictionary and self._usage.vocabulary.is_closed(word):
            return
        chance = self._usage.log_chance
        if chance(word) > _COMMON:
            return
        is_listed = word in self._usage.counts.words
        for other in self._speller.neighbours(word) if len(word) > (2 if is_listed else 6) else ():
            if chance(other) > chance(word) + 2 and word + "s" != other != word.removesuffix("s"):
                cost = (_REAL_WORD if is_listed else _NON_WORD) + slip_cost(word, other)
                yield Rewording(other, cost, "a word with a similar spelling fits here")

    def _for_unknown(self, word: str) -> list[Rewording]:
        if found := list(self._regularised(word, list(misinflected(word, self._lexicon)))):
            others = (each for each in self._respellings(word) if not word.startswith(each.text))
            return found + [each._replace(cost=each.cost + _SUFFIXED) for each in others]
        for cut in range(1, min(len(word), 24)):
            if f"{word[:cut]}'{word[cut:]}" in self._usage.counts.words:
                text = f"{word[:cut]}'{word[cut:]}".replace("i'", "I'")
                return [Rewording(text, -8.0, "the apostrophe is missing")]
        return self._respellings(word)

    def _regularised(self, word: str, entries: list[Entry]) -> Iterator[Rewording]:
        """The right forms for one such as "goed", "childs" or "informations"."""
        for entry in entries:
            if entry.lemma in self._lexicon.nouns["mass-only"] and word[-1] == "s":
                yield Rewording(entry.lemma, _REGULARISED, f'"{entry.lemma}" has no plural')
                continue
            ending, forms = _ENDINGS.get(word[-1], ("", ()))
            for form in forms:
                for other in entry.forms.get(form, [])[:1]:
                    is_irregular = not other.endswith(ending)
                    if is_irregular:
                        yield Rewording(other, _REGULARISED, f'"{entry.lemma}" is irregular')
                    elif other != word:  # "familys", "stoped"
                        yield Rewording(other, 2 * _NON_WORD, MISSPELLED)

    def _respellings(self, word: str) -> list[Rewording]:
        if len(word) < 3:
            return []
        usage, base = self._usage, _NON_WORD + self._coinage(word)
        found, small_words = [], self._lexicon.others["function-words"]
        for other in self._speller.near(word):
            is_plain = other in self._lexicon.dictionary or usage.vocabulary.is_closed(other)
            if word[:-1].startswith(other) and word[:-1] != other:
                continue  # more likely a new word made from the other: "selfie"
            if (slip := slip_cost(word, other)) <= _SLIP_A_LETTER * max(len(word), 4):
                found.append(Rewording(other, base + slip + _OBSCURE * (not is_plain), MISSPELLED))
        for cut in range(1, min(len(word), 24)):
            # Other pairs may well make a compound: "hotspot", "dropdown".
            has_small_word = word[:cut] in small_words or word[cut:] in ("a", "of", "the", "to")
            if has_small_word and usage.counts.pair(word[:cut], word[cut:]):
                text = f"{word[:cut]} {word[cut:]}"
                cost = base + _RUN_TOGETHER - 0.3 * usage.counts.attraction(word[:cut], word[cut:])
                found.append(Rewording(text, cost, "these are two words"))

        def promise(each: Rewording) -> float:
            return sum(map(usage.log_chance, each.text.split())) - each.cost

        return sorted(found, key=promise, reverse=True)[:_MOST_SPELLINGS]

    def _coinage(self, word: str) -> float:
        """What it costs to overlook that the string may be a new word, made from a known one."""
        singular = word.removesuffix("s")
        if len(singular) > 5 and self._usage.is_known(singular):
            return _PREFIXED
        for cost, stems in (
            (_PREFIXED, map(word.removeprefix, CUES["prefixes"])),
            (_SUFFIXED, map(word.removesuffix, CUES["suffixes"])),
        ):
            if any(len(stem) > 3 and stem in self._lexicon.dictionary for stem in stems):
                return cost
        return 0.0
