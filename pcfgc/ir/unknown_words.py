"""What `%unknown` means: rules for the classes of words that a grammar lacks."""

import math
from collections import defaultdict

import numpy as np
from attrs import evolve

from pcfgc.arrays import log_sum_by
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.symbols import Kind, Symbol
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.support.signatures import ANY, WordClasses

UNKNOWN_TAGGER = "unknown"
"""The tagger that puts tokens in the classes that `with_fallback` adds."""

_USUAL_CHANCE = 0.01


def spelling_of(word: str, grammar: Grammar) -> str:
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
    taggers = tuple(dict.fromkeys([*source.reading.taggers, UNKNOWN_TAGGER]))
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
    examples = zip([spelling_of(word, source) for word in words], lhs.tolist(), strict=True)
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
    return evolve(source, origin=evolve(source.written, weights=weights)).extended(terminals, added)
