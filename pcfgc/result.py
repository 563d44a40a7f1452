"""The answers about one sentence, each computed when first asked for."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Generic, NamedTuple, Self, TypeVar, overload

import numpy as np

from pcfgc.arrays import Floats, Ints
from pcfgc.auto import cheapest
from pcfgc.backend import Chart, Failure
from pcfgc.diagnostics import LimitError, PcfgcError
from pcfgc.hypergraph import Count
from pcfgc.lattice import Lattice
from pcfgc.queries.counting import count_derivations
from pcfgc.recipes import LEAF
from pcfgc.scanner import Token, words_of
from pcfgc.tree import Constituent, Tree

if TYPE_CHECKING:
    from pcfgc.parser import Parser

Value = TypeVar("Value")


class _lazy(Generic[Value]):
    """`functools.cached_property` without the lock that, in Python 3.11, all instances share."""

    def __init__(self, compute: Callable[["Result"], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    @overload
    def __get__(self, result: None, owner: type) -> Self: ...
    @overload
    def __get__(self, result: "Result", owner: type) -> Value: ...
    def __get__(self, result: "Result | None", owner: type) -> Value | Self:
        if result is None:
            return self
        value = vars(result)[self._compute.__name__] = self._compute(result)
        return value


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

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Parse) and self[:2] == other[:2] and self.rules == other.rules

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self[:2])


class Result:
    """Where a sentence is past a limit, `best` is None and the other answers raise LimitError."""

    def __init__(
        self,
        parser: "Parser",
        tokens: Sequence[Token],
        lattice: Lattice | None = None,
        jobs: int = 1,
    ) -> None:
        self.parser = parser
        self.tokens = words_of(tokens)
        self._given = tokens
        self._jobs = jobs
        self._refusal: LimitError | None = None
        if lattice is not None:
            self.lattice = lattice

    def __repr__(self) -> str:
        return f"<Result {self.best or self.error}>"

    def _repr_html_(self) -> str | None:
        from pcfgc.render.notebook import result_html

        return result_html(self)

    @_lazy
    def lattice(self) -> Lattice:
        return self.parser.scanner.lattice(self._given)

    @_lazy
    def _charts(self) -> list[Chart]:
        return self.parser.charts(self.lattice, self._jobs)

    @_lazy
    def chart(self) -> Chart:
        return cheapest(self._charts)

    @property
    def backend(self) -> str:
        """The backend that runs this sentence: under `auto`, the one chosen."""
        return self.chart.backend

    @property
    def exact(self) -> bool:
        return self.parser.backend.exact

    @_lazy
    def best(self) -> Parse | None:
        try:
            return next(self._parses(1), None)
        except LimitError as error:
            self._refusal = error
            return None

    def k_best(self, k: int) -> list[Parse]:
        """The k best derivations, or all if there are fewer; best first."""
        if k < 0:
            raise PcfgcError(f"k must not be negative, and is {k}")
        parses = list(self._parses(k)) if k else []
        if k:
            self.best = parses[0] if parses else None
        return parses

    def parses(self) -> Iterator[Parse]:
        """Every derivation, best first, as it is asked for. There may be no end: see `count`."""
        return self._parses(None)

    def rerank(self, score: Callable[[Parse], float], k: int = 50) -> list[Parse]:
        """The k best derivations, reordered by the caller's score, highest first."""
        return sorted(self.k_best(k), key=score, reverse=True)

    def _parses(self, k: int | None) -> Iterator[Parse]:
        parser, lattice = self.parser, self.lattice
        best, forest = self.chart.forest(k).ranked()
        if best == -math.inf:
            return
        best += parser.compiled.scale
        for strings, ends, losses in parser.derivations.batches(forest, lattice.length, k):
            try:
                trees = parser.tree_maker.trees(strings, ends, lattice.terminals, lattice.texts)
            except ValueError:
                raise parser.derivations.blame() from None
            bounds = ends.tolist()
            for tree, loss, low, high in zip(
                trees, losses.tolist(), bounds, bounds[1:], strict=False
            ):
                yield Parse(tree, best - loss, strings[low:high])

    @_lazy
    def inside(self) -> float:
        """The log of the sum over all derivations; `-math.inf` where there is none."""
        return self.chart.total() + self.parser.compiled.scale

    @_lazy
    def count(self) -> Count:
        """The number of derivations: an exact integer, or `math.inf`."""
        return count_derivations(self.chart.exhaustive())

    def rule_uses(self) -> Floats:
        """Expected uses of each rule of `parser.compiled`. Sum these, then call `source_uses`."""
        marginals = self.chart.marginals()
        self.inside = marginals.total + self.parser.compiled.scale
        return marginals.rule_uses

    @_lazy
    def expected_counts(self) -> Floats:
        """How often each source rule is used, on average over the sentence's derivations."""
        return self.parser.compiled.source_uses(self.rule_uses())[: self.parser.source_rules]

    @_lazy
    def span_table(self) -> tuple[list[str], Ints, Floats]:
        """`posteriors` as arrays: labels, rows of (label, start, end), and their probabilities."""
        parser = self.parser.for_spans
        chart = (
            self.chart
            if parser is self.parser
            else cheapest(parser.charts(self.lattice, self._jobs))
        )
        return (
            parser.spans.labels,
            *parser.spans.probabilities(chart.marginals(parser.spans.wanted)),
        )

    @_lazy
    def posteriors(self) -> dict[Constituent, float]:
        """For each label and non-empty span, the probability that the tree has such a node."""
        labels, rows, chances = self.span_table
        spans = (Constituent(labels[label], start, end) for label, start, end in rows.tolist())
        return dict(zip(spans, np.minimum(chances, 1.0).tolist(), strict=True))

    def mbr(self, penalty: float = 0.4) -> Tree | None:
        """The tree with the most expected correct brackets, less `penalty` for each it holds.

        It need not be a derivation of the grammar, and has no empty constituents.
        """
        from pcfgc.queries.mbr import decode_mbr

        return decode_mbr(self, penalty)

    @_lazy
    def failure(self) -> Failure | None:
        """Where a sentence without a parse went wrong, if the backend can tell."""
        return None if self.best else next(filter(None, (c.failure() for c in self._charts)), None)

    @_lazy
    def error(self) -> str | None:
        """Why there is no parse."""
        if self.best:
            return None
        if self._refusal:
            return str(self._refusal)
        if unread := self.parser.scanner.unread(self._given, self.lattice):
            return unread
        from pcfgc.queries.failures import describe_failure

        try:
            return describe_failure(self.failure, self.tokens, self.parser.compiled)
        except LimitError:
            return describe_failure(None, self.tokens, self.parser.compiled)
