"""The tagger for words that a grammar lacks."""

from collections.abc import Callable, Iterator, Sequence

from pcfgc.plugin import Grammar, Kind, Tag, Tagger, most_specific, with_fallback

__all__ = ["Unknown", "with_fallback"]


class Unknown(Tagger):
    """Puts each word that the grammar lacks in one class, by its shape and suffix."""

    only_unread = True

    def prepare(self, grammar: Grammar) -> Callable[[Sequence[str]], Iterator[Tag]]:
        vocabulary, classes = grammar.names(Kind.WORD), grammar.names(Kind.CLASS)
        fold = str.casefold if grammar.reading.ignore_case else str

        def tag(tokens: Sequence[str]) -> Iterator[Tag]:
            for place, token in enumerate(tokens):
                if token not in vocabulary and (
                    name := most_specific(fold(token), vocabulary, classes)
                ):
                    yield Tag(place, place + 1, name)

        return tag
