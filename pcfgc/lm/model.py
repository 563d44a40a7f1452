"""A grammar as a language model."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from pcfgc.arrays import offsets_of
from pcfgc.extension.backend import Failure
from pcfgc.extension.registry import Plugins
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.printer import write_symbol
from pcfgc.ir.symbols import Kind
from pcfgc.lm.binary import BinaryGrammar
from pcfgc.lm.distribution import Vocabulary, in_bits
from pcfgc.lm.prefix.from_chart import ChartPrefixes
from pcfgc.lm.prefix.scanner import TapeScanner
from pcfgc.lm.prefix.state import State
from pcfgc.lm.prefix.tables import Tape
from pcfgc.lm.prefix.workspace import Engine, Workspace
from pcfgc.lm.sampling.draws import split
from pcfgc.parsing.queries.failures import describe_failure
from pcfgc.support.lazy import lazy
from pcfgc.trees.places import TypedText

_MOST_BYTES_KEPT = 2**28


class Scores(NamedTuple):
    """One sentence. From an impossible token on, `prefix` is -inf and `surprisal` is inf."""

    tokens: list[str]
    prefix: list[float]
    """The log weight of all sentences that start with the first 1, 2, ... tokens."""
    surprisal: list[float]
    """Bits for each token."""
    inside: float
    """The log weight of the sentence itself."""
    end_surprisal: float
    """Bits for the sentence's ending where it does."""
    error: str | None = None
    """Why the sentence has no parse."""
    terminals: Sequence[list[str]] = ()
    """For each token, the words, patterns and classes that read it there, in the DSL's spelling."""


class _ReadBy(Sequence[list[str]]):
    """`Scores.terminals`. Listing them at once would add a fifth to a short sentence's time."""

    def __init__(self, tape: Tape, spelling: Callable[[int], str]) -> None:
        self._tape, self._spelling = tape, spelling

    @lazy
    def _lists(self) -> list[list[str]]:
        tape = self._tape
        names = list(map(self._spelling, tape.terminals[tape.fits].tolist()))
        return split(names, offsets_of(tape.fits)[tape.first])

    def __getitem__(self, place: Any) -> Any:
        return self._lists[place]

    def __len__(self) -> int:
        return len(self._lists)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._lists == list(other)

    def __repr__(self) -> str:
        return repr(self._lists)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self._lists,)


class LanguageModel:
    """A grammar as a language model: exact prefix weights, surprisal and next tokens.

    It is safe to share between threads, and to send to another process. `memory_limit` is in bytes,
    for one sentence's chart.
    """

    def __init__(
        self,
        grammar: Grammar,
        *,
        plugins: Plugins | None = None,
        memory_limit: int | None = None,
    ) -> None:
        if not isinstance(grammar, Grammar):
            raise TypeError("LanguageModel takes a Grammar: call pcfgc.load or pcfgc.loads first")
        grammar.refuse_model("a language model")
        self.grammar = grammar = grammar.meant  # removing ε blurs a critical mass of exactly 1
        self.plugins = plugins or Plugins()
        self.scanner = TapeScanner(grammar, self.plugins)
        self._binary = binary = BinaryGrammar(self.scanner.grammar, self.plugins)
        binary.require_finite(
            "prefix weights are infinite", "lower the weights of their recursive rules"
        )
        self.total = binary.mass + grammar.scale
        """The log weight of all sentences."""
        self._empty = binary.empty_weight(binary.logprobs)
        self._engine = Engine(binary, memory_limit)
        self._charts = ChartPrefixes(binary, self._engine)
        self._spare: list[Workspace] = []

    def __reduce__(self) -> tuple[Any, ...]:
        settings = {"plugins": self.plugins, "memory_limit": self._engine.memory_limit}
        return partial(LanguageModel, **settings), (self.grammar,)  # type: ignore[arg-type]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Every word, pattern and class that some sentence has, and then `END`."""
        return Vocabulary(self._binary.grammar)

    def start(self) -> State:
        """The state before the first token."""
        return State.initial(self, Workspace(self._engine), self._empty)

    def score(self, sentence: str | Iterable[str], *, line: int = 1) -> Scores:
        """A sentence is a list of tokens, or text for the grammar's tokenizer.

        An error that points into the text counts its lines from `line`.
        """
        scan = self.scanner.scan(sentence)
        tokens = scan.tokens if scan else self.scanner.tokens(sentence)
        tape = self.scanner.tape(tokens, scan)
        logprobs, ends = tape.logprobs, tape.ends
        try:
            borrowed = self._spare.pop()
        except IndexError:
            borrowed = Workspace(self._engine)
        space, read = self._charts.read(borrowed, tape)
        prefix = (self.total + logprobs.cumsum()).tolist()
        end = float(ends[-1]) if tokens else self._empty
        inside = (prefix[-1] if tokens else self.total) + end
        error = None
        if inside == -math.inf:
            could_end = (ends[read - 1] if read else self._empty) > -math.inf
            is_unknown = read < len(tokens) and tape.first[read] == tape.first[read + 1]
            unknown = self.scanner.unread(tokens) if is_unknown and not scan else None
            typed = TypedText(tokens, str(sentence), scan.offsets) if scan else TypedText(tokens)
            error = unknown or self._failure(space, typed, read, could_end, line)
        if borrowed.size <= _MOST_BYTES_KEPT:
            borrowed.clear()
            self._spare.append(borrowed)
        bits = list(map(in_bits, logprobs.tolist()))
        return Scores(
            tokens, prefix, bits, inside, in_bits(end), error, _ReadBy(tape, self._spelling)
        )

    @cached_property
    def is_literal(self) -> bool:
        """Whether every token can only be read as a word: there is no pattern and no class."""
        return bool((self.grammar.kinds <= Kind.WORD).all())

    @cached_property
    def _spelling(self) -> Callable[[int], str]:
        symbols = self.scanner.grammar.symbols
        return cache(lambda terminal: write_symbol(symbols[terminal]))

    def _failure(
        self, space: Workspace, typed: TypedText, read: int, could_end: bool, line: int
    ) -> str:
        logprobs = space.next_terminals()
        expected = np.flatnonzero(logprobs > -np.inf)
        expected = expected[np.argsort(-logprobs[expected], kind="stable")]
        failure = Failure(read, expected.tolist(), could_end)
        return describe_failure(failure, typed, self._binary.grammar, line if typed.given else None)
