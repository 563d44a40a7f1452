"""Reads a Lark grammar through Lark's own loader, which parses text and runs none of it."""

import math
import re
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import Any

from lark import Tree
from lark.lexer import Pattern, PatternStr
from lark.load_grammar import load_grammar

from pcfgc.formats.common import Offsets
from pcfgc.plugin import (
    NOWHERE,
    Diagnostic,
    Grammar,
    GrammarBuilder,
    GrammarError,
    Kind,
    LimitError,
    Source,
)

EXPANSION = 100_000
"""The most symbols that Lark may be asked to make by multiplying out optional parts."""

_LITERAL = re.compile(r""""(?:[^"\\\n]|\\.)*+"|//.*|/(?:[^/\\\n]|\\.)++/""")
_DEFINITION = re.compile(r"^[ \t]*[?!]*(\w++)[\w{}, .-]*:", re.MULTILINE)


def read_lark(source: Source) -> Grammar:
    builder, text = GrammarBuilder("lark"), source.text
    builder.file(source.name, text)
    offsets = Offsets(text)
    places = {m[1]: offsets.place(m.start(1), len(m[1])) for m in _DEFINITION.finditer(text)}
    try:
        terminals, rules, ignored = _compiled(source)
    except LimitError:
        raise
    except Exception as error:  # Lark reports a bad file with many kinds of exception
        raise _explained(error, builder) from None

    patterns = {terminal.name: terminal.pattern for terminal in terminals}
    for rule in rules:
        place = places.get(rule.origin.name, NOWHERE)
        lhs, *rhs = (
            builder.symbol(*_spelled(str(item.name), item.is_term, patterns), place)
            for item in (rule.origin, *rule.expansion)
        )
        builder.add(lhs, rhs, None, place)
    builder.start = builder.symbol("start") if rules else None
    for index, symbol in enumerate(builder.symbols):
        if symbol.kind is Kind.NONTERMINAL and symbol.name.startswith("_"):
            builder.symbols[index] = symbol._replace(hidden=True)
    for name in ignored:
        if not (name in patterns and _is_spacing(patterns[name])):
            message = f"%ignore {name} has no effect: sentences are split at white space"
            span = builder.span(places.get(name, NOWHERE))
            builder.diagnostics.append(Diagnostic("warning", "ignored-terminal", message, span))
    return builder.finish()


def _compiled(source: Source) -> tuple[list[Any], list[Any], list[str]]:
    """Lark takes exponential time over some short files, so those are refused first."""
    allowed = EXPANSION + len(source.text)
    too_big = LimitError(f"{source.name} multiplies out past the limit of {EXPANSION:,} symbols")
    if _terminal_parts(source.text) > allowed:
        raise too_big
    grammar, _ = load_grammar(source.text, source.name, [], False)  # type: ignore[no-untyped-call]
    rules = grammar.rule_defs
    if _templates_may_grow(rules) or sum(_size(tree) for _, _, tree, _ in rules) > allowed:
        raise too_big
    if rules and "start" not in [name for name, *_ in rules]:
        raise ValueError("there is no rule named start")
    terminals, rules, ignored = grammar.compile(["start"], set())
    return terminals, rules, ignored


def _terminal_parts(text: str) -> float:
    """How many parts the terminals have, once those that they name are written out in them."""
    _, *pieces = _DEFINITION.split(_LITERAL.sub(" ", text))
    uses = {
        name: re.findall(r"\w+", body.partition("%")[0])
        for name, body in zip(pieces[::2], pieces[1::2], strict=True)
        if name.isupper()
    }
    sizes: dict[str, float] = {}
    with suppress(CycleError):  # which Lark reports
        for name in TopologicalSorter(uses).static_order():
            sizes[name] = 1.0 + sum(sizes[used] for used in uses.get(name, ()))
    return sum(sizes.values())


def _size(node: Any) -> float:
    """How many alternatives a rule's tree multiplies out to."""
    if not isinstance(node, Tree):
        return 1.0
    return _alternatives(node, [_size(child) for child in node.children])


def _alternatives(node: Tree[Any], parts: list[float]) -> float:
    if node.data == "expansions":
        return sum(parts)
    if node.data == "expr" and node.children[1] == "~":
        low, high = (min(float(node.children[at]), 50) for at in (2, -1))  # type: ignore[arg-type]
        return math.pow(min(parts[0], EXPANSION), high) * max(high - low + 1, 1)
    return math.prod(parts) + (node.data in ("expr", "maybe"))


def _templates_may_grow(definitions: list[Any]) -> bool:
    """Whether templates are recursive, and one of them hands on a template as an argument."""
    uses = {
        name: list(tree.find_data("template_usage"))
        for name, parameters, tree, _ in definitions
        if parameters
    }
    nested = (use for own in uses.values() for use in own)
    if not any(len(list(use.find_data("template_usage"))) > 1 for use in nested):
        return False
    graph = {name: [use.children[0].name for use in own] for name, own in uses.items()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError:
        return True
    return any(callee not in graph for callees in graph.values() for callee in callees)


def _spelled(name: str, is_terminal: bool, patterns: dict[str, Pattern]) -> tuple[str, Kind]:
    if not is_terminal:
        return name, Kind.NONTERMINAL
    if name not in patterns:  # from %declare
        return name, Kind.CLASS
    if isinstance(pattern := patterns[name], PatternStr) and not pattern.flags:
        return pattern.value, Kind.WORD
    return pattern.to_regexp().replace("\n", r"\n").replace("\r", r"\r"), Kind.PATTERN


def _is_spacing(pattern: Pattern) -> bool:
    return not re.sub(r"\\[strnfv ]|\(\?:|[\s()\[\]|+*?/]", "", pattern.to_regexp())


def _explained(error: Exception, builder: GrammarBuilder) -> GrammarError:
    said = "it nests too deeply" if isinstance(error, RecursionError) else str(error).strip()
    if isinstance(error, OSError):
        said = f"cannot import {error.filename}"
    at = re.search(r" ?at line ([0-9]+),? col(?:umn)? ([0-9]+)( in .*)?", said)
    if at:
        said = said[: at.start()]
    file = builder.files[0]
    span = file.span(int(at[1]), int(at[2])) if at else None
    said = " ".join(said.split())[:300] or type(error).__name__
    return GrammarError.single("syntax", f"Lark refuses {file.name}: {said}", span)
