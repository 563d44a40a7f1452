"""What is asked about each sentence, and the answers, ready for any output format."""

import math
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from attrs import define, frozen

from pcfgc.hypergraph import Count
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.models import ModelData
from pcfgc.parsing.result import Posteriors, Result, sentence_of
from pcfgc.support.diagnostics import LimitError, PcfgcError
from pcfgc.support.weight_text import write_weight
from pcfgc.trees.tree import Tree

if TYPE_CHECKING:
    from pcfgc.render.chart import CykChart
    from pcfgc.render.trace import Trace

Value = TypeVar("Value")

MIN_POSTERIOR = 1e-4

_LONGEST_HEADING = 300


class Scored(NamedTuple):
    """A tree, and its log weight if it has one."""

    tree: Tree
    logprob: float | None


class Layout(NamedTuple):
    """What an output format may need besides the answers."""

    grammar: Grammar
    """As compiled for the backend."""
    width: int
    """In characters."""
    model: ModelData | None = None


@frozen(kw_only=True)
class Query:
    """The questions of `pcfgc parse`. With `k=None`, every tree is found as it is written."""

    k: int | None = 1
    inside: bool = False
    count: bool = False
    posteriors: bool = False
    min_posterior: float = MIN_POSTERIOR
    expected_counts: bool = False
    decode: Literal["best", "mbr"] = "best"
    partial: bool = False
    symbols: bool = False
    nested: bool = False
    chart: bool = False
    trace: bool = False

    def __attrs_post_init__(self) -> None:
        if self.decode not in ("best", "mbr"):
            raise PcfgcError(f"there is no decoding {self.decode!r}; there are best and mbr")
        if self.decode == "mbr" and self.k != 1:
            raise PcfgcError("--decode mbr gives one tree, so it goes with neither -k nor --all")
        if not 0 <= self.min_posterior <= 1:
            raise PcfgcError(f"the least posterior is from 0 to 1, not {self.min_posterior}")
        if self.k is not None and self.k < 1:
            raise PcfgcError(f"k must be at least 1, and is {self.k}")

    def require_fit(self, grammar: Grammar) -> None:
        """Raises an error if a question is about weights, and the grammar has none."""
        if self.inside or self.posteriors or self.expected_counts or self.decode == "mbr":
            grammar.require_weights("a question about probabilities")

    def answer(self, result: Result, number: int = 1) -> "Answer":
        """A question that is past a limit has None for its answer, and sets `error`."""
        grammar = sentence_of(result).engine.grammar
        self.require_fit(grammar)
        answer = Answer(self, number, result.tokens, result.exact, result)
        answer.is_weighted = grammar.is_weighted
        parses = answer.attempt(lambda: self._parses(result))
        if parses == []:
            answer.error, answer.count = result.error, 0
            if self.partial:
                parses = answer.attempt(lambda: _partial(result))
                answer.is_partial = bool(parses)
        else:
            if self.inside:
                inside = answer.attempt(lambda: result.inside)
                answer.inside = None if inside == -math.inf else inside
            if self.count:
                answer.count = answer.attempt(lambda: result.count)
            if self.posteriors:
                answer.posteriors = answer.attempt(
                    partial(result.posteriors_above, self.min_posterior)
                )
            if self.expected_counts:
                answer.expected_counts = answer.attempt(lambda: _expected_counts(result))
        if parses and self.symbols:
            parses = (Scored(tree.with_symbols(), logprob) for tree, logprob in parses)
        answer.parses = parses or ()
        if self.chart:
            from pcfgc.render.chart import CykChart

            answer.chart = answer.attempt(lambda: CykChart(result, self.symbols, self.inside))
        if self.trace:
            from pcfgc.render.trace import earley_trace

            answer.trace = answer.attempt(lambda: earley_trace(result))
        return answer

    def _parses(self, result: Result) -> Iterable[Scored]:
        if self.decode == "mbr":
            tree = result.mbr()
            return [Scored(tree, None)] if tree else []
        if self.k is not None:
            return [Scored(parse.tree, parse.logprob) for parse in result.k_best(self.k)]
        if result.count == math.inf:
            raise LimitError("the sentence has endlessly many trees: ask for the best N with -k N")
        if not result.count:
            return []
        return (Scored(parse.tree, parse.logprob) for parse in result.parses())


def _expected_counts(result: Result) -> dict[str, float]:
    """By rule as the DSL writes it, for the rules that some derivation uses."""
    source, counts = sentence_of(result).engine.grammar.source, result.expected_counts
    return {source.show(rule): float(counts[rule.id]) for rule in source.select(counts > 0)}


def _partial(result: Result) -> list[Scored]:
    from pcfgc.parsing.partial import partial_parse

    found = partial_parse(result)
    return [Scored(found.tree, found.logprob)] if found else []


@define
class Answer:
    """`parses` can be read only once, and may stand beside an `error`.

    A line that could not be read as a sentence has an error and no `result`.
    """

    query: Query
    number: int
    tokens: list[str]
    exact: bool
    result: Result | None = None
    parses: Iterable[Scored] = ()
    inside: float | None = None
    count: Count | None = None
    posteriors: Posteriors | None = None
    expected_counts: dict[str, float] | None = None
    chart: "CykChart | None" = None
    trace: "Trace | None" = None
    error: str | None = None
    is_partial: bool = False
    is_weighted: bool = True
    """False if the grammar is a plain CFG, so that the weights in `parses` are not for showing."""

    def attempt(self, question: Callable[[], Value]) -> Value | None:
        try:
            return question()
        except (LimitError, MemoryError) as error:
            reason = str(error) if isinstance(error, LimitError) else "out of memory"
            if reason not in (self.error or ""):
                self.error = "; ".join(filter(None, [self.error, reason]))
            return None

    @property
    def sentence(self) -> str:
        """As a heading: a long one is cut short."""
        own = self.result and sentence_of(self.result)
        words = own.typed.text[: 9 * _LONGEST_HEADING].split() if own and own.scan else self.tokens
        text = " ".join(words) or "ε"
        return text if len(text) <= _LONGEST_HEADING else text[:_LONGEST_HEADING] + " ..."

    def remarks(self, caret: bool = False) -> list[str]:
        """In words: what was asked for besides the trees, and the error.

        The lines of an error that point into the text suit only a font of fixed width.
        """
        said = []
        if self.inside is not None:
            said.append(f"inside {describe_weight(self.inside)}")
        if self.query.count and self.count is not None:
            number = "infinitely many" if self.count == math.inf else f"{Decimal(self.count)}"
            said.append(f"{number} tree{'s' * (self.count != 1)}")
        for (label, start, end), chance in (self.posteriors or {}).items():
            said.append(f"posterior {chance:.6g}  {label} [{start},{end}]")
        for rule, uses in (self.expected_counts or {}).items():
            said.append(f"expected {uses:.6g}  {rule}")
        if self.error:
            said.append(self.error if caret else self.error.partition("\n")[0])
        return said

    def captioned(self) -> Iterator[tuple[Tree, str]]:
        """Each tree, with its rank and weight in words."""
        for rank, (tree, logprob) in enumerate(self.parses, 1):
            if logprob is None:
                yield tree, "most expected correct brackets"
            else:
                name = "partial" if self.is_partial else f"#{rank}"
                yield tree, name + f"  logprob {describe_weight(logprob)}" * self.is_weighted


def describe_weight(log: float) -> str:
    return f"{log:z.6f} (p = {write_weight(log, 6)})"
