"""A sentence's words, and cheap questions about what stands around each."""

import math
from collections.abc import Container, Sequence

from pcfgc_english.dictionary import Entry, word_lists
from pcfgc_english.usage import Usage

CUES = word_lists("cues")
BE, BEING, DO, HAVE, MODALS = (CUES[name] for name in ("be", "being", "do", "have", "modals"))
SUBJECTS, OBJECTS, DETERMINERS = CUES["subjects"], CUES["objects"], CUES["determiners"]

_BEFORE_VERBS = SUBJECTS - {"it", "you"}
_CLAUSE_SIGNS = BE | MODALS | SUBJECTS
_BEFORE_PLAIN_FORM = DO | MODALS | {"n't", "that", "lest", "if"}  # "does he go", "that he go"
_UNREAL = frozenset(["if", "wish", "wished", "wishes", "though"])  # "I wish he were here"
_UNCALLED, _UNCOUNTED, _UNCALLED_PARTICIPLE = 3.5, 5.0, 6.0
_SURE_SUBJECT, _PLAIN_SUBJECT, _BEFORE_PHRASE, _DOUBTFUL = -4.0, -1.0, 0.5, 2.5
_REACH = 4


class Neighbours:
    def __init__(self, usage: Usage, tokens: Sequence[str]) -> None:
        self.usage, self.tokens = usage, tokens
        self.words = [token.lower().replace("’", "'") for token in tokens]

    def __getitem__(self, place: int) -> str:
        """In lower case; empty past either end."""
        return self.words[place] if 0 <= place < len(self.words) else ""

    def share(self, place: int, *parts: str) -> float:
        """How often the word is one of these parts of speech."""
        shares = self.usage.parts(self[place]) if self[place] else {}
        return sum(shares.get(part, 0.0) for part in parts)

    def can_be(self, place: int, name: str) -> bool:
        """Whether the word has this class, or one below it: `verb.gerund` has five forms."""
        return name in self.usage.class_families(self[place])

    def verb_forms(self, place: int) -> dict[str, Entry]:
        """The forms of a main verb that the word is likely to be."""
        least = 0.05 if self[place - 1] == "to" else 0.4
        if self[place - 1] not in _BEFORE_VERBS and self.share(place, "verb") < least:
            return {}
        return dict(self.usage.forms(self[place], "verb"))

    def before_adverbs(self, place: int) -> int:
        """The place of the nearest earlier word that is neither an adverb nor "not"."""
        for earlier in range(place - 1, place - _REACH, -1):
            if self[earlier] not in ("not", "n't") and self.share(earlier, "adverb") < 0.3:
                break
        return earlier

    def head(self, start: int) -> int | None:
        """The place of the last noun in the run of adjectives and nouns that starts here."""
        head = None
        for place in range(start, start + _REACH):
            if self.share(place, "noun") > 0.3:
                head = place
                if start == 0 and self.can_be(place + 1, "verb"):
                    break
            elif head is not None or (
                self[place] != "very" and self.share(place, "adjective") < 0.1
            ):
                break
        return head

    def surcharge(self, form: str, place: int) -> float:
        """What it costs to put the word in this form, beyond the cost of the change itself.

        It is low where a word near by calls for the form, since the writer is then plainly at
        fault, whereas a far-off cause may be a gap in the grammar.
        """
        if form in ("sg", "pl"):
            if self.is_counted(place, CUES[form]):
                return 0.0
            is_doubtful = self[place] in CUES["either-number"] or self.share(place, "noun") < 0.5
            return math.inf if is_doubtful else _UNCOUNTED
        earlier = self.before_adverbs(place)
        if form.startswith("subject"):
            return self._disagreement(earlier, form.partition(".")[2])
        word = self[earlier]
        leader = self[self.before_adverbs(earlier)] if word in SUBJECTS else word  # "did he go"
        if form == "base" and word == "to":
            return self._after_to(earlier - 1, self[place])
        if form == "base":
            is_called = leader in MODALS or leader in DO
        elif form == "en":
            if leader in BEING:  # which many other things may follow
                return 1.0
            is_called = leader in HAVE
        elif form == "ing":
            is_called = leader in BEING or word in CUES["before-gerunds"]
            is_called |= self.can_be(earlier, "verb.gerund")
        else:
            return 0.0 if word in SUBJECTS else _DOUBTFUL
        return 0.0 if is_called else _UNCALLED if form == "base" else _UNCALLED_PARTICIPLE

    def _after_to(self, lead: int, typed: str) -> float:
        """The word "to" may be a preposition: "the key to winning", "it led to improved sales"."""
        takes_infinitive = self.can_be(lead, "verb.infinitive") or self[lead] in OBJECTS
        if takes_infinitive and not self[lead].startswith(("use", "look", "come", "came", "get")):
            return 0.0
        return math.inf if typed.endswith("ing") else _DOUBTFUL

    def _disagreement(self, subject: int, wanted: str) -> float:
        word, verb = self[subject], self[subject + 1]
        is_measure = self.can_be(subject, "noun.unit.pl") and self.is_counted(subject, CUES["pl"])
        is_unreal = verb == "were" and not _UNREAL.isdisjoint(self.words[: subject + 1][-4:])
        if word in CUES["either-number"] or is_measure or is_unreal:
            return math.inf
        if word in ("he", "she", "we", "they") and self[subject - 1] not in _BEFORE_PLAIN_FORM:
            return _SURE_SUBJECT
        if word in SUBJECTS or word in CUES["plain-subjects"]:
            is_joined = word in ("it", "you") and self[subject - 1] in CUES["before-gerunds"]
            return _DOUBTFUL if is_joined else _PLAIN_SUBJECT
        if word in ("who", "which", "that"):
            subject -= 1
        elif not word:  # a question may start with its auxiliary, but "Drive safe" is a command
            return 0.0 if self[0] in BE | DO | HAVE else math.inf
        elif word in ("this", "these", "those"):
            return 0.0
        elif word in ("a", "an", "the"):
            return math.inf
        if self._has_number(subject, wanted) or (wanted == "pl" and self[subject - 1] == "and"):
            return 0.0
        # "The price of the tickets are high": the subject is the noun before the preposition.
        for earlier in range(subject - 1, subject - _REACH, -1):
            if self[earlier] in CUES["before-gerunds"] or self[earlier] == "to":
                return _BEFORE_PHRASE if self._has_number(earlier - 1, wanted) else _DOUBTFUL
        return _DOUBTFUL

    def _has_number(self, place: int, number: str) -> bool:
        if self[place] in CUES[number]:
            return True
        if place >= 0 and self.tokens[place].istitle() and not self.can_be(place, "noun.pl"):
            return number == "sg"  # a name
        kinds = ("noun.sg", "noun.mass") if number == "sg" else ("noun.pl",)
        return self.share(place, "noun") > 0.3 and any(self.can_be(place, kind) for kind in kinds)

    def may_be_clause(self) -> bool:
        """Whether the words may make a clause, and not just a heading or a remark."""
        if not _CLAUSE_SIGNS.isdisjoint(self.words):
            return True
        least = 0.0 if self.words[-1] in (".", "?") else 0.15 if len(self.words) < 6 else 1.0
        return any(
            self.share(place, "verb") > least and self.share(place - 1, "adjective") < 0.5
            for place in range(1, len(self.words))
        )

    def is_counted(self, place: int, determiners: Container[str]) -> bool:
        """Whether one of these determiners opens the noun's phrase."""
        for earlier in range(place - 1, place - 2 - _REACH, -1):
            word = self[earlier]
            if word in determiners:
                return True
            if word in CUES["alone-before-plurals"] and "many" in determiners:
                return self[earlier - 1] not in DETERMINERS and not self.can_be(place, "noun.mass")
            if word == "of" and "many" in determiners:
                return self[earlier - 1] in determiners or self[earlier - 1] in CUES["partitives"]
            if word not in CUES["inside"] and self.share(earlier, "adjective", "noun") < 0.5:
                break
        return False


def full_form(word: str) -> str:
    """For the start of "can't" or "won't"."""
    return {"ca": "can", "wo": "will"}.get(word, word)
