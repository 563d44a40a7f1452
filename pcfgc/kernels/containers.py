"""A heap and a hash table in arrays that the kernel's caller provides."""

import numpy as np

from pcfgc.arrays import Ints
from pcfgc.kernels.jit import Buffer


def heap_push(keys: Buffer, values: Buffer, size: int, key: float, value: int) -> int:
    """Add to a min-heap ordered by key, then value. Returns the new size."""
    place = size
    while place:
        parent = (place - 1) >> 1
        if keys[parent] < key or (keys[parent] == key and values[parent] <= value):
            break
        keys[place], values[place] = keys[parent], values[parent]
        place = parent
    keys[place], values[place] = key, value
    return size + 1


def heap_drop(keys: Buffer, values: Buffer, size: int) -> int:
    """Remove the least entry, the one at index 0. Returns the new size."""
    size -= 1
    key, value, place = keys[size], values[size], 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and (
            keys[child + 1] < keys[child]
            or (keys[child + 1] == keys[child] and values[child + 1] < values[child])
        ):
            child += 1
        if key < keys[child] or (key == keys[child] and value <= values[child]):
            break
        keys[place], values[place] = keys[child], values[child]
        place = child
    keys[place], values[place] = key, value
    return size


def empty_table(entries: int) -> Ints:
    """A table for that many entries: pairs of (key + 1, value), at most half of them in use."""
    return np.zeros(4 << max(entries - 1, 1).bit_length(), np.int64)


def table_place(table: Buffer, key: int) -> int:
    """Where the value of a non-negative key is, or would go."""
    mask = len(table) - 2
    place = ((key ^ (key >> 29)) * 0x5851F42D4C957F2D >> 31) & mask
    while table[place] != 0 and table[place] != key + 1:
        place = (place + 2) & mask
    return place + 1


def table_get(table: Buffer, key: int) -> int:
    """The key's value, or -1."""
    place = table_place(table, key)
    return table[place] if table[place - 1] else -1


def table_default(table: Buffer, key: int, value: int) -> int:
    """The key's value, which becomes `value` if it has none yet."""
    place = table_place(table, key)
    if table[place - 1] == 0:
        table[place - 1], table[place] = key + 1, value
    return table[place]  # type: ignore[no-any-return]


def table_vacate(table: Buffer, place: int) -> None:
    """Other keys may be lost with this place, so it serves only to empty a table."""
    table[place - 1] = 0
