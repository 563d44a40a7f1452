"""What a backend parses: a weighted, acyclic lattice of terminals."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from attrs import define

from pcfgc.arrays import Floats, Ints, floats, ints, offsets_of
from pcfgc.kernels.simd import log_add
from pcfgc.trees.tree import Phrase


class Arc(NamedTuple):
    """A terminal between two positions, with a log weight and the text of its leaf."""

    start: int
    end: int
    terminal: int
    weight: float
    text: str


@define(eq=False)
class Lattice:
    """Weighted terminals between positions: a sentence, or many alternative ones at once.

    Paths run from position 0 to `length`. Arcs are in order of their start, then their end.
    """

    length: int
    starts: Ints
    ends: Ints
    terminals: Ints
    weights: Floats
    texts: Sequence[str]

    @classmethod
    def of_tokens(cls, terminals: Sequence[int], texts: Sequence[str]) -> "Lattice":
        """A single path, with a gap wherever the terminal is -1."""
        length, starts, known = len(texts), np.arange(len(texts)), ints(terminals)
        if -1 in terminals:
            is_known = known >= 0
            starts, known = starts[is_known], known[is_known]
            texts = list(compress(texts, is_known.tolist()))
        return cls(length, starts, starts + 1, known, np.zeros(len(starts)), texts)

    @classmethod
    def of_arcs(cls, length: int, arcs: Iterable[Arc]) -> "Lattice":
        """Arcs for the same terminal and positions add up, as repeated rules do."""
        merged: dict[tuple[int, int, int], Arc] = {}
        for arc in arcs:
            if not 0 <= arc.start < arc.end <= length or not arc.weight < np.inf:
                raise ValueError(f"{arc} does not fit a lattice of length {length}")
            if earlier := merged.get(arc[:3]):
                arc = earlier._replace(weight=log_add(earlier.weight, arc.weight))
            if arc.weight > -np.inf:
                merged[arc[:3]] = arc
        columns = list(zip(*sorted(merged.values()), strict=True)) or [()] * 5
        starts, ends, terminals, weights, texts = columns
        leaves = [
            Phrase.of(t, end - start) for start, end, t in zip(starts, ends, texts, strict=True)
        ]
        return cls(length, ints(starts), ints(ends), ints(terminals), floats(weights), leaves)

    @classmethod
    def joined(cls, lattices: Sequence["Lattice"]) -> "Lattice":
        """The lattices end to end."""
        if len(lattices) == 1:
            return lattices[0]
        cuts = offsets_of([lattice.length for lattice in lattices])
        shifts = np.repeat(cuts[:-1], [len(lattice.starts) for lattice in lattices])
        return cls(
            int(cuts[-1]),
            np.concatenate([lattice.starts for lattice in lattices]) + shifts,
            np.concatenate([lattice.ends for lattice in lattices]) + shifts,
            np.concatenate([lattice.terminals for lattice in lattices]),
            np.concatenate([lattice.weights for lattice in lattices]),
            [text for lattice in lattices for text in lattice.texts],
        )

    def gaps(self) -> list[int]:
        """The positions of the tokens that no arc covers."""
        opened, closed = (
            np.bincount(at, minlength=self.length + 1) for at in (self.starts, self.ends)
        )
        return list(np.flatnonzero(np.cumsum(opened - closed)[:-1] == 0).tolist())

    @cached_property
    def arcs(self) -> list[Arc]:
        """Every arc as an object."""
        columns = (self.starts, self.ends, self.terminals, self.weights)
        return list(map(Arc, *(column.tolist() for column in columns), self.texts))
