"""What a model keeps beside its small grammar, and the checks on it: kernels trust their input."""

import math
from typing import Any

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from pcfgc.arrays import Floats, Ints, floats, ints
from pcfgc.plugin import CHART_NEEDS, Grammar, ModelData, PcfgcError, Training

VERSION = 1


def require_no_markovization(kind: str, training: Training) -> None:
    if training.shapes_rules:
        raise PcfgcError(
            f"the {kind} model learns its own contexts, so it takes none of "
            "--horizontal, --vertical, --no-splits and --plain"
        )


def with_model(
    grammar: Grammar, kind: str, prune: float, heads: str, arrays: dict[str, NDArray[Any]]
) -> Grammar:
    settings = {"version": VERSION, "prune": prune, "heads": heads}
    return evolve(grammar, model=ModelData(kind, settings, arrays))


class Stored:
    """Reads a model's data, and raises an error where it does not fit the grammar."""

    def __init__(self, grammar: Grammar) -> None:
        if grammar.model is None:
            raise PcfgcError("this is a grammar, not a model")
        self._model = model = grammar.model
        version, prune = (model.settings.get(name) for name in ("version", "prune"))
        if isinstance(version, int) and version > VERSION:
            raise PcfgcError(
                f"the {model.kind} model is from a newer pcfgc: it has version {version}, and this "
                f"one reads up to version {VERSION}; upgrade, or train it again"
            )
        self.require(version == VERSION, "version")
        self.require(isinstance(prune, int | float) and 0 <= prune < 1, "pruning threshold")
        self.prune = float(prune)  # type: ignore[arg-type]
        is_sound = grammar is grammar.source and len(grammar) > 0 and 0 not in grammar.arity
        is_sound = is_sound and all(getattr(grammar.properties, need) for need in CHART_NEEDS)
        self.require(is_sound and np.isfinite(grammar.weights).all(), "grammar")

    def require(self, condition: object, what: str) -> None:
        if not condition:
            raise PcfgcError(
                f"the {self._model.kind} model is damaged: its {what} is wrong; train it again"
            )

    def whole(self, name: str, shape: tuple[int | None, ...], low: int, high: int) -> Ints:
        """An array of integers from `low` to `high`. None is any size."""
        return ints(self._array(name, "iu", shape, low, high))

    def fractions(self, name: str, size: int) -> Floats:
        """A vector of numbers above 0, and not above 1."""
        return floats(self._array(name, "f", (size,), math.ulp(0.0), 1.0))

    def _array(
        self, name: str, kinds: str, shape: tuple[int | None, ...], low: float, high: float
    ) -> NDArray[Any]:
        array = self._model.arrays.get(name, np.zeros((), bool))
        fits = array.dtype.kind in kinds and array.ndim == len(shape) and array.size > 0
        fits = fits and all(
            size in (None, own) for size, own in zip(shape, array.shape, strict=True)
        )
        self.require(
            fits and low <= array.min().item() and array.max().item() <= high, f"array {name}"
        )
        return array
