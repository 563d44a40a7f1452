"""Optional protocols. A backend or a chart that has these methods is faster, not more capable."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from pcfgc.arrays import Floats, Ints
from pcfgc.extension.backend import Chart
from pcfgc.forest.lattice import Lattice
from pcfgc.forest.packed import Forest, Marginals
from pcfgc.hypergraph import Count


class Best(NamedTuple):
    """The best derivations of a batch of sentences.

    Sentence s has the log weight `scores[s]` by `strings[ends[s]:ends[s + 1]]`, or -inf by none.

    A string is a rule, then the strings of its children from the last to the first. The string of a
    leaf is `LEAF + arc`.
    """

    scores: Floats
    strings: Ints
    ends: Ints


@runtime_checkable
class Batching(Protocol):
    """A backend that finds the best derivations of many short sentences in one call."""

    def batch_costs(self, prepared: Any, memory_limit: int) -> Sequence[float]:
        """Rough seconds for a sentence of 1, 2, ... tokens, as far as `best_of_each` takes them."""

    def best_of_each(self, prepared: Any, lattice: Lattice, cuts: Ints, memory_limit: int) -> Best:
        """For each sentence, the first derivation that its own chart would give.

        The lattice holds them end to end: sentence s is from `cuts[s]` to `cuts[s + 1]`.
        """


class Bidding(Protocol):
    """A chart that bids for its sentence. `auto` asks the backends that set `automatic = True`."""

    def cost(self, rival: float) -> float:
        """Rough seconds to fill this chart. Nothing above `rival` needs to be exact."""


@runtime_checkable
class Abstaining(Protocol):
    """A backend that leaves some sentences to others, so that `auto` can parse those in batches."""

    def least_cost(self, prepared: Any, length: int) -> float:
        """Against a lower bid than this, a sentence of that length is not bid for."""


class Delegating(Protocol):
    """A backend, such as `auto`, that leaves each sentence to the lowest of several bidders."""

    def charts(self, prepared: Any, lattice: Lattice) -> list[Chart]:
        """A chart from each of them, with its `backend` set."""


class Counting(Protocol):
    """A chart that counts trees without a forest."""

    def small_count(self) -> Count | None:
        """The number of source derivations, or None to count them in the forest after all."""


class Backtracing(Protocol):
    """A chart that reads off its best derivation without a forest, which saves memory."""

    def best_string(self) -> Best:
        """The first derivation that `forest(1)` would give, for a sentence that is not empty."""


class Filtering(Protocol):
    """A chart that lists only the likely items, for posteriors above a floor and for `mbr`."""

    def likely_items(self, groups: Ints, floor: float) -> Marginals:
        """As `marginals`, without `rule_uses`. `groups` has a number for each symbol, or -1.

        A group's items on a span may be left out if their expected count is under `floor` in all,
        unless an arc has that span.
        """


class LeftCorners(NamedTuple):
    """A proper grammar's left-corner closure, as a network of `size` junctions.

    Put weight in at a symbol's entry, and take the steps in order: each adds its source's weight,
    times its own, to its target's. Each symbol's exit then has the sum over all chains of left
    children that lead to it. Weights are plain numbers, within a factor of 1e100 of 1.
    """

    size: int
    entries: Ints
    exits: Ints
    sources: Ints
    targets: Ints
    weights: Floats


class Prefixing(Protocol):
    """A chart that gives a language model the prefix weights of a whole sentence at once."""

    def prefix_weights(self, corners: LeftCorners) -> tuple[Floats, float] | None:
        """For each arc, the log weight of all sentences that begin with a path to its end by it.

        Then comes `total()`. None leaves the sentence to the language model's own parser.
        """


class Decoding(Protocol):
    """A model's chart that has its own most accurate decoding, which `mbr` then gives."""

    def decode(self) -> Forest:
        """A forest whose best derivation is that tree."""
