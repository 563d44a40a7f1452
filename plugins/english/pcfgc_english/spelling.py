"""The words that a string may be a slip for, and what each slip costs (Brill and Moore 2000)."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from string import ascii_lowercase

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

_VOWELS = frozenset("aeiouy")
_ALIKE = ("cks", "sz", "dt", "bp", "fv", "gj", "mn", "lr", "kq", "vw", "ct", "st", "uw")
_SOUND_ALIKE = frozenset((a, b) for group in _ALIKE for a in group for b in group)
_SAME_SOUND = [("f", "ph"), ("x", "ks"), ("x", "cs"), ("sh", "ti"), ("sh", "ci"), ("k", "ck")]
_RESPELLINGS = frozenset([*_SAME_SOUND, *(pair[::-1] for pair in _SAME_SOUND)])
_LONGEST = 24
_SHORTLIST = 12

_DOUBLING, _SWAP, _FIRST_LETTER = 2.0, 3.5, 2.5
_OMITTED_VOWEL, _OMITTED, _ADDED_VOWEL, _ADDED = 3.0, 3.8, 4.2, 5.5
_OTHER_VOWEL, _SIMILAR, _UNLIKE = 3.5, 4.0, 6.5


class Speller:
    def __init__(self, words: Iterable[str]) -> None:
        """The commonest words come first."""
        self._words = dict.fromkeys(word for word in words if word.isalpha())

    def neighbours(self, typed: str) -> list[str]:
        """The words that are one letter away."""
        slips = set()
        for cut in range(len(typed) + 1 if len(typed) <= _LONGEST else 0):
            head, tail = typed[:cut], typed[cut:]
            slips |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
            slips |= {head + one + rest for one in ascii_lowercase for rest in (tail, tail[1:])}
        return sorted((self._words.keys() & slips) - {typed})

    def near(self, typed: str) -> list[str]:
        """Neighbours, and the nearest of the words that start with the same sound."""
        if len(typed) > _LONGEST:
            return []
        most = 1 + (len(typed) > 3) + (len(typed) > 6)
        rivals = self._by_initial.get(_initial(typed), [])
        found = extract(typed, rivals, scorer=OSA.distance, score_cutoff=most, limit=_SHORTLIST)
        return list(dict.fromkeys([*self.neighbours(typed), *(word for word, _, _ in found)]))

    @cached_property
    def _by_initial(self) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for word in self._words:
            groups[_initial(word)].append(word)
        return dict(groups)


def _initial(word: str) -> str:
    return "a" if word[0] in "aeiou" else "s" if word[0] in "ckz" else word[0]


def slip_cost(typed: str, meant: str) -> float:
    """An edit distance in which the slips that writers often make are cheap."""
    omitted = [_lone_cost(meant, n, _OMITTED_VOWEL, _OMITTED) for n in range(len(meant))]
    rows = [[sum(omitted[:n]) for n in range(len(meant) + 1)]]
    for i, letter in enumerate(typed):
        added, above = _lone_cost(typed, i, _ADDED_VOWEL, _ADDED), rows[-1]
        row = [above[0] + added]
        for j, other in enumerate(meant):
            replaced = above[j] if letter == other else above[j] + _replacing(letter, other)
            best = min(replaced, above[j + 1] + added, row[j] + omitted[j])
            if i and j and letter == meant[j - 1] and other == typed[i - 1]:
                best = min(best, rows[-2][j - 1] + _SWAP)
            row.append(best)
        rows.append(row)
    cost = rows[-1][-1] + _FIRST_LETTER * (typed[0] != meant[0])
    is_respelled = any(typed.replace(a, b, 1) == meant for a, b in _RESPELLINGS)
    return min(cost, _SIMILAR) if is_respelled else cost


def _lone_cost(word: str, place: int, vowel: float, consonant: float) -> float:
    if place and word[place] == word[place - 1]:
        return _DOUBLING
    return vowel if word[place] in _VOWELS else consonant


def _replacing(letter: str, other: str) -> float:
    if letter in _VOWELS and other in _VOWELS:
        return _OTHER_VOWEL
    return _SIMILAR if (letter, other) in _SOUND_ALIKE else _UNLIKE
