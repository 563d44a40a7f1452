"""The contract between the queries and the parsers."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple

from pcfgc import limits
from pcfgc.arrays import Bools, Floats, Ints
from pcfgc.extension.component import Component
from pcfgc.forest.lattice import Lattice
from pcfgc.forest.packed import Forest, Item, Marginals, Way
from pcfgc.hypergraph import Count
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.properties import Property


class Failure(NamedTuple):
    """No sentence goes on from `position` as this one does. These terminals could have come."""

    position: int
    expected: list[int]
    could_end: bool


class Best(NamedTuple):
    """Sentence s has the log weight `scores[s]` by `strings[ends[s]:ends[s + 1]]`, or -inf by none.

    A string is a rule, then the strings of its children from the last to the first. The string of
    a leaf is `LEAF + arc`.
    """

    scores: Floats
    strings: Ints
    ends: Ints


class Chart:
    """One sentence under one grammar. A backend need only say the `ways` to build an item.

    The other methods follow from that, or from `forest`, and may be made faster. Weights are
    logarithms, without `grammar.scale`. A result keeps its chart, so a large one is best filled on
    demand and not kept.
    """

    backend = ""
    threads = 1
    memory_limit = limits.CHART_BYTES

    def __init__(self, grammar: Grammar, lattice: Lattice) -> None:
        self.grammar = grammar
        self.lattice = lattice

    def _repr_html_(self) -> str:
        from pcfgc.render.notebook import chart_html

        return chart_html(self)

    def ways(self, item: Item) -> Iterable[Way]:
        """Each way to build a nonterminal's item; none if it cannot be built."""
        raise NotImplementedError

    def items(self) -> list[tuple[Item, float]]:
        """For display: items with their best weights; if the backend can, those in no parse too."""
        forest = self.forest()
        best = forest.recipes.rank(self.grammar.best_weights)[0].tolist()
        rows = zip(forest.items.tolist(), best, strict=True)
        return [(Item(*item), score) for item, score in rows if score > -math.inf]

    def forest(self, k: int | None = None) -> Forest:
        """A forest with at least the k best derivations, or with all."""
        return Forest.of_ways(self.grammar, self.lattice, self.ways)

    def total(self) -> float:
        """The sum over all derivations, under `grammar.weights`."""
        return self.forest().total()

    def marginals(self, wanted: Bools | None = None) -> Marginals:
        """Expected uses of rules; inside and outside weights for at least the wanted symbols."""
        return self.forest().marginals()

    def small_count(self) -> Count | None:
        """The number of source derivations, if there is a quicker way to it than the forest."""
        return None

    def exhaustive(self) -> "Chart":
        """The same chart with nothing pruned, for counting."""
        return self

    def failure(self) -> Failure | None:
        """Where a sentence without a parse went wrong, if the backend can tell."""
        return None

    def cost(self, rival: float) -> float:
        """For `auto`: rough seconds to fill this chart. Nothing above `rival` needs to be exact."""
        return math.inf


class Backend(Component):
    """A parsing algorithm."""

    needs: ClassVar[tuple[Property, ...]] = ()
    """What the pipeline must make of a grammar first."""

    exact: ClassVar[bool] = True

    automatic: ClassVar[bool] = False
    """Whether `auto` may pick it, by `Chart.cost`."""

    def prepare(self, grammar: Grammar) -> Any:
        """Whatever `chart` needs that is the same for every sentence."""
        return grammar

    def chart(self, prepared: Any, lattice: Lattice) -> Chart:
        """Called from any thread."""
        raise NotImplementedError

    def least_cost(self, prepared: Any, length: int) -> float:
        """For `auto`: against a lower bid than this, a sentence of that length is not bid for."""
        return 0.0

    def batch_costs(self, prepared: Any, memory_limit: int) -> Sequence[float]:
        """Rough seconds for a sentence of 1, 2, ... tokens, as far as `best_of_each` takes them."""
        return ()

    def best_of_each(self, prepared: Any, lattice: Lattice, cuts: Ints, memory_limit: int) -> Best:
        """For each sentence, the first derivation that its own chart would give.

        The lattice holds them end to end: sentence s is from `cuts[s]` to `cuts[s + 1]`.
        """
        raise NotImplementedError
