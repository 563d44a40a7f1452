"""Prepositions that follow from one neighbour. Most others depend on meaning, and are left."""

from collections.abc import Iterator

from pcfgc.plugin import Change
from pcfgc_english.dictionary import word_table
from pcfgc_english.neighbours import CUES, DETERMINERS, OBJECTS, Neighbours

_USUAL = ("about", "at", "for", "from", "in", "of", "on", "to", "with")
_NEARLY_ALWAYS = 0.55
_TIMES = ("start", "beginning", "outset")
_MEANT = {
    lead: dict(pair.split(">") for pair in pairs.split())
    for lead, pairs in word_table("mistakes")["prepositions"].items()
}


def missing_preposition(words: Neighbours, place: int) -> Iterator[Change]:
    """*We listened music. The verb takes no object, and one preposition follows it most often."""
    if not words.verb_forms(place) or words.can_be(place, "verb.transitive"):
        return
    end = place + 1
    if words[end] in OBJECTS or words[end] in DETERMINERS or words.share(end, "noun") > 0.9:
        counts = {each: words.usage.counts.pair(words[place], each) for each in _USUAL}
        usual = max(counts, key=counts.__getitem__)
        if counts[usual] > _NEARLY_ALWAYS * sum(counts.values()):
            yield Change(end, end, usual, 6.0, f'"{words[place]}" takes "{usual}" before an object')


def wrong_preposition(words: Neighbours, place: int) -> Iterator[Change]:
    """*It depends of you. Before a time or a bare noun, it may belong elsewhere in the sentence."""
    typed, after = words[place], words[place + 1]
    if typed not in _USUAL or not (after in DETERMINERS or after in OBJECTS or typed == "of"):
        return
    head = words.head(place + 2)
    if head is not None and (words.can_be(head, "noun.unit") or words[head] in _TIMES):
        return
    leads = {words[place - 1], *(entry.lemma for entry in words.verb_forms(place - 1).values())}
    for lead in sorted(leads & _MEANT.keys()):
        if (meant := _MEANT[lead].get(typed)) is not None:
            reason = f'"{lead}" goes with "{meant}"' if meant else f'"{lead}" takes no "{typed}"'
            yield Change(place, place + 1, meant, -3.0, reason)


def to_before_place(words: Neighbours, place: int) -> Iterator[Change]:
    """*We went to there."""
    if words[place] == "to" and words[place + 1] in ("there", "here", "home", "abroad"):
        lemmas = {entry.lemma for entry in words.verb_forms(place - 1).values()}
        if lemmas & {"go", "come", "return"} and words.share(place + 2, "noun") < 0.5:
            yield Change(place, place + 1, "", -2.0, f'"{words[place + 1]}" needs no "to"')


def wrong_for_date(words: Neighbours, place: int) -> Iterator[Change]:
    """*in Monday. *on July."""
    word, date, after = words[place], words[place + 1], words[place + 2]
    if after.isalnum() or after in ("'s", "-", ",") or words.tokens[place + 1 :][:1] == [date]:
        return
    if word in ("in", "at") and date in CUES["weekdays"]:
        yield Change(place, place + 1, "on", -2.0, 'a day takes "on"')
    if word in ("on", "at") and date in CUES["months"]:
        yield Change(place, place + 1, "in", -2.0, 'a month takes "in"')


def since_for_for(words: Neighbours, place: int) -> Iterator[Change]:
    """*since five years."""
    is_measure = words[place] == "since" and words.can_be(place + 2, "noun.unit.pl")
    is_number = words[place + 1] in CUES["pl"] or words[place + 1].isdigit()
    if is_measure and is_number and not words[place + 3].isalpha():
        yield Change(place, place + 1, "for", -2.0, '"for" says how long, and "since" from when')


RULES = (missing_preposition, wrong_preposition, to_before_place, wrong_for_date, since_for_for)
