"""Reads most lines of a file at once, by asking a dialect about one line of each shape.

A line's shape is the roles of its tokens. Dialects tell neither plain names apart nor numbers, so
a made-up line shows which tokens are the rule and which the weight, in all lines of that shape.
"""

import math
import re
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints, distinct, ints, offsets_of, row_of
from pcfgc.file_tokens import LINE_END, split_file
from pcfgc.formats.dialects import NUMBER, Dialect
from pcfgc.weights import read_weight

# A group for each role, from 1, and a made-up token for each. Any other token has the role 0.
_ROLE = re.compile(rf"({NUMBER})|({NUMBER}:)|(--?>|→)|(#)|(;)|((?:[^\s#;:→-]++|-(?!>))+)")
_SAMPLES = ["", "{}", "{}:", "->", "#", ";", "n{}"]
_NAME = 6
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
    spellings, tokens, lines, columns = split_file(text)
    is_word = tokens != LINE_END
    tokens, lines, columns = ints(tokens[is_word]), lines[is_word], ints(columns[is_word])
    bounds = np.flatnonzero(np.diff(lines, prepend=0, append=0))
    if not len(bounds):
        bounds = np.zeros(1, np.int64)
    firsts, lasts, owners = bounds[:-1], bounds[1:] - 1, row_of(bounds)
    places = np.minimum(np.arange(len(tokens)) - firsts[owners], _LONGEST)
    roles = ints([_NAME if text.isidentifier() else _role(text) for text in spellings])[tokens]
    shapes = np.add.reduceat(roles << _BITS * places, firsts)
    shapes[owners[(roles == 0) | (places == _LONGEST)]] = 0
    kinds = distinct(shapes)
    readings = ints([_reading(shape, dialect) for shape in kinds.tolist()]).reshape(-1, 2)
    names, weight_at = readings[kinds.searchsorted(shapes)].T

    written = np.where(weight_at >= 0, tokens[firsts + weight_at], 0)
    logs = np.full(len(spellings), math.nan)
    used = distinct(written[weight_at >= 0])
    logs[used] = [_weight(spellings[spelling]) for spelling in used.tolist()]
    is_read = (names > 0) & (logs[written] != math.inf)
    is_name = (names * is_read)[owners] >> places & 1 == 1
    firsts, lasts, numbers = firsts[is_read], lasts[is_read], lines[firsts]
    lengths = columns[lasts] + ints(list(map(len, spellings)))[tokens[lasts]] - columns[firsts]
    rows = Rows(
        offsets_of(is_name)[np.append(firsts, len(tokens))],
        tokens[is_name],
        columns[is_name],
        logs[written[is_read]],
        np.stack([np.full(len(firsts), file), numbers[is_read], columns[firsts], lengths], 1),
    )
    return spellings, rows, numbers[~is_read].tolist()


def _role(token: str) -> int:
    match = _ROLE.fullmatch(token)
    return (match and match.lastindex) or 0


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
