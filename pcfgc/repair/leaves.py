"""How one sentence's tokens enter the chart: as they are, replaced, or deleted."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints, floats, ints
from pcfgc.forest.lattice import Lattice
from pcfgc.parsing.scanner import Token, words_of
from pcfgc.parsing.weight_bounds import largest
from pcfgc.repair.cover import DELETED, MOST_EDITS, ROOT, Cover
from pcfgc.repair.words import DEAREST_CHANGE, NOTHING, PARADIGM_BONUS, Letters

_TOKENS_AT_ONCE = 32


class Seeds(NamedTuple):
    symbol: Ints
    start: Ints
    width: Ints
    score: Floats


class Leaves:
    """A score is a log weight, less the cost of changed letters, less `edit` for each edit."""

    def __init__(self, cover: Cover, tokens: list[Token], lattice: Lattice) -> None:
        self._cover, self._tokens, self._typed = cover, tokens, words_of(tokens)
        near = list(self._near())
        weights = np.append(lattice.weights, [weight for _, _, _, weight in near])
        # The best repair has at most `most` edits, and one with e edits has at most n + e leaves.
        most = len(tokens) + min(cover.shortest[ROOT], MOST_EDITS)
        swing = cover.swing + largest(weights) + DEAREST_CHANGE
        self.edit = float(2 * swing * (len(tokens) + most + 1))

        places = ints([place for place, _, _, _ in near])
        terminals = np.append(lattice.terminals, ints([terminal for _, terminal, _, _ in near]))
        weights[len(lattice.weights) :] -= self.edit
        arcs, symbols, rule_weights = cover.parents_of(terminals)
        self._arcs = Seeds(
            symbols,
            np.append(lattice.starts, places)[arcs],
            np.append(lattice.ends - lattice.starts, np.ones_like(places))[arcs],
            weights[arcs] + rule_weights,
        )
        self._arc_numbers = arcs - len(lattice.weights)
        self._near_words = [word for _, _, word, _ in near]
        self._pieces = set(self._matching_pieces())

    def seeds(self) -> Iterator[Seeds]:
        cover, length = self._cover, len(self._tokens)
        places, ones = np.arange(length), np.ones(length, np.int64)
        yield self._arcs
        deleted = -self.edit - Letters(self._typed).costs(NOTHING)[:, 0]
        yield Seeds(ones * DELETED, places, ones, deleted)
        symbols, starts = ints(list(self._pieces)).reshape(-1, 2).T
        yield Seeds(symbols, starts, np.ones_like(starts), np.zeros(len(starts)))
        symbols, firsts = np.unique(cover.entries.symbol, return_index=True)
        for low in range(0, length if len(symbols) else 0, _TOKENS_AT_ONCE):
            for place, costs in enumerate(self._costs(low, low + _TOKENS_AT_ONCE), low):
                scores = cover.entries.weight - costs[cover.entries.word]
                best = np.maximum.reduceat(scores, firsts) - self.edit
                yield Seeds(symbols, np.full_like(symbols, place), np.ones_like(symbols), best)

    def best(self, symbol: int, start: int, width: int, score: float) -> tuple[float, str | None]:
        """The best leaf for an item of this score, and the word that it writes, if any."""
        if width == 1 and (symbol, start) in self._pieces:
            return 0.0, None
        found: list[tuple[float, str | None]] = [(-np.inf, None)]
        arcs, entries = self._arcs, self._cover.entries
        if width == 1 or width in arcs.width:
            fits = (arcs.symbol == symbol) & (arcs.start == start) & (arcs.width == width)
            for seed in np.flatnonzero(fits).tolist():
                near = self._arc_numbers[seed]
                found.append((arcs.score[seed], self._near_words[near] if near >= 0 else None))
        low, high = np.searchsorted(entries.symbol, [symbol, symbol + 1])
        if width == 1 and low < high and score < -self.edit / 2:
            words = entries.word[low:high]
            scores = entries.weight[low:high] - self._costs(start, start + 1)[0, words] - self.edit
            found.append((scores.max(), self._cover.texts[words[scores.argmax()]]))
        return max(found, key=lambda leaf: leaf[0])

    def _costs(self, low: int, high: int) -> Floats:
        """Of replacing each of these tokens by each word of the lexicon, other than itself."""
        costs = Letters(self._typed[low:high]).costs(self._cover.letters)
        for row, token in enumerate(self._tokens[low:high]):
            costs[row, self._cover.paradigms.of(self._typed[low + row])] -= PARADIGM_BONUS
            if isinstance(token, str) and token in self._cover.words:
                costs[row, self._cover.words[token]] = np.inf
        return costs

    def _near(self) -> Iterator[tuple[int, int, str, float]]:
        """Replacements made for one token: place, terminal, word, and score but for the edit."""
        known: dict[str, list[tuple[int, str, float]]] = {}
        for place, typed in enumerate(self._typed):
            if typed not in known:
                near = [each for each in self._cover.speller.near(typed) if each.tokens != [typed]]
                words = [each.tokens[0] for each in near]
                scores = floats([each.weight for each in near]) + PARADIGM_BONUS
                scores -= Letters([typed]).costs(Letters(words))[0]
                terminals = [each.terminal for each in near]
                known[typed] = list(zip(terminals, words, scores.tolist(), strict=True))
            yield from ((place, *found) for found in known[typed])

    def _matching_pieces(self) -> Iterator[tuple[int, int]]:
        for place, token in enumerate(self._tokens):
            for key in [(token, False), (token.casefold(), True)] if isinstance(token, str) else ():
                if key in self._cover.pieces:
                    yield self._cover.pieces[key], place
