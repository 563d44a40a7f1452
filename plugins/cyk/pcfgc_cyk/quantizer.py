"""Log weights as int16, so that a vector takes half the cache that float32 would.

Weights are rounded up, so a chart of them bounds every score from above, and `backtrace` finds the
true best derivation among those that come near the bound. Each position is *lifted* until its best
tag weighs 1, which changes no choice and leaves more of the range to the rules above the words.
"""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pcfgc.arrays import Floats, max_by, row_of
from pcfgc.kernels.simd import FAINT, NEVER
from pcfgc_cyk.layout import Arcs, Numbers

if TYPE_CHECKING:
    from pcfgc_cyk.engine import Engine

_USUAL_COST = 4.0
_COARSEST, _FINEST = 2, 10  # bits after the point
_MOST_LIFT = 1e9  # beyond this, float64 itself could be off by a unit


class Quantized(NamedTuple):
    scale: float  # units for a natural logarithm of 1
    weights: Numbers
    arcs: Arcs
    lifts: Floats  # by position: the sum of those before it


class Quantizer:
    def __init__(self, engine: "Engine") -> None:
        word, unit, pair = engine.best_weights
        terminals = engine.grammar.first_child[engine.ids.word]
        self._peaks = max_by(terminals, word, len(engine.grammar.symbols))
        self._peaks[self._peaks == -np.inf] = 0.0
        self._logs = Numbers(word - self._peaks[terminals], unit, pair)
        is_modest = np.abs(self._peaks).max() < _MOST_LIFT
        self._applies = is_modest and all((logs <= 0).all() for logs in self._logs)
        self._by_scale: dict[float, Numbers] = {}
        self._cost = _USUAL_COST  # what a derivation is expected to lose for each token

    def __call__(self, arcs: Arcs, longest: int) -> Quantized | None:
        """None where int16 will not do."""
        bits = min(math.floor(math.log2(-FAINT / (self._cost * (longest + 8)))), _FINEST)
        self._cost = max(0.99 * self._cost, _USUAL_COST)
        if not self._applies or bits < _COARSEST:
            return None
        logs, lifts = arcs.weight + self._peaks[arcs.terminal], np.zeros(len(arcs.first) - 1)
        if arcs.width.max(initial=1) == 1:
            starts = row_of(arcs.first)
            peaks = max_by(starts, logs, len(lifts) - 1)
            peaks[peaks == -np.inf] = 0.0
            logs -= peaks[starts]
            (-peaks).cumsum(out=lifts[1:])
        if not ((logs <= 0).all() and np.abs(lifts).max() < _MOST_LIFT):
            return None
        scale = 2.0**bits
        if scale not in self._by_scale:
            self._by_scale[scale] = Numbers(*(_rounded_up(own * scale) for own in self._logs))
        arcs = arcs._replace(weight=_rounded_up(logs * scale))
        return Quantized(scale, self._by_scale[scale], arcs, lifts)

    def coarsen(self) -> None:
        """After a best derivation that was out of range."""
        self._cost *= 2


def _rounded_up(units: Floats) -> NDArray[np.int16]:
    return np.where(units > -np.inf, np.maximum(np.ceil(units), FAINT), NEVER).astype(np.int16)
