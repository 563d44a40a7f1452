"""Grammars as Python or JSON data: a mapping from each symbol to its alternatives."""

import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from numbers import Number
from typing import Any, NamedTuple, get_args

from attrs import evolve

from pcfgc.formats.common import enough_errors
from pcfgc.plugin import (
    NOWHERE,
    Grammar,
    GrammarBuilder,
    Kind,
    PcfgcError,
    Place,
    WeightMode,
    compile_pattern,
    composed,
    require_meaning,
)

ITEM_KINDS = {"symbol": Kind.NONTERMINAL, "word": Kind.WORD}
ITEM_KINDS |= {"pattern": Kind.PATTERN, "class": Kind.CLASS}

SETTINGS = {
    "%start": "a name",
    "%weights": " or ".join(get_args(WeightMode)),
    "%scale": "a number above 0",
    "%tokenizer": "a name",
    "%taggers": "a list of names",
    "%ignore-case": "true or false",
    "%skip": "a list of patterns",
    "%priorities": 'a list such as [[{"pattern": "[0-9]+"}, 2]]',
    "%hide": "a list of names",
    "%labels": "a mapping from names to labels",
}


class Numeral(str):
    """A JSON number as it is written, which may be too small for a float."""


class Member(NamedTuple):
    """One key and its value. `places` are those of the value's own members, where known."""

    key: Any
    value: Any
    place: Place = NOWHERE
    places: Sequence[Place] = ()


def grammar_from_dict(rules: Mapping[str, Any], start: str | None = None) -> Grammar:
    if not isinstance(rules, Mapping):
        raise PcfgcError(f"expected a mapping from symbols to rules, not {reprlib.repr(rules)}")
    members = [Member(*pair) for pair in rules.items()]
    members += [] if start is None else [Member("%start", start)]
    return require_meaning(MappingReader(GrammarBuilder("dict"), members).finish())


class MappingReader:
    """A key is a symbol; any other name is a word."""

    def __init__(self, builder: GrammarBuilder, members: Sequence[Member]) -> None:
        self._builder = builder
        self._members = members
        self._keys = {composed(member.key) for member in members if isinstance(member.key, str)}
        self._keys -= SETTINGS.keys()
        self._known: dict[str, int] = {}

    def finish(self) -> Grammar:
        builder = self._builder
        for member in sorted(self._members, key=lambda member: member.key in SETTINGS):
            try:
                if member.key in SETTINGS:
                    self._obey(member)
                else:
                    self._add(member)
            except ValueError as error:
                builder.error("bad-mapping", f"under {member.key!r}, {error}", member.place)
            if enough_errors(builder):
                break
        return builder.finish()

    def _add(self, member: Member) -> None:
        builder, (key, value, place, places) = self._builder, member
        lhs = builder.symbol(_name(key), place=place)
        if isinstance(value, Mapping):
            alternatives: Iterable[tuple[Any, Any]] = value.items()
        else:
            alternatives = map(_weighted, _listed(value, "a list or a mapping of alternatives"))
        for number, (rhs, weight) in enumerate(alternatives):
            here = places[number] if places else place
            is_text = isinstance(rhs, str) and not isinstance(rhs, Numeral)
            items = rhs.split() if is_text else _listed(rhs, "an alternative")
            symbols = [self._item(item, here) for item in items if item != ""]
            builder.add(lhs, symbols, None if weight is None else self._weight(weight, here), here)

    def _item(self, item: Any, place: Place) -> int:
        if type(item) is str and item in self._known:
            return self._known[item]
        if isinstance(item, Mapping) and len(item) == 1 and next(iter(item)) in ITEM_KINDS:
            ((kind, name),) = item.items()
            return self._builder.symbol(_name(name), ITEM_KINDS[kind], place)
        name = _name(item)
        kind = Kind.NONTERMINAL if name in self._keys else Kind.WORD
        return self._known.setdefault(item, self._builder.symbol(name, kind, place))

    def _weight(self, weight: Any, place: Place) -> float:
        if not isinstance(weight, str | Number):
            raise _expected("a weight", weight)
        return self._builder.weight(str(weight), place)

    def _obey(self, member: Member) -> None:
        builder, (key, value, place, _) = self._builder, member
        if key == "%start":
            builder.start = builder.symbol(_name(value), place=place)
        elif key == "%weights" and value in get_args(WeightMode):
            builder.modes[0] = value
        elif key == "%scale" and (scale := self._weight(value, place)) > float("-inf"):
            builder.scale = scale
        elif key == "%tokenizer":
            builder.reading = evolve(builder.reading, tokenizer=_name(value))
        elif key == "%taggers":
            taggers = tuple(map(_name, _listed(value, SETTINGS[key])))
            builder.reading = evolve(builder.reading, taggers=taggers)
        elif key == "%ignore-case" and isinstance(value, bool):
            builder.reading = evolve(builder.reading, ignore_case=value)
        elif key == "%skip":
            skip = tuple(map(_name, _listed(value, SETTINGS[key])))
            for pattern in skip:
                try:
                    compile_pattern(pattern)
                except ValueError as error:
                    builder.error("bad-pattern", str(error), place)
            builder.reading = evolve(builder.reading, skip=skip)
        elif key == "%priorities":
            pairs = [_listed(pair, SETTINGS[key]) for pair in _listed(value, SETTINGS[key])]
            if not all(len(p) == 2 and re.fullmatch("-?[0-9]{1,9}", str(p[1])) for p in pairs):
                raise _expected(SETTINGS[key], value)
            ranked = [(builder.symbols[self._item(item, place)], int(n)) for item, n in pairs]
            priorities = tuple((symbol.kind, symbol.name, n) for symbol, n in ranked)
            builder.reading = evolve(builder.reading, priorities=priorities)
        elif key == "%hide":
            for name in _listed(value, SETTINGS[key]):
                self._restyle(name, place, hidden=True)
        elif key == "%labels" and isinstance(value, Mapping):
            for name, label in value.items():
                self._restyle(name, place, alias=_name(label))
        else:
            raise _expected(SETTINGS[key], value)

    def _restyle(self, name: Any, place: Place, **change: Any) -> None:
        index = self._builder.symbol(_name(name), place=place)
        self._builder.symbols[index] = self._builder.symbols[index]._replace(**change)


def _weighted(alternative: Any) -> tuple[Any, Any]:
    """An alternative with a weight is a pair: `("NP VP", 0.9)` or `[["NP", "VP"], "9/10"]`."""
    if isinstance(alternative, list | tuple) and len(alternative) == 2:
        rhs, weight = alternative
        if isinstance(weight, Number | Numeral) or isinstance(rhs, list | tuple):
            return rhs, weight
    return alternative, None


def _listed(value: Any, wanted: str) -> Sequence[Any]:
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if not isinstance(value, list | tuple):
        raise _expected(wanted, value)
    return value


def _name(value: Any) -> str:
    if not isinstance(value, str) or isinstance(value, Numeral) or not value:
        raise _expected("a name or a word in quotes", value)
    value.encode()  # JSON can spell half a character, which is a ValueError here
    return composed(str(value))


def _expected(wanted: str, found: Any) -> ValueError:
    shown = found if isinstance(found, Numeral) else reprlib.repr(found)
    return ValueError(f"expected {wanted}, not {shown}")
