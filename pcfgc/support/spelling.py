"""Finding the name that someone probably meant."""

from collections.abc import Callable, Iterable
from functools import lru_cache

_LONGEST = 200  # comparing takes time in the product of the lengths


def speller(known: Iterable[str], similarity: float = 0.5) -> Callable[[str], str | None]:
    """A function that gives the closest known word, if one has that share of letters in place."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    words = list(known)
    folded = [word[:_LONGEST].casefold() for word in words]

    @lru_cache(4096)
    def closest(word: str) -> str | None:
        scorer = OSA.normalized_similarity
        match = process.extractOne(word, folded, scorer=scorer, score_cutoff=similarity)
        return words[match[2]] if match else None

    return lambda word: closest(word[:_LONGEST].casefold())


def nearest(word: str, known: Iterable[str], similarity: float = 0.5) -> str | None:
    return speller(known, similarity)(word)
