"""Pattern terminals, which may not take unbounded time or memory."""

import math
from functools import lru_cache
from typing import TYPE_CHECKING

from pcfgc import limits
from pcfgc.diagnostics import LimitError

if TYPE_CHECKING:
    from regex import Pattern


@lru_cache(4096)
def compile_pattern(pattern: str, ignore_case: bool = False) -> "Pattern[str]":
    """Raises a ValueError that says what is wrong."""
    import regex

    # The library unrolls the minimum of a counted repeat, so nested ones multiply.
    counts = [float(count) for count in regex.findall(r"(?<!\\[a-zA-Z]?)\{\s*([0-9]+)", pattern)]
    nested = (
        math.prod(max(count, 1) for count in counts) if regex.search(r"\)\s*\{", pattern) else 0
    )
    if max(nested, sum(counts)) > limits.PATTERN_REPEATS:
        raise ValueError(f"the pattern's repeats are past the limit of {limits.PATTERN_REPEATS:,}")
    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, RecursionError, OverflowError, KeyError) as error:
        raise ValueError(f"the pattern is not a valid regular expression: {error}") from None


def matches(pattern: "Pattern[str]", token: str) -> bool:
    try:
        return pattern.fullmatch(token, timeout=limits.PATTERN_SECONDS) is not None
    except TimeoutError:
        raise LimitError(
            f'the pattern re"{pattern.pattern}" took more than the limit of '
            f"{limits.PATTERN_SECONDS:g} s on the token {token[:40]!r}"
        ) from None
