"""What a hover says of a symbol: its rules, whether it can be empty, and what it derives."""

import re
from collections.abc import Iterator
from itertools import islice

from attrs import evolve

from pcfgc import Sampler
from pcfgc.plugin import Kind, PcfgcError, printable
from pcfgc_lsp.checking import Checked
from pcfgc_lsp.documents import Document, Mention, name_and_parameters

_MOST_LINES, _WIDEST = 12, 200
_SAMPLES, _LONGEST_SAMPLE = 4, 30


def describe(checked: Checked, document: Document, mention: Mention) -> str:
    """In Markdown."""
    name, parameters = name_and_parameters(mention.lexeme.text)
    if braces := re.match(r"\s*\{.*?\}", document.lines[mention.line][mention.stretch.end :]):
        parameters = braces[0]
    rules = [
        file.lines[line]
        for file in checked.files.values()
        for left in file.definitions(name)
        for line in file.statement(left.line)
    ]
    if not rules:
        return "This symbol has no rules."
    parts = [_block(rules[:_MOST_LINES], "pcfg")]
    if len(rules) > _MOST_LINES:
        parts.append(f"Its rules go on for {len(rules) - _MOST_LINES:,} more lines.")
    if checked.is_whole and all(each.severity != "error" for _, each in checked.findings):
        parts += _facts(checked, name, "".join(parameters.split()))
    else:
        parts.append("Mend the grammar's errors to see what it derives.")
    return "\n\n".join(parts)


def _facts(checked: Checked, name: str, parameters: str) -> Iterator[str]:
    assert checked.grammar is not None
    grammar, known = checked.grammar, checked.grammar.names()
    if name + parameters in known:
        symbols = [known[name + parameters]]
    else:
        symbols = [symbol for full, symbol in known.items() if full.startswith(name + "{")]
    if not (symbols := [symbol for symbol in symbols if grammar.analysis.productive[symbol]]):
        yield "It derives nothing."
        return
    can = grammar.analysis.nullable[symbols]
    if can.any() and not can.all():
        yield "It can be empty for some values of its parameters."
    else:
        yield "It can be empty." if can.any() else "It cannot be empty."
    try:
        part = evolve(grammar, start=symbols[0])
        sampler = Sampler(part, placeholders=bool(part.names(Kind.CLASS)), plugins=checked.plugins)
        found = list(islice(sampler.shortest(max_length=_LONGEST_SAMPLE), _SAMPLES))
    except PcfgcError:
        return
    if found:
        whose = "Its" if len(symbols) == 1 else "For the first values of its parameters, its"
        yield f"{whose} shortest strings:"
        yield _block([" ".join(tokens) or "ε" for tokens in found], "text")


def _block(lines: list[str], language: str) -> str:
    """Fenced so that nothing in a grammar can close the block and be read as Markdown."""
    text = "\n".join(printable(line[:_WIDEST]) + "…" * (len(line) > _WIDEST) for line in lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
