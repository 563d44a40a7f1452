"""Writes a grammar as a textbook prints it, with a capital letter for each helper symbol."""

import math
import re
from collections.abc import Iterator
from itertools import count, product
from string import ascii_uppercase

from pcfgc.formats import exporting
from pcfgc.formats.lines.textbook import LETTER
from pcfgc.plugin import Format, Grammar, Kind, PcfgcError, Source, supply, write_weight

_Rules = set[tuple[str, tuple[tuple[str, Kind], ...]]]


def write_textbook(grammar: Grammar, format: Format) -> str:
    """In the plainest spelling that reads back as the same rules."""
    exporting.require_terminals(grammar, format.name, Kind.WORD)
    if grammar.reading.taggers or grammar.reading.ignore_case:
        raise exporting.inexpressible(format.name, "%tagger or %ignore-case")
    if is_weighted := grammar.is_weighted and grammar.written.states_weights:
        grammar = supply(grammar, ["proper"]) if (grammar.weights > 1e-9).any() else grammar
        if abs(grammar.scale) > 1e-9:
            raise exporting.inexpressible(format.name, "weights that are not probabilities")
    rules = exporting.by_left_side(grammar)
    is_whole = {grammar.start, *grammar.rhs[~grammar.is_terminal[grammar.rhs]]} <= {*grammar.lhs}
    if not is_whole or (grammar.weights == -math.inf).any():
        rules = exporting.rules_in_use(grammar)
    exported = exporting.Exported(grammar.symbols, rules)
    names = _names(exported)
    spelled = [
        (names.get(i, symbol.name), symbol.kind) for i, symbol in enumerate(exported.symbols)
    ]
    wanted = {
        (names[lhs], tuple(spelled[child] for child in rhs))
        for lhs, own in exported.rules.items()
        for rhs, _ in own
    }
    words = {i: name for i, (name, kind) in enumerate(spelled) if kind is Kind.WORD}
    quoted = {i: '"' + re.sub(r'(["\\])', r"\\\1", word) + '"' for i, word in words.items()}
    odd = {i: quoted[i] for i, word in words.items() if re.search(r"""[\s|"'#]""", word)}
    is_short = all(len(words[i]) == 1 for i in exported.used if i in words)
    is_short = is_short and all(re.fullmatch(r"[A-Z][0-9']?", name) for name in names.values())
    spellings = [("", words)] * is_short + [(" ", words), (" ", words | odd), (" ", words | quoted)]
    start = names[next(iter(exported.rules))]
    for (gap, terminals), header in product(spellings, ["", f"%start {start}\n"]):
        text = header + "".join(_lines(exported, names | terminals, gap, is_weighted))
        if _read_back(text, format) == (start, wanted):
            return text
    raise exporting.inexpressible(format.name, "these symbols without mixing them up")


def _names(exported: exporting.Exported) -> dict[int, str]:
    symbols = exported.symbols
    used = [index for index in exported.used if symbols[index].kind is Kind.NONTERMINAL]
    names = {
        index: symbol.name
        for index in used
        if re.fullmatch(LETTER if (symbol := symbols[index]).hidden else r"\w[\w'-]*", symbol.name)
    }
    taken = {symbol.name for symbol in symbols}
    letters = [*ascii_uppercase[20:], *ascii_uppercase[:20]]
    fresh = (f"{letter}{number or ''}" for number in count() for letter in letters)
    unused = (name for name in fresh if name not in taken)
    return names | {index: next(unused) for index in used if index not in names}


def _lines(
    exported: exporting.Exported, names: dict[int, str], gap: str, is_weighted: bool
) -> Iterator[str]:
    for lhs, own in exported.rules.items():
        options = [
            (gap.join(names[child] for child in rhs) or "ε")
            + (f" [{write_weight(log)}]" if is_weighted else "")
            for rhs, log in own
        ]
        yield f"{names[lhs]} -> {' | '.join(options)}\n"


def _read_back(text: str, format: Format) -> tuple[str, _Rules] | None:
    try:
        grammar = format.read(Source("<string>", text.encode(), "utf-8"))
    except PcfgcError:
        return None
    spelled = [(symbol.name, symbol.kind) for symbol in grammar.symbols]
    rules = {(spelled[r.lhs][0], tuple(spelled[c] for c in r.rhs)) for r in grammar.rules}
    return spelled[grammar.start][0], rules
