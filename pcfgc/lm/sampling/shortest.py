"""Lists a language by length, each sentence once, however ambiguous the grammar.

A cell holds the distinct strings of one symbol and length, and finds more only when asked. Strings
are the bytes of their terminals' numbers. Cells ask each other through a stack, not by recursion.
"""

from collections.abc import Generator, Iterator
from itertools import count
from typing import TypeAlias

import numpy as np
from attrs import define, field
from numpy.typing import NDArray

from pcfgc.lm.sampling.lengths import Lengths, Options, splits
from pcfgc.support.diagnostics import LimitError
from pcfgc.support.memory import memory_budget

LISTING_BYTES = 4 * 2**30

_CHUNK = 256
_STRING_BYTES = 120

_Request: TypeAlias = "tuple[_Cell, int]"
_Source: TypeAlias = "Iterator[_Request | list[bytes]]"


@define(eq=False)
class _Cell:
    source: "_Source | None"
    """Yields strings, or a cell and how many strings it must have first. None once it has ended."""
    strings: list[bytes] = field(factory=list)
    seen: set[bytes] = field(factory=set)


def _read(cell: _Cell, start: int, size: int) -> Generator[_Request, None, list[bytes]]:
    if cell.source and len(cell.strings) < start + size:
        yield cell, start + size
    return cell.strings[start : start + size]


class Listing:
    """For a grammar whose terminals are one token each."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._lengths = Lengths(options)
        self._cells: dict[tuple[int, int], _Cell] = {}
        self._bytes = 0

    def chunks(self, least: int, most: int | None) -> Iterator[NDArray[np.int32]]:
        """Sentences as rows of terminals, a few of one length at a time."""
        lengths = self._lengths
        for length in count(least) if most is None else range(least, most + 1):
            while length >= lengths.size:
                if lengths.is_whole:
                    return
                lengths.require_reach(length)
                lengths.grow(2 * length + 8)
            if lengths.sentences[length] == -np.inf:
                continue
            cell = self._cell(self._options.start, length)
            for done in count(0, _CHUNK):
                self._fill(cell, done + _CHUNK)
                if not (strings := cell.strings[done : done + _CHUNK]):
                    break
                yield np.frombuffer(b"".join(strings), np.int32).reshape(len(strings), length)

    def _cell(self, symbol: int, length: int) -> _Cell:
        if (symbol, length) not in self._cells:
            self._cells[symbol, length] = _Cell(self._strings(symbol, length))
        return self._cells[symbol, length]

    def _fill(self, cell: _Cell, size: int) -> None:
        requests = [(cell, size)]
        while requests:
            cell, size = requests[-1]
            if cell.source is None or len(cell.strings) >= size:
                requests.pop()
            elif (found := next(cell.source, None)) is None:
                cell.source, cell.seen = None, set()
            elif isinstance(found, tuple):
                requests.append(found)
            else:
                self._keep(cell, found)

    def _keep(self, cell: _Cell, strings: list[bytes]) -> None:
        if not cell.seen.isdisjoint(strings):
            strings = [string for string in strings if string not in cell.seen]
        cell.seen.update(strings)
        cell.strings += strings
        self._bytes += len(strings) * (_STRING_BYTES + len(cell.strings[0]))
        if self._bytes > (room := memory_budget(most=LISTING_BYTES)):
            raise LimitError(f"the sentences listed so far fill the limit of {room >> 20:,} MiB")

    def _strings(self, symbol: int, length: int) -> _Source:
        options, symbols = self._options, len(self._options.first) - 1
        for option in range(options.first[symbol], options.first[symbol + 1]):
            row, table = int(options.rows[option]), self._lengths.table
            if row == -1 - length:
                words = options.terminals[
                    options.first_rule[option] : options.first_rule[option + 1]
                ]
                yield words.astype(np.int32).view("V4").tolist() if length else [b""]
            elif row < 0 or table.logs[row, length] == -np.inf:
                continue
            elif row < symbols:
                yield from self._product(self._cell(row, length), _Cell(None, [b""]))
            else:
                left, right = int(options.lefts[row - symbols]), int(options.rights[row - symbols])
                low, high = splits(table, left, right, length)
                for split in range(low, high + 1):
                    if table.logs[left, split] + table.logs[right, length - split] > -np.inf:
                        cells = self._cell(left, split), self._cell(right, length - split)
                        yield from self._product(*cells)

    def _product(self, left: _Cell, right: _Cell) -> _Source:
        size, done = max(1, _CHUNK // len((yield from _read(right, 0, _CHUNK)))), 0
        while starts := (yield from _read(left, done, size)):
            taken = 0
            while ends := (yield from _read(right, taken, _CHUNK)):
                yield [start + end for start in starts for end in ends]
                taken += len(ends)
            done += len(starts)
