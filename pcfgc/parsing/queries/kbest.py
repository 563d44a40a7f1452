"""Lazy k-best search by deviations (Lawler, 1972), through a forest and any stack of passes.

Expanding the root by the best recipe at every choice gives the best derivation. Any other is its
parent with one more deviation, later than the parent's last: a worse recipe at some choice.
Each derivation takes time linear in its size and adds at most three candidates to a heap. Cycles
need no care of their own.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pcfgc import limits
from pcfgc.arrays import Floats, Ints, offsets_of
from pcfgc.extension.shortcuts import Best
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import Derived
from pcfgc.ir.recipes import CHILD, LEAF, NODE, Ranked
from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.containers import heap_drop, heap_push
from pcfgc.support.diagnostics import LimitError, PluginError

_NO_ROOM = -1
_MALFORMED = -2  # less the level at which it showed
_LARGEST_BATCH = 1024
_PARENT, _CHOICE, _RANK = range(3)  # columns of `candidates`
_CANDIDATES, _HEAP = range(2)  # entries of `sizes`


class _Search(NamedTuple):
    candidates: Buffer
    losses: Buffer
    heap_keys: Buffer
    heap_values: Buffer
    sizes: Buffer


class _Buffers(NamedTuple):
    strings: Buffer  # two rows, which the levels read and write in turn
    stack: Buffer
    deviations: Buffer
    next_slack: Buffer  # for each choice made, what its next recipe would lose


def _rewrite(
    ranked: Ranked, base: int, level: int, length: int, choices: int, deviation: int,
    search: _Search, work: _Buffers,
) -> tuple[int, int, int]:  # fmt: skip
    """Expand one level's string into the next. Strings run backwards: a rule, then its children."""
    strings, stack = work.strings, work.stack
    stack[0] = CHILD if level else NODE
    depth, read, written = 1, 0, 0
    while depth:
        depth -= 1
        part = stack[depth]
        if part == CHILD:
            if read == length:
                return _MALFORMED - level, 0, 0
            part = strings[level & 1, read]
            part = part if part >= LEAF else NODE - part
            read += 1
        if written == len(stack) or choices == len(work.next_slack):
            return _NO_ROOM, 0, 0
        if part >= 0:
            strings[~level & 1, written] = part
            written += 1
            continue
        place, last = ranked.first[base + NODE - part], ranked.first[base + NODE - part + 1]
        if deviation and search.candidates[work.deviations[deviation], _CHOICE] == choices:
            place += search.candidates[work.deviations[deviation], _RANK]
            deviation -= 1
        if place >= last:
            return _MALFORMED - level, 0, 0
        work.next_slack[choices] = ranked.slack[place + 1] if place + 1 < last else math.inf
        choices += 1
        recipe = ranked.recipes[place]
        for index in range(ranked.offsets[recipe], ranked.offsets[recipe + 1]):
            if depth == len(stack):
                return _NO_ROOM, 0, 0
            stack[depth] = ranked.parts[index]
            depth += 1
    return (written if read == length else _MALFORMED - level), choices, deviation


def _expand(
    forest: Ranked, passes: Ranked, bases: Buffer, candidate: int, search: _Search, work: _Buffers
) -> tuple[int, int]:
    """Spell a candidate out. Returns the length of its source string, and its number of choices."""
    deviation = length = choices = 0
    while candidate:
        deviation += 1
        if deviation == len(work.deviations):
            return _NO_ROOM, 0
        work.deviations[deviation] = candidate
        candidate = search.candidates[candidate, _PARENT]
    for level in range(len(bases)):
        length, choices, deviation = _rewrite(
            passes if level else forest,
            bases[level],
            level,
            length,
            choices,
            deviation,
            search,
            work,
        )
        if length < 0:
            break
    return length, choices


def _next_deviation(slack: Buffer, first: int, last: int, floor: float, after: int) -> int:
    """The choice with the least (slack, number) above (floor, after), or -1."""
    chosen, least = -1, math.inf
    for choice in range(first, last):
        if slack[choice] < least and (
            slack[choice] > floor or (slack[choice] == floor and choice > after)
        ):
            chosen, least = choice, slack[choice]
    return chosen


def _propose(search: _Search, parent: int, choice: int, rank: int, slack: float) -> None:
    if choice >= 0 and slack < math.inf:
        row, loss = search.sizes[_CANDIDATES], search.losses[parent] + slack
        search.candidates[row, _PARENT], search.candidates[row, _CHOICE] = parent, choice
        search.candidates[row, _RANK], search.losses[row] = rank, loss
        search.sizes[_CANDIDATES] += 1
        search.sizes[_HEAP] = heap_push(
            search.heap_keys, search.heap_values, search.sizes[_HEAP], loss, row
        )


def _write_out(
    work: _Buffers, levels: int, length: int, strings: Buffer, ends: Buffer, row: int
) -> bool:
    """Append the last level's string, turned forwards, if there is room."""
    if ends[row] + length > len(strings):
        return False
    for index in range(length):
        strings[ends[row] + index] = work.strings[levels & 1, length - 1 - index]
    ends[row + 1] = ends[row] + length
    return True


def _take(
    forest: Ranked, passes: Ranked, bases: Buffer, search: _Search, work: _Buffers,
    strings: Buffer, ends: Buffer, losses: Buffer,
) -> tuple[int, int]:  # fmt: skip
    """Write the next derivations. Returns how many, and 0 or the reason for stopping short."""
    slack, candidates = work.next_slack, search.candidates
    for taken in range(len(losses)):
        if search.sizes[_HEAP] == 0:
            return taken, 0
        own = search.heap_values[0]
        parent, choice = candidates[own, _PARENT], candidates[own, _CHOICE]
        rank = candidates[own, _RANK]
        sibling, sibling_slack, length, choices = -1, 0.0, 0, 0
        for turn in range(0 if rank == 1 else 1, 2):
            length, choices = _expand(forest, passes, bases, own if turn else parent, search, work)
            if length < 0:
                return taken, length
            if turn == 0:
                first = candidates[parent, _CHOICE] + 1
                sibling = _next_deviation(slack, first, choices, slack[choice], choice)
                sibling_slack = slack[sibling]
        if not _write_out(work, len(bases), length, strings, ends, taken):
            return taken, _NO_ROOM
        losses[taken] = search.losses[own]
        search.sizes[_HEAP] = heap_drop(search.heap_keys, search.heap_values, search.sizes[_HEAP])
        _propose(search, parent, choice, rank + 1, slack[choice])
        _propose(search, parent, sibling, 1, sibling_slack)
        later = _next_deviation(slack, choice + 1, choices, -1.0, 0)
        _propose(search, own, later, 1, slack[later])
    return len(losses), 0


def _restore(
    best: Best, passes: Ranked, bases: Buffer, search: _Search, work: _Buffers,
    strings: Buffer, ends: Buffer,
) -> int:  # fmt: skip
    """Take each string through the passes by their best recipes. Returns 0, or why it failed."""
    for sentence in range(len(best.scores)):
        first, last = best.ends[sentence], best.ends[sentence + 1]
        length = last - first
        if length > len(work.stack):
            return _NO_ROOM
        for index in range(length):
            work.strings[1, index] = best.strings[first + index]
        for level in range(1, len(bases) if length else 0):
            length, _, _ = _rewrite(passes, bases[level], level, length, 0, 0, search, work)
            if length < 0:
                return length
        if not _write_out(work, len(bases), length, strings, ends, sentence):
            return _NO_ROOM
    return 0


_TAKE = Kernel(_take, brief=True)
_RESTORE = Kernel(_restore, brief=True, wraps=False)


class Batch(NamedTuple):
    """Derivation d is `strings[ends[d]:ends[d + 1]]`: source rules and leaves, in postfix order."""

    strings: Ints
    ends: Ints
    losses: Floats


class Derivations:
    """Takes the forests of one compiled grammar back to its source."""

    def __init__(self, grammar: Grammar) -> None:
        origins = [
            stage.origin for stage in grammar.stages[::-1] if isinstance(stage.origin, Derived)
        ]
        self._makers = ["the backend", *(f"the pass {origin.made_by}" for origin in origins)]
        self._passes, self._bases = _concatenate([origin.ranking[1] for origin in origins])

    def blame(self, level: int = -1) -> PluginError:
        return PluginError(f"{self._makers[level]} gave recipes that do not spell a derivation")

    def batches(self, forest: Ranked, tokens: int, most: int | None) -> Iterator[Batch]:
        """Up to `most` derivations, best first."""
        wanted = min(most or 16, 64)
        search, size, left = _new_search(3 * wanted + 1), 8 * tokens + 64, most or math.inf
        while left and search.sizes[_HEAP]:
            wanted = int(min(wanted, left, 1 + 2**24 // size))
            if search.sizes[_CANDIDATES] + 3 * wanted > len(search.losses):
                search = _new_search(2 * (len(search.losses) + 3 * wanted), search)
            work = self._buffers(size)
            out = (
                np.empty(size * wanted, np.int64),
                np.zeros(wanted + 1, np.int64),
                np.empty(wanted),
            )
            steps = 4 * size * wanted * len(self._bases)
            taken, status = _TAKE(steps, forest, self._passes, self._bases, search, work, *out)
            if taken:
                yield Batch(out[0][: out[1][taken]].copy(), out[1][: taken + 1], out[2][:taken])
            if status <= _MALFORMED:
                raise self.blame(max(_MALFORMED - status - 1, 0))
            if status == _NO_ROOM:
                if size >= (most_nodes := limits.TREE_NODES + limits.TREE_NODES_A_TOKEN * tokens):
                    raise LimitError(f"a tree is past the limit of {most_nodes:,} nodes")
                size = min(4 * size, most_nodes)
            left, wanted = left - taken, min(2 * wanted, _LARGEST_BATCH)

    def restore(self, best: Best) -> tuple[Ints, Ints] | None:
        """The best source derivations, as in a `Batch`. None if they are huge, or malformed."""
        ends = np.zeros(len(best.ends), np.int64)
        for growth in (4, 32):
            size = growth * int(best.ends[-1]) + 64
            work, strings = self._buffers(size), np.empty(size, np.int64)
            given = (best, self._passes, self._bases, _NO_SEARCH, work, strings, ends)
            if not _RESTORE(size * len(self._bases), *given):
                return strings[: ends[-1]], ends
        return None

    def _buffers(self, size: int) -> _Buffers:
        rows = np.empty((4, size), np.int64)
        return _Buffers(rows[:2], rows[2], rows[3], np.empty(size * len(self._bases)))


def _new_search(size: int, old: _Search | None = None) -> _Search:
    """Room for that many candidates. Candidate 0 is the best derivation."""
    rows = np.zeros((size, 3), np.int64)
    rows[0, _CHOICE] = -1
    new = _Search(rows, np.zeros(size), np.zeros(size), np.zeros(size, np.int64), np.array([1, 1]))
    for target, source in zip(new, old or (), strict=False):
        target[: len(source)] = source
    return new


_NO_SEARCH = _new_search(1)


def _concatenate(levels: list[Ranked]) -> tuple[Ranked, Ints]:
    """All levels in one table, and the number of the first node of each, after the forest's 0."""
    places = offsets_of([len(level.recipes) for level in levels])
    recipes = offsets_of([len(level.offsets) - 1 for level in levels])
    parts = offsets_of([len(level.parts) for level in levels])
    none = np.zeros(0, np.int64)
    table = Ranked(
        np.concatenate(
            [*(level.first[:-1] + places[n] for n, level in enumerate(levels)), places[-1:]]
        ),
        np.concatenate([none, *(level.recipes + recipes[n] for n, level in enumerate(levels))]),
        np.concatenate([np.zeros(0), *(level.slack for level in levels)]),
        np.concatenate(
            [*(level.offsets[:-1] + parts[n] for n, level in enumerate(levels)), parts[-1:]]
        ),
        np.concatenate([none, *(level.parts for level in levels)]),
    )
    return table, np.append(0, offsets_of([len(level.first) - 1 for level in levels])[:-1])
