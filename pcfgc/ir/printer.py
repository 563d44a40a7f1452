"""Prints a grammar in the DSL, so that it loads again with the same sentence weights."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import regex

from pcfgc.arrays import Ints
from pcfgc.ir.grammar import Grammar, Reading
from pcfgc.ir.symbols import Kind, Rule, Symbol
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.support.weight_text import write_weight

_BARE = regex.compile(r"(?!ε\Z|.*->)[\w/][\w/^<>$'-]*")
_NAMES_A_LINE = 8


def _quote(text: str, opening: str, closing: str) -> str:
    return (
        opening + _one_line(text).replace("\\", "\\\\").replace(closing, "\\" + closing) + closing
    )


def _one_line(text: str) -> str:
    if "\n" in text or "\r" in text:
        raise PcfgcError(f"the DSL cannot write {text!r}, which holds a line break")
    return text


def write_name(name: str) -> str:
    """A nonterminal's name, or the argument of a directive."""
    return name if _BARE.fullmatch(name) else _quote(name, "`", "`") if name else '""'


def write_symbol(symbol: Symbol) -> str:
    if symbol.kind == Kind.WORD:
        return _quote(symbol.name, '"', '"')
    if symbol.kind == Kind.CLASS:
        return _quote(symbol.name, "<", ">")
    if symbol.kind == Kind.PATTERN:
        escaped = regex.sub(r'(\\.)|"', lambda found: found[1] or '\\"', _one_line(symbol.name))
        return f're"{escaped}"'
    return write_name(symbol.name)


def write_rule(grammar: Grammar, rule: Rule) -> str:
    lhs, *rhs = (write_symbol(grammar.symbols[symbol]) for symbol in (rule.lhs, *rule.rhs))
    return f"{lhs} -> {' '.join(rhs) or 'ε'}"


def write_grammar(grammar: Grammar) -> str:
    """`%start` and the other settings, a rule a line by left side, then labels."""
    for name, kind, _, _ in grammar.symbols:
        if kind != Kind.PATTERN and (not name or (kind == Kind.CLASS and name.split() != [name])):
            raise PcfgcError(f"the DSL cannot write the {Kind(kind).name.lower()} {name!r}")
    rank = _ranks(grammar)
    return "\n".join([*_settings(grammar), *_rules(grammar, rank), *_labels(grammar, rank)])


def _settings(grammar: Grammar) -> Iterator[str]:
    yield f"%start {write_symbol(grammar.symbols[grammar.start])}"
    if not grammar.properties.proper:
        yield "%weights raw"
    if abs(grammar.scale) > 1e-14:
        yield f"%scale {write_weight(grammar.scale)}"
    if grammar.reading.tokenizer != Reading().tokenizer:
        yield f"%tokenizer {write_name(grammar.reading.tokenizer)}"
    yield from (f"%tagger {write_name(tagger)}" for tagger in grammar.reading.taggers)
    if grammar.reading.ignore_case:
        yield "%ignore-case"


def _ranks(grammar: Grammar) -> Ints:
    """The start first, then the source's symbols in the order of their rules, then the rest."""
    rank = np.arange(len(grammar.symbols)) + len(grammar.source)
    np.minimum.at(rank, grammar.source.lhs, np.arange(len(grammar.source)))
    rank[grammar.start] = -1
    return rank


def _rules(grammar: Grammar, rank: Ints) -> Iterator[str]:
    names = list(map(write_symbol, grammar.symbols))
    weights = grammar.weights.tolist()
    texts = {weight: write_weight(weight) for weight in set(weights)}
    lhs, bounds = grammar.lhs.tolist(), grammar.offsets.tolist()
    spelt = [names[symbol] for symbol in grammar.rhs.tolist()]
    for rule in np.argsort(rank[grammar.lhs], kind="stable").tolist():
        if weights[rule] < math.inf:  # only a rule that no sentence uses can be infinite
            rhs = " ".join(spelt[bounds[rule] : bounds[rule + 1]]) or "ε"
            yield f"{names[lhs[rule]]} -> {rhs} [{texts[weights[rule]]}]"


def _labels(grammar: Grammar, rank: Ints) -> Iterator[str]:
    groups, defined = defaultdict(list), np.flatnonzero(np.bincount(grammar.lhs))
    for symbol in (grammar.symbols[index] for index in defined[rank[defined].argsort()].tolist()):
        if symbol.label != symbol.name:
            groups[f"%label {write_name(symbol.label)}"].append(write_symbol(symbol))
        if symbol.hidden:
            groups["%hide"].append(write_symbol(symbol))
    for directive, names in groups.items():
        for first in range(0, len(names), _NAMES_A_LINE):
            yield " ".join([directive, *names[first : first + _NAMES_A_LINE]])
