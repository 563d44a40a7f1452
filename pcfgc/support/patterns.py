"""Pattern terminals, which may not take unbounded time or memory."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from pcfgc import limits
from pcfgc.support.diagnostics import LimitError

if TYPE_CHECKING:
    from regex import Pattern

_PIECE = r"""(?xs)
    \(\?\#[^)]*\) | \s | {comment}
    | (?P<open>\() | (?P<close>\)) | (?P<plus>(?<![*+?}}])\+|(?<=\\.)\+|(?<=[^0-9,]}})\+)
    | \{{(?P<least>[0-9\s]+)(?:,[0-9\s]*)?\}}
    | (?P<atom>\\[pPN]\{{[^}}]*\}} | \\. | \[\^?\]?(?:\\.|\[:\w+:\]|[^]\\])*+\] | [^*+?|])
"""


@lru_cache(4096)
def compile_pattern(pattern: str, ignore_case: bool = False) -> "Pattern[str]":
    """Raises a ValueError that says what is wrong."""
    import regex

    if _unrolled_size(pattern) > max(limits.PATTERN_REPEATS + 1, 8 * len(pattern)):
        raise ValueError(f"the pattern's repeats are past the limit of {limits.PATTERN_REPEATS:,}")
    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, RecursionError, OverflowError, KeyError) as error:
        raise ValueError(f"the pattern is not a valid regular expression: {error}") from None


def _unrolled_size(pattern: str) -> float:
    """The library writes out a repeat's least number of copies, so nested ones multiply."""
    is_verbose = re.search(r"\(\?[a-zA-Z01]*x", pattern)
    groups, last = [0.0], 0.0
    for piece in re.finditer(_PIECE.format(comment=r"\#.*?\n" if is_verbose else "(?!)"), pattern):
        if piece["open"]:
            groups.append(0.0)
        elif piece["close"] and len(groups) > 1:
            last = max(groups.pop(), 1.0)
            groups[-1] += last
        elif piece["atom"]:
            last = 1.0
            groups[-1] += last
        elif piece["plus"] or piece["least"]:
            groups[-1] += last * float("0" + "".join((piece["least"] or "1").split())[:30])
    return sum(groups)


def matches(pattern: "Pattern[str]", token: str) -> bool:
    try:
        return pattern.fullmatch(token, timeout=limits.PATTERN_SECONDS) is not None
    except TimeoutError:
        raise LimitError(
            f'the pattern re"{pattern.pattern}" took more than the limit of '
            f"{limits.PATTERN_SECONDS:g} s on the token {token[:40]!r}"
        ) from None
