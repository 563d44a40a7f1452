"""A grammar, compiled for one backend and ready for sentences."""

from collections.abc import Iterable, Iterator, Sized
from functools import partial
from itertools import starmap
from typing import Any

from numpy.typing import ArrayLike

from pcfgc.corpus.batch import Streamed, ordered_map
from pcfgc.extension.backend import Backend
from pcfgc.extension.registry import Plugins
from pcfgc.forest.lattice import Lattice
from pcfgc.ir.grammar import Grammar
from pcfgc.parsing.auto import Auto
from pcfgc.parsing.engine import Engine
from pcfgc.parsing.queries.batched import best_in_batches
from pcfgc.parsing.result import Result
from pcfgc.parsing.sentence import Sentence, Text
from pcfgc.parsing.settings import with_settings
from pcfgc.pipeline import Passes
from pcfgc.support.diagnostics import PcfgcError


class Parser:
    """A grammar, compiled once. It is safe to share between threads, and to send to a process.

    `passes` run first; then the pipeline supplies whatever else the backend needs. `options` go to
    the backend. `memory_limit` is in bytes, for one sentence's chart; by default it follows the
    machine's memory. `start` and `tokenizer` take the place of those that the grammar names.
    """

    def __init__(
        self,
        grammar: Grammar,
        backend: str | Backend | type[Backend] = Auto.name,
        passes: Passes = (),
        *,
        start: str | None = None,
        tokenizer: str | None = None,
        plugins: Plugins | None = None,
        memory_limit: int | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(grammar, Grammar):
            raise TypeError("expected a Grammar: call pcfgc.load or pcfgc.loads first")
        plugins = plugins or Plugins()
        grammar = with_settings(grammar, start, tokenizer, plugins)
        chosen = _resolve_backend(backend, options, plugins)
        if grammar.model:
            if passes or not isinstance(chosen, Auto):
                grammar.refuse_model("choosing passes or a backend")
            chosen = plugins.models[grammar.model.kind]().backend(grammar)
        self._engine = Engine.build(grammar, chosen, passes, plugins, memory_limit)

    def __reduce__(self) -> tuple[Any, ...]:
        engine = self._engine
        rebuild = partial(Parser, plugins=engine.plugins, memory_limit=engine.memory_limit)
        backend = Auto() if engine.grammar.model else engine.backend
        return rebuild, (engine.grammar, backend, engine.passes)

    @property
    def grammar(self) -> Grammar:
        """The grammar as it was given."""
        return self._engine.grammar

    def parse(self, sentence: Text, jobs: int = 1) -> Result:
        """A sentence is a list of tokens, or text for the grammar's tokenizer.

        A backend may spread a long one over `jobs` threads.
        """
        return Result(Sentence.of(self._engine, sentence, jobs))

    def parse_tagged(self, text: str, jobs: int = 1) -> Result:
        """Parse `word/TAG word/TAG ...`."""
        return Result(Sentence.of_tagged(self._engine, text, jobs))

    def parse_lattice(self, lattice: Lattice, jobs: int = 1) -> Result:
        """Parse all the paths of a lattice of the grammar's terminals at once."""
        return Result(Sentence.of_lattice(self._engine, lattice, jobs))

    def parse_many(self, sentences: Iterable[Text], jobs: int = 1) -> Iterator[Result]:
        """A result for each sentence, in order, with its best tree found on `jobs` threads.

        On one thread, only a collection is read ahead: an iterator may be waiting for an answer.
        """
        if isinstance(sentences, str):
            raise TypeError("parse_many takes many sentences: for one, call parse")
        reads_ahead = jobs > 1 or isinstance(sentences, Sized)

        def parse_each(texts: Iterable[Text]) -> Iterator[Result]:
            some = (Sentence.of(self._engine, text, jobs) for text in texts)
            for result in (
                starmap(Result, best_in_batches(some)) if reads_ahead else map(Result, some)
            ):
                _ = result.best
                yield result

        return ordered_map(Streamed(parse_each), sentences, jobs)

    def with_weights(self, weights: ArrayLike) -> "Parser":
        """A parser for the same rules with new log weights, as in `grammar.source.weights`.

        Passes run again only if one changes weights on purpose, or a rule switched off comes back.
        """
        return _Reweighted(self._engine.with_weights(weights))


class _Reweighted(Parser):
    def __init__(self, engine: Engine) -> None:
        self._engine = engine


def engine_of(parser: Parser) -> Engine:
    """For the rest of pcfgc. It is not part of the public API."""
    return parser._engine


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
