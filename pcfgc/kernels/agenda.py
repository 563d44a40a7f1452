"""An agenda for kernels: a set of numbers that gives them up highest first.

Members are bits, 32 to a word, and a heap holds the words in use. So a dense set costs no more
than a scan, and a sparse one does not pay for its gaps.
"""

from typing import NamedTuple

import numpy as np

from pcfgc.kernels import Buffer
from pcfgc.kernels.containers import heap_drop, heap_push
from pcfgc.kernels.simd import lowest_bit


class Agenda(NamedTuple):
    bits: Buffer
    keys: Buffer
    words: Buffer
    size: Buffer
    """Its one element is 0 when the agenda is empty."""


def empty_agenda(limit: int) -> Agenda:
    return Agenda._make([*np.zeros((3, limit // 32 + 1), np.int64), np.zeros(1, np.int64)])


def put(agenda: Agenda, number: int) -> None:
    word = number // 32  # compiled, a shift would leave an unsigned number unsigned
    if agenda.bits[word] == 0:
        agenda.size[0] = heap_push(agenda.keys, agenda.words, agenda.size[0], -word, word)
    agenda.bits[word] |= 1 << (31 - (number & 31))


def take(agenda: Agenda) -> int:
    word = agenda.words[0]
    bits = agenda.bits[word]
    agenda.bits[word] = bits & (bits - 1)
    if agenda.bits[word] == 0:
        agenda.size[0] = heap_drop(agenda.keys, agenda.words, agenda.size[0])
    number: int = 32 * word + 31 - lowest_bit(bits)
    return number
