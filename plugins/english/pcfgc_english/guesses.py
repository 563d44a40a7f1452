"""Classes for words that the dictionary lacks, from their shape."""

import re
from collections.abc import Iterator
from string import ascii_lowercase

from pcfgc_english.dictionary import Entry
from pcfgc_english.lexicon import Classes, Lexicon, looks_plural

_GUESS = 0.01
_ADJECTIVE_ENDINGS = ("able", "ible", "al", "an", "ary", "ful", "ic", "ish", "ive", "less", "ous")
_INFLECTIONS = {
    "noun": ("s", "es"),
    "verb": ("s", "es", "d", "ed", "ing"),
    "adj": ("er", "est"),
}


def guess(word: str, lexicon: Lexicon) -> Classes:
    """For a word in lower case."""
    if re.fullmatch(r"\d+(st|nd|rd|th)", word):
        return {"adjective": 1.0, "noun.sg": 0.1}
    if re.fullmatch(r"\d+s", word):
        return {"noun.pl": 1.0}
    if word[0].isdigit() and not any(map(str.isalpha, word)):
        return {"number": 1.0}
    if not any(map(str.isalpha, word)) or any(misinflected(word, lexicon)):
        return {}
    if "-" in word.strip("-"):
        return compound(word.rpartition("-")[2], lexicon)
    if not word.isalpha():
        return {"name": _GUESS}  # an address or a code
    if len(word) < 3:
        return {"name": _GUESS / 10}  # a variable or a unit
    return _by_ending(word)


def compound(last: str, lexicon: Lexicon) -> Classes:
    """A hyphenated word is what its last part is, or a modifier: "a day-to-day cross-check"."""
    classes = lexicon.classes(last) or _by_ending(last)
    return {name: weight / 2 for name, weight in classes.items()} | {"adjective": 0.5}


def _by_ending(word: str) -> Classes:
    if word.endswith("ly"):
        return {"adverb": _GUESS}
    if word.endswith("ing"):
        return _verb(_GUESS, "ing") | {"noun.mass": _GUESS / 2}
    if word.endswith("ed"):
        return _verb(_GUESS, "past", "en") | {"adjective": _GUESS / 2}
    if looks_plural(word):
        return _verb(_GUESS / 5, "s") | {"noun.pl": _GUESS}
    adjective = _GUESS * 2 if word.endswith(_ADJECTIVE_ENDINGS) else _GUESS / 5
    nouns = {"noun.sg": _GUESS, "noun.mass": _GUESS / 2}
    return _verb(_GUESS / 5, "base") | nouns | {"adjective": adjective}


def _verb(weight: float, *forms: str) -> Classes:
    frames = ("intransitive", "transitive")
    return {f"verb.{frame}.{form}": weight for frame in frames for form in forms}


def misinflected(word: str, lexicon: Lexicon) -> Iterator[Entry]:
    """The entries of which an unknown word would be a form, if they were regular: "goed"."""
    for part, endings in _INFLECTIONS.items():
        for stem in (word.removesuffix(ending) for ending in endings if word.endswith(ending)):
            undoubled = stem[:-1] if stem[-2:-1] == stem[-1:] else stem
            for entry in (
                e for s in sorted({stem, undoubled}) for e in lexicon.dictionary.entries(s)
            ):
                if entry.part == part and not _may_be_regular(entry, lexicon):
                    yield entry


def _may_be_regular(entry: Entry, lexicon: Lexicon) -> bool:
    """Whether this is a mass noun, which the table gives no plural but a writer may."""
    return entry.forms.get("pl") == [entry.lemma] and not any(
        entry.lemma in lexicon.nouns[kind] for kind in ("mass-only", "same-in-plural")
    )


def near_spellings(word: str, lexicon: Lexicon) -> list[str]:
    """The dictionary's words that are one slip of the fingers away."""
    slips = set()
    for cut in range(len(word) + 1 if len(word) < 30 else 0):
        head, tail = word[:cut], word[cut:]
        slips |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        slips |= {head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])}
    return sorted(slip for slip in slips if slip in lexicon.dictionary)
