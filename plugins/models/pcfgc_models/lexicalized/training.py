"""Trains the model, by listing the events that the search meets in the gold trees."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from pcfgc import Tree
from pcfgc.arrays import Floats, Ints, floats, ints
from pcfgc.plugin import Grammar, Training
from pcfgc.treebank import Binarized, binarize
from pcfgc_models.heads import HeadRules
from pcfgc_models.lexicalized.backoff import Estimates, estimate
from pcfgc_models.lexicalized.parsing import EVENTS_A_WAY, lexicon_of
from pcfgc_models.lexicalized.search import (
    CONTENT_TAG,
    FUNCTION_TAG,
    HEADLESS,
    PART,
    WHOLE,
    Job,
    Symbols,
    lexicalize,
)
from pcfgc_models.search import gold_forest
from pcfgc_models.stored import require_no_markovization, with_model

if TYPE_CHECKING:
    from pcfgc_models import Lexicalized

_FEW_WORDS, _FEW_OF_ALL = 30, 0.02  # a tag with no more words than either is a function word's

# By kind of event and length of context. An object's first field only names the context.
_DOUBTS = np.array([[8.0] * 5] * 4 + [[1e9, 8.0, 8.0, 0, 0]])
_FULL_SIZE = 20_000  # words


def train(model: "Lexicalized", trees: Sequence[Tree], training: Training) -> Grammar:
    require_no_markovization(model.name, training)
    heads = HeadRules.choose(model.heads, trees)
    treebank = binarize(trees, heads.head, training.function_tags, splits=True)
    symbols = symbols_of(treebank, heads)
    events = list_events(treebank, symbols)
    keys, values = estimate(
        events, doubts_for(int(treebank.grammar.is_lexical[treebank.rules].sum()))
    )
    training.report(f"{len(events):,} events, {len(keys):,} parameters")
    arrays = {**symbols._asdict(), "keys": keys, "values": values}
    return with_model(treebank.grammar, model.name, model.prune, heads.text, arrays)


def doubts_for(words: int) -> Floats:
    """A few trees are given to be believed: their doubt falls towards plain Witten-Bell's 1."""
    return floats(_DOUBTS * min(words / _FULL_SIZE, 1) ** 0.4)


def symbols_of(treebank: Binarized, heads: HeadRules) -> Symbols:
    grammar, size = treebank.grammar, len(treebank.grammar.symbols)
    uses = np.bincount(treebank.rules, minlength=len(grammar))
    kinds = np.full(size, HEADLESS)
    kinds[grammar.lhs[uses > 0]] = WHOLE
    kinds[treebank.owners != np.arange(size)] = PART
    seen = grammar.is_lexical & (uses > 0)
    tags, words = np.unique(grammar.lhs[seen], return_counts=True)
    is_closed = words <= max(_FEW_WORDS, _FEW_OF_ALL * seen.sum())
    kinds[tags] = np.where(is_closed, FUNCTION_TAG, CONTENT_TAG)
    own, categories = np.flatnonzero(kinds < PART), np.zeros(size, np.int64)
    categories[own] = np.arange(len(own)) + 1
    symbols = [grammar.symbols[symbol] for symbol in own.tolist()]
    labels = ["" if symbol.hidden else symbol.label for symbol in symbols]
    ranks = np.zeros((len(own) + 1, len(own) + 1), np.int64)
    for parent in np.flatnonzero(kinds[own] == WHOLE).tolist():
        wishes = (heads.preference(labels[parent], child) for child in labels)
        ranks[parent + 1, 1:] = [2 * rank + (side < 0) for rank, side in wishes]
    return Symbols(kinds, categories[treebank.owners], ranks)


def list_events(treebank: Binarized, symbols: Symbols) -> Ints:
    trees, cuts = gold_forest(treebank)
    known = Estimates.of(ints([]), np.zeros(0)).listing(EVENTS_A_WAY * len(trees))
    job = Job(known, lexicon_of(treebank.grammar, symbols), symbols)
    lexicalize(job, trees, np.zeros(len(trees)), cuts[1:], False, 0)
    return ints(known.events[: known.count[0]])
