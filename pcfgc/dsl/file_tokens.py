"""A whole file split at spaces and tabs, into arrays, for the readers that work in bulk."""

import re
import struct
from collections import defaultdict
from itertools import count
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

LINE_END = 1
"""The number of the spelling that ends each line."""

_PIECE = re.compile(r"(?s).{1,8000}[^\n]*")


class FileTokens(NamedTuple):
    """Each line's tokens, then its end. Lines and columns count from 1."""

    spellings: list[str]
    widths: NDArray[Any]  # by spelling
    tokens: NDArray[Any]  # the numbers of spellings
    lines: NDArray[Any]
    columns: NDArray[Any]


def split_file(text: str) -> FileTokens:
    numbers: dict[str, int] = defaultdict(count(2).__next__, {"": 0, "\n": LINE_END})
    pieces = []
    for piece in _PIECE.finditer(text + "\n"):  # a list of all the tokens would be very large
        words = piece[0].replace("\t", " ").replace("\n", " \n ").split(" ")
        pieces.append(struct.pack(f"{len(words) + 1}i", *itemgetter(*words, "")(numbers)))
    tokens = np.frombuffer(b"".join(pieces), np.int32)
    widths = np.fromiter(map(len, numbers), np.int32, len(numbers))
    steps = (widths + 1).take(tokens)
    # The empty strings between two pieces stand at the end of a line, where they move no token.
    kept = np.flatnonzero(tokens)
    starts, tokens = (np.cumsum(steps, dtype=np.int32) - steps).take(kept), tokens.take(kept)
    ends = np.flatnonzero(tokens == LINE_END)
    sizes, margins = np.diff(ends, prepend=-1), np.append(np.int32(-1), starts[ends[:-1]] + 1)
    lines = np.repeat(np.arange(1, len(ends) + 1, dtype=np.int32), sizes)
    return FileTokens(list(numbers), widths, tokens, lines, starts - np.repeat(margins, sizes))
