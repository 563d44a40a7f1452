"""Which classes a word of the dictionary belongs to, out of context."""

from collections.abc import Iterable, Iterator

from pcfgc_english.dictionary import Dictionary, Entry, word_lists

Classes = dict[str, float]
"""Names of classes, each with a weight that is highest for the word's usual reading."""

_SECONDARY = 0.2
_RARE = 0.01
_VERB = 5.0  # makes up for the grammar's spreading a verb's weight over all the frames
_ABSTRACT = ("age", "ance", "cy", "ence", "ing", "ion", "ism", "ity", "ment", "ness", "ship", "ure")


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
        is_participle = word.endswith(("ing", "ed")) and "verb" in self._parts(word)
        weight = _SECONDARY if is_participle or self.is_mostly_verb(word) else 1.0
        if entry.lemma in self.others["adverbs"]:
            weight /= 2
        if entry.part == "adj":
            return [("adjective" if form == "plain" else f"adjective.{form}", weight)]
        kinds = self._noun_kinds(entry, form, word)
        if "adj" in self._parts(word):
            weight /= 2
        groups = [f"{group}." for group in ("unit", "clausal") if entry.lemma in self.nouns[group]]
        return [(f"noun.{group}{kind}", weight) for group in ["", *groups] for kind in kinds]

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
        is_mass = lemma not in nouns["count-only"] and (
            lemma in plurals or lemma in nouns["mass"] or lemma.endswith(_ABSTRACT)
        )
        return ["sg"] + ["mass"] * is_mass + ["pl"] * (lemma in nouns["collective"])

    def _verb(self, lemma: str, form: str, word: str) -> Iterator[tuple[str, float]]:
        weight = _VERB
        if lemma in self.verbs["rarely-verbs"]:
            if form in ("base", "s"):
                return
            weight *= _RARE
        if lemma not in self.verbs["mostly-verbs"] and self._parts(word) != {"verb"}:
            weight *= _SECONDARY
        for frame, lemmas in self.frames.items():
            if lemma in lemmas:
                yield f"verb.{frame}.{form}", weight
        if lemma not in self.verbs["never-transitive"]:
            yield f"verb.transitive.{form}", weight
            weight *= _RARE if lemma in self.verbs["usually-transitive"] else 0.5
        if lemma not in self.verbs["never-intransitive"]:
            yield f"verb.intransitive.{form}", weight

    def _adverb(self, lemma: str, form: str) -> Iterator[tuple[str, float]]:
        # The table has adverbs such as "item" and "cold", which would excuse many mistakes.
        is_evident = lemma.endswith(("ly", "ward", "wards")) or self._parts(lemma) == {"adv"}
        if is_evident or lemma in self.others["adverbs"]:
            yield "adverb" if form == "plain" else f"adverb.{form}", 1.0


def looks_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is"))


def strongest(readings: Iterable[tuple[str, float]]) -> Classes:
    """Each class once, with the greatest of its weights."""
    return dict(sorted(readings))
