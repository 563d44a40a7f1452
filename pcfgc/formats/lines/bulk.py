"""Reads most lines of a file at once, by asking a dialect about one line of each shape.

A line's shape is the roles of its tokens. Dialects tell neither plain names apart nor numbers, so
a made-up line shows which tokens are the rule and which the weight, in all lines of that shape.
"""

import math
import re
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints, distinct, ints
from pcfgc.dsl.file_tokens import LINE_END, split_file
from pcfgc.formats.lines.dialects import NUMBER, Dialect
from pcfgc.plugin import read_weight

# A group for each role, from 1, and a made-up token for each. A line's end has the role 0.
_ROLE = re.compile(rf"({NUMBER})|({NUMBER}:)|(--?>|→)|(#)|(;)|((?:[^\s#;:→-]++|-(?!>))+)")
_SAMPLES = ["", "{}", "{}:", "->", "#", ";", "n{}"]
_NAME, _OTHER = 6, 7
_BITS, _LONGEST = 3, 20


class Rows(NamedTuple):
    """Rule r is `keys[bounds[r]:bounds[r + 1]]`, the numbers of its names, left side first."""

    bounds: Ints
    keys: Ints
    columns: Ints  # beside `keys`; 0 where not known
    weights: Floats  # logarithms, and NaN where none is written
    places: Ints


def read_by_shape(text: str, file: int, dialect: Dialect) -> tuple[list[str], Rows, list[int]]:
    """The names by number, the rules found, and the numbers of the lines that are left."""
    spellings, widths, tokens, lines, columns = split_file(text)
    ends = np.flatnonzero(tokens == LINE_END)
    firsts = np.append(0, ends[:-1] + 1)
    places = np.minimum(np.arange(len(tokens)) - np.append(0, firsts).take(lines), _LONGEST)
    by_spelling = bytes([_NAME if text.isidentifier() else _role(text) for text in spellings])
    roles = np.frombuffer(by_spelling, np.uint8).take(tokens)
    shapes = np.add.reduceat(roles << _BITS * places, firsts)
    shapes[lines[roles == _OTHER] - 1] = shapes[ends - firsts > _LONGEST] = 0
    kinds = distinct(shapes)
    readings = ints([_reading(shape, dialect) for shape in kinds.tolist()])
    names, weight_at = readings.T.take(kinds.searchsorted(shapes), 1)

    written = np.where(weight_at >= 0, tokens[firsts + weight_at], 0)
    logs, used = np.full(len(spellings), math.nan), distinct(written[written > 0])
    logs[used] = [_weight(spellings[spelling]) for spelling in used.tolist()]
    is_read = (names > 0) & (logs[written] != math.inf)
    left = np.flatnonzero(~is_read & (ends > firsts)) + 1
    named = np.flatnonzero(np.append(0, names * is_read).take(lines) >> places & 1 == 1)
    read = np.flatnonzero(is_read)
    firsts, lasts = firsts[read], ends[read] - 1
    lengths = columns[lasts] + widths[tokens[lasts]] - columns[firsts]
    rows = Rows(
        np.append(0, np.flatnonzero(np.diff(lines.take(named), append=0) != 0) + 1),
        ints(tokens.take(named)),
        ints(columns.take(named)),
        logs[written[read]],
        np.stack([np.full(len(read), file), read + 1, columns[firsts], lengths], 1),
    )
    return spellings, rows, left.tolist()


def _role(token: str) -> int:
    match = _ROLE.fullmatch(token)
    return (match and match.lastindex) or (_OTHER if token != "\n" else 0)


def _reading(shape: int, dialect: Dialect) -> tuple[int, int]:
    """A bit for each token that is a name, and which is the weight. No bits: not a plain rule."""
    roles = [shape >> shift & 7 for shift in range(0, shape.bit_length(), _BITS)]
    tokens = [_SAMPLES[role].format(place) for place, role in enumerate(roles)]
    entries = dialect.split(" ".join(tokens)) if tokens else None
    if not entries or len(entries) > 1:
        return 0, -1
    names, weight, is_start = entries[0]
    found = [place for place, token in enumerate(tokens) if token in names]
    if is_start or [tokens[place] for place in found] != names or "->" in names:
        return 0, -1
    return sum(1 << place for place in found), -1 if weight is None else int(weight)


def _weight(token: str) -> float:
    """Infinity for a bad one."""
    try:
        return read_weight(token.removesuffix(":"))
    except ValueError:
        return math.inf
