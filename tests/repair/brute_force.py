"""Slow and obvious answers: list a grammar's short sentences, and look through them."""

import math
from functools import cache

from attrs import evolve

from pcfgc.testing.grammars import random_grammar


def respelled(seed, words):
    """A random grammar with these words for a, b and c."""
    grammar, names = random_grammar(seed), dict(zip("abc", words, strict=True))
    symbols = [s._replace(name=names[s.name]) if s.kind else s for s in grammar.symbols]
    return evolve(grammar, symbols=tuple(symbols))


def languages(grammar, longest):
    """For each symbol, its strings of up to `longest` tokens, each with its best log weight."""
    known = [{tuple(s.name.split()): 0.0} if s.kind else {} for s in grammar.symbols]
    changed = True
    while changed:
        changed = False
        for rule in grammar.rules:
            rows = {(): float(grammar.weights[rule.id])}
            for symbol in rule.rhs:
                rows = _concatenate(rows, known[symbol], longest)
            for row, weight in rows.items():
                if weight > known[rule.lhs].get(row, -math.inf) + 1e-12:
                    known[rule.lhs][row], changed = weight, True
    return known


def _concatenate(lefts, rights, longest):
    joined, by_length = {}, sorted(rights.items(), key=lambda item: len(item[0]))
    for left, x in lefts.items():
        for right, y in by_length:
            if len(left) + len(right) > longest:
                break
            joined[left + right] = max(joined.get(left + right, -math.inf), x + y)
    return joined


@cache
def letters(a, b):
    """Letters inserted, deleted, replaced or swapped with the next; the first counts twice."""

    def distance(a, b):
        if not (a and b):
            return len(a + b)
        ways = [distance(a[1:], b) + 1, distance(a, b[1:]) + 1]
        ways.append(distance(a[1:], b[1:]) + (a[0] != b[0]))
        if len(a) > 1 and a[:2] == b[1::-1]:
            ways.append(distance(a[2:], b[2:]) + 1)
        return min(ways)

    return distance(a, b) + (a[:1] != b[:1])


def kin_pairs(grammar):
    """The pairs of different words that share a label."""
    words = [
        (grammar.symbols[rule.lhs].label, grammar.symbols[rule.rhs[0]].name)
        for rule in grammar.select(grammar.is_lexical)
    ]
    return frozenset((a, b) for x, a in words for y, b in words if x == y and a != b)


def change(old, new, kin):
    return letters(old, new) - 2 * ((old, new) in kin)


@cache
def align(typed, meant, kin):
    """The fewest edits from one row of tokens to another, and then the least change."""
    if not (typed and meant):
        return len(typed + meant), sum(letters(word, "") for word in typed + meant)
    ways = [
        (typed[0], "", align(typed[1:], meant, kin)),
        ("", meant[0], align(typed, meant[1:], kin)),
        (typed[0], meant[0], align(typed[1:], meant[1:], kin)),
    ]
    return min((edits + (a != b), rest + change(a, b, kin)) for a, b, (edits, rest) in ways)


def apply(edits, tokens):
    tokens = list(tokens)
    for edit in reversed(edits):
        old = slice(edit.position, edit.position + (edit.old is not None))
        assert tokens[old] == ([] if edit.old is None else [edit.old])
        tokens[old] = [] if edit.new is None else [edit.new]
    return tokens
