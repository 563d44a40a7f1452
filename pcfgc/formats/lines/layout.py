"""Finds how a file spells its rules: the arrow, the place of the weights, and the quoting.

The whole file decides, never a single line. `splitting` then holds each line to the result.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

# Loosely, so that a negative weight or a stray comma gets a diagnostic of its own.
NUMBER = r"[-+−]?\.?[0-9][-+0-9.,/eE]*+"
is_number = re.compile(NUMBER).fullmatch
is_fraction = re.compile(r"[-+−]?(?:0?[.,][0-9]|1[.,]0+$|[0-9.]+(?:[eE]-|/)[0-9]).*").fullmatch
QUOTED = re.compile(r"""(?<![^\s|>→=])(?:"(?:[^"\\]|\\.)+"|'(?:[^'\\]|\\.)+')(?![^\s|\[;:,#])""")
ELISIONS = ("'n'", "'N'")  # rock 'n' roll

ARROWS = r"[-–—]+>|=+>|::=|[→⟶⇒➔]"
WEAK_ARROWS = r":=|[:=>~]"
NO_ARROW = ""

FIRST, LAST, NONE = "first", "last", "none"
"""Where the weights are. Any other place is the sign before them, such as `#` or `[`."""
BRACKETS = {"[": "]", "(": ")", "{": "}", "<": ">"}

_TAIL = re.compile(rf"([#;:,=@|\[({{<]|\s)\s*({NUMBER})\s*([\])}}>]?)(?:\s+(?:#|//).*)?$")
_PROSE = re.compile(r"\s(?:#|//)\s*[^\W\d].*")
_BEFORE = rf"(?:(?:\[\s*)?({NUMBER})(?:\s*[\]:]\s*|\s+(?:{NUMBER}\s+)??))"
_BRACKET_FIRST = re.compile(rf"\[\s*{NUMBER}\s*\]\s*(?!{ARROWS})\S")
_MOST = 0.6


class Layout(NamedTuple):
    arrows: str
    weights: str
    is_quoted: bool = False

    def __str__(self) -> str:
        places = {NONE: "no weights", FIRST: "weights first", LAST: "weights last"}
        places |= {sign: f"weights in {sign} {closer}" for sign, closer in BRACKETS.items()}
        parts = [places.get(self.weights, f"weights after {self.weights}")]
        parts += ["no arrows"] * (not self.arrows)
        return ", ".join([*parts, "words in quotes" if self.is_quoted else "bare words"])


@cache
def head_pattern(arrows: str, weights: str) -> re.Pattern[str]:
    """Its groups are a weight before the rule, the left side, and all the rest.

    A weight in square brackets may stand first in some lines of a file, and last in others.
    A second number before the left side is the pseudo-count of Mark Johnson's tools.
    """
    if not arrows:
        weight = rf"({NUMBER})\s+" if weights == FIRST else "()"
        return re.compile(rf"{weight}(\S+)\s*(.*)")
    weight = {FIRST: f"{_BEFORE}?", "[": rf"(?:\[\s*({NUMBER})\s*\]\s*)?"}.get(weights, "()")
    left = rf"(\S+(?=\s+(?:{arrows})(?:\s|$))|\S+?)"
    return re.compile(rf"{weight}{left}\s*(?:{arrows})\s*(.*)")


def is_comment(line: str) -> bool:
    """`#` and `;` are also tags, so a rule for one of them is no comment."""
    return line[0] in "#/%;" and bool(
        re.match(rf"(?:#|//|%(?!\s*start)|;)(?!\s*(?:{ARROWS})(?:\s|$))", line)
    )


def find_layout(lines: Sequence[str]) -> Layout | None:
    """From stripped lines without comments. None if most of them are not rules."""
    lines = [line for line in lines if line[0] not in "|%" and not line.isidentifier()]
    for arrows in (ARROWS, WEAK_ARROWS):
        matches = map(head_pattern(arrows, FIRST).match, lines)
        heads = [match.groups() for match in matches if match]
        if heads and len(heads) >= len(lines) / 2 and (arrows == ARROWS or _is_linked(heads)):
            is_first = 2 * sum(bool(weight) for weight, _, _ in heads) >= len(heads)
            bodies = [body for _, _, body in heads]
            weights = FIRST if is_first else _weights_after(bodies)
            weights = "[" if any(map(_BRACKET_FIRST.match, lines)) else weights
            return Layout(arrows, weights, _is_quoted(bodies, {left for _, left, _ in heads}))
    fields = [line.split() for line in lines]
    if sum(len(row) > 2 and bool(is_number(row[0])) for row in fields) > _MOST * len(lines):
        return Layout(NO_ARROW, FIRST)
    if sum(len(row) > 2 and bool(is_fraction(row[-1])) for row in fields) > _MOST * len(lines):
        return Layout(NO_ARROW, LAST, _is_quoted(lines, {row[0] for row in fields}))
    lefts = {row[0] for row in fields}
    used = lefts.intersection(name for row in fields for name in row[1:])
    if all("\t" in line for line in lines) and len(used) > _MOST * len(lefts):
        return Layout(NO_ARROW, NONE, _is_quoted(lines, lefts))
    return None


def _is_linked(heads: list[tuple[str, ...]]) -> bool:
    """Many files have lines like `name: value`; in a grammar, rules use one another."""
    lefts, bodies = {left for _, left, _ in heads}, [body for _, _, body in heads]
    letters = {left for left in lefts if len(left) == 1 and left.isupper()}  # they may run together
    return bool(lefts & bare_tokens(bodies) or letters.intersection("".join(bodies)))


def bare_tokens(bodies: Sequence[str]) -> set[str]:
    return set(QUOTED.sub(" ", "\n".join(bodies)).replace("|", " ").split())


def _weights_after(bodies: list[str]) -> str:
    """The commonest sign before a final number, if those numbers are not just words."""
    tails = list(_tails(bodies))
    fractional = {sign for sign, number in tails if is_fraction(number)}
    for sign, count in Counter(sign for sign, _ in tails).most_common():
        if sign == "|" and (count < len(bodies) or "".join(bodies).count("|") > count):
            continue  # as in `N -> 0.5 | 1.5`
        if sign == "#" and sign not in fractional and _is_a_marker(bodies):
            continue
        if sign in fractional or (count > _MOST * len(bodies) and sign not in (LAST, "|")):
            return sign
        if sign == LAST and count == len(bodies) and not _are_words(bodies, tails):
            return sign
    return NONE


def _is_a_marker(bodies: list[str]) -> bool:
    """Whether `#` is a terminal, as in `S -> 0S0 | 1#1`: it is missing from some alternative."""
    parts = [part for body in bodies if " | " in body for part in body.split(" | ")]
    return any("#" not in part for part in parts) and not re.search(r"#\s*[2-9]", "".join(bodies))


def _tails(bodies: list[str]) -> Iterator[tuple[str, str]]:
    for body in bodies:
        body = _PROSE.sub("", body) if "#" in body or "//" in body else body
        found = _TAIL.search(body, max(len(body) - 200, 0))
        if found and BRACKETS.get(found[1], "") == found[3]:
            yield found[1].strip() or LAST, found[2]
        elif "|" in body and (found := re.search(rf"\[\s*({NUMBER})\s*\]\s*\|", body)):
            yield "[", found[1]


def _are_words(bodies: list[str], tails: list[tuple[str, str]]) -> bool:
    """Whether whole numbers that end every line are numerals, as in `S -> 0 S 1`."""
    alternatives = [part.split() for body in bodies for part in body.split("|")]
    if not all(len(names) > 1 and is_number(names[-1]) for names in alternatives):
        return True
    inner = {name for names in alternatives for name in names[:-1]}
    numbers = set(filter(is_number, inner))
    if numbers and numbers.union(names[-1] for names in alternatives) <= set("012"):
        return True  # a small alphabet
    return all(len(n) == 1 for _, n in tails) and any(n == "0" or n in inner for _, n in tails)


def _is_quoted(bodies: Sequence[str], lefts: set[str]) -> bool:
    """A treebank has a few words that begin and end with a quote, among very many that do not."""
    if not (quoted := set(QUOTED.findall("\n".join(bodies)))):
        return False
    bare = sum(token[0].isalpha() for token in bare_tokens(bodies) - lefts)
    return not bare or 10 * len(quoted.difference(ELISIONS)) > bare
