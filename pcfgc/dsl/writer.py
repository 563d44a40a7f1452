"""Prints a grammar in the DSL, so that it loads again with the same sentence weights."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import regex

from pcfgc.diagnostics import PcfgcError
from pcfgc.grammar import Grammar, Reading
from pcfgc.symbols import Kind, Rule, Symbol
from pcfgc.weights import write_weight

_BARE = regex.compile(r"(?!ε\Z|.*->)[\w/][\w/^<>$'-]*")
_NAMES_A_LINE = 8


def _quote(text: str, opening: str, closing: str) -> str:
    if "\n" in text or "\r" in text:
        raise PcfgcError(f"the DSL cannot write {text!r}, which holds a line break")
    return opening + text.replace("\\", "\\\\").replace(closing, "\\" + closing) + closing


def write_name(name: str) -> str:
    return name if _BARE.fullmatch(name) else _quote(name, "`", "`")


def write_symbol(symbol: Symbol) -> str:
    if symbol.kind == Kind.WORD:
        return _quote(symbol.name, '"', '"')
    if symbol.kind == Kind.CLASS:
        return _quote(symbol.name, "<", ">")
    if symbol.kind == Kind.PATTERN:
        return 're"' + regex.sub(r'(\\.)|"', lambda found: found[1] or '\\"', symbol.name) + '"'
    return write_name(symbol.name)


def write_rule(grammar: Grammar, rule: Rule) -> str:
    lhs, *rhs = (write_symbol(grammar.symbols[symbol]) for symbol in (rule.lhs, *rule.rhs))
    return f"{lhs} -> {' '.join(rhs) or 'ε'}"


def write_grammar(grammar: Grammar) -> str:
    """`%start` and the other settings, a rule a line by left side, then labels."""
    lines = [*_settings(grammar), *_rules(grammar), *_labels(grammar)]
    return "\n".join(lines)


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


def _rules(grammar: Grammar) -> Iterator[str]:
    rank = np.arange(len(grammar.symbols)) + len(grammar.source)
    defined, first_rule = np.unique(grammar.source.lhs, return_index=True)
    rank[defined], rank[grammar.start] = first_rule, -1
    names = list(map(write_symbol, grammar.symbols))
    weights = grammar.weights.tolist()
    texts = {weight: write_weight(weight) for weight in set(weights)}
    for rule in grammar.select(np.argsort(rank[grammar.lhs], kind="stable")):
        if weights[rule.id] < math.inf:  # only a rule that no sentence uses can be infinite
            rhs = " ".join([names[symbol] for symbol in rule.rhs]) or "ε"
            yield f"{names[rule.lhs]} -> {rhs} [{texts[weights[rule.id]]}]"


def _labels(grammar: Grammar) -> Iterator[str]:
    groups = defaultdict(list)
    for symbol in (grammar.symbols[index] for index in np.unique(grammar.lhs).tolist()):
        if symbol.label != symbol.name:
            groups[f"%label {write_name(symbol.label)}"].append(write_symbol(symbol))
        if symbol.hidden:
            groups["%hide"].append(write_symbol(symbol))
    for directive, names in groups.items():
        for first in range(0, len(names), _NAMES_A_LINE):
            yield " ".join([directive, *names[first : first + _NAMES_A_LINE]])
