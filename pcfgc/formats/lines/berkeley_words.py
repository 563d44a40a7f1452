"""The Berkeley parser's classes of unknown words, such as `UNK-LC-s` (its unknown level 5)."""

import re
from collections.abc import Callable, Container, Iterator, Sequence

from pcfgc.plugin import Grammar, Kind, Tag, Tagger

_SUFFIXES = ("ed", "ing", "ion", "er", "est", "ly", "ity", "y", "al")
is_class = re.compile(
    rf"UNK(?:-(?:INITC|KNOWNLC|CAPS|LC|NUM|DASH|s|{'|'.join(_SUFFIXES)}))*"
).fullmatch


def signature(word: str, is_first: bool, vocabulary: Container[str]) -> list[str]:
    small, capitals = word.lower(), sum(map(str.isupper, word))
    has_digit, parts = any(map(str.isdigit, word)), ["UNK"]
    if word[0].isupper() and is_first and capitals == 1:
        parts += ["INITC", "KNOWNLC"] if small in vocabulary else ["INITC"]
    elif capitals and not word[0].islower():
        parts.append("CAPS")
    elif any(map(str.islower, word)):
        parts.append("LC")
    parts += ["NUM"] * has_digit + ["DASH"] * ("-" in word)
    if len(word) >= 3 and small.endswith("s"):
        parts += ["s"] * (small[-2] not in "siu")
    elif len(word) >= 5 and "-" not in word and not (has_digit and capitals):
        parts += [suffix for suffix in _SUFFIXES if small.endswith(suffix)][:1]
    return parts


class BerkeleyUnknown(Tagger):
    """Puts each word that a Berkeley grammar lacks in its class, such as UNK-LC-s."""

    only_unread = True

    def prepare(self, grammar: Grammar) -> Callable[[Sequence[str]], Iterator[Tag]]:
        vocabulary, classes = grammar.names(Kind.WORD), grammar.names(Kind.CLASS)
        in_order = sorted(classes, key=lambda name: (name.count("-"), name))

        def nearest(parts: list[str]) -> str:
            """The class itself if the grammar has it, else the one that differs least."""
            if (name := "-".join(parts)) in classes:
                return name
            return min(in_order, key=lambda other: len(set(other.split("-")) ^ set(parts)))

        def tag(tokens: Sequence[str]) -> Iterator[Tag]:
            for at, token in enumerate(tokens):
                if token and token not in vocabulary and classes:
                    parts = [token] if token in classes else signature(token, not at, vocabulary)
                    yield Tag(at, at + 1, nearest(parts))

        return tag
