"""Mistakes with articles and other small words, which show only beside other words."""

import math
from collections.abc import Iterator

from pcfgc.plugin import Change
from pcfgc_english.context import suits
from pcfgc_english.neighbours import BE, CUES, DETERMINERS, MODALS, Neighbours

REQUIRED = -math.inf

_DEMONSTRATIVES = {
    "this": ("these", "pl", ("are", "were")),
    "that": ("those", "pl", ("are", "were")),
    "these": ("this", "sg", ("is", "was")),
    "those": ("that", "sg", ("is", "was")),
}
_REFLEXIVES = {
    "i": "myself",
    "he": "himself",
    "she": "herself",
    "we": "ourselves",
    "they": "themselves",
}
_CONTRACTIONS = {"its": ("it's", "it is"), "your": ("you're", "you are")}
_AS_SUBJECT = {"me": "I", "him": "he", "her": "she", "us": "we", "them": "they"}
_RARE_PLURAL = 5.0
_FAR_COMMONER = 40
_COMMON_COUNT = 2e6


def wrong_article(words: Neighbours, place: int) -> Iterator[Change]:
    """*a apple. *an advice."""
    word, end = words[place], place + 1
    if word not in ("a", "an"):
        return
    if words[end].isalpha() and not suits(word, words.tokens[end : end + 1]):
        other, sound = ("an", "vowel") if word == "a" else ("a", "consonant")
        yield Change(place, end, other, 1.0, f"the next word starts with a {sound} sound")
    head = words.head(end)
    if head is not None and not words.can_be(head, "noun.sg") and words.tokens[head].islower():
        if words.can_be(head, "noun.pl"):
            yield Change(place, end, "", 6.0, f'"{words[head]}" is plural')
        elif words.can_be(head, "noun.mass"):
            yield Change(place, end, "", 4.0, f'"{words[head]}" cannot be counted')


def missing_article(words: Neighbours, place: int) -> Iterator[Change]:
    """*She bought car."""
    before = words[place - 1]
    if before in DETERMINERS or words.share(place - 1, "adjective", "noun") > 0.7:
        return
    head = words.head(place) if before.isalpha() or place == 0 else None
    if head is not None and words.can_be(head, "noun.sg") and not words.can_be(head, "noun.mass"):
        reason = f'"{words[head]}" is singular and can be counted, so it needs an article'
        is_object = words.share(place - 1, "verb") > 0.5
        article = "a" if suits("a", words.tokens[place : place + 1]) else "an"
        yield Change(
            place, place, article, 6.0 if before in BE else 7.0 if is_object else 9.0, reason
        )
        yield Change(place, place, "the", 9.5, reason)


def wrong_demonstrative(words: Neighbours, place: int) -> Iterator[Change]:
    """*This are my books. The noun shows that the pronoun is at fault, and not the verb."""
    other, number, verbs = _DEMONSTRATIVES.get(words[place], ("", "", ()))
    if words[place + 1] in verbs and not words[place - 1].isalpha():
        head = words.head(place + 2 + (words[place + 2] in DETERMINERS))
        if head is not None and words.can_be(head, f"noun.{number}"):
            reason = f'"{words[head]}" is {"plural" if number == "pl" else "singular"}'
            yield Change(place, place + 1, other, -2.0, reason)


def possessive_for_contraction(words: Neighbours, place: int) -> Iterator[Change]:
    """*Its a dog. *Your not late. No noun phrase can start with the word that follows."""
    short, full = _CONTRACTIONS.get(words[place], ("", ""))
    if short and words[place + 1] in CUES["after-be"] and words[place + 2] != "-":
        yield Change(place, place + 1, short, -2.0, f'"{short}" is short for "{full}"')


def uncountable_plural(words: Neighbours, place: int) -> Iterator[Change]:
    """*knowledges. The dictionary allows such a plural, but hardly anyone writes it."""
    word, chance = words[place], words.usage.log_chance
    for form, entry in words.usage.forms(word, "noun") if words.share(place, "noun") > 0.9 else ():
        is_rare = form == "pl" and chance(word) < chance(entry.lemma) - _RARE_PLURAL
        if is_rare and "noun.mass" in words.usage.class_families(entry.lemma):
            yield Change(place, place + 1, entry.lemma, 3.5, f'"{entry.lemma}" is seldom counted')


def object_as_subject(words: Neighbours, place: int) -> Iterator[Change]:
    """*Her and I left. *Me and my brother left."""
    if place or words[0] not in _AS_SUBJECT or words[1] != "and":
        return
    reason = "the pronoun is the subject"
    if words[0] != "me":
        yield Change(0, 1, _AS_SUBJECT[words[0]], 1.0, reason)
    elif (end := 4 if words[2] in ("my", "our", "the") else 3) < len(words.words):
        other = " ".join([_AS_SUBJECT.get(words[2], words.tokens[2]), *words.tokens[3:end]])
        yield Change(0, end, f"{other} and I", 0.0, f'{reason}, and "I" goes last')


def wrong_reflexive(words: Neighbours, place: int) -> Iterator[Change]:
    """*She hurt themselves."""
    if words[place].endswith(("self", "selves")):
        verb = place - 1 - (words[place - 1] in CUES["before-gerunds"])
        subject = words[words.before_adverbs(verb)]
        right = _REFLEXIVES.get(subject)
        if right and words[place] != right and words.share(verb, "verb") > 0.3:
            yield Change(place, place + 1, right, -1.0, f'the subject is "{subject}"')


def wrong_degree(words: Neighbours, place: int) -> Iterator[Change]:
    """*tall than. *more easy than."""
    if words[place + 1] != "than" or words.share(place, "adjective") < 0.5:
        return
    word, counts = words[place], words.usage.counts
    entries = (e for e in words.usage.lexicon.dictionary.entries(word) if e.part == "adj")
    short = next((each for e in entries if e.lemma == word for each in e.forms["comparative"]), "")
    is_short = counts.words.get(short, 0) > _FAR_COMMONER * (counts.pair("more", word) or 1e4)
    if words[place - 1] == "more" and is_short:
        yield Change(place - 1, place + 1, short, -2.0, 'a short adjective takes -er, not "more"')
    elif words[place - 1] not in ("more", "less") and word not in ("other", "different"):
        text = short if is_short else f"more {word}"
        yield Change(place, place + 1, text, 5.0, '"than" needs a comparative before it')


def extra_word(words: Neighbours, place: int) -> Iterator[Change]:
    """*the the dog. *more taller."""
    word, end = words[place], place + 1
    if word == words[place - 1] and word not in CUES["repeatable"] and words.usage.is_known(word):
        yield Change(place, end, "", 7.0, "the word is repeated")
    form = {"more": "comparative", "most": "superlative"}.get(word)
    if form and words.can_be(end, f"adjective.{form}"):
        yield Change(place, end, "", 2.0, f'"{words[end]}" is already a {form}')


def split_word(words: Neighbours, place: int) -> Iterator[Change]:
    """*some thing."""
    joined = words[place] + words[place + 1]
    counts = words.usage.counts
    if (count := counts.words.get(joined, 0)) > _COMMON_COUNT and len(joined) > 5:
        is_usual = count > _FAR_COMMONER * counts.pair(words[place], words[place + 1])
        if min(len(words[place]), len(words[place + 1])) > 2 and joined.isalpha():
            yield Change(place, place + 2, joined, 3.5 if is_usual else 7.0, "this is one word")


def missing_comma(words: Neighbours, place: int) -> Iterator[Change]:
    """*However we left."""
    if place > 4 or "_".join(words.words[:place]) not in CUES["connectives"]:
        return
    if words[0] == "however" and "," in words.words[2:6]:  # "However he tries, he fails"
        return
    is_opener = words[place] in CUES["clause-openers"]
    if is_opener or (words.share(place, "noun") > 0.9 and words[0] != "in"):
        yield Change(place, place, ",", REQUIRED, "a comma follows a linking word or phrase")


def small_i(words: Neighbours, place: int) -> Iterator[Change]:
    """*i think. Before "is", the letter is more likely a variable."""
    if words.tokens[place] != "i" or (after := words[place + 1]) in ("is", "are"):
        return
    is_finite = not words.verb_forms(place + 1).keys().isdisjoint(("base", "past"))
    if is_finite or after in BE or after in MODALS or after in ("'ve", "'d"):
        yield Change(place, place + 1, "I", REQUIRED, '"I" is always a capital')


RULES = (
    *(wrong_article, missing_article, wrong_demonstrative, wrong_reflexive, wrong_degree),
    *(possessive_for_contraction, uncountable_plural, object_as_subject),
    *(extra_word, split_word, missing_comma, small_i),
)
