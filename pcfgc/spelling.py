"""Finding the name that someone probably meant."""

from collections.abc import Collection


def nearest(word: str, known: Collection[str], similarity: float = 0.5) -> str | None:
    """The known word closest to `word`, if one has at least that share of letters in place."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    match = process.extractOne(
        word,
        list(known),
        scorer=OSA.normalized_similarity,
        processor=str.casefold,
        score_cutoff=similarity,
    )
    return match[0] if match else None
