"""The incremental parser.

A state owns a copy of its last token's column, and shares the earlier ones with its ancestors. The
kernel needs them side by side, so related states share a track: a workspace that holds the columns
of whichever used it last. Moving to another branch copies the columns that differ.
"""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakSet

import numpy as np
from attrs import define, field, frozen

from pcfgc.arrays import Floats
from pcfgc.lm.distribution import Distribution, Entry, in_bits
from pcfgc.lm.prefix.tables import NODES, Tape
from pcfgc.lm.prefix.workspace import Column, Workspace
from pcfgc.lm.vocabulary import END, Placeholder
from pcfgc.support.diagnostics import PcfgcError

if TYPE_CHECKING:
    from pcfgc.lm.model import LanguageModel

TAGGER_CONTEXT = 16
"""How many earlier tokens a tagger is shown with the one that is fed."""

# A branch that would have to copy more columns than this gets a track of its own, if one is left.
_LONGEST_DETOUR = 64
_MOST_TRACKS = 32


@frozen(eq=False, repr=False)
class _Step:
    before: "_Step | None"
    length: int
    token: Entry
    column: Column | None
    """None once the prefix is impossible."""


@define(eq=False)
class _Track:
    space: Workspace
    steps: list[_Step]
    family: "WeakSet[_Track]" = field(factory=WeakSet)
    lock: threading.Lock = field(factory=threading.Lock)

    def missing(self, step: _Step | None) -> list[_Step]:
        """The steps up to this one that the track lacks, latest first."""
        missing, steps = [], self.steps
        while step and (step.length >= len(steps) or steps[step.length] is not step):
            missing.append(step)
            step = step.before
        return missing

    def move_to(self, step: _Step) -> None:
        if self.steps[-1] is not step:
            for later in reversed(self.missing(step) or [step]):
                assert later.column
                del self.steps[later.length :]
                self.space.load(later.column)
                self.steps.append(later)


class State:
    """A prefix of a sentence. It never changes, so any thread may go on from it, many times."""

    __slots__ = ("_end", "_logprob", "_model", "_prefix", "_step", "_track")

    def __init__(
        self, model: "LanguageModel", track: _Track, step: _Step,
        prefix: float, logprob: float, end: float,
    ) -> None:  # fmt: skip
        self._model, self._track, self._step = model, track, step
        self._prefix, self._logprob, self._end = prefix, logprob, end

    @classmethod
    def initial(cls, model: "LanguageModel", space: Workspace, end: float) -> "State":
        step = _Step(None, 0, END, space.save(1))
        return cls(model, _Track(space, [step]), step, model.total, 0.0, end)

    def __repr__(self) -> str:
        return f"<State {self.tokens}, prefix={self.prefix}>"

    @property
    def tokens(self) -> list[Entry]:
        return self._last_tokens(self._step.length)

    @property
    def prefix(self) -> float:
        """The log weight of all sentences that start with these tokens."""
        return self._prefix

    @property
    def inside(self) -> float:
        """The log weight of these tokens as a whole sentence."""
        return self._prefix + self._end

    @property
    def surprisal(self) -> float:
        """Bits for what was fed last."""
        return in_bits(self._logprob)

    @property
    def possible(self) -> bool:
        return self._prefix > -math.inf

    def feed(self, token: Entry) -> "State":
        """The state after one more token, or after a pattern or class from `next_tokens`."""
        if isinstance(token, Placeholder):
            vocabulary = self._model.vocabulary
            if token == END or token not in vocabulary.places:
                raise PcfgcError(f"{token} cannot be fed: it is not a terminal of the grammar")
            terminals = vocabulary.terminals[[vocabulary.places[token]]]
            return self._after(token, Tape.of_terminals(terminals))
        state, scanner, logprob = self, self._model.scanner, 0.0
        for word in scanner.tokens([token]):
            state = state._after(word, state._tape_for(word))
            logprob += state._logprob
        state._logprob = logprob
        return state

    def next_tokens(self) -> Distribution:
        """The distribution of the next token and `END`. It sums to 1, if the prefix is possible."""
        vocabulary = self._model.vocabulary
        if not self.possible:
            return Distribution(vocabulary, np.full(len(vocabulary), -np.inf))
        with self._loaded() as track:
            logprobs = track.space.next_terminals()
        lookup = None if self._model.scanner.is_plain else partial(self._token_logprob, logprobs)
        return Distribution(
            vocabulary, np.append(logprobs[vocabulary.terminals], self._end), lookup
        )

    def _token_logprob(self, by_terminal: Floats, token: str) -> float:
        words = self._model.scanner.tokens([token])
        if len(words) > 1:
            return self.feed(token)._logprob
        tape = self._tape_for(words[0])
        terms = by_terminal[tape.terminals] + tape.weights
        return float(np.logaddexp.reduce(terms, initial=-np.inf))

    def _tape_for(self, word: str) -> Tape:
        scanner = self._model.scanner
        context = self._last_tokens(TAGGER_CONTEXT * scanner.has_taggers)
        return scanner.last_token([*map(str, context), word])

    def _after(self, token: Entry, tape: Tape) -> "State":
        track, length = self._track, self._step.length + 1
        step = _Step(self._step, length, token, None)
        if self.possible:
            with self._loaded() as track:
                node, steps = int(track.space.chart.sizes[NODES]), track.steps
                steps.append(step)  # if reading is cut short, the next user reloads its front
                space, read = track.space.read(tape)
                if read:
                    step = _Step(self._step, length, token, space.save(node))
                    if space is track.space:
                        steps[-1] = step
                    else:
                        track = _Track(space, [*steps[:-1], step])
        logprob, end = float(tape.logprobs[0]), float(tape.ends[0])
        return State(self._model, track, step, self._prefix + logprob, logprob, end)

    @contextmanager
    def _loaded(self) -> Iterator[_Track]:
        """A track that holds this state's columns, locked."""
        track = self._track
        with track.lock:
            is_far = len(track.missing(self._step)) > _LONGEST_DETOUR
            if is_far and len(track.family) < _MOST_TRACKS:
                self._track = track = _Track(track.space.fork(), list(track.steps), track.family)
                track.family.add(track)
        with track.lock:
            track.move_to(self._step)
            yield track

    def _last_tokens(self, count: int) -> list[Entry]:
        tokens: list[Entry] = []
        step = self._step
        while step.before and len(tokens) < count:
            tokens.append(step.token)
            step = step.before
        return tokens[::-1]
