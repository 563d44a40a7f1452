"""Inside-outside EM on the source grammar's own rules."""

import contextlib
import gc
import itertools
import math
import os
import shutil
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

from pcfgc.arrays import Floats, Ints
from pcfgc.corpus.batch import PAUSE, Pause, all_cores, open_workers
from pcfgc.corpus.lines import open_input, read_lines
from pcfgc.ir.grammar import Grammar
from pcfgc.parsing.parser import Parser, engine_of
from pcfgc.parsing.sentence import Sentence, Text
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.support.files import FilePath
from pcfgc.training.m_step import excess_mass, reestimate

# Sums are taken within a block, then over blocks. These sizes, and not the workers, fix the order.
_BLOCK_TOKENS = 400
_WINDOW_TOKENS = 500_000

_MANY_RULES = 50_000


class Iteration(NamedTuple):
    """One pass over the corpus."""

    number: int
    grammar: Grammar
    """With the weights that this iteration arrived at."""
    log_likelihood: float
    """Of the sentences with a parse, under the weights that it started from."""
    sentences: int
    unparsed: int
    first_failure: str | None
    """Which sentence was the first without a parse, and why."""


def train(
    model: Grammar | Parser,
    sentences: Iterable[Text] | FilePath,
    iterations: int = 10,
    **options: Any,
) -> Grammar:
    """The grammar with its weights fitted to sentences by EM. See `train_steps` for the options."""
    return deque(train_steps(model, sentences, iterations, **options), 1)[0].grammar


def train_steps(
    model: Grammar | Parser,
    sentences: Iterable[Text] | FilePath,
    iterations: int = 10,
    *,
    tolerance: float | None = None,
    pseudo_count: float = 0.0,
    jobs: int | None = None,
    cluster: Any = None,
    encoding: str | None = None,
    on_progress: Callable[[int], None] | None = None,
) -> Iterator[Iteration]:
    """Fit a grammar's weights to sentences by inside-outside EM, an iteration at a time.

    Each is yielded as it ends. `sentences` may be the name of a file, which is read each time.

    It stops early once the log-likelihood changes by less than `tolerance` times its size.
    `on_progress` is told how many sentences of the current iteration are done.
    """
    if iterations < 1:
        raise PcfgcError(f"iterations must be at least 1, and is {iterations}")
    for name, value in {"tolerance": tolerance or 0, "pseudo-count": pseudo_count}.items():
        if not 0 <= value < math.inf:
            raise PcfgcError(f"the {name} must be a number from 0 up, and is {value}")
    counter = _Counter(model if isinstance(model, Parser) else Parser(model))
    counter.parser.grammar.refuse_model("training")
    grammar, earlier = counter.parser.grammar.source, math.nan
    jobs = all_cores() if jobs is None else jobs
    with (
        _rereadable(sentences, encoding) as corpus,
        open_workers(counter, jobs, cluster) as workers,
    ):
        for number in range(1, iterations + 1):
            weights = _Weights(number, grammar.weights)
            parser = counter.parser_for(weights)
            total = _Total(len(engine_of(parser).compiled) + len(grammar))
            for sums in itertools.chain.from_iterable(workers.batches(_blocks(corpus()), weights)):
                total.add(sums)
                if on_progress:
                    on_progress(total.parsed + total.unparsed)
            failure = total.failed and _explain(parser, total.failed)
            if not total.parsed:
                reason = f"no sentence has a parse; {failure}" if failure else "it has no sentences"
                raise PcfgcError(f"cannot train on this corpus: {reason}")

            # The parser keeps the scale that it began with; the M step leaves none.
            shift = grammar.scale - parser.grammar.source.scale - excess_mass(grammar)
            likelihood = total.log_weight + total.parsed * shift
            uses, direct = np.split(total.uses, [len(engine_of(parser).compiled)])
            counts = engine_of(parser).compiled.source_uses(uses) + direct
            grammar = evolve(
                grammar.with_weights(reestimate(grammar, counts, pseudo_count)), scale=0.0
            )
            yield Iteration(
                number, grammar, likelihood, total.parsed + total.unparsed, total.unparsed, failure
            )
            if tolerance is not None and abs(likelihood - earlier) <= tolerance * abs(likelihood):
                return
            earlier = likelihood


class _Entry(NamedTuple):
    """A sentence, where it first stands, and how often it does."""

    number: int
    sentence: Text
    problem: str | None = None
    times: int = 1


class _Weights(NamedTuple):
    iteration: int
    logs: Floats


class _Sums(NamedTuple):
    """Of one block. Rules are numbered through the compiled grammar and on through the source."""

    rules: Ints
    uses: Floats
    log_weight: float
    parsed: int
    failed: list[_Entry]


class _Total:
    def __init__(self, rules: int) -> None:
        self.uses = np.zeros(rules)
        self.log_weight = 0.0
        self.parsed = self.unparsed = 0
        self.failed: _Entry | None = None

    def add(self, sums: _Sums) -> None:
        self.uses[sums.rules] += sums.uses
        self.log_weight += sums.log_weight
        self.parsed += sums.parsed
        self.unparsed += sum(entry.times for entry in sums.failed)
        self.failed = self.failed or next(iter(sums.failed), None)


class _Counter:
    """The E step for one block. It is sent to a worker once; new weights come with the blocks."""

    def __init__(self, parser: Parser) -> None:
        self.parser = parser
        self._current = (1, parser)
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Counter, (self.parser,)

    def parser_for(self, weights: _Weights) -> Parser:
        with self._lock:
            if self._current[0] != weights.iteration:
                self._current = (weights.iteration, self.parser.with_weights(weights.logs))
                if len(weights.logs) > _MANY_RULES:
                    gc.collect()  # the last parser has cycles, and would linger for iterations
            return self._current[1]

    def __call__(self, block: list[_Entry], weights: _Weights) -> _Sums:
        parser = self.parser_for(weights)
        uses = np.zeros(len(engine_of(parser).compiled) + len(weights.logs))
        compiled, source = np.split(uses, [len(engine_of(parser).compiled)])
        log_weight, parsed, failed = 0.0, 0, []
        for entry in block:
            inside = -math.inf
            if not entry.problem:
                try:
                    sentence = Sentence.of(engine_of(parser), entry.sentence)
                    inside, own = sentence.rule_uses()
                    # Given tags are parsed with more rules, which are numbered otherwise.
                    is_plain = sentence.engine is engine_of(parser)
                    own = own if is_plain else sentence.source_uses(own)
                except PcfgcError as error:
                    entry = entry._replace(problem=str(error))
            if inside == -math.inf:
                failed.append(entry)
                continue
            target = compiled if is_plain else source
            target += own if entry.times == 1 else own * entry.times
            log_weight += inside * entry.times
            parsed += entry.times
        rules = np.flatnonzero(uses)
        return _Sums(rules, uses[rules], log_weight, parsed, failed)


def _explain(parser: Parser, entry: _Entry) -> str:
    return f"sentence {entry.number}: {entry.problem or parser.parse(entry.sentence).error}"


def _blocks(corpus: Iterable[_Entry]) -> Iterator[list[_Entry] | Pause]:
    """A sentence that is repeated within a window of the corpus is parsed once."""
    for window in _runs(corpus, _WINDOW_TOKENS):
        distinct: dict[object, list[_Entry]] = {}
        for entry in window:
            is_text = isinstance(entry.sentence, str)
            key = (entry.sentence if is_text else (repr(entry.sentence),), entry.problem)
            distinct.setdefault(key, []).append(entry)
        merged = (same[0]._replace(times=len(same)) for same in distinct.values())
        yield from _runs(merged, _BLOCK_TOKENS)
        if _tokens(window[-1]) > _WINDOW_TOKENS:
            yield PAUSE  # so that few such lines are held at once


def _runs(entries: Iterable[_Entry], tokens: int) -> Iterator[list[_Entry]]:
    run, size = [], 0
    for entry in entries:
        run.append(entry)
        if (size := size + _tokens(entry)) >= tokens:
            yield run
            run, size = [], 0
    if run:
        yield run


def _tokens(entry: _Entry) -> int:
    """Roughly, with some for the fixed cost of a sentence."""
    return 5 + len(entry.sentence) // (5 if isinstance(entry.sentence, str) else 1)  # type: ignore[arg-type]


@contextlib.contextmanager
def _rereadable(
    sentences: Iterable[Text] | FilePath, encoding: str | None
) -> Iterator[Callable[[], Iterable[_Entry]]]:
    """A pipe is copied to a temporary file, and an iterator to a list."""
    if not isinstance(sentences, str | os.PathLike):
        given = list(map(_settled, sentences)) if isinstance(sentences, Iterator) else sentences
        yield lambda: map(_Entry, itertools.count(1), map(_settled, given))
        return
    with contextlib.ExitStack() as stack:
        path = sentences
        if path == "-" or not Path(path).is_file():
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "input")
            with open_input(sentences) as stream, path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        yield lambda: (_Entry(*line) for line in read_lines(path, encoding))


def _settled(sentence: Text) -> Text:
    return sentence if isinstance(sentence, str) else list(sentence)
