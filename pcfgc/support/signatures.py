"""Classes of unknown words by shape and suffix, such as `<unk:Xx:ing>`, and how to learn them."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Generic, TypeVar

Label = TypeVar("Label", bound=Hashable)

ANY = "unk"
_LONGEST_SUFFIX = 4
_FEWEST_EXAMPLES = 10
_PRIOR = 8.0  # how many examples the next more general class is worth


@lru_cache(4096)
def _letter(character: str) -> str:
    category = unicodedata.category(character)
    by_category = {"Lu": "X", "Lt": "X", "Ll": "x", "Pd": "-"}
    return by_category.get(category) or {"L": "a", "N": "9", "M": ""}.get(category[0], ".")


def shape(word: str) -> str:
    """The kinds of character in a word: capital X, small x, caseless a, digit 9, dash, other."""
    if word.isalpha() and word.isascii() and word.islower():
        return "x"
    kinds = "".join(map(_letter, word))
    found = "".join(kind for kind in "Xxa9-." if kind in kinds)
    return found.replace("Xx", "xX") if kinds.startswith("x") else found


def classes_of(word: str, vocabulary: Container[str]) -> list[str]:
    """The classes that a word fits, from the most general to the most specific.

    A `+` after the shape says that the word is known in lower case, as one that begins a sentence
    often is.
    """
    small = word.lower()
    classes = [ANY, f"{ANY}:{shape(word)}"]
    if small != word and small in vocabulary:
        classes.append(classes[-1] + "+")
    stem = classes[-1]
    for length in range(1, min(len(small), _LONGEST_SUFFIX + 1)):
        if small[-length].isspace() or small[-length].isdigit():
            break
        classes.append(f"{stem}:{small[-length:]}")
    return classes


def most_specific(word: str, vocabulary: Container[str], classes: Container[str]) -> str | None:
    """The most specific of these classes of unknown words that a word fits, if any."""
    return next((name for name in classes_of(word, vocabulary)[::-1] if name in classes), None)


class WordClasses(Generic[Label]):
    """The classes that enough examples fit, and the labels that the words in each take."""

    def __init__(self, examples: Iterable[tuple[str, Label]], vocabulary: Container[str]) -> None:
        self._vocabulary = vocabulary
        chains = [(classes_of(word, vocabulary), word, label) for word, label in examples]
        fits = Counter([name for chain, _, _ in chains for name in chain])
        self._of_example: dict[str, str] = {}
        seen: dict[str, Counter[Label]] = defaultdict(Counter)
        general: dict[str, str] = {}
        self.sizes: Counter[str] = Counter()
        """For each class, how many examples fit no more specific one; plus one, for new words."""
        alike: dict[tuple[tuple[str, ...], Label], int] = defaultdict(int)
        for chain, word, label in chains:
            kept = tuple([name for name in chain if fits[name] >= _FEWEST_EXAMPLES]) or (ANY,)
            self._of_example[word] = kept[-1]
            alike[kept, label] += 1
        for (kept, label), count in alike.items():
            general.update(pairwise(kept[::-1]))
            self.sizes[kept[-1]] += count
            for name in kept:
                seen[name][label] += count
        self.sizes.update(seen.keys())
        self.chances: dict[str, dict[Label, float]] = {}
        """For each class, the probability of each label."""
        for name, counts in seen.items():
            prior = self.chances[general[name]] if name in general else {}
            total = counts.total() + _PRIOR * bool(prior)
            self.chances[name] = {
                label: (counts.get(label, 0) + _PRIOR * prior.get(label, 0.0)) / total
                for label in prior or counts
            }

    def of(self, word: str) -> str:
        known = self._of_example.get(word)
        return known or most_specific(word, self._vocabulary, self.chances) or ANY
