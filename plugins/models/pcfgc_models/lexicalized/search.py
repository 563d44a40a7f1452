"""Splits each node of a pruned forest by its head word, and weighs the ways (Collins, 1999).

A way costs the product of its children's numbers of states. Unpruned, that is O(n^5) in all.
"""

import math
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints, group_by
from pcfgc.kernels import Buffer, Kernel
from pcfgc_models.lexicalized.backoff import NONE, Estimates
from pcfgc_models.lexicalized.events import (
    ABOVE,
    LEFT,
    RIGHT,
    STOP,
    Lexicon,
    Phrase,
    dependent_chance,
    head_child_chance,
    label_chance,
    object_chance,
)
from pcfgc_models.search import NOTHING, Pruned, require_room

# What a symbol is.
FUNCTION_TAG, CONTENT_TAG, WHOLE, PART, HEADLESS = range(5)

# The columns of a state. A part of a phrase has the last modifier and its side; a function word
# with one phrase beside it has that phrase's head as its object.
_NODE, _HEAD, _HEAD_CHILD, _SIDE, _PREVIOUS, _OBJECT, _COLUMNS = range(7)


class Symbols(NamedTuple):
    """By symbol of the small grammar."""

    kinds: Buffer
    categories: Buffer  # for a part, its phrase's
    ranks: Buffer  # by category of parent and child: see `_outranks`


class _Coarse(NamedTuple):
    symbols: Buffer
    first: Buffer
    rules: Buffer
    left: Buffer
    right: Buffer
    weights: Buffer
    cuts: Buffer  # a root stands before each


class _Fine(NamedTuple):
    """Coarse node v has the states `first[v]` to `first[v + 1]`."""

    first: Buffer
    states: Buffer
    object_chances: Buffer
    ways: Buffer  # rows of parent, left, right and coarse way
    weights: Buffer
    sizes: Buffer  # how many states and ways there are
    closed: Buffer  # room for a number for each state


class Job(NamedTuple):
    known: Estimates
    lexicon: Lexicon
    symbols: Symbols


def lexicalize(
    job: Job, pruned: Pruned, weights: Floats, cuts: Ints, strict: bool, limit: int
) -> tuple[Pruned, Floats, Ints]:
    """The forest of head words, and for each way its log weight and its coarse way.

    `weights` are the small grammar's. If `strict`, only the head rules'
    choice can be a head, so that a tree has one derivation.
    """
    graph = pruned.first, pruned.rules, pruned.left, pruned.right
    coarse, room = _Coarse(pruned.items[:, 0].copy(), *graph, weights, cuts), len(pruned) + 1
    room *= 1 if len(job.known.gains) else 16
    while True:
        states, ways = np.empty((room + 1, _COLUMNS), np.int64), np.empty((room, 4), np.int64)
        numbers, first = np.empty((3, room + 1)), np.ones(len(pruned.items) + 1, np.int64)
        fine = _Fine(first, states, numbers[0], ways, numbers[1], np.array([1, 0]), numbers[2])
        first[NOTHING] = states[NOTHING] = 0
        if _LEXICALIZE(100 * room, job, coarse, fine, strict):
            break
        require_room(room := 4 * room, limit)
    size, count = fine.sizes.tolist()
    first, order = group_by(ways[:count, 0], size)
    left, right, old = (ways[order, column] for column in (1, 2, 3))
    items = pruned.items[states[:size, _NODE]]
    forest = Pruned(items, first, pruned.rules[old], left, right, pruned.arcs[old])
    return forest, numbers[1, order], old


def _lexicalize(job: Job, coarse: _Coarse, fine: _Fine, strict: bool) -> bool:
    """Returns whether there was room."""
    kinds, tree = job.symbols.kinds, 0
    for node in range(1, len(coarse.symbols)):
        is_root = node + 1 == coarse.cuts[tree]
        tree += is_root
        for way in range(coarse.first[node], coarse.first[node + 1]):
            left, right = coarse.left[way], coarse.right[way]
            pairs = (fine.first[left + 1] - fine.first[left]) * (
                fine.first[right + 1] - fine.first[right]
            )
            if fine.sizes[1] + pairs > len(fine.ways):
                return False
            if left == NOTHING:
                state = (node, coarse.rules[way], STOP, RIGHT, STOP, NONE)
                _add(fine, state, 0.0, NOTHING, NOTHING, way, coarse.weights[way])
            elif kinds[coarse.symbols[node]] == HEADLESS or kinds[coarse.symbols[left]] == HEADLESS:
                _join_pieces(job, coarse, fine, node, way)
            else:
                _grow(job, coarse, fine, node, way, is_root, strict)
        fine.first[node + 1] = fine.sizes[0]
    return True


def _grow(
    job: Job, coarse: _Coarse, fine: _Fine, node: int, way: int, is_root: bool, strict: bool
) -> None:
    """Begins a phrase with its head child, adds a modifier to it, ends it; or several of those."""
    known, lexicon, (kinds, categories, ranks) = job
    states, inner, outer, side = fine.states, coarse.left[way], coarse.right[way], RIGHT
    category, is_whole = categories[coarse.symbols[node]], kinds[coarse.symbols[node]] == WHOLE
    if outer != NOTHING and kinds[coarse.symbols[inner]] != PART:
        first, second = categories[coarse.symbols[inner]], categories[coarse.symbols[outer]]
        if kinds[coarse.symbols[outer]] == PART or _outranks(ranks, category, second, first, RIGHT):
            inner, outer, side = outer, inner, LEFT
    kind, modifier = kinds[coarse.symbols[inner]], categories[coarse.symbols[outer]]
    has_object = is_whole and kind == FUNCTION_TAG and outer != NOTHING
    has_object = has_object and kinds[coarse.symbols[outer]] == WHOLE
    for other in range(fine.first[outer], fine.first[outer + 1]):
        fine.closed[other] = _close(job, fine, modifier, other, 3 * category + side)

    for own in range(fine.first[inner], fine.first[inner + 1]):
        head, child = states[own, _HEAD], states[own, _HEAD_CHILD]
        phrase, shared = (
            Phrase(category, head, child, states[own, _SIDE], states[own, _PREVIOUS]),
            1.0,
        )
        if kind != PART:
            child = categories[coarse.symbols[inner]]
            phrase = Phrase(category, head, child, RIGHT, STOP)
            shared = _close(job, fine, child, own, 3 * category + ABOVE)
        elif strict and _outranks(ranks, category, modifier, child, side):
            continue
        if side != phrase.side:
            shared *= label_chance(known, lexicon, phrase, STOP)
            phrase = Phrase(category, head, child, LEFT, STOP)
        if outer != NOTHING:
            shared *= label_chance(known, lexicon, phrase, modifier)
        state = (node, head, child, side, STOP if outer == NOTHING else modifier, NONE)
        if is_whole:
            shared *= _stop(job, Phrase(category, head, child, side, state[_PREVIOUS]))
            state = (node, head, child, RIGHT, STOP, NONE)
        if is_root:
            shared *= _alone(job, category, head, child)
            state = (node, NONE, STOP, RIGHT, STOP, NONE)
        if outer == NOTHING:
            _add(fine, state, 0.0, own, NOTHING, way, math.log(shared))
            continue
        for other in range(fine.first[outer], fine.first[outer + 1]):
            dependent, inside = states[other, _HEAD], states[other, _OBJECT]
            base = dependent_chance(known, lexicon, phrase, modifier, dependent)
            # The word's rule is in the weight of its own node already.
            weight = shared * fine.closed[other] * base / lexicon.chances[dependent]
            if inside != NONE:
                before = fine.object_chances[other]
                weight *= object_chance(known, lexicon, head, dependent, inside, before) / before
            if has_object and not is_root:
                state = (node, head, child, RIGHT, STOP, dependent)
            else:
                base = 0.0
            left, right = (own, other) if side == RIGHT else (other, own)
            _add(fine, state, base, left, right, way, math.log(weight))


def _join_pieces(job: Job, coarse: _Coarse, fine: _Fine, node: int, way: int) -> None:
    """The rules for a sentence that nothing else fits keep their weights."""
    left, right = coarse.left[way], coarse.right[way]
    state, category = (
        (node, NONE, STOP, RIGHT, STOP, NONE),
        job.symbols.categories[coarse.symbols[left]],
    )
    for own in range(fine.first[left], fine.first[left + 1]):
        weight, head = coarse.weights[way], fine.states[own, _HEAD]
        if head != NONE and fine.states[own, _HEAD_CHILD] != STOP:
            weight += math.log(_alone(job, category, head, fine.states[own, _HEAD_CHILD]))
        for other in range(fine.first[right], fine.first[right + 1]):
            _add(fine, state, 0.0, own, other, way, weight)


def _outranks(ranks: Buffer, parent: int, modifier: int, head: int, side: int) -> bool:
    """Whether the head rules prefer the modifier. Of equal odd ranks, the rightmost wins."""
    own, other = ranks[parent, modifier], ranks[parent, head]
    return own < other or (own == other and own % 2 != side)  # type: ignore[no-any-return]


def _close(job: Job, fine: _Fine, category: int, state: int, place: int) -> float:
    """A phrase's head child depends on its parent, so is paid for as the parent takes it."""
    child = fine.states[state, _HEAD_CHILD]
    if child == STOP:
        return 1.0
    return head_child_chance(
        job.known, job.lexicon, category, fine.states[state, _HEAD], child, place
    )


def _stop(job: Job, phrase: Phrase) -> float:
    found = label_chance(job.known, job.lexicon, phrase, STOP)
    if phrase.side == RIGHT:
        turned = Phrase(phrase.category, phrase.head, phrase.head_child, LEFT, STOP)
        found *= label_chance(job.known, job.lexicon, turned, STOP)
    return found


def _alone(job: Job, category: int, head: int, child: int) -> float:
    """The head and the head child of a phrase that has no parent."""
    known, lexicon, _ = job
    found = dependent_chance(known, lexicon, Phrase(STOP, NONE, STOP, RIGHT, STOP), category, head)
    found *= head_child_chance(known, lexicon, category, head, child, 3 * STOP + RIGHT)
    return found / lexicon.chances[head]  # type: ignore[no-any-return]


def _add(
    fine: _Fine, state: tuple[int, int, int, int, int, int], object_chance: float,
    left: int, right: int, way: int, weight: float,
) -> None:  # fmt: skip
    states, parent = fine.states, fine.first[state[_NODE]]
    while parent < fine.sizes[0] and not (
        states[parent, _HEAD] == state[_HEAD]
        and states[parent, _HEAD_CHILD] == state[_HEAD_CHILD]
        and states[parent, _PREVIOUS] == state[_PREVIOUS]
        and states[parent, _OBJECT] == state[_OBJECT]
        and fine.object_chances[parent] == object_chance
    ):
        parent += 1
    if parent == fine.sizes[0]:
        for column in range(_COLUMNS):
            states[parent, column] = state[column]
        fine.object_chances[parent], fine.sizes[0] = object_chance, parent + 1
    row = fine.sizes[1]
    fine.ways[row, 0], fine.ways[row, 1], fine.ways[row, 2], fine.ways[row, 3] = (
        parent,
        left,
        right,
        way,
    )
    fine.weights[row], fine.sizes[1] = weight, row + 1


_LEXICALIZE = Kernel(_lexicalize)
