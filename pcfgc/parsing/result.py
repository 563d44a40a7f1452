"""The answers about one sentence, each computed when first asked for."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Generic, Self, TypeVar, overload

import numpy as np

from pcfgc.arrays import Floats, Ints
from pcfgc.extension.backend import Chart, Failure
from pcfgc.forest.lattice import Lattice
from pcfgc.hypergraph import Count
from pcfgc.parsing.auto import cheapest
from pcfgc.parsing.queries.batched import batch_cost, find_best
from pcfgc.parsing.queries.counting import count_derivations
from pcfgc.parsing.queries.parses import Parse, ranked_parses
from pcfgc.parsing.scanner import Token, words_of
from pcfgc.support.bulk import collector_paused, records
from pcfgc.support.diagnostics import LimitError, PcfgcError
from pcfgc.support.memory import memory_budget
from pcfgc.trees.tree import Constituent, Tree

if TYPE_CHECKING:
    from pcfgc.parsing.parser import Parser

Value = TypeVar("Value")
Posteriors = dict[tuple[str, int, int], float]
"""By label, start and end."""

_BYTES_A_POSTERIOR = 300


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
        self.refusal: LimitError | None = None
        self.is_plain = lattice is None and parser.scanner.is_plain and self.tokens == tokens
        """Whether its lattice is just its words, whatever stands beside them."""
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
            if batch_cost(self) < math.inf:
                find_best([self])
            return vars(self)["best"] if "best" in vars(self) else next(self._parses(1), None)
        except LimitError as error:
            self.refusal = error
            return None

    def k_best(self, k: int) -> list[Parse]:
        """The k best derivations, or all if there are fewer; best first."""
        if k < 0:
            raise PcfgcError(f"k must not be negative, and is {k}")
        if k > 1:
            parses = list(self._parses(k))
            self.best = parses[0] if parses else None
            return parses
        if k and not self.best and self.refusal:
            raise self.refusal
        return [self.best] if k and self.best else []

    def parses(self) -> Iterator[Parse]:
        """Every derivation, best first, as it is asked for. There may be no end: see `count`."""
        return self._parses(None)

    def rerank(self, score: Callable[[Parse], float], k: int = 50) -> list[Parse]:
        """The k best derivations, reordered by the caller's score, highest first."""
        return sorted(self.k_best(k), key=score, reverse=True)

    def _parses(self, k: int | None) -> Iterator[Parse]:
        yield from ranked_parses(self.parser, self.chart.forest(k), k)

    @_lazy
    def inside(self) -> float:
        """The log of the sum over all derivations; `-math.inf` where there is none."""
        return self.chart.total() + self.parser.compiled.scale

    @_lazy
    def count(self) -> Count:
        """The number of derivations: an exact integer, or `math.inf`."""
        return count_derivations(
            self.chart.exhaustive(), lambda: self.parser.automatic.charts(self.lattice, self._jobs)
        )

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
    def posteriors(self) -> Posteriors:
        """For each label and non-empty span, the probability that the tree has such a node."""
        return self.posteriors_above(0.0)

    def posteriors_above(self, floor: float) -> Posteriors:
        """Those of at least this probability. A treebank grammar has far more of less than 1e-4."""
        labels, rows, chances = self.span_table
        rows, chances = rows[chances >= floor], chances[chances >= floor]
        if len(rows) * _BYTES_A_POSTERIOR > (limit := memory_budget(self.parser.memory_limit)):
            raise LimitError(
                f"{len(rows):,} posteriors are past the memory limit of {limit >> 20:,} MiB; "
                "ask for those above a floor"
            )
        numbers, starts, ends = rows.T.tolist()
        with collector_paused():
            named = zip(map(labels.__getitem__, numbers), starts, ends, strict=True)
            spans = records(Constituent, named)
            return dict(zip(spans, np.minimum(chances, 1.0).tolist(), strict=True))

    def mbr(self, penalty: float = 0.4) -> Tree | None:
        """The tree with the most expected correct brackets, less `penalty` for each it holds.

        It need not be a derivation of the grammar, and has no empty constituents.
        """
        from pcfgc.parsing.queries.mbr import decode_mbr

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
        if self.refusal:
            return str(self.refusal)
        if unread := self.parser.scanner.unread(self._given, self.lattice):
            return unread
        from pcfgc.parsing.queries.failures import describe_failure

        try:
            return describe_failure(self.failure, self.tokens, self.parser.compiled)
        except LimitError:
            return describe_failure(None, self.tokens, self.parser.compiled)
