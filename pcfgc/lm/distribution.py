"""What may come next, and how likely each is."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from pcfgc.arrays import Floats, distinct
from pcfgc.grammar import Grammar
from pcfgc.lm.vocabulary import END, Placeholder, text_of
from pcfgc.symbols import Kind

Entry: TypeAlias = str | Placeholder

_MOST_SHOWN = 8
_LOG_2 = math.log(2)


def in_bits(logprob: float) -> float:
    """Surprisal. That of a certain token is 0, not a rounding error on either side of it."""
    return 0.0 if -1e-15 < logprob < 1e-9 else -logprob / _LOG_2


class Vocabulary(Sequence[Entry]):
    """A trim grammar's terminals, and `END`."""

    def __init__(self, grammar: Grammar) -> None:
        self.terminals = distinct(grammar.first_child[grammar.is_lexical])
        symbols = [grammar.symbols[terminal] for terminal in self.terminals.tolist()]
        self._entries = [
            s.name if s.kind == Kind.WORD else Placeholder(text_of(s)) for s in symbols
        ]
        self._entries.append(END)
        self.places = {entry: place for place, entry in enumerate(self._entries)}

    def __getitem__(self, place: Any) -> Any:
        return self._entries[place]

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return repr(self._entries)


class Distribution(Mapping[Entry, float]):
    """The chance of each entry that can come next, likeliest first. Any other has chance 0.

    `logprobs` has the same as natural logarithms, for all of `vocabulary`.
    """

    def __init__(self, vocabulary: Vocabulary, logprobs: Floats) -> None:
        self.vocabulary = vocabulary
        self.logprobs = logprobs

    def logprob(self, entry: Entry) -> float:
        place = self.vocabulary.places.get(entry)
        return -math.inf if place is None else float(self.logprobs[place])

    def most_likely(self, count: int | None = None) -> list[tuple[Entry, float]]:
        places = np.flatnonzero(self.logprobs > -np.inf)
        places = places[np.argsort(-self.logprobs[places], kind="stable")[:count]]
        return [(self.vocabulary[p], math.exp(self.logprobs[p])) for p in places.tolist()]

    def __getitem__(self, entry: Entry) -> float:
        return math.exp(self.logprob(entry))

    def __contains__(self, entry: Any) -> bool:
        return self.logprob(entry) > -math.inf

    def __iter__(self) -> Iterator[Entry]:
        return (entry for entry, _ in self.most_likely())

    def __len__(self) -> int:
        return int(np.count_nonzero(self.logprobs > -np.inf))

    def __repr__(self) -> str:
        shown = [f"{entry!r}: {chance:.4g}" for entry, chance in self.most_likely(_MOST_SHOWN)]
        return "{" + ", ".join(shown + ["..."] * (len(self) > _MOST_SHOWN)) + "}"
