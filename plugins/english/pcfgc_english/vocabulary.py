"""The words as one grammar knows them: those it quotes, the lexicon's, and guesses for the rest."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

from pcfgc_english.dictionary import Entry
from pcfgc_english.guesses import guess, misinflected, near_spellings
from pcfgc_english.lexicon import Classes, Lexicon, looks_plural, strongest

_CLITICS = frozenset(["n't", "'s", "'", "'re", "'ve", "'ll", "'d", "'m"])
_OTHER_ARTICLE = {"a": "an", "an": "a"}
_PLAIN_LEMMAS = {
    "noun": ("thing", "water", "day", "sport", "fact", "hope"),
    "verb": ("do", "give", "seem", "see", "tell", "try", "ask"),
    "adj": ("good",),
    "adv": ("well",),
}
_PLAIN_OTHERS = {
    "alone.sg": "this",
    "alone.pl": "these",
    "name": "Kim",
    "number": "2",
    "'s": "'s",
}
_STRANGER = 0.01
_MOST_SUGGESTIONS = 3
CACHED_WORDS = 50_000

_shared_lexicon = cache(Lexicon)


class Vocabulary:
    def __init__(self, quoted: Iterable[str]) -> None:
        self.lexicon = _shared_lexicon()
        self._closed = self.lexicon.others["function-words"].union(
            word.lower() for word in quoted if not word.isdigit()
        )
        self.classes = lru_cache(CACHED_WORDS)(self._classes)
        self.suggestions = lru_cache(CACHED_WORDS)(self._suggestions)

    def _classes(self, token: str, is_first: bool = False) -> Classes:
        """`is_first` says that the token starts a sentence, where a capital means little."""
        lexicon, word = self.lexicon, token.lower().replace("’", "'")
        if word in _CLITICS:
            return {word: 1.0}
        is_known = word in self._closed or word in lexicon.dictionary
        common = lexicon.classes(word) if is_known else guess(word, lexicon)
        if token == token.lower() or token == "I":
            return common
        # The dictionary's capitalised words are peoples and languages: "two Italians", "Italian".
        proper = lexicon.classes(token)
        listed = {name: proper[name] for name in ("adjective", "noun.pl") if name in proper}
        if not is_first or (token.isupper() and len(token) > 1):
            common = common if is_known else {}  # a guess would let a name be any kind of word
            common = {name: w / 100 for name, w in common.items() if not name.startswith("verb.")}
        elif is_known and token not in lexicon.others["names"]:
            return common
        elif not is_known and (proper or not word.endswith(("ly", "ing"))):
            common = {name: common[name] for name in ("noun.pl",) if name in common and not proper}
        plural = {"name.pl": 0.5} if looks_plural(word) or "adjective" in proper else {}
        return strongest([*common.items(), *listed.items(), *plural.items(), ("name", 1.0)])

    def is_closed(self, word: str) -> bool:
        return word in self._closed

    def _suggestions(self, typed: str | None) -> dict[str, list[tuple[str, float]]]:
        """Words to put in place of the one typed, or to insert, by class."""
        if typed is None:
            plain = {name: [(word, _STRANGER)] for name, word in self._plain_words().items()}
            return plain | {"a/an": [("a", 1.0)]}
        if typed.lower() in _OTHER_ARTICLE:
            return {"a/an": [(_OTHER_ARTICLE[typed.lower()], 1.0)]}
        found = defaultdict(list)
        for word in self._relatives(typed):
            for name, weight in self.lexicon.classes(word).items():
                found[name].append((word, weight))
        return {name: words[:_MOST_SUGGESTIONS] for name, words in found.items()}

    def _plain_words(self) -> dict[str, str]:
        """A word for each class, from the first of the plain lemmas that has one."""
        words = dict(_PLAIN_OTHERS)
        for part, lemmas in _PLAIN_LEMMAS.items():
            entries = (
                entry for lemma in lemmas for entry in self.lexicon.dictionary.entries(lemma)
            )
            for word in _forms(e for e in entries if e.part == part and e.lemma in lemmas):
                for name in self.lexicon.classes(word):
                    if name.startswith(part):
                        words.setdefault(name, word)
        return words

    def _relatives(self, typed: str) -> list[str]:
        """Other forms of the word's lemmas or, if it is unknown and no name, near spellings."""
        lexicon, word = self.lexicon, typed.lower()
        if word in lexicon.others["function-words"]:
            return []
        entries, near = list(lexicon.dictionary.entries(word)), []
        if not entries and word not in self._closed:
            entries = list(misinflected(word, lexicon))
            near = [] if entries or typed.istitle() else near_spellings(word, lexicon)
        # A word typed with a capital is related to itself without, unless it may be a name.
        same = word if typed in lexicon.others["names"] else typed
        return [other for other in dict.fromkeys(_forms(entries) + near) if other != same]


def _forms(entries: Iterable[Entry]) -> list[str]:
    return [spellings[0] for entry in entries for spellings in entry.forms.values() if spellings]
