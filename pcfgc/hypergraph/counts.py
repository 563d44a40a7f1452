"""The counting semiring: exact integers and infinity.

Forty rules can have 2^(2^40) derivations, so numbers stop growing at a ceiling. That spoils only
the counts that depend on them, and `checked` refuses those.
"""

import math

from pcfgc import limits
from pcfgc.support.diagnostics import LimitError

Count = int | float
"""An exact number of derivations, or `math.inf`."""

_MOST_BITS = math.ceil(limits.COUNT_DIGITS * math.log2(10))
_CEILING = 1 << _MOST_BITS


def add(a: Count, b: Count) -> Count:
    return math.inf if a == math.inf or b == math.inf else min(a + b, _CEILING)


def multiply(a: Count, b: Count) -> Count:
    if type(a) is not int or type(b) is not int:
        return math.inf if a and b else 0
    return _CEILING if a and b and a.bit_length() + b.bit_length() > _MOST_BITS + 1 else a * b


def checked(count: Count) -> Count:
    if 0 < count < math.inf:
        check_size(math.log(count))
    return count


def check_size(log_count: float) -> None:
    if log_count >= limits.COUNT_DIGITS * math.log(10):
        limit = f"{limits.COUNT_DIGITS:,} digits"
        raise LimitError(f"the number of trees is past the limit of {limit}")
