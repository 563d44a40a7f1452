"""Reads all the plain lines of a file at once, which is many times as fast as parsing each.

A plain line holds only names, words, weights, an arrow and bars, with spaces between them, as in
`A -> B "c" [0.5] | D`. It means what `pcfg.lark` says it does. Any other line, and so any line
with a mistake, is left to the parser.
"""

import math
import re
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pcfgc.arrays import Bools, Floats, Ints, ints, offsets_of
from pcfgc.dsl.file_tokens import split_file
from pcfgc.dsl.statements import unquote
from pcfgc.ir.builder import GrammarBuilder
from pcfgc.ir.symbols import Kind
from pcfgc.support.weight_text import read_weight

_Role = IntEnum("_Role", "WEIGHT WORD EMPTY NAME ARROW BAR COMMENT END LEFT OTHER")
_TOKEN = re.compile(
    r"""(\[.*\]) | ("(?:[^"\\]++|\\.)+"|'(?:[^'\\]++|\\.)+') | (ε|""|'')
    | ((?!.*->)[\w/][\w/^<>$'-]*|`(?:[^`\\]++|\\.)+`) | (--?>|→|::=) | (\|) | (\#.*) | (\n)""",
    re.VERBOSE,
)  # a group for each role, in order

_ITEMS = [_Role.NAME, _Role.WORD, _Role.EMPTY]
_MAY_FOLLOW = np.zeros((len(_Role) + 1, len(_Role) + 1), bool)
_MAY_FOLLOW[_Role.END, [_Role.LEFT, _Role.BAR, _Role.END]] = True
_MAY_FOLLOW[_Role.LEFT, _Role.ARROW] = True
_MAY_FOLLOW[np.ix_([_Role.ARROW, _Role.BAR, *_ITEMS], [_Role.WEIGHT, *_ITEMS])] = True
_MAY_FOLLOW[np.ix_([_Role.ARROW, _Role.BAR, _Role.WEIGHT, *_ITEMS], [_Role.BAR, _Role.END])] = True


class _Tokens(NamedTuple):
    """The tokens and line ends of a file, in narrow integers."""

    spellings: NDArray[Any]
    lines: NDArray[Any]
    columns: NDArray[Any]
    roles: NDArray[Any]

    def where(self, kept: Bools) -> "_Tokens":
        return _Tokens(*(column[kept] for column in self))


class PlainLines:
    """`others` numbers the lines that are not plain. `add_before` hands the rest to the builder."""

    def __init__(self, builder: GrammarBuilder, file: int) -> None:
        self._builder, self._file = builder, file
        self._spellings, self._widths, spellings, lines, columns = split_file(
            builder.files[file].text
        )
        roles, weights = _meanings(self._spellings)
        tokens = _Tokens(spellings, lines, columns, roles[spellings])

        is_comment = _latest(tokens.roles == _Role.COMMENT) > _latest(tokens.roles == _Role.END)
        tokens = tokens.where(~is_comment)
        is_first = np.roll(tokens.roles, 1) == _Role.END
        tokens.roles[is_first & (tokens.roles == _Role.NAME)] = _Role.LEFT
        is_plain = self._plain_lines(tokens.roles, tokens.lines)
        self.others: list[int] = np.flatnonzero(~is_plain).tolist()

        tokens = tokens.where(is_plain[tokens.lines])
        self._find_rules(*tokens, weights)
        self._find_mentions(*tokens)
        self._symbols = np.zeros(len(self._spellings), np.int64)
        self._rules_added = self._mentions_added = 0

    def _plain_lines(self, roles: Ints, lines: Ints) -> Bools:
        source, before = self._builder.files[self._file], np.roll(roles, 1)
        is_plain = np.ones(lines[-1] + 2, bool)
        is_plain[lines[~_MAY_FOLLOW[before, roles]]] = False
        for line in np.flatnonzero(~is_plain).tolist():
            is_plain[line + 1] &= not source.span(line).text.rstrip().endswith("\\")
        # A line that starts with a bar goes with the one that gave its left side, or may be in a
        # group that a line between them has opened.
        firsts = np.flatnonzero((before == _Role.END) & (roles != _Role.END))
        owners = _latest((roles[firsts] != _Role.BAR) | ~is_plain[lines[firsts]])
        is_plain[lines[firsts]] &= (owners >= 0) & is_plain[lines[firsts[owners]]]
        return is_plain

    def _find_rules(
        self, tokens: Ints, lines: Ints, columns: Ints, roles: Ints, weights: Floats
    ) -> None:
        """A rule runs from an arrow or a bar to the next bar or the end of the line."""
        marks = np.flatnonzero((roles == _Role.ARROW) | (roles == _Role.BAR) | (roles == _Role.END))
        opens = np.flatnonzero(roles[marks] != _Role.END)
        opener, last = marks[opens], marks[opens + 1] - 1
        has_left = roles[opener] == _Role.ARROW
        first = np.where(has_left, opener - 1, np.minimum(opener + 1, last))
        final = np.where(last > opener, last, first)
        lengths = columns[final] + self._widths[tokens[final]] - columns[first]
        files = np.full(len(first), self._file)
        self._places = np.stack([files, lines[first], columns[first], lengths], axis=1)
        self._rule_lines = ints(lines[first])
        self._weights = weights[tokens[last]]

        # Each rule's row of symbols starts with its left side, put in the place of its opener.
        rows, is_kept = tokens.copy(), (roles == _Role.NAME) | (roles == _Role.WORD)
        rows[opener], is_kept[opener] = tokens[opener[_latest(has_left)] - 1], True
        self._rows = rows[is_kept]
        self._bounds = offsets_of(is_kept)[np.append(opener, len(rows))]

    def _find_mentions(self, tokens: Ints, lines: Ints, columns: Ints, roles: Ints) -> None:
        """The first token of each spelling of a symbol."""
        named = np.flatnonzero(np.isin(roles, [_Role.LEFT, _Role.NAME, _Role.WORD]))
        first = np.full(len(self._spellings), len(tokens))
        np.minimum.at(first, tokens[named], named)
        first = np.sort(first[first < len(tokens)])
        self._mention_lines = ints(lines[first])
        self._mentions = np.stack([tokens[first], lines[first], columns[first]])

    def add_before(self, line: int) -> list[str]:
        """Add the rules that are left above a line. Gives the first and last left side, if any."""
        low, high = self._rules_added, int(self._rule_lines.searchsorted(line))
        if low == high:
            return []
        end = int(self._mention_lines.searchsorted(line))
        tokens, lines, columns = self._mentions[:, self._mentions_added : end].tolist()
        self._symbols[tokens] = list(map(self._introduce, tokens, lines, columns))
        self._rules_added, self._mentions_added = high, end

        bounds = self._bounds[low : high + 1] - self._bounds[low]
        rows = self._symbols[self._rows[self._bounds[low] : self._bounds[high]]]
        self._builder.add_rows(bounds, rows, self._weights[low:high], self._places[low:high])
        return [self._builder.symbols[left].name for left in (rows[0], rows[bounds[-2]])]

    def _introduce(self, token: int, line: int, column: int) -> int:
        text = self._spellings[token]
        kind = Kind.WORD if text[0] in "\"'" else Kind.NONTERMINAL
        name = unquote(text) if text[0] in "\"'`" else text
        return self._builder.symbol(name, kind, (self._file, line, column, len(text)))


def _meanings(spellings: list[str]) -> tuple[NDArray[Any], Floats]:
    """Each spelling's role, and its log weight or NaN."""
    matches = map(_TOKEN.fullmatch, spellings)
    roles = np.array([match.lastindex if match else _Role.OTHER for match in matches], np.int8)
    weights, bracketed = np.full(len(roles), np.nan), np.flatnonzero(roles == _Role.WEIGHT)
    weights[bracketed] = [_weight(spellings[index]) for index in bracketed.tolist()]
    roles[bracketed[np.isnan(weights[bracketed])]] = _Role.OTHER
    return roles, weights


def _weight(token: str) -> float:
    try:
        return read_weight(token[1:-1])
    except ValueError:
        return math.nan


def _latest(marked: Bools) -> Ints:
    """For each place, the last marked one up to it, or -1."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked), dtype=np.int32), -1))
