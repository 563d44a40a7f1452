"""What may come next, and how likely each is."""

import math
from collections.abc import Callable, ItemsView, Iterator, Mapping, Sequence, ValuesView
from typing import Any, TypeAlias

import numpy as np

from pcfgc.arrays import Floats, distinct
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.symbols import Kind
from pcfgc.lm.vocabulary import END, Placeholder, text_of
from pcfgc.support.files import composed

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
    """The probability of each entry that can come next, likeliest first. Any other has 0.

    `logprobs` has the same as natural logarithms, for all of `vocabulary`. Listed, each entry is
    one terminal, so they sum to 1. Looked up, a token has the probability that feeding it
    implies: that of all the words, patterns and classes that read it.
    """

    def __init__(
        self, vocabulary: Vocabulary, logprobs: Floats,
        token_logprob: Callable[[str], float] | None = None,
    ) -> None:  # fmt: skip
        self.vocabulary = vocabulary
        self.logprobs = logprobs
        self._token_logprob = token_logprob

    def logprob(self, entry: Entry) -> float:
        if self._token_logprob and isinstance(entry, str):
            return self._token_logprob(entry)
        place = self.vocabulary.places.get(composed(entry) if isinstance(entry, str) else entry)
        return -math.inf if place is None else float(self.logprobs[place])

    def items(self) -> ItemsView[Entry, float]:
        return dict(self.most_likely()).items()

    def values(self) -> ValuesView[float]:
        return dict(self.most_likely()).values()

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
        shown = [f"{entry!r}: {p:.4g}" for entry, p in self.most_likely(_MOST_SHOWN)]
        return "{" + ", ".join(shown + ["..."] * (len(self) > _MOST_SHOWN)) + "}"
