"""A short token that a pattern matches, found by asking the pattern rather than by reading it."""

import string
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

from pcfgc import limits

if TYPE_CHECKING:
    from regex import Pattern

_LONGEST = 400
_MOST_MATCHES = 300
_MOST_TRIES = 500_000
_COMMON = string.ascii_lowercase + string.digits + string.ascii_uppercase + string.punctuation
_SPACES = " \n\t"
_RARE = (range(0xA1, 0xD800), range(0xE000, 0x20000))
_UNPRINTABLE = "".join(map(chr, [*range(0x20), *range(0x7F, 0xA1), 0x2028, 0x2029, 0xFEFF]))


def sample_of(pattern: "Pattern[str]", is_token: Callable[[str], bool]) -> str | None:
    """None if the search finds none."""
    return _Search(pattern).token(is_token)


def never_matches(pattern: "Pattern[str]", is_token: Callable[[str], bool]) -> bool:
    """Whether none of its matches is a token, as far as a search can tell."""
    search = _Search(pattern)
    return search.token(is_token) is None and not search.gave_up


class _Search:
    def __init__(self, pattern: "Pattern[str]") -> None:
        self._pattern, self._tries = pattern, 0
        self.gave_up = False

    def token(self, is_token: Callable[[str], bool]) -> str | None:
        def fits(text: str) -> bool:
            return bool(self._pattern.fullmatch(text, timeout=limits.PATTERN_SECONDS)) and is_token(
                text
            )

        try:
            for spaces in ("", _SPACES):
                self._tries = 0
                if found := next(
                    filter(is_token, islice(self._matches(spaces), _MOST_MATCHES)), None
                ):
                    return _shrink(found, fits)
        except TimeoutError:
            self.gave_up = True
        return None

    def _matches(self, spaces: str) -> Iterator[str]:
        """Depth first, through the strings that a match could start with."""
        own = set(self._pattern.pattern)
        alphabet = list(dict.fromkeys(_COMMON + "".join(self._pattern.pattern.split()) + spaces))
        pending = deque([(True, "")])
        while pending and self._tries < _MOST_TRIES:
            is_partial, text = pending.pop()
            if not is_partial:
                yield text
                pending.appendleft((True, text))
            elif len(text) < _LONGEST:
                # Taking the least used letter next is what leads out of a loop such as `a*`.
                used = Counter(text)
                letters = sorted(alphabet, key=lambda letter: (used[letter], letter not in own))
                longer = list(self._extend(text, letters))
                if not longer and self._may_need_more(text, spaces):
                    rare = filter(str.isprintable, map(chr, chain(*_RARE)))
                    longer = list(
                        islice(self._extend(text, chain(_UNPRINTABLE if spaces else "", rare)), 1)
                    )
                    alphabet += [found[-1] for _, found in longer]
                pending += sorted(longer, key=lambda found: found[0])[::-1]
            else:
                self.gave_up = True
        self.gave_up |= bool(pending)

    def _may_need_more(self, text: str, spaces: str) -> bool:
        """Whether a rare letter is worth looking for: not after a match, nor where a space fits."""
        is_match = text and self._pattern.fullmatch(text, timeout=limits.PATTERN_SECONDS)
        return not is_match and (bool(spaces) or not any(self._extend(text, _SPACES)))

    def _extend(self, prefix: str, letters: Iterable[str]) -> Iterator[tuple[bool, str]]:
        for letter in letters:
            self._tries += 1
            text = prefix + letter
            if match := self._pattern.fullmatch(text, partial=True, timeout=limits.PATTERN_SECONDS):
                yield match.partial, text


def _shrink(text: str, fits: Callable[[str], bool]) -> str:
    for place in reversed(range(len(text))):
        if (shorter := text[:place] + text[place + 1 :]) and fits(shorter):
            text = shorter
    return text
