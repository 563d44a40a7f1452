"""The generative story. A phrase knows its head word and that word's tag.

It chooses its head child, then the labels of its modifiers outwards until STOP, first on the right
and then on the left. It chooses a head tag and a head word for each. In a phrase such as
`with a fork`, the word under the function word also depends on the word that the phrase modifies.
"""

from typing import NamedTuple

from pcfgc.kernels import Buffer
from pcfgc_models.lexicalized.backoff import NONE, Estimates, chance

HEAD_CHILD, LABEL, TAG, WORD, OBJECT = range(5)
"""The kinds of event."""

STOP = 0
"""The category that ends a row of modifiers, and that stands before the first. Others follow it."""

RIGHT, LEFT, ABOVE = range(3)
"""Where a child stands: on a side of the head child, or as the head child."""


class Lexicon(NamedTuple):
    """A head is a rule for a word, by its number."""

    categories: int
    tags: Buffer
    words: Buffer  # in lower case
    chances: Buffer  # of that word, in any case, given the tag


class Phrase(NamedTuple):
    """A phrase as it is about to take a modifier."""

    category: int
    head: int
    head_child: int
    side: int
    previous: int


def head_child_chance(
    known: Estimates, lexicon: Lexicon, category: int, head: int, child: int, place: int
) -> float:
    """`place` is `3 * parent + side`: where the phrase itself stands."""
    context = (category, lexicon.tags[head], place, lexicon.words[head], NONE)
    return chance(known, HEAD_CHILD, child, 1 / lexicon.categories, context)


def label_chance(known: Estimates, lexicon: Lexicon, phrase: Phrase, modifier: int) -> float:
    tag, word = lexicon.tags[phrase.head], lexicon.words[phrase.head]
    context = (3 * phrase.category + phrase.side, phrase.previous, phrase.head_child, tag, word)
    return chance(known, LABEL, modifier, 1 / lexicon.categories, context)


def dependent_chance(
    known: Estimates, lexicon: Lexicon, phrase: Phrase, modifier: int, head: int
) -> float:
    """Of a modifier's head tag and head word. The root modifies a phrase whose head is NONE."""
    tag = NONE if phrase.head == NONE else lexicon.tags[phrase.head]
    word = NONE if phrase.head == NONE else lexicon.words[phrase.head]
    own, place = lexicon.tags[head], 3 * phrase.category + phrase.side
    context = (own * lexicon.categories + modifier, place, tag, word, NONE)
    found = chance(known, WORD, lexicon.words[head], lexicon.chances[head], context)
    if own != modifier:
        context = (modifier, place, phrase.previous, tag, word)
        found *= chance(known, TAG, own, 1 / lexicon.categories, context)
    return found


def object_chance(
    known: Estimates, lexicon: Lexicon, governor: int, head: int, inner: int, base: float
) -> float:
    """Of the head `inner`, under the function word `head`, in a phrase that modifies `governor`."""
    outcome = lexicon.words[inner] * lexicon.categories + lexicon.tags[inner]
    context = (lexicon.words[head], lexicon.tags[governor], lexicon.words[governor], NONE, NONE)
    return chance(known, OBJECT, outcome, base, context)
