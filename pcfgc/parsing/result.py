"""The answers about one sentence, each computed when first asked for."""

from collections.abc import Callable, Iterator

import numpy as np

from pcfgc.arrays import Floats
from pcfgc.extension.backend import Chart, Failure
from pcfgc.hypergraph import Count
from pcfgc.parsing.queries.batched import UNSETTLED, Outcome, best_alone
from pcfgc.parsing.queries.counting import count_derivations
from pcfgc.parsing.queries.parses import Parse, ranked_parses
from pcfgc.parsing.sentence import Sentence
from pcfgc.support.bulk import collector_paused, records
from pcfgc.support.diagnostics import LimitError, PcfgcError
from pcfgc.support.lazy import lazy
from pcfgc.support.memory import memory_budget
from pcfgc.trees.tree import Constituent, Tree

Posteriors = dict[tuple[str, int, int], float]
"""By label, start and end."""

_BYTES_A_POSTERIOR = 300


class Result:
    """What a `Parser` gives for one sentence. Each answer is computed when first asked for.

    Where a sentence is past a limit, `best` is None and the other answers raise a `LimitError`.
    """

    def __init__(self, sentence: Sentence, best: Outcome = UNSETTLED) -> None:
        self._sentence = sentence
        self._best = best
        self.tokens = sentence.tokens
        """The sentence's words."""

    def __repr__(self) -> str:
        return f"<Result {self.best or self.error}>"

    def _repr_html_(self) -> str | None:
        from pcfgc.render.notebook import result_html

        return result_html(self)

    @property
    def chart(self) -> Chart:
        """The backend's chart, which a notebook shows as a triangle."""
        return self._sentence.chart

    @property
    def backend(self) -> str:
        """The backend that runs this sentence: under `auto`, the one chosen."""
        return self.chart.backend

    @property
    def exact(self) -> bool:
        """False if the backend may have missed the best tree."""
        return self._sentence.engine.backend.exact

    @property
    def best(self) -> Parse | None:
        """The derivation with the greatest weight: the Viterbi parse."""
        if self._best is UNSETTLED:
            self._best = best_alone(self._sentence)
        return self._best if isinstance(self._best, Parse) else None

    def k_best(self, k: int) -> list[Parse]:
        """The k best derivations, or all if there are fewer; best first."""
        if k < 0:
            raise PcfgcError(f"k must not be negative, and is {k}")
        if k > 1:
            parses = list(self._sentence.parses(k))
            self._best = parses[0] if parses else None
            return parses
        best = self.best if k else None
        if k and isinstance(self._best, LimitError):
            raise self._best
        return [best] if best else []

    def parses(self) -> Iterator[Parse]:
        """Every derivation, best first, as it is asked for. There may be no end: see `count`."""
        return self._sentence.parses(None)

    def rerank(self, score: Callable[[Parse], float], k: int = 50) -> list[Parse]:
        """The k best derivations, reordered by the caller's score, highest first."""
        return sorted(self.k_best(k), key=score, reverse=True)

    @lazy
    def inside(self) -> float:
        """The log of the sum over all derivations; `-math.inf` where there is none."""
        return self.chart.total() + self._sentence.engine.compiled.scale

    @lazy
    def count(self) -> Count:
        """The number of derivations: an exact integer, or `math.inf`."""
        own = self._sentence
        return count_derivations(
            own.chart.exhaustive(), lambda: own.engine.automatic.charts(own.lattice, own.jobs)
        )

    @lazy
    def expected_counts(self) -> Floats:
        """How often each source rule is used, on average over the sentence's derivations."""
        return self._sentence.source_uses(self._sentence.rule_uses()[1])

    @lazy
    def posteriors(self) -> Posteriors:
        """For each label and non-empty span, the probability that the tree has such a node."""
        return self.posteriors_above(0.0)

    def posteriors_above(self, floor: float) -> Posteriors:
        """Those of at least this probability. A treebank grammar has far more of less than 1e-4."""
        labels, rows, chances = self._sentence.span_table(floor)
        likely = np.flatnonzero(chances >= floor)
        rows, chances = rows.take(likely, axis=0), chances[likely]
        if len(rows) * _BYTES_A_POSTERIOR > (
            limit := memory_budget(self._sentence.engine.memory_limit)
        ):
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

        It need not be a derivation of the grammar, and has no empty constituents. A model may
        have a decoding of its own.
        """
        from pcfgc.parsing.queries.mbr import decode_mbr

        if hasattr(self.chart, "decode"):
            parses = ranked_parses(
                self._sentence.engine, self.chart.decode(), 1, self._sentence.typed
            )
            return next((parse.tree for parse in parses), None)
        return decode_mbr(self._sentence, lambda: self.k_best(1), penalty)

    @lazy
    def failure(self) -> Failure | None:
        """Where a sentence without a parse went wrong, if the backend can tell."""
        failures = (chart.failure() for chart in self._sentence.charts)
        return None if self.best else next(filter(None, failures), None)

    @lazy
    def error(self) -> str | None:
        """Why there is no parse."""
        if self.best:
            return None
        if isinstance(self._best, LimitError):
            return str(self._best)
        from pcfgc.parsing.queries.failures import explain_failure

        return explain_failure(self._sentence, lambda: self.failure)


def sentence_of(result: Result) -> Sentence:
    """For the rest of pcfgc. It is not part of the public API."""
    return result._sentence
