"""A short token that a pattern matches, found by asking the pattern rather than by reading it."""

import string
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING

from pcfgc import limits

if TYPE_CHECKING:
    from regex import Pattern

_LONGEST = 400
_MOST_TRIES = 500_000
_COMMON = string.ascii_lowercase + string.digits + string.ascii_uppercase + string.punctuation
_RARE = (range(0xA1, 0xD800), range(0xE000, 0x20000))


def sample_of(pattern: "Pattern[str]", is_token: Callable[[str], bool]) -> str | None:
    """None if the search gives up."""

    def fits(text: str) -> bool:
        return bool(pattern.fullmatch(text, timeout=limits.PATTERN_SECONDS))

    try:
        for found in _matches(pattern):
            if is_token(shortest := _shrink(found, fits)):
                return shortest
    except TimeoutError:
        pass
    return None


def _matches(pattern: "Pattern[str]") -> Iterator[str]:
    """Depth first, through the strings that a match could start with."""
    alphabet = list(dict.fromkeys(_COMMON + "".join(pattern.pattern.split())))
    own, tries = set(pattern.pattern), 0

    def extend(prefix: str, letters: Iterable[str]) -> Iterator[tuple[bool, str]]:
        nonlocal tries
        for letter in letters:
            tries += 1
            text = prefix + letter
            if match := pattern.fullmatch(text, partial=True, timeout=limits.PATTERN_SECONDS):
                yield match.partial, text

    pending = [(True, "")]
    while pending and tries < _MOST_TRIES:
        is_partial, text = pending.pop()
        if not is_partial:
            yield text
        elif len(text) < _LONGEST:
            # Taking the least used letter next is what leads out of a loop such as `a*`.
            used = Counter(text)
            letters = sorted(alphabet, key=lambda letter: (used[letter], letter not in own))
            longer = list(extend(text, letters))
            if not longer:
                rare = filter(str.isprintable, map(chr, chain(*_RARE)))
                if first := next(extend(text, rare), None):
                    longer = [first]
                    alphabet.append(first[1][-1])
            pending += sorted(longer, key=lambda found: found[0])[::-1]


def _shrink(text: str, fits: Callable[[str], bool]) -> str:
    for place in reversed(range(len(text))):
        if (shorter := text[:place] + text[place + 1 :]) and fits(shorter):
            text = shorter
    return text
