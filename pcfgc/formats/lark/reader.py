"""Reads a Lark grammar through Lark's own loader, which parses text and runs none of it."""

import math
import re
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import Any

from lark import Tree
from lark.grammar import NonTerminal, RuleOptions
from lark.load_grammar import load_grammar

from pcfgc.formats.common import Offsets
from pcfgc.formats.lark.patterns import pattern_of, spelling_of
from pcfgc.formats.lark.rules import add_rules
from pcfgc.plugin import (
    Grammar,
    GrammarBuilder,
    GrammarError,
    Kind,
    LimitError,
    Reading,
    Source,
    compile_pattern,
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
        terminals, rules, ignored, start = _compiled(source)
    except LimitError:
        raise
    except Exception as error:  # Lark reports a bad file with many kinds of exception
        raise _explained(error, builder) from None

    spellings = {terminal.name: spelling_of(terminal.pattern) for terminal in terminals}
    used = {item.name for rule in rules for item in rule.expansion}
    add_rules(builder, rules, spellings, places)
    for name, (spelling, kind) in spellings.items():
        if kind is Kind.PATTERN and name in used and name in text:  # for messages
            symbol = builder.symbol(spelling, kind)
            builder.symbols[symbol] = builder.symbols[symbol]._replace(alias=str(name))
    builder.start = builder.symbol(start) if rules else None
    builder.reading = Reading(
        "scannerless",
        skip=tuple(pattern_of(own.pattern) for own in terminals if own.name in ignored),
        priorities=tuple(
            (spellings[own.name][1], spellings[own.name][0], own.priority)
            for own in terminals
            if own.priority and own.name not in ignored
        ),
    )
    for pattern in builder.reading.skip:
        try:
            compile_pattern(pattern)
        except ValueError as error:
            builder.error("bad-pattern", f"in %ignore, {error}")
    return builder.finish()


def _compiled(source: Source) -> tuple[list[Any], list[Any], list[str], str]:
    """Lark takes exponential time over some short files, so those are refused first."""
    allowed = EXPANSION + len(source.text)
    too_big = LimitError(f"{source.name} multiplies out past the limit of {EXPANSION:,} symbols")
    if _terminal_parts(source.text) > allowed:
        raise too_big
    grammar, _ = load_grammar(source.text, source.name, [], False)  # type: ignore[no-untyped-call]
    rules = grammar.rule_defs
    starts = [str(name) for name, parameters, _, _ in rules if not parameters]
    _hoist_counted(rules)
    if _templates_may_grow(rules) or sum(_size(tree) for _, _, tree, _ in rules) > allowed:
        raise too_big
    terminals, rules, ignored = grammar.compile(starts, set())
    own = [name for name in _DEFINITION.findall(source.text) if name in starts]
    return terminals, rules, ignored, "start" if "start" in starts else [*own, *starts, ""][0]


def _hoist_counted(definitions: list[Any]) -> None:
    """Give `x~n..m`, and its `x`, rules of their own, so that Lark does not multiply them out."""

    def hoisted(node: Any, options: Any) -> Tree[Any]:
        name = f"__counted_{len(definitions)}"
        body = Tree("expansions", [Tree("expansion", [node])])
        definitions.append((name, (), body, RuleOptions(options.keep_all_tokens)))
        return Tree("value", [NonTerminal(name)])

    for _, parameters, tree, options in list(definitions):
        for node in () if parameters else list(tree.find_data("expr")):
            if node.children[1] == "~":
                counted = Tree("expr", [hoisted(node.children[0], options), *node.children[1:]])
                node.data, node.children = "value", hoisted(counted, options).children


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
