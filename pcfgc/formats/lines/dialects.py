"""What one line says in each of the formats that keep a rule, or a word's tags, to a line.

Each function takes a stripped line that is not blank. It gives None if the line has another shape.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

Entry = tuple[list[str], str | None, bool]
"""A rule's names, left side first; its weight as written; whether it just names a start symbol."""

_ARROWS = ("->", "-->", "→")
_ARROW = re.compile("-->|->|→")

# Loosely, so that a negative weight or a decimal comma gets a diagnostic of its own.
NUMBER = r"[-+−]?\.?[0-9][-+0-9.,/eE]*"
is_number = re.compile(NUMBER).fullmatch


def _arrowed(text: str, weight: str | None) -> list[Entry] | None:
    names = text.split()
    if len(names) > 1 and names[1] in _ARROWS:
        del names[1]
        return [(names, weight, False)]
    left, *right = _ARROW.split(text, 1)
    if right and len(left.split()) == 1:
        return [([left.strip(), *right[0].split()], weight, False)]
    return None


def _marked(line: str, mark: str) -> list[Entry] | None:
    if line[0] == "#" and not line[1:2].isspace():  # `#` is a tag, but `#NP -> ...` is switched off
        return None
    rule, found, weight = line.rpartition(mark)
    if not found:
        rule, weight = line, ""
    elif not is_number(weight := weight.strip()):
        return None
    elif entries := _arrowed(rule, weight):
        return entries
    is_start = len(rule.split()) == 1 and line[0] != "#" and not _ARROW.search(rule)
    return [(rule.split(), weight or None, True)] if is_start else None


def hash_rule(line: str) -> list[Entry] | None:
    return _marked(line, "#")


def semicolon_rule(line: str) -> list[Entry] | None:
    return _marked(line, ";")


def counted_rule(line: str) -> list[Entry] | None:
    count, *names = line.split()
    return [(names, count, False)] if names and is_number(count) else None


def gr_rule(line: str) -> list[Entry] | None:
    if "#" in line:
        line = re.split(r"(?:^|\s)#", line, maxsplit=1)[0]
    return counted_rule(line) if line else None


def weight_first_rule(line: str) -> list[Entry] | None:
    weight, colon, rule = line.partition(":")
    if colon and is_number(weight := weight.strip()) and (entries := _arrowed(rule, weight)):
        return entries
    for numbers in (1, 2, 0) if line[0] != "#" else ():  # the second number is a pseudo-count
        *heads, rule = line.split(None, numbers)
        given = heads[0] if heads else None
        if all(map(is_number, heads)) and (entries := _arrowed(rule, given)):
            return entries
    return None


def berkeley_rule(line: str) -> list[Entry] | None:
    *rule, weight = line.rsplit(None, 1)
    return _arrowed(rule[0], weight) if rule and is_number(weight) else None


def bitpar_word(line: str) -> list[Entry] | None:
    word, *rest = line.split("\t" if "\t" in line else None, 1)
    fields = rest[0].split() if rest else []
    if not fields or len(fields) % 2 or not all(map(is_number, fields[1::2])):
        return None
    return [([fields[at], word.strip()], fields[at + 1], False) for at in range(0, len(fields), 2)]


def berkeley_word(line: str) -> list[Entry] | None:
    fields = line.split(None, 2)
    if len(fields) < 3:
        return None
    tag, word, weights = fields
    if weights[0] == "[" and weights[-1] == "]":
        listed = enumerate(weights[1:-1].split(","))
        return [([f"{tag}_{state}", word], text.strip(), False) for state, text in listed]
    return [([tag, word], weights, False)] if is_number(weights) else None


class Dialect(NamedTuple):
    split: Callable[[str], list[Entry] | None]
    example: str
    is_lexicon: bool = False


HASH = Dialect(hash_rule, "A -> B C # 0.8")
SEMICOLON = Dialect(semicolon_rule, "A -> B C ; 0.8")
GR = Dialect(gr_rule, "2 A B C, with tabs after 2 and A")
WEIGHT_FIRST = Dialect(weight_first_rule, "0.5 A --> B C, or 0.5: A -> B C")
BITPAR = Dialect(counted_rule, "12 A B C")
BITPAR_LEXICON = Dialect(bitpar_word, "word TAG 3 TAG 1, with a tab before each tag", True)
BERKELEY = Dialect(berkeley_rule, "A_0 -> B_1 C_0 0.3")
BERKELEY_LEXICON = Dialect(berkeley_word, "TAG word [0.1, 0.2], or TAG word 0.5", True)
