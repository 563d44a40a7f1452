"""A grammar, compiled for one backend and ready for sentences."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from functools import cached_property, partial
from itertools import repeat
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from attrs import evolve
from numpy.typing import ArrayLike

from pcfgc.arrays import Ints
from pcfgc.corpus.batch import Streamed, ordered_map
from pcfgc.extension.backend import Backend, Best, Chart
from pcfgc.extension.bases import Pass
from pcfgc.extension.registry import Plugins
from pcfgc.forest.lattice import Lattice
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import Derived
from pcfgc.ir.validity.errors import require_meaning
from pcfgc.parsing.auto import Auto
from pcfgc.parsing.finite_mass import with_finite_mass
from pcfgc.parsing.queries.batched import with_best
from pcfgc.parsing.queries.kbest import Derivations
from pcfgc.parsing.queries.tree_builder import TreeMaker
from pcfgc.parsing.result import Result
from pcfgc.parsing.scanner import Scanner, Tagged, Token, are_words, with_given_tags
from pcfgc.pipeline import CHART_NEEDS, Passes, compile, resolve_passes, supply
from pcfgc.support.diagnostics import PcfgcError, PluginError
from pcfgc.support.files import composed
from pcfgc.support.memory import memory_budget

if TYPE_CHECKING:
    from pcfgc.parsing.queries.posteriors import Spans

Answer = TypeVar("Answer")
Sentence = str | Iterable[Token]


class Parser:
    """Safe to share between threads, and to send to another process.

    `passes` run first; then the pipeline supplies whatever else the backend needs. `options` go to
    the backend. `memory_limit` is in bytes, for one sentence's chart; by default it follows the
    machine's memory.
    """

    def __init__(
        self,
        grammar: Grammar,
        backend: str | Backend | type[Backend] = "auto",
        passes: Passes = (),
        *,
        plugins: Plugins | None = None,
        memory_limit: int | None = None,
        **options: Any,
    ) -> None:
        self.grammar = grammar
        self.plugins = plugins or Plugins()
        self.backend = _resolve_backend(backend, options, self.plugins)
        self.passes = resolve_passes(passes, self.plugins)
        self.memory_limit = memory_limit
        self._given = compile(grammar, self.passes)
        self.source_rules = len(grammar.source)
        if not all(step.keeps_weights for step in self.passes):
            require_meaning(self._given)
        ready, self._toll = self._given, 0.0
        if "proper" in self.backend.needs:
            ready, self._toll = with_finite_mass(ready)
        self.compiled = supply(ready, self.backend.needs, self.plugins)
        if not _surely_converges(self.compiled):
            require_meaning(self._given)  # loading checks too, but weights may have changed since
        self.scanner = Scanner(grammar, self.plugins)

    def __reduce__(self) -> tuple[Any, ...]:
        settings = {"plugins": self.plugins, "memory_limit": self.memory_limit}
        return partial(Parser, **settings), (self.grammar, self.backend, self.passes)  # type: ignore[arg-type]

    def parse(self, sentence: Sentence, jobs: int = 1) -> Result:
        """A sentence is a list of tokens, or text for the grammar's tokenizer.

        A backend may spread a long one over `jobs` threads.
        """
        tokens = self.scanner.tokenize(sentence) if isinstance(sentence, str) else list(sentence)
        if are_words(tokens):
            return Result(self, tokens, jobs=jobs)
        if not all(isinstance(token, str | tuple) for token in tokens):
            raise TypeError("a token is a str, or a pair of a word and its tags")
        given = [token if isinstance(token, str) else Tagged(*token) for token in tokens]
        return Result(self._for_tags, given, jobs=jobs)

    def parse_tagged(self, text: str, jobs: int = 1) -> Result:
        """Parse `word/TAG word/TAG ...`."""
        return self.parse(map(Tagged.split, composed(text).split()), jobs)

    def parse_lattice(self, lattice: Lattice, jobs: int = 1) -> Result:
        """Parse all the paths of a lattice of the grammar's terminals at once."""
        terminals, is_terminal = lattice.terminals, self.grammar.is_terminal
        if not (
            ((terminals >= 0) & (terminals < len(is_terminal))).all()
            and is_terminal[terminals].all()
        ):
            raise PcfgcError("the lattice has an arc that is not a terminal of the grammar")
        words = dict(zip(lattice.starts.tolist(), lattice.texts, strict=True))
        return Result(
            self, [words.get(place, "") for place in range(lattice.length)], lattice, jobs
        )

    def parse_many(self, sentences: Iterable[Sentence], jobs: int = 1) -> Iterator[Result]:
        """A result for each sentence, in order, with its best tree found on `jobs` threads.

        On one thread, only a collection is read ahead: an iterator may be waiting for an answer.
        """
        if isinstance(sentences, str):
            raise TypeError("parse_many takes many sentences: for one, call parse")

        reads_ahead = jobs > 1 or isinstance(sentences, Sized)

        def parse_each(some: Iterable[Sentence]) -> Iterator[Result]:
            results = map(self.parse, some, repeat(jobs))
            for result in with_best(results) if reads_ahead else results:
                _ = result.best
                yield result

        return ordered_map(Streamed(parse_each), sentences, jobs)

    def with_weights(self, weights: ArrayLike) -> "Parser":
        """A parser for the same rules with new log weights, as in `grammar.source.weights`.

        Passes run again only if one changes weights on purpose, or a rule switched off comes back.
        """
        source = require_meaning(self.grammar.source.with_weights(weights))
        revived = (self.grammar.source.weights == -np.inf) & (source.weights > -np.inf)
        if revived.any() or self._reweighting or "proper" in self.backend.needs:
            return self._recompiled(source)
        parser = object.__new__(Parser)
        kept = (
            "plugins",
            "backend",
            "passes",
            "memory_limit",
            "source_rules",
            "scanner",
            "tree_maker",
            "_toll",
        )
        vars(parser).update({name: getattr(self, name) for name in kept})
        parser.compiled = self.compiled.with_weights(weights)
        parser.grammar = parser.compiled.stages[len(self.grammar.stages) - 1]
        parser._given = parser.compiled.stages[len(self._given.stages) - 1]
        return parser

    def charts(self, lattice: Lattice, threads: int = 1) -> list[Chart]:
        """The backend's chart or, under `auto`, one to choose from for each backend."""
        backend, lattice = self.backend, self._refunded(lattice)
        if isinstance(backend, Auto):
            charts = self._ask(backend.charts, lattice)
        else:
            charts = [self._ask(backend.chart, lattice)]
            charts[0].backend = backend.name
        for chart in charts:
            chart.threads, chart.memory_limit = threads, memory_budget(self.memory_limit)
        return charts

    @cached_property
    def batch_costs(self) -> Sequence[float]:
        return self._ask(self.backend.batch_costs, memory_budget(self.memory_limit))

    def best_of_each(self, lattice: Lattice, cuts: Ints) -> Best:
        limit = memory_budget(self.memory_limit)
        return self._ask(self.backend.best_of_each, self._refunded(lattice), cuts, limit)

    def _refunded(self, lattice: Lattice) -> Lattice:
        return evolve(lattice, weights=lattice.weights + self._toll) if self._toll else lattice

    def _ask(self, method: Callable[..., Answer], *arguments: object) -> Answer:
        try:
            return method(self._prepared, *arguments)
        except (PcfgcError, MemoryError):
            raise
        except Exception as error:
            raise PluginError(f"the backend {self.backend.name} failed: {error!r}") from error

    @cached_property
    def _prepared(self) -> Any:
        return self.backend.prepare(self.compiled)

    @cached_property
    def derivations(self) -> Derivations:
        return Derivations(self.compiled)

    @cached_property
    def tree_maker(self) -> TreeMaker:
        return TreeMaker(self.grammar.source)

    @cached_property
    def spans(self) -> "Spans":
        from pcfgc.parsing.queries.posteriors import Spans

        return Spans(self.compiled)

    @cached_property
    def for_spans(self) -> "Parser":
        """A parser whose chart has an item for every node of a source tree.

        Passes such as `unit` fold nodes away. As they change no weight, they can be left out.
        """
        from pcfgc.parsing.queries.posteriors import keeps_spans, last_reweighted

        is_standard = set(CHART_NEEDS) - {"trim"} <= set(self.backend.needs)
        if is_standard and keeps_spans(self.compiled):
            return self
        backend = self.backend if set(self.backend.needs) == set(CHART_NEEDS) else Auto()
        return self._sibling(last_reweighted(self.compiled), backend, ())

    @cached_property
    def automatic(self) -> "Parser":
        """A parser for the same grammar under `auto`."""
        return self if isinstance(self.backend, Auto) else self._sibling(self._given, Auto(), ())

    @cached_property
    def _for_tags(self) -> "Parser":
        parser = self._recompiled(with_given_tags(self.grammar))
        parser.source_rules = self.source_rules
        return parser

    @property
    def _reweighting(self) -> list[str | Pass]:
        """The passes that the answers depend on: all up to the last that changes weights."""
        steps: list[tuple[str | Pass, bool]] = [
            (stage.origin.step or stage.origin.made_by, stage.origin.keeps_weights)
            for stage in self.grammar.stages
            if isinstance(stage.origin, Derived)
        ]
        steps += [(step, step.keeps_weights) for step in self.passes]
        while steps and steps[-1][1]:
            steps.pop()
        return [step for step, _ in steps if step]

    def _recompiled(self, source: Grammar) -> "Parser":
        """A parser for a changed source. Other passes could only fail on it, as `normalize` may."""
        return self._sibling(source, self.backend, self._reweighting)

    def _sibling(self, grammar: Grammar, backend: Backend, passes: Passes) -> "Parser":
        return Parser(
            grammar, backend, passes, plugins=self.plugins, memory_limit=self.memory_limit
        )


def _surely_converges(grammar: Grammar) -> bool:
    is_acyclic = grammar.properties.epsilon_free and grammar.properties.unit_acyclic
    return is_acyclic and len(grammar) > 0 and bool((grammar.weights < np.inf).all())


def _resolve_backend(
    backend: str | Backend | type[Backend], options: dict[str, Any], plugins: Plugins
) -> Backend:
    if isinstance(backend, str):
        return plugins.backends.create(backend, **options)
    if isinstance(backend, type) and issubclass(backend, Backend):
        return backend.create(options)
    if not isinstance(backend, Backend) or options:
        raise PcfgcError(
            "a backend is a name or a Backend class, with options, or a Backend object"
        )
    return backend
