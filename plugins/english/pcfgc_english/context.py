"""Tags a sentence. The few classes that depend on a word's neighbours are decided here."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

from pcfgc.plugin import Tag
from pcfgc_english.guesses import compound
from pcfgc_english.lexicon import Classes, Lexicon
from pcfgc_english.vocabulary import Vocabulary

_OPENING = frozenset(["(", "[", "-LRB-", "-LSB-"])
_CLOSING = frozenset([")", "]", "-RRB-", "-RSB-"])
_QUOTES = {'"': '"', "“": "”", "‘": "’", "'": "'", "``": "''"}
_BEFORE_SENTENCE = frozenset([".", "?", "!", ":", *_QUOTES, *_OPENING])
_UNQUOTES = frozenset(_QUOTES.values()) - {"'", "’"}  # after a word, those are apostrophes
_QUOTED = 0.001
_LONGEST_TITLE = 8
_NOT_BEFORE_NT = frozenset(["am", "be", "been", "being", "can", "having", "shall", "will"])

_VOWEL_SOUND = re.compile(
    r"(?!eu|ewe|onc?e\b|u[bfkrstv][aeiou]|uni(?![mn]|d[el])|unanim|ukr)[aeiou]"
    r"|hour|heir|hono|honest|8|1[18](?!\d)"
)
_EITHER_SOUND = re.compile(r"herb|histor|homage|1[18]\d\d\b")
_VOWEL_LETTER_NAMES = "aefhilmnorsx"


def tag_sentence(vocabulary: Vocabulary, tokens: Sequence[str]) -> Iterator[Tag]:
    yield from tag_words(vocabulary, tokens)
    yield from tag_phrases(vocabulary, tokens)


def tag_words(
    vocabulary: Vocabulary,
    tokens: Sequence[str],
    weigh: Callable[[str, bool], Classes] | None = None,
) -> Iterator[Tag]:
    """`weigh` gives a token's classes other weights than the vocabulary's."""
    if len(tokens) > 2 and "".join(tokens).isupper():  # in shouting, capitals mark no names
        tokens = [token.lower() for token in tokens]
    lexicon, words = vocabulary.lexicon, [token.lower() for token in tokens]
    classes = [
        vocabulary.classes(token, is_first(tokens, place)) if token else {}
        for place, token in enumerate(tokens)
    ]
    for place, word in enumerate(words):
        previous = words[place - 1] if place else ""
        if (previous, word) == ("a", "lot"):
            continue  # "a lot of dogs" is plural, and not one lot
        if "n't" in classes[place] and previous in _NOT_BEFORE_NT:
            continue
        weights = (
            weigh(tokens[place], is_first(tokens, place)) if weigh and word else classes[place]
        )
        for name, weight in weights.items():
            yield Tag(place, place + 1, name, weight)
        if "name" not in classes[place] and _opens_name(vocabulary, tokens[place : place + 2]):
            as_name = weigh(tokens[place], False).get("name", 0.0) if weigh else 1.0
            yield Tag(place, place + 1, "name", 0.1 * as_name)
        if word in ("a", "an") and suits(word, tokens[place + 1 : place + 3]):
            yield Tag(place, place + 1, "a/an")
        is_partitive = word in ("one", "each", "either", "neither") and words[
            place + 1 : place + 2
        ] == ["of"]
        for name in () if is_partitive else ("alone.sg", "alone.pl"):
            if word in lexicon.others[name] and not _starts_nominal(
                words, classes, place + 1, lexicon
            ):
                yield Tag(place, place + 1, name)
        yield from _with_quotes(tokens, place, weights)


def tag_phrases(vocabulary: Vocabulary, tokens: Sequence[str]) -> Iterator[Tag]:
    """The tags that make one word of several tokens."""
    yield from _hyphenated([token.lower() for token in tokens], vocabulary.lexicon)
    yield from asides(tokens)
    yield from _titles(tokens)


def is_first(tokens: Sequence[str], place: int) -> bool:
    return place == 0 or tokens[place - 1] in _BEFORE_SENTENCE


def _opens_name(vocabulary: Vocabulary, pair: Sequence[str]) -> bool:
    """Whether a sentence's first word may owe its capital to a name: "Grand Canyon is deep"."""
    are_capitalised = len(pair) == 2 and all(token.istitle() for token in pair)
    return are_capitalised and not any(vocabulary.is_closed(token.lower()) for token in pair)


def suits(article: str, following: Sequence[str]) -> bool:
    """Whether "a" or "an" is right for the sound that follows."""
    token = next((token for token in following if token[:1].isalnum()), None)
    if token is None:
        return True
    word = unicodedata.normalize("NFD", token.lower())
    sounds = {bool(_VOWEL_SOUND.match(word))}
    if token[0].isalpha() and not token[1:2].islower():  # may be spelled out: "an MP", "an x-ray"
        sounds.add(word[0] in _VOWEL_LETTER_NAMES)
    return (article == "an") in sounds or bool(_EITHER_SOUND.match(word))


def _starts_nominal(words: list[str], classes: list[Classes], start: int, lexicon: Lexicon) -> bool:
    """Whether a noun comes next, after any adjectives.

    A determiner before it then does not stand alone. Otherwise "These book falls" would pass, as
    a sentence in which these do the booking.
    """
    for place in range(start, min(start + 4, len(words))):
        is_past = place == 1 and words[place].endswith("ed")  # "This alarmed people"
        if place == start and (is_past or lexicon.is_mostly_verb(words[place])):
            return False
        if "adjective" not in classes[place]:
            return any(name.startswith("noun.") for name in classes[place])
    return False


def _hyphenated(words: list[str], lexicon: Lexicon) -> Iterator[Tag]:
    """Compounds whose hyphens a treebank has split off: "large - scale"."""
    start = 0
    for last in range(2, len(words)):
        if words[last - 1] == "-" and words[last - 2][-1:].isalnum() and words[last][:1].isalnum():
            if words[last - 3 : last - 2] != ["-"]:
                start = last - 2
            if words[last + 1 : last + 2] != ["-"]:
                for name, weight in compound(words[last], lexicon).items():
                    yield Tag(start, last + 1, name, weight)


def asides(tokens: Sequence[str]) -> Iterator[Tag]:
    """Whatever stands in brackets. Several in a row are one, as in "[1], [4]–[7]"."""
    opened, first, last = [], 0, -3
    for place, token in enumerate(tokens):
        if token in _OPENING:
            opened.append(place)
        elif token in _CLOSING and opened:
            start = opened.pop()
            if not opened:
                yield Tag(start, place + 1, "aside")
                if start == last + 1 or (
                    start == last + 2 and tokens[start - 1] in (",", "–", "-")
                ):
                    yield Tag(first, place + 1, "aside")
                else:
                    first = start
                last = place


def _with_quotes(tokens: Sequence[str], place: int, classes: Classes) -> Iterator[Tag]:
    """Quotation marks may stress any few words, so a word takes in those that touch it."""
    first = place - (place > 0 and tokens[place - 1] in _QUOTES)
    last = place + (place + 1 < len(tokens) and tokens[place + 1] in _UNQUOTES)
    for start, end in sorted({(first, place), (place, last), (first, last)} - {(place, place)}):
        for name, weight in classes.items():
            yield Tag(start, end + 1, name, weight * _QUOTED ** (end - start))


def _titles(tokens: Sequence[str]) -> Iterator[Tag]:
    """A few words in quotation marks may be a title."""
    for start, token in enumerate(tokens):
        following = tokens[start + 1 : start + _LONGEST_TITLE + 2] if token in _QUOTES else ()
        if following and _QUOTES[token] in following[1:]:
            end = start + following.index(_QUOTES[token], 1) + 2
            if tokens[end - 2] not in (".", ",", "?", "!"):
                yield Tag(start, end, "title", 0.01)
