"""Which classes a word of the dictionary belongs to, out of context."""

from collections.abc import Iterable, Iterator

from pcfgc_english.dictionary import Dictionary, Entry, word_lists

Classes = dict[str, float]
"""Names of classes, each with a weight: about 1 for a word's usual reading, less for the rest."""

_SECONDARY = 0.2


class Lexicon:
    def __init__(self) -> None:
        self.nouns, self.verbs = word_lists("nouns"), word_lists("verbs")
        self.frames, self.others = word_lists("frames"), word_lists("others")
        self.dictionary = Dictionary(self.others["corrections"])

    def classes(self, word: str) -> Classes:
        if word in self.others["function-words"]:
            return {}
        return strongest(
            reading
            for entry in self.dictionary.entries(word)
            for form, spellings in entry.forms.items()
            if word in spellings
            for reading in self._readings(entry, form, word)
        )

    def is_mostly_verb(self, word: str) -> bool:
        entries = self.dictionary.entries(word)
        return any(e.part == "verb" and e.lemma in self.verbs["mostly-verbs"] for e in entries)

    def _parts(self, word: str) -> set[str]:
        return {entry.part for entry in self.dictionary.entries(word)}

    def _readings(self, entry: Entry, form: str, word: str) -> Iterable[tuple[str, float]]:
        if entry.part == "verb":
            return self._verb(entry.lemma, form, word)
        if entry.part == "adv":
            return self._adverb(entry.lemma, form)
        weight = _SECONDARY if self.is_mostly_verb(word) else 1.0
        if entry.part == "adj":
            return [("adjective" if form == "plain" else f"adjective.{form}", weight)]
        kinds = self._noun_kinds(entry, form, word)
        if "adj" in self._parts(word):
            weight /= 2
        units = [f"unit.{form}"] if entry.lemma in self.nouns["units"] else []
        return [(f"noun.{kind}", weight) for kind in kinds + units * (form in kinds)]

    def _noun_kinds(self, entry: Entry, form: str, word: str) -> list[str]:
        lemma, plurals, nouns = entry.lemma, entry.forms["pl"], self.nouns
        if word in nouns["rarely-nouns"]:
            return []
        if lemma in nouns["mass-only"]:
            return ["mass"] if word == lemma else []
        if word != lemma:
            return ["pl", "modifier"] if word in nouns["plural-modifiers"] else ["pl"]
        if lemma in nouns["same-in-plural"]:
            return [form]
        if lemma in nouns["plural-only"] or (plurals == [lemma] and looks_plural(lemma)):
            return ["pl", "mass"] if lemma.endswith("ics") else ["pl"]
        # The table lists a noun as its own plural where it can do without an article.
        is_mass = (lemma in plurals and lemma not in nouns["count-only"]) or lemma in nouns["mass"]
        return ["sg"] + ["mass"] * is_mass + ["pl"] * (lemma in nouns["collective"])

    def _verb(self, lemma: str, form: str, word: str) -> Iterator[tuple[str, float]]:
        weight = 1.0
        if lemma in self.verbs["rarely-verbs"] and form in ("base", "s"):
            return
        if lemma not in self.verbs["mostly-verbs"] and self._parts(word) != {"verb"}:
            weight = _SECONDARY
        for frame, lemmas in self.frames.items():
            if lemma in lemmas:
                yield f"verb.{frame}.{form}", weight
        if lemma not in self.verbs["never-transitive"]:
            yield f"verb.transitive.{form}", weight
        if lemma not in self.verbs["never-intransitive"]:
            is_usual = lemma in self.verbs["never-transitive"]
            yield f"verb.intransitive.{form}", weight if is_usual else weight / 2

    def _adverb(self, lemma: str, form: str) -> Iterator[tuple[str, float]]:
        # The table has adverbs such as "item" and "cold", which would excuse many mistakes.
        if lemma.endswith("ly") or lemma in self.others["adverbs"] or self._parts(lemma) == {"adv"}:
            yield "adverb" if form == "plain" else f"adverb.{form}", 1.0


def looks_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is"))


def strongest(readings: Iterable[tuple[str, float]]) -> Classes:
    """Each class once, with the greatest of its weights."""
    return dict(sorted(readings))
