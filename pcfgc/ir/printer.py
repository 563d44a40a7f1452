"""Prints a grammar in the DSL, so that it loads again with the same sentence weights."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
import regex

from pcfgc.arrays import Ints
from pcfgc.ir.grammar import Grammar, Reading
from pcfgc.ir.origins import Mark, Written, allowed_on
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
    """A symbol or a terminal as the DSL spells it, in quotes where it needs them."""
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
    return "\n".join(
        [*_settings(grammar), *_rules(grammar, rank), *_labels(grammar, rank), *_examples(grammar)]
    )


def _settings(grammar: Grammar) -> Iterator[str]:
    yield f"%start {write_symbol(grammar.symbols[grammar.start])}"
    if not grammar.is_weighted:
        yield "%weights none"
    elif not grammar.properties.proper:
        yield "%weights raw"
    if codes := dict.fromkeys(code for _, code in grammar.written.allowed):
        yield " ".join(["%allow", *map(write_name, codes)])
    if grammar.is_weighted and abs(grammar.scale) > 1e-14:
        yield f"%scale {write_weight(grammar.scale)}"
    if grammar.reading.tokenizer != Reading().tokenizer:
        yield f"%tokenizer {write_name(grammar.reading.tokenizer)}"
    yield from (f"%tagger {write_name(tagger)}" for tagger in grammar.reading.taggers)
    if grammar.reading.ignore_case:
        yield "%ignore-case"
    if (skip := grammar.reading.skip) != Reading().skip:
        yield " ".join(["%skip", *(write_symbol(Symbol(text, Kind.PATTERN)) for text in skip)])
    for kind, name, priority in grammar.reading.priorities:
        yield f"%priority {priority} {write_symbol(Symbol(name, kind))}"
    for associativity, members in grammar.written.levels if grammar.awaits_precedence else ():
        yield " ".join([f"%{associativity}", *(write_symbol(Symbol(n, k)) for k, n in members)])


def _ranks(grammar: Grammar) -> Ints:
    """The start first, then the source's symbols in the order of their rules, then the rest."""
    rank = np.arange(len(grammar.symbols)) + len(grammar.source)
    np.minimum.at(rank, grammar.source.lhs, np.arange(len(grammar.source)))
    rank[grammar.start] = -1
    return rank


def _rules(grammar: Grammar, rank: Ints) -> Iterator[str]:
    names = list(map(write_symbol, grammar.symbols))
    weights = grammar.weights.tolist()
    is_weighted, comments = grammar.is_weighted, _allowances(grammar.source)
    texts = {weight: f" [{write_weight(weight)}]" * is_weighted for weight in set(weights)}
    lhs, bounds = grammar.lhs.tolist(), grammar.offsets.tolist()
    spelt = [names[symbol] for symbol in grammar.rhs.tolist()]
    marks = {rule: _write_mark(mark, grammar) for rule, mark in _marks(grammar).items()}
    for rule in np.argsort(rank[grammar.lhs], kind="stable").tolist():
        # Only a rule that no sentence uses can be infinite.
        if weights[rule] < math.inf and (is_weighted or weights[rule] > -math.inf):
            rhs = " ".join(spelt[bounds[rule] : bounds[rule + 1]]) or "ε"
            ending = texts[weights[rule]] + marks.get(rule, "") + comments.get(lhs[rule], "")
            yield f"{names[lhs[rule]]} -> {rhs}{ending}"


def _allowances(source: Grammar) -> dict[int, str]:
    """For each symbol, a comment that silences what those on the lines of its rules do."""
    written, codes = source.written, defaultdict[int, dict[str, None]](dict)
    if any("allow:" in file.text for file in written.files):
        for rule, lhs in enumerate(source.lhs.tolist()):
            if span := written.rule_span(rule):
                codes[lhs] |= dict.fromkeys(allowed_on(span.text))
    return {lhs: "  # allow: " + ", ".join(own) for lhs, own in codes.items() if own}


def _examples(grammar: Grammar) -> Iterator[str]:
    """Passes change the trees, and what other symbols than the start derive."""
    source = grammar.source
    for accept, start, text, tree, _ in source.written.examples:
        is_whole = start == source.symbols[source.start].name
        if is_whole or grammar is source:
            quoted = [text] if tree is None or grammar is not source else [text, tree]
            words = [write_name(start)] * (not is_whole) + [_quote(q, '"', '"') for q in quoted]
            yield " ".join(["%accept" if accept else "%reject", *words])


def _marks(grammar: Grammar) -> Mapping[int, Mark]:
    """A compiled rule keeps the name of the rule that all its recipes end in."""
    if isinstance(grammar.origin, Written):
        return grammar.origin.marks
    if not (older := _marks(grammar.origin.parent)):
        return {}
    recipes, names = grammar.origin.recipes, defaultdict(set)
    parts = recipes.parts.tolist()
    for head, (low, high) in zip(recipes.heads.tolist(), pairwise(recipes.offsets), strict=True):
        if head < len(grammar) and not grammar.symbols[grammar.lhs[head]].hidden:
            names[head].add(older.get(parts[high - 1], Mark()).name if high > low else None)
    return {rule: Mark(own.pop()) for rule, own in names.items() if len(own) == 1 and own != {None}}


def _write_mark(mark: Mark, grammar: Grammar) -> str:
    text = ""
    if mark.name:
        is_bare = regex.fullmatch(r"\w[\w-]*", mark.name)
        text += " @" + (mark.name if is_bare else _quote(mark.name, "`", "`"))
    if mark.level is not None:
        kind, name = grammar.written.levels[mark.level].members[0]
        text += f" %prec {write_symbol(Symbol(name, kind))}"
    return text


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
