"""Viterbi parses. Short sentences go in batches, to share the cost of calling a backend."""

import contextlib
import math
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import accumulate
from typing import TypeVar

from pcfgc.arrays import ints
from pcfgc.forest.lattice import Lattice
from pcfgc.parsing.queries.parses import Parse, best_parses
from pcfgc.parsing.sentence import Sentence
from pcfgc.support.diagnostics import LimitError, PcfgcError

MaybeSentence = TypeVar("MaybeSentence", Sentence, Sentence | None)

_BATCH_SECONDS = 0.02
_SECONDS_A_RESULT = 5e-5


class Unsettled(Enum):
    UNSETTLED = 0


UNSETTLED = Unsettled.UNSETTLED
Outcome = Parse | LimitError | Unsettled | None
"""A sentence's best parse, why it was refused, that it is yet to be found, or that it has none."""


def best_alone(sentence: Sentence) -> Outcome:
    try:
        outcome = _settle([sentence])[0] if _batch_cost(sentence) < math.inf else UNSETTLED
        if outcome is UNSETTLED and sentence.tokens and hasattr(sentence.chart, "best_string"):
            best, cuts = sentence.chart.best_string(), ints([0, len(sentence.tokens)])
            found = best_parses(sentence.engine, sentence.lattice, cuts, best, [sentence.typed])
            outcome = found.get(0, UNSETTLED)
        return next(sentence.parses(1), None) if outcome is UNSETTLED else outcome
    except LimitError as error:
        return error.with_traceback(None)


def best_in_batches(sentences: Iterable[MaybeSentence]) -> Iterator[tuple[MaybeSentence, Outcome]]:
    """Each sentence with its outcome. Short ones are read a little ahead, and parsed together.

    Whatever goes wrong in a batch is left for each sentence to meet by itself.
    """
    group: list[Sentence] = []
    seconds = 0.0
    try:
        for sentence in sentences:
            try:
                cost = _batch_cost(sentence) if sentence else math.inf
            except PcfgcError:
                cost = math.inf
            is_alike = sentence and group and sentence.engine is group[0].engine
            if group and (seconds + cost > _BATCH_SECONDS or not is_alike):
                ready, group, seconds = group, [], 0.0
                yield from _tried(ready)
            if sentence and cost < math.inf:
                group.append(sentence)
                seconds += cost + _SECONDS_A_RESULT
            else:
                yield sentence, UNSETTLED
    except Exception:  # from the input: it comes in its turn
        yield from _tried(group)
        raise
    yield from _tried(group)


def _batch_cost(sentence: Sentence) -> float:
    """Rough seconds; infinite for a sentence that no batch takes."""
    costs, length = sentence.engine.batch_costs, len(sentence.tokens)
    return costs[length - 1] if 0 < length <= len(costs) else math.inf


def _tried(group: list[Sentence]) -> Iterator[tuple[Sentence, Outcome]]:
    outcomes: list[Outcome] = [UNSETTLED] * len(group)
    with contextlib.suppress(PcfgcError, MemoryError):
        outcomes = _settle(group)
    return zip(group, outcomes, strict=True)


def _settle(group: list[Sentence]) -> list[Outcome]:
    outcomes: list[Outcome] = [UNSETTLED] * len(group)
    chosen, lattice = _joined(group, outcomes)
    if lattice:
        engine = group[0].engine
        cuts = ints([0, *accumulate(len(group[place].tokens) for place in chosen)])
        best = engine.best_of_each(lattice, cuts)
        typed = [group[place].typed for place in chosen]
        for index, parse in best_parses(engine, lattice, cuts, best, typed).items():
            outcomes[chosen[index]] = parse
    return outcomes


def _joined(group: list[Sentence], outcomes: list[Outcome]) -> tuple[list[int], Lattice | None]:
    """The places of the sentences that can be read, and their lattices end to end."""
    if len(group) > 1 and all(sentence.is_plain for sentence in group):
        words = [word for sentence in group for word in sentence.tokens]
        return list(range(len(group))), group[0].engine.scanner.lattice(words)
    lattices = {}
    for place, sentence in enumerate(group):
        try:
            lattices[place] = sentence.lattice
        except LimitError as error:
            outcomes[place] = error
        except PcfgcError:  # raised again when `best` is asked for
            pass
    return list(lattices), Lattice.joined(list(lattices.values())) if lattices else None
