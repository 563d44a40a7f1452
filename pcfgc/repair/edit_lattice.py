"""A sentence and its possible changes as one lattice, so that one parse weighs all their mixes."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pcfgc.arrays import floats, ints
from pcfgc.extension.error_model import Change
from pcfgc.forest.lattice import Arc, Lattice

_CONTEXT = 2
"""How many tokens on either side of a change the taggers and phrases get to see."""

_Node = tuple[int, int, int, tuple[str, ...]]
"""Inside a change: its start, minus the number of words to come, its end, and those words.

The place before token n is `(n, _BEFORE, n, ())`. So sorted nodes are in the order of any path.
"""
_BEFORE = -(2**31)


class Option(NamedTuple):
    """A change, with its text as tokens."""

    change: Change
    words: tuple[str, ...]


class EditLattice:
    def __init__(
        self,
        tokens: Sequence[str],
        typed: Iterable[Arc],
        options: Iterable[Option],
        scan: Callable[[Sequence[str]], Iterable[Arc]],
    ) -> None:
        self._tokens, self._scan = tokens, scan
        self._arcs: dict[tuple[_Node, _Node, int], tuple[float, Option | None]] = {
            (_before(arc.start), _before(arc.end), arc.terminal): (arc.weight, None)
            for arc in typed
        }
        for option in options:
            self._add(option)
        nodes = sorted({node for key in self._arcs for node in key[:2]})
        numbers = {node: number for number, node in enumerate(nodes)}
        rows = sorted(
            (numbers[start], numbers[end], terminal, *value)
            for (start, end, terminal), value in self._arcs.items()
        )
        starts, ends, terminals, weights, self._options = zip(*rows, strict=True)
        self.lattice = Lattice(
            len(nodes) - 1,
            ints(starts),
            ints(ends),
            ints(terminals),
            floats(weights),
            [""] * len(rows),
        )

    def options_on(self, path: Iterable[int]) -> list[Option]:
        """The changes that these arcs make."""
        return [option for arc in path if (option := self._options[arc])]

    def _add(self, option: Option) -> None:
        tokens, words = self._tokens, option.words
        start, end, _, cost, _ = option.change
        if start == end or not words:  # no arc is empty, so a neighbour is taken in
            if end < len(tokens):
                words, end = (*words, tokens[end]), end + 1
            elif start:
                words, start = (tokens[start - 1], *words), start - 1
            else:
                return
        low = max(start - _CONTEXT, 0)
        nodes = [
            *map(_before, range(low, start + 1)),
            *((start, n - len(words), end, words[n:]) for n in range(1, len(words))),
            *map(_before, range(end, end + _CONTEXT + 1)),
        ]
        first, last = start - low, start - low + len(words)
        for arc in self._scan([*tokens[low:start], *words, *tokens[end : end + _CONTEXT]]):
            if arc.end > first and arc.start < last:
                # The arc that enters a change pays for it. The rest may serve several changes.
                value = (arc.weight - cost, option) if arc.start <= first else (arc.weight, None)
                key = nodes[arc.start], nodes[arc.end], arc.terminal
                if key not in self._arcs or value[0] > self._arcs[key][0]:
                    self._arcs[key] = value


def _before(place: int) -> _Node:
    return place, _BEFORE, place, ()
