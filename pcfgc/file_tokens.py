"""A whole file split at spaces and tabs, into arrays, for the readers that work in bulk."""

import re
import struct
from collections import defaultdict
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcfgc.arrays import offsets_of

LINE_END = 1
"""The number of the spelling that ends each line."""

_PIECE = re.compile(r"(?s).{1,200000}[^\n]*")


def split_file(text: str) -> tuple[list[str], NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The distinct spellings, and the spelling, line and column of each token and line end."""
    numbers: dict[str, int] = defaultdict(count(2).__next__, {"": 0, "\n": LINE_END})
    pieces = []
    for piece in _PIECE.finditer(text + "\n"):  # a list of all the tokens would be very large
        words = piece[0].replace("\t", " ").replace("\n", " \n ").split(" ")
        pieces.append(struct.pack(f"{len(words)}i", *map(numbers.__getitem__, words)))
    tokens = np.frombuffer(b"".join(pieces), np.int32)
    starts = offsets_of(np.fromiter(map(len, numbers), np.int32)[tokens] + 1)[:-1]
    # The empty string between two pieces stands at the end of a line, where it moves no token.
    starts, tokens = starts[tokens > 0].astype(np.int32), tokens[tokens > 0]
    ends_before = np.cumsum(np.roll(tokens == LINE_END, 1), dtype=np.int32)
    margins = np.append([0, -1], starts[tokens == LINE_END] + 1).astype(np.int32)
    return list(numbers), tokens, ends_before, starts - margins[ends_before]
