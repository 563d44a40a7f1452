"""Between text and tokens: where each token was typed, and a repair written in the same manner."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from pcfgc.parsing.scanner import Token, words_of
from pcfgc.repair.correction import Edit
from pcfgc.repair.search import Slot

_CLOSING = set(".,;:!?%…、。，；：！？")
_APOSTROPHES = set("'’")


class Typed:
    """A sentence as it came. Without a text that holds the tokens, they are joined to make one."""

    def __init__(
        self, tokens: Sequence[Token], text: str | None, tokenize: Callable[[str], list[str]]
    ) -> None:
        self.tokens, self.words, self.tokenize = tokens, words_of(tokens), tokenize
        spans = None if text is None else locate(self.words, text)
        if text is None or spans is None:
            text = " ".join(self.words)
            spans = locate(self.words, text) or []
        self.text, self.spans = text, spans
        bounds = [0, *(bound for span in spans for bound in span), len(text)]
        self.gaps = [text[low:high] for low, high in zip(bounds[::2], bounds[1::2], strict=True)]

    def edits(self, slots: Sequence[Slot], cased: Sequence[Slot]) -> Iterator[Edit]:
        """What turns this sentence into `slots`. New words are shown as they are in `cased`."""
        place, end = 0, Slot("", len(self.tokens))
        for (token, origin), (new, _) in zip([*slots, end], [*cased, end], strict=True):
            if origin is None:
                at = self.spans[place - 1][1] if place else len(self.gaps[0])
                yield Edit("insert", place, None, str(new), at, at)
                continue
            for skipped in range(place, origin):
                yield Edit("delete", skipped, self.words[skipped], None, *self.spans[skipped])
            if origin < len(self.tokens) and self.tokens[origin] not in (token, new):
                yield Edit("replace", origin, self.words[origin], str(new), *self.spans[origin])
            place = origin + 1

    def recase(self, slots: Sequence[Slot], is_lower: Callable[[str], bool]) -> list[Slot]:
        """New words take the case of those they replace, and a capital stays at the front.

        `is_lower` says whether a word owes its capital only to having come first.
        """
        words, recased = self.words, []
        shouts = sum(map(str.isalpha, self.text)) > 1 and self.text.isupper()
        has_capital = bool(words) and words[0][:1].isupper()
        for place, (token, origin) in enumerate(slots):
            if isinstance(token, str):
                old = "" if origin is None else words[origin]
                if token != old and (shouts or (len(old) > 1 and old.isupper())):
                    token = token.upper()
                elif place == 0 and has_capital:
                    token = _capitalized(token)
                elif token == old and origin == 0 and has_capital and not shouts and is_lower(old):
                    token = token.lower()
                elif token != old and origin and len(old) > 1 and old[0].isupper():
                    token = _capitalized(token)
            recased.append(Slot(token, origin))
        return recased

    def write(self, slots: Sequence[Slot]) -> str:
        """With the typed spacing, as far as the tokenizer then finds the same tokens."""
        words, inner = words_of([slot.token for slot in slots]), self.gaps[1:-1]
        is_solid = len(self.tokenize("ab")) > 1 and not (inner and all(inner))
        is_solid |= not any(inner) and len(self.tokenize("".join(words))) == len(words)
        parts = [self.gaps[0], *words[:1]]
        for (before, after), pair in zip(pairwise(slots), pairwise(words), strict=True):
            gap = self._gap(self._heir_of(before), self._heir_of(after), *pair, is_solid)
            is_safe = gap or self.tokenize("".join(pair)) == list(pair)
            parts += [gap if is_safe else " ", pair[1]]
        text = "".join([*parts, self.gaps[-1] if self.words else ""])
        return text if self.tokenize(text) == words else " ".join(words)

    def _heir_of(self, slot: Slot) -> int | None:
        """The typed token whose spacing suits this one: a word's does not suit a comma."""
        if slot.origin is None:
            return None
        (word,) = words_of([slot.token])
        return slot.origin if manner_of(word) == manner_of(self.words[slot.origin]) else None

    def _gap(self, left: int | None, right: int | None, a: str, b: str, is_solid: bool) -> str:
        if left is not None and right == left + 1:
            return self.gaps[left + 1]
        if is_solid:
            return ""
        if manner_of(b) == "closes":
            return self.gaps[right] if right else self._usual_gap("closes", 0)
        if manner_of(a) == "opens":
            return self._usual_gap("opens", 1) if left is None else self.gaps[left + 1]
        return " "

    def _usual_gap(self, manner: str, side: int) -> str:
        """What the sentence has beside other marks of this manner."""
        places = (n + side for n, word in enumerate(self.words) if manner_of(word) == manner)
        return next((self.gaps[n] for n in places if 0 < n < len(self.words)), "")


def locate(words: Sequence[str], text: str) -> list[tuple[int, int]] | None:
    """Each word's place in the text; None if the tokenizer has changed one."""
    spans, end = [], 0
    for word in words:
        if (start := text.find(word, end)) < 0:
            return None
        spans.append((start, end := start + len(word)))
    return spans


def manner_of(word: str) -> str:
    """Whether a token leans on the one before it, on the one after it, or on neither."""
    category = unicodedata.category(word[0]) if word else ""
    if category in ("Pe", "Pf") or set(word) <= _CLOSING or _APOSTROPHES & set(word[:2]):
        return "closes"
    return "opens" if category in ("Ps", "Pi") else "stands"


def _capitalized(word: str) -> str:
    return word[:1].title() + word[1:]
