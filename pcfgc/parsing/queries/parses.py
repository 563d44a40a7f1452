"""From a backend's derivations to trees in the source grammar."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pcfgc.arrays import Ints
from pcfgc.extension.shortcuts import Best
from pcfgc.forest.lattice import Lattice
from pcfgc.forest.packed import Forest
from pcfgc.ir.recipes import LEAF
from pcfgc.support.bulk import records
from pcfgc.trees.places import Extent, TypedText
from pcfgc.trees.tree import Tree

if TYPE_CHECKING:
    from pcfgc.parsing.engine import Engine


class Parse(NamedTuple):
    """One derivation in the source grammar, and the natural logarithm of its weight."""

    tree: Tree
    logprob: float
    derivation: Ints
    """Postfix order: numbers of source rules, and `LEAF + arc` for each leaf."""

    @property
    def rules(self) -> list[int]:
        """The numbers of the source rules used, children first."""
        return list(self.derivation[self.derivation < LEAF].tolist())

    def __repr__(self) -> str:
        return f"Parse({self.tree}, logprob={self.logprob})"

    def _repr_html_(self) -> str | None:
        picture = self.tree._repr_svg_()
        return picture and f"<div>{picture}<p>logprob {self.logprob:z.6f}</p></div>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Parse) and self[:2] == other[:2] and self.rules == other.rules

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self[:2])


def arc_extents(
    lattice: Lattice, sentences: Sequence[TypedText], cuts: Ints | None = None
) -> Callable[[int], Extent]:
    """Where each arc stands in its sentence. Several lie end to end, between the `cuts`."""
    starts, ends, terminals = lattice.starts, lattice.ends, lattice.terminals

    def extent_of(arc: int) -> Extent:
        start, sentence, first = starts.item(arc), 0, 0
        if cuts is not None and len(sentences) > 1:
            first = cuts.item(sentence := bisect_right(cuts, start) - 1)
        return sentences[sentence].extent(
            start - first, ends.item(arc) - first, terminals.item(arc)
        )

    return extent_of


def ranked_parses(
    engine: "Engine", forest: Forest, k: int | None, typed: TypedText
) -> Iterator[Parse]:
    """Up to k of a forest's derivations, best first."""
    lattice, (best, ranked) = forest.lattice, forest.ranked()
    if best == -math.inf:
        return
    best += engine.compiled.scale
    extent_of = arc_extents(lattice, [typed])
    for strings, ends, losses in engine.derivations.batches(ranked, lattice.length, k):
        try:
            trees = engine.tree_maker.trees(
                strings, ends, lattice.terminals, lattice.texts, extent_of
            )
        except ValueError:
            raise engine.derivations.blame() from None
        bounds = ends.tolist()
        for tree, loss, low, high in zip(trees, losses.tolist(), bounds, bounds[1:], strict=False):
            yield Parse(tree, best - loss, strings[low:high])


def best_parses(
    engine: "Engine", lattice: Lattice, cuts: Ints, best: Best, typed: Sequence[TypedText]
) -> dict[int, Parse | None]:
    """By sentence. Those left out need their own charts, which can say what went wrong."""
    scores = best.scores.tolist()
    parsed = [sentence for sentence, score in enumerate(scores) if score > -math.inf]
    found = dict.fromkeys(range(len(scores))) if engine.backend.exact else {}
    if not parsed:
        return found
    if not (restored := engine.derivations.restore(best)):
        return {}
    strings, ends = restored
    bounds = ends if len(parsed) == len(scores) else np.append(ends[parsed], ends[-1])
    try:
        leaves = lattice.terminals, lattice.texts, arc_extents(lattice, typed, cuts)
        trees = engine.tree_maker.trees(strings, bounds, *leaves, False)
    except ValueError:
        return {}
    if len(scores) > 1:  # each sentence numbers its own arcs
        first_arcs = lattice.starts.searchsorted(cuts[:-1])
        strings -= np.repeat(first_arcs, np.diff(ends)) * (strings >= LEAF)
    derivations = [strings[low:high].copy() for low, high in pairwise(bounds.tolist())]
    logprobs = (best.scores[parsed] + engine.compiled.scale).tolist()
    parses = records(Parse, zip(trees, logprobs, derivations, strict=True))
    return found | dict(zip(parsed, parses, strict=True))
