"""Boundary outside estimates (Caraballo and Charniak, 1998), worked out from the grammar alone.

A symbol's estimate is the weight of all its contexts. For a right child, that is multiplied by the
probabilities of the words on either side; for a rule, by the probability that its right child
begins with the next word. Words stand for their tags, which are grouped by label into *classes*.
"""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pcfgc.arrays import Floats, Ints, ints, sum_by
from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.simd import (
    LANES,
    SINGLE_LANES,
    SINGLES,
    lanes_add,
    lanes_max,
    lanes_multiply,
    load,
    splat,
    store,
)
from pcfgc.plugin import Grammar
from pcfgc_cyk.layout import Arcs, Tables

if TYPE_CHECKING:
    from pcfgc_cyk.engine import Engine

_MOST_CLASSES = 63
_EDGE = 0  # the class of the sentence's two ends
_ROUNDS = 12
_LEAST_PROBABILITY = 1e-9
_NEVER = 1e-300
_HUGE = 1e30  # sums of logarithms below this stay within float32

FIRST, AFTER, BEFORE = range(3)
"""A class may be a symbol's first, or stand just after it, or just before."""


class Estimates(NamedTuple):
    """All are logarithms."""

    outside: Buffer  # by symbol
    through: Buffer  # by binary rule: its weight times its parent's estimate
    pair_right: Buffer  # by binary rule
    word_class: Buffer  # by lexical rule
    word_logprob: Buffer  # by lexical rule: that of the word, given the class
    stride: int  # the inner symbols, in whole vectors
    by_class: Buffer  # by class, FIRST, AFTER or BEFORE, and inner symbol: the class's probability


_NO_LOGS, _NO_INDICES = np.zeros(0, np.float32), np.zeros(0, np.uint32)
NO_ESTIMATES = Estimates(_NO_LOGS, _NO_LOGS, _NO_INDICES, _NO_INDICES, np.zeros(0), 0, _NO_LOGS)


def as_singles(logs: Floats) -> NDArray[np.float32]:
    return logs.clip(-_HUGE, _HUGE).astype(np.float32)


def estimate(engine: "Engine") -> Estimates:
    grammar, tables, ids = engine.grammar, engine.tables, engine.ids
    outside, uses = _contexts(grammar)
    rights = ints(tables.awaited[tables.pair_hook])
    classes = _classes(grammar, ids.word, uses[ids.word])
    probabilities = np.stack(_neighbours(engine, uses, rights, classes))[:, : tables.inner]
    stride = -(-tables.inner // SINGLE_LANES) * SINGLE_LANES
    by_class = np.zeros((probabilities.shape[2], 3, stride), np.float32)
    by_class[:, :, : tables.inner] = np.log(probabilities.transpose(2, 0, 1) + _LEAST_PROBABILITY)
    return Estimates(
        as_singles(outside[engine.view.symbols]),
        as_singles(outside[grammar.lhs[ids.pair]] + engine.log_weights.pair),
        rights.astype(np.uint32),
        classes.astype(np.uint32),
        _word_logprobs(grammar.first_child[ids.word], classes, uses[ids.word] + _NEVER),
        stride,
        by_class.ravel(),
    )


def _neighbours(engine: "Engine", uses: Floats, rights: Ints, classes: Ints) -> list[Floats]:
    """FIRST, AFTER and BEFORE: for each symbol and class, a probability."""
    grammar, ids, view, size = engine.grammar, engine.ids, engine.view, engine.view.size
    visits = sum_by(grammar.lhs, uses, len(grammar.symbols))[engine.view.symbols] + _NEVER
    width = (int(classes.max(initial=0)) // LANES + 1) * LANES

    def inherit(heirs: Ints, donors: Ints, rules: Ints, table: Floats, rounds: int) -> Floats:
        """What symbols take from others through these rules, in up to that many steps."""
        shares, taken = uses[rules] / visits[heirs], np.zeros(table.size)
        for _ in range(rounds):
            given, taken = table.ravel() + taken, np.zeros(table.size)
            _SPREAD(len(heirs) * width, heirs, donors, shares, width // LANES, given, taken)
        return taken.reshape(size, width)

    tags, lefts = view.parent[ids.word], ints(engine.tables.pair_left)
    own = sum_by(tags * width + classes, uses[ids.word] / visits[tags], size * width)
    own, edge = own.reshape(size, width), np.zeros((size, width))
    edge[engine.view.start, _EDGE] = 1 / max(visits[engine.view.start], 1)
    rules, only = np.append(ids.pair, ids.unit), view.left[ids.unit]
    parents, firsts, lasts = view.parent[rules], np.append(lefts, only), np.append(rights, only)
    first = own + inherit(parents, firsts, rules, own, _ROUNDS)
    last = own + inherit(parents, lasts, rules, own, _ROUNDS)
    after = edge + inherit(lefts, rights, ids.pair, first, 1)
    before = edge + inherit(rights, lefts, ids.pair, last, 1)
    after += inherit(lasts, parents, rules, after, _ROUNDS)
    before += inherit(firsts, parents, rules, before, _ROUNDS)
    return [first, after, before]


def _word_logprobs(words: Ints, classes: Ints, uses: Floats) -> Floats:
    """One rule for each word and class carries the probability of them all; the rest have -inf."""
    keys = words * (_MOST_CLASSES + 1) + classes
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    logs, totals = np.full(len(words), -np.inf), sum_by(classes, uses, _MOST_CLASSES + 1)
    logs[firsts] = np.log(sum_by(groups, uses, len(firsts))) - np.log(totals[classes[firsts]])
    return logs


def _contexts(grammar: Grammar) -> tuple[Floats, Floats]:
    """The log weight of all of each symbol's contexts, and each rule's mean number of uses.

    Where those are infinite, they are 0.
    """
    facts, size = grammar.analysis, len(grammar.symbols)
    if not np.isfinite(facts.mass[grammar.start]):
        return np.zeros(size), np.zeros(len(grammar))
    uses = facts.graph.flow(grammar.weights, facts.mass, np.eye(1, size, grammar.start)[0])
    with np.errstate(all="ignore"):
        outside = np.log(sum_by(grammar.lhs, uses, size)) - facts.mass
    outside = np.nan_to_num(outside, nan=0.0, posinf=0.0, neginf=-750.0)
    return outside, uses if np.isfinite(uses).all() else np.zeros(len(grammar))


def _classes(grammar: Grammar, rules: Ints, uses: Floats) -> Ints:
    """For each lexical rule, from 1. The rarest labels share the last class."""
    tags, own = np.unique(grammar.lhs[rules], return_inverse=True)
    numbers: dict[str, int] = {}
    labels = [numbers.setdefault(grammar.symbols[tag].label, len(numbers)) for tag in tags.tolist()]
    own = np.array(labels, np.int64)[own]
    ranks = np.argsort(np.argsort(-sum_by(own, uses, len(numbers)), kind="stable"))
    return np.minimum(ranks + 1, _MOST_CLASSES)[own]


def _spread(
    heirs: Buffer, donors: Buffer, shares: Buffer, row: int, given: Buffer, taken: Buffer
) -> None:
    for use in range(len(heirs)):
        for slot in range(row):
            share = lanes_multiply(load(given, donors[use] * row + slot), splat(shares[use]))
            place = heirs[use] * row + slot
            store(taken, place, lanes_add(load(taken, place), share))


_SPREAD = Kernel(_spread)


def weigh_words(
    tables: Tables, estimates: Estimates, arcs: Arcs, length: int, context: Buffer
) -> None:
    """Fill `context`, which is like `by_class`, but for the words at each position."""
    row = estimates.stride // LANES
    for slot in range((length + 1) * 3 * row):
        store(context, slot, splat(-1e30))
    _mix(estimates, context, 0, _EDGE, BEFORE, BEFORE + 1, 0.0)
    _mix(estimates, context, length, _EDGE, FIRST, AFTER + 1, 0.0)
    for start in range(length):
        for arc in range(arcs.first[start], arcs.first[start + 1]):
            terminal, end = arcs.terminal[arc], start + arcs.width[arc]
            for rule in range(tables.word_first[terminal], tables.word_first[terminal + 1]):
                kind = estimates.word_class[rule]
                probability = estimates.word_logprob[rule] + arcs.weight[arc]
                if probability > -math.inf:
                    _mix(estimates, context, start, kind, FIRST, AFTER + 1, probability)
                    _mix(estimates, context, end, kind, BEFORE, BEFORE + 1, probability)


def _mix(
    estimates: Estimates,
    context: Buffer,
    position: int,
    kind: int,
    first: int,
    last: int,
    log: float,
) -> None:
    row = estimates.stride // LANES
    for slot in range(first * row, last * row):
        own = lanes_add(load(estimates.by_class, kind * 3 * row + slot), splat(log))
        place = position * 3 * row + slot
        store(context, place, lanes_max(load(context, place), own))


WEIGH_WORDS = Kernel(weigh_words, **SINGLES)
