"""Hash tables for kernels to read."""

from pcfgc.arrays import Ints
from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.containers import empty_table, table_default


def numbered(keys: Ints) -> Ints:
    """A table for `table_get`, from each of these non-negative keys to its place among them."""
    table = empty_table(len(keys))
    _NUMBER(5 * len(keys), keys, table)
    return table


def _number(keys: Buffer, table: Buffer) -> None:
    for place in range(len(keys)):
        table_default(table, keys[place], place)


_NUMBER = Kernel(_number)
