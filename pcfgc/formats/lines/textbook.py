"""Grammars as students type them, in which every sign is a terminal and symbols may run together.

The left sides say how to cut the rest: `aSb` is three symbols, and `(E)+id` five.
"""

import re
from collections.abc import Iterable, Sequence

from pcfgc.formats.lines.layout import QUOTED
from pcfgc.formats.lines.splitting import BareRule
from pcfgc.plugin import Place

EMPTY_SIGNS = {"ε", "ϵ", "ɛ", "λ", "Λ"}
_EMPTY_NAMES = {"eps", "epsilon", "lambda", "\\epsilon", "\\varepsilon", "\\lambda", '""', "''"}

LETTER = r"[A-Z](?:[0-9₀-₉'’′]*|_\w|_\{\w+\})"
"""A nonterminal's name, such as `S`, `E'`, `X1` or `T_a`."""

_OPERATORS = r"[=!<>:]=|&&|\+\+|--|\*\*|->|\.\.+"
_CUTS = re.compile(r"[()\[\]{}]|\w[+*=,;<>]|[+*=,;<>]\w")
_ALPHABET, _VOWELS = re.compile("[abc]+|[01]+"), set("aeiou")
_MOST_TERMINALS = 200  # more make a lexicon


def is_empty(name: str) -> bool:
    return name in EMPTY_SIGNS or name.lower() in _EMPTY_NAMES


class Notation:
    """How the tokens of a file, as its spaces cut them, are to be cut further."""

    def __init__(self, rules: Sequence[BareRule]) -> None:
        self._rules = rules
        self._lefts = lefts = {rule.left for rule in rules}
        tokens = {token for rule in rules for token in rule.right} - lefts
        self._tokens = {t for t in tokens if not (is_empty(t) or QUOTED.fullmatch(t))}
        self._has_empty = any(map(is_empty, tokens))
        self._is_small = len(tokens) <= _MOST_TERMINALS

    def is_textbook(self) -> bool:
        """Whether the file is about a formal language, rather than one of words."""
        if not self._is_small:
            return False
        signs = {token for token in self._tokens if not re.search(r"[\w.,?!]", token)}
        beside_others = {token for rule in self._rules if rule.right[1:] for token in rule.right}
        return bool(self._tokens) and (
            self.runs_together()
            or bool(signs & beside_others)
            or any(map(self._holds_symbols, self._tokens))
            or all(len(token) == 1 for token in self._tokens)
            or (self.are_letters() and bool(self._has_empty or signs))
        )

    def are_letters(self) -> bool:
        return all(re.fullmatch(LETTER, left) for left in self._lefts)

    def is_spaced(self) -> bool:
        return any(re.search(r"\w \w", " ".join(rule.right)) for rule in self._rules)

    def shorthands(self) -> dict[tuple[str, str], tuple[str, Place]]:
        """In a grammar of words, the first use of each: by what it could do, and a hint."""
        words = {word for token in self._tokens for word in re.findall(r"\b[a-z]{3,}", token)}
        if len(words - self._lefts) < 2:
            return {}
        names, word = rf"(?:{self._names()})", rf"(?!(?:{self._names()})\b)[^\W\d]+"
        quote = "quote the words, as in the DSL, and write"
        kinds = {
            ("mark an option", f"{quote} X?"): rf"(?<!\S)(?!^\S+$)\({names}\)(?!\S)",
            ("mark a repeat", f"{quote} X* or X+"): rf"(?<!\S){names}[*+](?!\S)",
            ("make a list", "put | between alternatives"): rf"^\{{?{word}(?: ?[,/] ?{word})+\}}?$",
        }
        return {
            kind: (found[0], rule.place)
            for rule in reversed(self._rules)
            for kind, pattern in kinds.items()
            if (found := re.search(pattern, " ".join(rule.right)))
        }

    def _names(self) -> str:
        return "|".join(map(re.escape, sorted(self._lefts, key=len, reverse=True)))

    def runs_together(self) -> bool:
        """Beside `S -> N V`, a token such as `Sam` is a word; `aS` and `SS` are not."""
        if not all(left[0].isupper() for left in self._lefts):
            return False
        names, are_letters = re.compile(self._names()), self.are_letters()
        runs = {run for token in self._tokens for run in re.findall(r"\w[\w'’′]*", token)}
        mixed = [run for run in runs - self._lefts if names.search(run)]
        covered = [run for run in mixed if not re.search("[A-Z]", names.sub("", run))]
        if self.is_spaced():
            return are_letters and any(not re.fullmatch(r"[A-Z][^\WA-Z]{2,}", r) for r in covered)
        return bool(mixed if are_letters else covered)

    def cuts(self) -> dict[str, list[str]]:
        """The symbols in each token that is not one itself."""
        if not self.runs_together():
            cut = self._tight if self.are_letters() and not self.is_spaced() else self._spaced
            return {token: cut(token) for token in self._tokens}
        piece = re.compile(rf"{self._names()}|{_OPERATORS}|[a-z]+|\S")
        pieces = {token: piece.findall(token) for token in self._tokens}
        letters = set("abcd").union(*self._lone_letters(pieces.values()))
        return {
            token: [
                symbol
                for part in parts
                for symbol in (part if self._is_spelled(part, letters) else [part])
            ]
            for token, parts in pieces.items()
        }

    def _lone_letters(self, tokens: Iterable[list[str]]) -> Iterable[str]:
        """The runs of letters that touch a nonterminal, and so are no word such as `num`."""
        for parts in tokens:
            for at, part in enumerate(parts):
                if len(part) == 1 or self._lefts.intersection(parts[max(at - 1, 0) : at + 2]):
                    yield part if part != "id" else ""

    def _is_spelled(self, part: str, letters: set[str]) -> bool:
        are_letters = letters.issuperset(part) or part in "abcdefgh" or not set(part) & _VOWELS
        return part.islower() and part not in self._lefts and are_letters

    def _signs_apart(self, token: str) -> list[str]:
        pattern = rf"(?:{self._names()})(?!\w)|\w+|{_OPERATORS}|\S"
        return [token] if token.isalnum() else re.findall(pattern, token)

    def _holds_symbols(self, token: str) -> bool:
        """`(E)` and `E-T` do; `T-shirt` and `U.S.` do not."""
        names = {part for part in self._signs_apart(token) if part[0].isalnum()}
        is_wordlike = re.fullmatch(r"[\w.'’/&-]+", token)
        if is_wordlike and (token.endswith(".") or names - self._lefts):
            return False
        return bool(names & self._lefts)

    def _tight(self, token: str) -> list[str]:
        """In a file without spaces, the usual small alphabets are spelled out, as in `ab#01`."""
        is_formal = all(map(_ALPHABET.fullmatch, re.findall(r"\w+", token)))
        parts = self._signs_apart(token) if is_formal else self._spaced(token)
        return [sign for part in parts for sign in (part if _ALPHABET.fullmatch(part) else [part])]

    def _spaced(self, token: str) -> list[str]:
        """A token such as `n't` or `<=` stays whole."""
        is_several = self._holds_symbols(token) or _CUTS.search(token)
        return self._signs_apart(token) if is_several else [token]
