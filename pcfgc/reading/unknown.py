"""The fallback for words that a grammar lacks."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from attrs import evolve

from pcfgc.arrays import log_sum_by
from pcfgc.diagnostics import PcfgcError
from pcfgc.extensions import Tag, Tagger
from pcfgc.grammar import Grammar
from pcfgc.reading.shapes import ANY, WordClasses, most_specific
from pcfgc.symbols import Kind, Symbol

_USUAL_CHANCE = 0.01


class Unknown(Tagger):
    """Puts each word that the grammar lacks in one class, by its shape and suffix."""

    only_unread = True

    def prepare(self, grammar: Grammar) -> Callable[[Sequence[str]], Iterator[Tag]]:
        vocabulary, classes = grammar.names(Kind.WORD), grammar.names(Kind.CLASS)

        def tag(tokens: Sequence[str]) -> Iterator[Tag]:
            for place, token in enumerate(tokens):
                if token not in vocabulary and (
                    name := most_specific(_spelling(token, grammar), vocabulary, classes)
                ):
                    yield Tag(place, place + 1, name)

        return tag


def _spelling(word: str, grammar: Grammar) -> str:
    return word.casefold() if grammar.reading.ignore_case else word


def with_fallback(grammar: Grammar, chance: float | None = None) -> Grammar:
    """The source grammar, in which each symbol that has words also takes unknown ones.

    They get the share `chance` of the weight of its words. Without one, that is 1% for the symbol
    with the most words, and less in proportion for the rest. A grammar that has rules for classes
    of unknown words keeps just those.
    """
    if chance is not None and not 0 < chance < 1:
        raise PcfgcError(f"the chance of an unknown word must be between 0 and 1, not {chance:g}")
    source = grammar.source
    taggers = tuple(dict.fromkeys([*source.reading.taggers, Unknown.name]))
    source = evolve(source, reading=evolve(source.reading, taggers=taggers))
    if any(name.partition(":")[0] == ANY for name in source.names(Kind.CLASS)):
        return source
    weights = source.weights.copy()
    is_word = source.is_lexical & (source.kinds[source.first_child] == Kind.WORD)
    rules = np.flatnonzero(is_word & (weights > -np.inf))
    if not len(rules):
        raise PcfgcError('unknown words need a rule such as N -> "dog", with one word alone')
    lhs, size = source.lhs[rules], len(source.symbols)
    sizes = np.bincount(lhs, minlength=size)
    shares = _USUAL_CHANCE * sizes / sizes.max() if chance is None else np.full(size, chance)
    masses = log_sum_by(lhs, weights[rules], size)
    weights[rules] += np.log1p(-shares[lhs])

    words = [source.symbols[word].name for word in source.first_child[rules].tolist()]
    examples = zip([_spelling(word, source) for word in words], lhs.tolist(), strict=True)
    classes = WordClasses(examples, set(words))
    counts: dict[int, dict[int, float]] = defaultdict(dict)
    for terminal, (name, chances) in enumerate(classes.chances.items(), size):
        for symbol, share in chances.items():
            counts[symbol][terminal] = classes.sizes[name] * share
    added = []
    for symbol, own in counts.items():
        mass = masses[symbol] + math.log(shares[symbol]) - math.log(sum(own.values()))
        added += [(symbol, [terminal], mass + math.log(count)) for terminal, count in own.items()]
    terminals = [Symbol(name, Kind.CLASS) for name in classes.chances]
    return source.with_weights(weights).extended(terminals, added)
