"""The contract between the queries and the parsers. `shortcuts` has what is optional."""

import math
from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple

from pcfgc import limits
from pcfgc.arrays import Bools
from pcfgc.extension.component import Component
from pcfgc.forest.lattice import Lattice
from pcfgc.forest.packed import Forest, Item, Marginals, Way
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.properties import Property


class Failure(NamedTuple):
    """No sentence goes on from `position` as this one does. These terminals could have come."""

    position: int
    expected: list[int]
    could_end: bool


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

    def exhaustive(self) -> "Chart":
        """The same chart with nothing pruned, for counting."""
        return self

    def failure(self) -> Failure | None:
        """Where a sentence without a parse went wrong, if the backend can tell."""
        return None

    def notes(self) -> list[str]:
        """Lines for `parse -v`, such as what decided the best tree."""
        return []


class Backend(Component):
    """A parsing algorithm: it says what shape of grammar it needs, and makes charts."""

    needs: ClassVar[tuple[Property, ...]] = ()
    """What the pipeline must make of a grammar first."""

    exact: ClassVar[bool] = True
    """False if it may miss the best tree."""

    bottom_up: ClassVar[bool] = False
    """True if `Chart.items` also lists what is in no parse, so that `--chart` can draw it."""

    def prepare(self, grammar: Grammar) -> Any:
        """Whatever `chart` needs that is the same for every sentence."""
        return grammar

    def chart(self, prepared: Any, lattice: Lattice) -> Chart:
        """The chart of one sentence. It is called from any thread."""
        raise NotImplementedError
