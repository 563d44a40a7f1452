"""What a stored grammar's directives declared. Format version 1 lacks the lists among these."""

from typing import Any, get_args

from attrs import asdict, evolve

from pcfgc.formats.stored.container import Malformed, expect, texts
from pcfgc.plugin import (
    Associativity,
    Example,
    Kind,
    Level,
    Mark,
    Reading,
    Written,
    compile_pattern,
)


def reading_fields(reading: Reading) -> dict[str, Any]:
    priorities = [
        {"kind": int(kind), "name": name, "priority": priority}
        for kind, name, priority in reading.priorities
    ]
    return asdict(reading) | {"priorities": priorities}


def read_reading(fields: dict[str, Any]) -> Reading:
    skip = tuple(texts(fields, "skip")) if "skip" in fields else Reading().skip
    for pattern in skip:
        try:
            compile_pattern(pattern)
        except ValueError as error:
            raise Malformed(str(error)) from None
    return Reading(
        expect(fields, "tokenizer", str),
        tuple(texts(fields, "taggers")),
        expect(fields, "ignore_case", bool),
        skip,
        tuple(
            (*_symbol(own), expect(own, "priority", int)) for own in _listed(fields, "priorities")
        ),
    )


def declared_fields(written: Written) -> dict[str, Any]:
    marks = [
        {"rule": rule, "name": name or "", "level": -1 if level is None else level}
        for rule, (name, level) in sorted(written.marks.items())
    ]
    levels = [
        {"associativity": side, "members": [{"kind": int(k), "name": name} for k, name in members]}
        for side, members in written.levels
    ]
    examples = [
        own._asdict() | {"tree": own.tree or "", "place": list(own.place)}
        for own in written.examples
    ]
    return {
        "marks": marks,
        "levels": levels,
        "examples": examples,
        "allowed": [{"file": file, "code": code} for file, code in written.allowed],
        "states_weights": written.states_weights,
    }


def with_declared(written: Written, fields: dict[str, Any]) -> Written:
    levels, marks = [], {}
    for own in _listed(fields, "levels"):
        side: Any = expect(own, "associativity", str)
        if side not in get_args(Associativity) or not expect(own, "members", list):
            raise Malformed("a precedence has an unknown associativity, or no operator")
        levels.append(Level(side, tuple(map(_symbol, own["members"]))))
    for own in _listed(fields, "marks"):
        rule, level = expect(own, "rule", int), expect(own, "level", int)
        if not (0 <= rule < len(written.weights) and -1 <= level < len(levels)):
            raise Malformed("a name or a %prec belongs to no rule or precedence")
        marks[rule] = Mark(expect(own, "name", str) or None, None if level < 0 else level)
    allowed = [
        (_file(written, expect(own, "file", int)), expect(own, "code", str))
        for own in _listed(fields, "allowed")
    ]
    return evolve(
        written,
        marks=marks,
        levels=tuple(levels),
        examples=tuple(_example(written, own) for own in _listed(fields, "examples")),
        allowed=tuple(allowed),
        states_weights="states_weights" not in fields or expect(fields, "states_weights", bool),
    )


def _example(written: Written, fields: Any) -> Example:
    place = expect(fields, "place", list)
    if len(place) != 4 or not all(type(number) is int and number >= 0 for number in place):
        raise Malformed("an example has no place")
    start, text, tree = (expect(fields, key, str) for key in ("start", "text", "tree"))
    where = _file(written, place[0]), place[1], place[2], place[3]
    return Example(expect(fields, "accept", bool), start, text, tree or None, where)


def _file(written: Written, index: int) -> int:
    if index not in range(len(written.files)):
        raise Malformed("a directive stands in no file")
    return index


def _listed(fields: dict[str, Any], key: str) -> list[Any]:
    return expect(fields, key, list) if key in fields else []


def _symbol(fields: Any) -> tuple[Kind, str]:
    if (kind := expect(fields, "kind", int)) not in range(len(Kind)):
        raise Malformed("a symbol has an unknown kind")
    return Kind(kind), expect(fields, "name", str)
