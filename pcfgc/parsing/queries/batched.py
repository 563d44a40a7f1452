"""Finds the best trees of short sentences in batches, to share the cost of calling a backend."""

import contextlib
import math
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, TypeVar

from pcfgc.arrays import ints
from pcfgc.forest.lattice import Lattice
from pcfgc.parsing.queries.parses import best_parses
from pcfgc.support.diagnostics import LimitError, PcfgcError

if TYPE_CHECKING:
    from pcfgc.parsing.result import Result

MaybeResult = TypeVar("MaybeResult", "Result", "Result | None")

_BATCH_SECONDS = 0.005
_SECONDS_A_RESULT = 1e-5


def batch_cost(result: "Result") -> float:
    """Rough seconds; infinite for a sentence that no batch takes."""
    costs, length = result.parser.batch_costs, len(result.tokens)
    return costs[length - 1] if 0 < length <= len(costs) else math.inf


def with_best(results: Iterable[MaybeResult]) -> Iterator[MaybeResult]:
    """The same results. Those for short sentences are read a little ahead, and parsed together.

    Whatever goes wrong in a batch is left for each result to meet by itself.
    """
    group: list[Result] = []
    seconds = 0.0
    try:
        for result in results:
            try:
                cost = batch_cost(result) if result else math.inf
            except PcfgcError:
                cost = math.inf
            is_alike = result and group and result.parser is group[0].parser
            if group and (seconds + cost > _BATCH_SECONDS or not is_alike):
                ready, group, seconds = group, [], 0.0
                yield from _tried(ready)
            if result and cost < math.inf:
                group.append(result)
                seconds += cost + _SECONDS_A_RESULT
            else:
                yield result
    except Exception:  # from the input: it comes in its turn
        yield from _tried(group)
        raise
    yield from _tried(group)


def _tried(group: list["Result"]) -> list["Result"]:
    with contextlib.suppress(PcfgcError, MemoryError):
        find_best(group)
    return group


def find_best(results: list["Result"]) -> None:
    """Set `best` on those that one batch can settle."""
    chosen, lattice = _joined(results)
    if lattice:
        parser = chosen[0].parser
        cuts = ints([0, *accumulate(len(result.tokens) for result in chosen)])
        best = parser.best_of_each(lattice, cuts)
        for place, parse in best_parses(parser, lattice, cuts, best).items():
            chosen[place].best = parse


def _joined(results: list["Result"]) -> tuple[list["Result"], Lattice | None]:
    """The sentences that can be read, and their lattices end to end."""
    if len(results) > 1 and all(result.is_plain for result in results):
        words = [word for result in results for word in result.tokens]
        return results, results[0].parser.scanner.lattice(words)
    lattices = {}
    for result in results:
        try:
            lattices[result] = result.lattice
        except LimitError as error:
            result.best, result.refusal = None, error
        except PcfgcError:  # raised again when `best` is asked for
            pass
    return list(lattices), Lattice.joined(list(lattices.values())) if lattices else None
