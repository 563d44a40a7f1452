"""The best repair of one sentence: fill the chart of the covering grammar, and read it back."""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints, ints, offsets_of
from pcfgc.forest.lattice import Lattice
from pcfgc.kernels.simd import LANES, empty_vectors
from pcfgc.parsing.scanner import Token
from pcfgc.repair.cover import DELETED, EMPTY, MOST_EDITS, ROOT, Cover
from pcfgc.repair.cyk import FILL_WIDTH
from pcfgc.repair.leaves import Leaves
from pcfgc.support.diagnostics import LimitError

MOST_STEPS = 2 * 10**9
MOST_BYTES = 2 * 2**30


class Slot(NamedTuple):
    """A token of the repaired sentence, and the place of the one that it keeps or replaces."""

    token: Token
    origin: int | None


def require_room(cover: Cover, length: int, memory_limit: int) -> None:
    def is_too_long(tokens: int) -> bool:
        size = cover.size * 8 * tokens * (tokens + LANES) / 2
        return _steps(cover, tokens) > MOST_STEPS or size > min(memory_limit, MOST_BYTES)

    if is_too_long(length):
        longest = bisect_right(range(length), False, key=is_too_long) - 1
        raise LimitError(
            f"{length:,} tokens are past the limit of {longest:,} for a repair with this grammar"
        )


def _steps(cover: Cover, length: int) -> float:
    """About how many vector operations a sentence takes."""
    each = len(cover.pairs.parent) * length / 3 + 3 * len(cover.steps.parent) + 2 * cover.size
    return each * length * (length + 1.5 * LANES) / (2 * LANES)


class Search:
    def __init__(self, cover: Cover, tokens: list[Token], lattice: Lattice) -> None:
        self._cover, self._tokens = cover, tokens
        self._leaves = Leaves(cover, tokens, lattice)
        self._inserted = cover.inserted - self._leaves.edit * cover.shortest
        blocks = np.append(0, (np.arange(len(tokens), 0, -1) + LANES - 1) // LANES)
        self._strides, self._rows = blocks * LANES, offsets_of(blocks * cover.size)
        self._scores = empty_vectors(int(self._rows[-1]) + 1)
        self._fill()

    def best(self) -> list[Slot] | None:
        """None if no sentence can be written with the words at hand."""
        cover, length = self._cover, len(self._tokens)
        score = self._score(ROOT, 0, length)
        if score < -self._leaves.edit * (MOST_EDITS + 0.5):
            if score == -np.inf and cover.shortest[ROOT] == np.inf:
                return None
            raise LimitError(f"a repair would be past the limit of {MOST_EDITS:,} edits")
        slots, pending = [], [(ROOT, 0, length)]
        while pending:
            symbol, start, width = pending.pop()
            if symbol in (EMPTY, DELETED):
                continue
            if width:
                way, rule, split = self._best_rule(symbol, start, width)
                leaf, word = self._leaves.best(
                    symbol, start, width, self._score(symbol, start, width)
                )
                if leaf >= way:
                    places = range(start, start + width)
                    slots += [Slot(word or self._tokens[place], place) for place in places]
                    continue
            elif (rule := cover.inserted_by[symbol]) < 0:
                slots.append(Slot(cover.texts[cover.entries.word[~rule]], None))
                continue
            else:
                split = 0
            pending.append((cover.rules.right[rule], start + split, width - split))
            pending.append((cover.rules.left[rule], start, split))
        return slots

    def _fill(self) -> None:
        cover, scores, length = self._cover, self._scores, len(self._tokens)
        scores[:] = -np.inf
        for symbols, starts, widths, seeds in self._leaves.seeds():
            np.maximum.at(scores, self._places(symbols, starts, widths), seeds)
        steps = cover.steps._replace(
            weight=cover.steps.weight - self._leaves.edit * cover.steps.edits
        )
        wide_pairs = int((cover.pairs.left != DELETED).sum())
        order, changed = np.argsort(cover.shortest, kind="stable"), np.empty(cover.size, np.uint8)
        work = 2 * LANES * _steps(cover, length)
        for width in range(1, length + 1):  # a call each, so that Ctrl-C is heard
            FILL_WIDTH(
                work, cover.pairs, wide_pairs, steps, order, scores, self._rows, changed, width
            )

    def _places(self, symbols: Ints, starts: Ints, widths: Ints) -> Ints:
        return ints(self._rows[widths] * LANES + symbols * self._strides[widths] + starts)

    def _score(self, symbol: int, start: int, width: int) -> float:
        return float(self._lookup(*np.array([[symbol], [start], [width]]))[0])

    def _lookup(self, symbols: Ints, starts: Ints, widths: Ints) -> Floats:
        scores = self._scores[self._places(symbols, starts * (widths > 0), widths)]
        return np.where(widths > 0, scores, self._inserted[symbols])

    def _best_rule(self, symbol: int, start: int, width: int) -> tuple[float, int, int]:
        """The score, rule and split of the best way to build an item from two others."""
        cover = self._cover
        own = cover.rules_by_parent[cover.rules_first[symbol] : cover.rules_first[symbol + 1]]
        rules, splits = cover.rules.at(own[:, None]), np.arange(width + 1)
        scores = self._lookup(rules.left, np.full_like(splits, start), splits) + rules.weight
        scores += self._lookup(rules.right, start + splits, width - splits)
        rule, split = divmod(int(scores.argmax()), width + 1)
        return scores[rule, split], own[rule], split
