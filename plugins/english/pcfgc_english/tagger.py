"""The tagger as pcfgc sees it. The work is in modules that load when a grammar asks for it."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from pcfgc.plugin import ErrorModel, Grammar, Kind, Tag, Tagger


class EnglishTagger(Tagger):
    """Nouns, verbs, adjectives and adverbs, with a guess for names and unknown words."""

    name = "english"

    def prepare(self, grammar: Grammar) -> Callable[[Sequence[str]], Iterable[Tag]]:
        from pcfgc_english.context import tag_sentence
        from pcfgc_english.vocabulary import Vocabulary

        self._vocabulary = Vocabulary(grammar.names(Kind.WORD))
        return partial(tag_sentence, self._vocabulary)

    def suggest(self, name: str, typed: str | None) -> Iterable[tuple[str, float]]:
        return self._vocabulary.suggestions(typed).get(name, ())


class EnglishChecker(EnglishTagger):
    """The same classes, weighed by usage, and the mistakes of English for `correct`."""

    name = "english-checker"

    def prepare(self, grammar: Grammar) -> Callable[[Sequence[str]], Iterable[Tag]]:
        from pcfgc_english.usage import Usage

        super().prepare(grammar)
        self._usage = Usage(self._vocabulary)
        return self._usage.tag

    def error_model(self) -> ErrorModel:
        from pcfgc_english.mistakes import EnglishMistakes

        return EnglishMistakes(self._usage)
