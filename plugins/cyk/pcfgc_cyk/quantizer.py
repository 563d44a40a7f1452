"""Log weights as whole numbers in int16 or float32, of which a vector holds more in less space.

Weights are rounded up, so a chart of them bounds every score from above, and `backtrace` finds the
true best derivation among those that come near the bound. Each position is *lifted* until its best
tag weighs 1, which changes no choice and leaves more of the range to the rules above the words.
"""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pcfgc.arrays import Floats, Ints, max_by, row_of
from pcfgc.kernels.simd import FAINT, NEVER
from pcfgc_cyk.layout import Arcs, Numbers

_LONGEST = 96.0
_MOST_LIFT = 1e7  # beyond this, float64 itself could be off by a unit


class Precision(NamedTuple):
    number: type[np.number[Any]]
    scale: float  # units in a logarithm of 1; with 0, nothing is rounded
    faint: float  # a score this low is only a bound
    never: float

    def rounded_up(self, logs: Floats) -> NDArray[Any]:
        units = np.maximum(np.ceil(logs * self.scale), self.faint)
        return np.where(logs > -np.inf, units, self.never).astype(self.number)


SHORT = Precision(np.int16, 96.0, FAINT, NEVER)
SINGLE = Precision(np.float32, 2.0**14, -(2.0**24), -math.inf)
DOUBLE = Precision(np.float64, 0.0, -math.inf, -math.inf)


class Lifted(NamedTuple):
    logs: Floats  # by arc
    lifts: Floats  # by position: the sum of those before it


class Quantizer:
    """The precisions that a grammar's sentences can have. All give the same answers."""

    def __init__(self, weights: Numbers, terminals: Ints, symbols: int) -> None:
        self._peaks = _peaks(terminals, weights.word, symbols)
        self._logs = weights._replace(word=weights.word - self._peaks[terminals])
        is_modest = np.abs(self._peaks).max() < _MOST_LIFT
        self._applies = is_modest and all((logs <= 0).all() for logs in self._logs)
        self._weights: dict[Precision, Numbers] = {}
        self._longest = {SHORT: _LONGEST, SINGLE: _LONGEST}

    def weights(self, precision: Precision) -> Numbers:
        if precision not in self._weights:
            self._weights[precision] = Numbers(*map(precision.rounded_up, self._logs))
        return self._weights[precision]

    def lifted(self, arcs: Arcs) -> Lifted | None:
        """None if a weight stays above 1, as then a part could be lighter than the whole."""
        if not self._applies:
            return None
        logs, lifts = arcs.weight + self._peaks[arcs.terminal], np.zeros(len(arcs.first) - 1)
        if arcs.width.max(initial=1) == 1:
            starts = row_of(arcs.first)
            peaks = _peaks(starts, logs, len(lifts) - 1)
            logs -= peaks[starts]
            (-peaks).cumsum(out=lifts[1:])
        is_safe = (logs <= 0).all() and np.abs(lifts).max() < _MOST_LIFT
        return Lifted(logs, lifts) if is_safe else None

    def first_run(self, lengths: list[int]) -> tuple[Precision, int]:
        """The roughest that is likely to do for the first sentence, and for how many in a row."""
        short, single = self._longest.values()
        kinds = (
            SHORT if size <= short else SINGLE if size <= single else DOUBLE for size in lengths
        )
        precision, run = next(itertools.groupby(kinds))
        return precision, len(list(run))

    def note_parsed(self, sentences: int) -> None:
        for precision, longest in self._longest.items():
            self._longest[precision] = min(longest + sentences / 10, _LONGEST)

    def note_failure(self, precision: Precision) -> Precision:
        """Long sentences fail first, from ties or a lack of range. Returns the next to try."""
        self._longest[precision] *= 0.7
        return SINGLE if precision is SHORT else DOUBLE


def _peaks(keys: Ints, logs: Floats, size: int) -> Floats:
    peaks = max_by(keys, logs, size)
    return np.where(peaks > -np.inf, peaks, 0.0)
