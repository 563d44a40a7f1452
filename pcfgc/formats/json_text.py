"""Mappings as JSON files."""

import json
import logging
import math
import re
from collections.abc import Iterator
from typing import Any

from pcfgc.formats import exporting
from pcfgc.formats.common import Offsets
from pcfgc.formats.mappings import ITEM_KINDS, SETTINGS, MappingReader, Member, Numeral
from pcfgc.plugin import Grammar, GrammarBuilder, GrammarError, Kind, Reading, Source, write_weight

_DECODER = json.JSONDecoder(parse_float=Numeral, parse_int=Numeral, parse_constant=Numeral)
_GAP = re.compile(r"[\s,:]*")
_KIND_NAMES = {kind: name for name, kind in ITEM_KINDS.items()}
_dump = json.JSONEncoder(ensure_ascii=False).encode


def read_json(source: Source) -> Grammar:
    builder = GrammarBuilder("json")
    return MappingReader(builder, members_of(source, builder)).finish()


def members_of(source: Source, builder: GrammarBuilder) -> list[Member]:
    text = source.text
    file = builder.files[builder.file(source.name, text)]
    try:
        if not isinstance(_DECODER.decode(text if text.strip() else "{}"), dict):
            raise json.JSONDecodeError("Expecting {, and each symbol as a key", text, 0)
        return list(_members(text)) if text.strip() else []
    except json.JSONDecodeError as error:
        message = f"this is not a grammar in JSON: {error.msg.removesuffix(' at')}"
        raise GrammarError.single("syntax", message, file.span(error.lineno, error.colno)) from None
    except RecursionError:
        raise GrammarError.single("limit", "lists nest too deeply", file.span(1)) from None


def _members(text: str) -> Iterator[Member]:
    """The outer object's members, with places. A repeated key adds to its earlier self."""
    place = Offsets(text).place
    values = _values(text, text.index("{"))
    for (key, begin, end), (value, inside, _) in zip(values, values, strict=True):
        parts = list(_values(text, inside)) if isinstance(value, list | dict) else []
        if isinstance(value, dict) and key not in SETTINGS:
            pairs = list(zip(parts[::2], parts[1::2], strict=True))
            value = [[rhs[0].split(), weight[0]] for rhs, weight in pairs]
            parts = [(None, rhs[1], weight[2]) for rhs, weight in pairs]
        places = [place(low, high - low) for _, low, high in parts]
        yield Member(key, value, place(begin, end - begin), places)


def _values(text: str, opening: int) -> Iterator[tuple[Any, int, int]]:
    """Each key and value in the brackets that open there, with its extent. The text is valid."""
    end = opening + 1
    while (gap := _GAP.match(text, end)) and text[begin := gap.end()] not in "]}":
        value, end = _DECODER.raw_decode(text, begin)
        yield value, begin, end


def write_json(grammar: Grammar) -> str:
    """`{"S": {"NP VP": 0.9}}` wherever that says it all; else pairs of a list and a weight."""
    if grammar.written.examples:
        logging.getLogger("pcfgc").warning("json has no %accept or %reject, so they are dropped")
    rules, symbols = exporting.by_left_side(grammar), grammar.symbols
    keys = {symbols[lhs].name for lhs in rules}
    for name in keys & SETTINGS.keys():
        raise exporting.inexpressible("json", f"a symbol named {name}", None, "rename it")
    items = [
        symbol.name
        if index in rules or (symbol.kind is Kind.WORD and symbol.name not in keys)
        else {_KIND_NAMES[symbol.kind]: symbol.name}
        for index, symbol in enumerate(symbols)
    ]
    odd = {i for i, item in enumerate(items) if not isinstance(item, str) or item.split() != [item]}
    weights = {log: _number(log) for log in set(grammar.weights.tolist())}
    members = []
    for lhs, own in rules.items():
        if not grammar.is_weighted:
            lines = [_dump([items[i] for i in rhs]) for rhs, log in own if log > -math.inf]
            opening, closing = "[]"
        elif all(odd.isdisjoint(rhs) for rhs, _ in own):
            sides = [" ".join([symbols[child].name for child in rhs]) for rhs, _ in own]
            lines = [f"{_dump(s)}: {weights[log]}" for s, (_, log) in zip(sides, own, strict=True)]
            opening, closing = "{}"
        else:
            lines = [f"[{_dump([items[i] for i in rhs])}, {weights[log]}]" for rhs, log in own]
            opening, closing = "[]"
        body = ",\n    ".join(lines)
        members.append(f"{_dump(symbols[lhs].name)}: {opening}\n    {body}\n  {closing}")
    members += [f'"{key}": {_dump(value)}' for key, value in _settings(grammar, rules) if value]
    if grammar.reading.skip != Reading().skip:
        members.append(f'"%skip": {_dump(grammar.reading.skip)}')
    return "{\n  " + ",\n  ".join(members) + "\n}\n"


def _number(log: float) -> str:
    """In quotes if other readers of JSON would make it 0 or infinite."""
    return f'"{write_weight(log)}"' if 700 < abs(log) < math.inf else write_weight(log)


def _settings(grammar: Grammar, rules: dict[int, Any]) -> Iterator[tuple[str, Any]]:
    reading, symbols = grammar.reading, [grammar.symbols[lhs] for lhs in rules]
    yield "%weights", (not grammar.properties.proper and "raw") if grammar.is_weighted else "none"
    yield (
        "%scale",
        grammar.is_weighted and abs(grammar.scale) > 1e-14 and json.loads(_number(grammar.scale)),
    )
    yield "%tokenizer", reading.tokenizer != Reading().tokenizer and reading.tokenizer
    yield "%taggers", reading.taggers
    yield "%ignore-case", reading.ignore_case
    yield "%priorities", [[{kind.name.lower(): name}, n] for kind, name, n in reading.priorities]
    yield "%hide", [symbol.name for symbol in symbols if symbol.hidden]
    yield "%labels", {s.name: s.label for s in symbols if s.label != s.name}
