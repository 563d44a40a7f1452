"""Mistakes around verbs that take more than another form of one word to mend."""

from collections.abc import Iterator

from pcfgc.plugin import Change
from pcfgc_english.neighbours import (
    BE,
    BEING,
    CUES,
    DETERMINERS,
    DO,
    HAVE,
    MODALS,
    OBJECTS,
    SUBJECTS,
    Neighbours,
    full_form,
)

_BE_FOR = {"i": "am", "he": "is", "she": "is", "it": "is", "we": "are", "you": "are", "they": "are"}


def missing_to(words: Neighbours, place: int) -> Iterator[Change]:
    """*I want go. *She decided going."""
    if words[place - 1] == "to" or not (forms := words.verb_forms(place)):
        return
    lead = words.before_adverbs(place)
    takes_to = words.can_be(lead, "verb.infinitive") and words[lead] not in HAVE
    takes_ing = words.can_be(lead, "verb.gerund") or words.can_be(lead, "verb.linking")
    if "ing" in forms and takes_to and not takes_ing:
        reason = f'"{words[lead]}" is followed by "to" and the plain form'
        yield Change(place, place + 1, f"to {forms['ing'].lemma}", 3.0, reason)
    if "base" not in forms or words[lead].startswith("help"):
        return
    if takes_to:
        yield Change(place, place, "to", 4.5, f'"{words[lead]}" is followed by "to"')
    elif words[lead] in OBJECTS and words.can_be(lead - 1, "verb.object-infinitive"):
        yield Change(place, place, "to", 4.5, f'"{words[lead - 1]}" is followed by "to"')
    elif words.share(lead, "adjective") > 0.7:
        yield Change(place, place, "to", 7.0, 'the verb needs "to" before it')


def extra_to(words: Neighbours, place: int) -> Iterator[Change]:
    """*She can to swim. *He made me to laugh. *I enjoy to swim."""
    if words[place] != "to":
        return
    entry, end = words.verb_forms(place + 1).get("base"), place + 1
    if not (entry or words[end] == "be"):
        return
    gerund = next(iter(entry.forms["ing"]), "") if entry else "being"
    lead = words.before_adverbs(place)
    if words[lead] in MODALS and words[lead - 1] not in DETERMINERS:  # not "the will to win"
        yield Change(place, end, "", 1.0, f'"{full_form(words[lead])}" is not followed by "to"')
    elif words[lead] in OBJECTS - {"it"} and words[lead - 1] in CUES["without-to"]:
        yield Change(place, end, "", 0.0, f'"{words[lead - 1]}" takes a verb without "to"')
    elif gerund and (phrase := _with_preposition_to(words, place)):
        yield Change(end, end + 1, gerund, -8.0, f'"{phrase}" is followed by the -ing form')
    elif gerund and any(e.lemma in CUES["only-gerund"] for e in words.verb_forms(lead).values()):
        is_passive = words[words.before_adverbs(lead)] in BEING  # "was finished to order"
        reason = f'"{words[lead]}" is followed by the -ing form'
        yield Change(place, end + 1, gerund, 6.0 if is_passive else -4.0, reason)


def _with_preposition_to(words: Neighbours, place: int) -> str | None:
    if words[place - 1] == "forward" and words[place - 2].startswith("look"):
        return "look forward to"
    is_person = words[place - 3] in SUBJECTS and words[place - 3] not in ("it", "they")
    return (
        "be used to"
        if is_person and words[place - 2] in BE and words[place - 1] == "used"
        else None
    )


def extra_be(words: Neighbours, place: int) -> Iterator[Change]:
    """*I am agree."""
    forms = words.verb_forms(place)
    if entry := forms.get("base") or forms.get("s"):
        lead = words.before_adverbs(place)
        if words[lead] in BE and words[lead].isalpha():
            cost = 3.0 if entry.lemma in CUES["stative"] else 8.0
            reason = f'"{words[place]}" is the verb, and needs no "{words[lead]}" before it'
            form = {"is": "s", "was": "past", "were": "past"}.get(words[lead], "base")
            if words[place] in entry.forms[form]:
                yield Change(lead, lead + 1, "", cost, reason)
            elif lead == place - 1 and entry.forms[form]:
                yield Change(lead, place + 1, entry.forms[form][0], cost, reason)


def missing_be(words: Neighbours, place: int) -> Iterator[Change]:
    """*She very happy. *We will able to come."""
    before = words[place - 1]
    if (be := "be" if before in MODALS else _BE_FOR.get(before)) and (
        words.share(place, "adjective") > 0.6
        or "ing" in words.verb_forms(place)
        or words[place] in ("very", "so")
    ):
        yield Change(place, place, be, 5.0, 'a form of "be" is missing')


def missing_do(words: Neighbours, place: int) -> Iterator[Change]:
    """*He not like it."""
    if words[place] in ("not", "no") and (be := _BE_FOR.get(words[place - 1])):
        forms = words.verb_forms(place + 1)
        if "base" in forms or "s" in forms:
            text = "does not" if be == "is" else "do not"
            yield Change(place, place + 1, text, 2.0, f'a main verb is denied with "{text}"')


def question_order(words: Neighbours, place: int) -> Iterator[Change]:
    """*Why you are late? *Where you live?"""
    be, verb = _BE_FOR.get(words[place]), words[place + 1]
    if not (be and 0 < place < 4 and words[0] in CUES["question-words"] and words.words[-1] == "?"):
        return
    if verb in BE or verb in MODALS or verb in DO:
        if verb.isalpha() and words[place + 2] != "n't":
            reason = f'in a question, "{verb}" comes before the subject'
            yield Change(place, place + 2, f"{verb} {words.tokens[place]}", 5.0, reason)
    elif forms := words.verb_forms(place + 1):
        do = "did" if "past" in forms and "base" not in forms else "does" if be == "is" else "do"
        text = f"{do} {words.tokens[place]} {next(iter(forms.values())).lemma}"
        yield Change(place, place + 2, text, 3.0, f'a question needs "{do}" before the subject')


def there_is_many(words: Neighbours, place: int) -> Iterator[Change]:
    """*There's many reasons."""
    if words[place] == "there" and words[place + 1] == "'s" and words[place + 2] in CUES["pl"]:
        yield Change(place, place + 2, "there are", 3.0, 'what follows "there" is plural')


def missing_it(words: Neighbours, place: int) -> Iterator[Change]:
    """*Is raining."""
    if place == 0 and words.tokens[0] in ("Is", "Was") and words.words[-1] == ".":
        yield Change(0, 0, "it", 5.0, "the sentence needs a subject")


def present_for_past(words: Neighbours, place: int) -> Iterator[Change]:
    """*Yesterday I go home. Nothing may stand between the time, the subject and the verb."""
    if not (2 <= place <= 5 and words[place - 1] in SUBJECTS):
        return
    time = words.words[: place - 1 - (words[place - 2] == ",")]
    is_last = len(time) == 2 and time[0] == "last" and words.can_be(1, "noun.unit.sg")
    if time == ["yesterday"] or is_last or time[-1:] == ["ago"]:
        forms = words.verb_forms(place)
        entry = forms.get("base") or forms.get("s")
        is_remark = words.can_be(place, "verb.clause")  # "Last year, I think, it rained"
        if (
            entry
            and "past" not in forms
            and not (is_remark and words[place + 1] in {",", *SUBJECTS})
        ):
            for past in entry.forms["past"][:1]:
                yield Change(place, place + 1, past, -4.0, f'"{" ".join(time)}" is in the past')


RULES = (
    *(missing_to, extra_to, extra_be, missing_be, missing_do, question_order, missing_it),
    *(there_is_many, present_for_past),
)
