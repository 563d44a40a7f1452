"""Lark's expanded rules as weighted ones: aliases, `?rule`, `_rule` and priorities."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pcfgc.plugin import NOWHERE, GrammarBuilder, Kind, Mark, Place, Symbol

_PRIORITY_GAIN = math.log(1e6)


class _Alternative(NamedTuple):
    items: Sequence[Any]
    alias: str | None
    weight: float


def add_rules(
    builder: GrammarBuilder,
    rules: Sequence[Any],
    spellings: Mapping[str, tuple[str, Kind]],
    places: Mapping[str, Place],
) -> None:
    """A terminal without a spelling is one that `%declare` names, and becomes a class."""

    def symbol(item: Any, place: Place) -> int:
        name = str(item.name)
        spelling = (
            spellings.get(name, (name, Kind.CLASS)) if item.is_term else (name, Kind.NONTERMINAL)
        )
        return builder.symbol(*spelling, place)

    by_name = defaultdict(list)
    for rule in rules:
        by_name[str(rule.origin.name)].append(rule)
    alternatives = {name: _weighed(own, by_name) for name, own in by_name.items()}
    for name, (first, *_) in by_name.items():
        label, place = str(first.options.template_source or name), places.get(name, NOWHERE)
        left, shown = symbol(first.origin, place), alternatives[name]
        alias = None if label == name else label
        builder.symbols[left] = Symbol(name, alias=alias, hidden=name.startswith("_"))
        inlined = []
        if first.options.expand1 and not name.startswith("_"):
            spelled_out = list(_spelled_out(shown, alternatives))
            inlined = [own for own in spelled_out if len(own.items) == 1 and not own.alias]
            shown = [own for own in spelled_out if own not in inlined] if inlined else shown
        for items, _, weight in inlined:
            builder.symbols[left] = Symbol(name, hidden=True)
            builder.add(left, [symbol(items[0], place)], weight, place)
        total = 0.0
        if inlined and shown:  # the alternatives that do leave a node get a symbol of their own
            node = builder.hidden_symbol(name, place)
            builder.symbols[node] = Symbol(name, alias=label)
            total = float(np.logaddexp.reduce([own.weight for own in shown]))
            builder.add(left, [node], total, place)
            left = node
        for items, alias, weight in shown:
            rhs, mark = [symbol(item, place) for item in items], Mark(alias) if alias else None
            builder.add(left, rhs, weight - total, place, mark=mark)


def _weighed(rules: Sequence[Any], by_name: Mapping[str, Sequence[Any]]) -> list[_Alternative]:
    """Alternatives share equally, but for the priorities of the rules that they name."""

    def priority(item: Any) -> int:
        return 0 if item.is_term else by_name[item.name][0].options.priority or 0

    logs = np.array([_PRIORITY_GAIN * sum(map(priority, rule.expansion)) for rule in rules])
    weights = (logs - np.logaddexp.reduce(logs)).tolist()
    return [
        _Alternative(rule.expansion, rule.alias and str(rule.alias), weight)
        for rule, weight in zip(rules, weights, strict=True)
    ]


def _spelled_out(
    own: Sequence[_Alternative], alternatives: Mapping[str, Sequence[_Alternative]]
) -> Iterator[_Alternative]:
    """In `?list: item+`, only the hidden rule's alternatives show how many children there are."""
    pending, opened = list(reversed(own)), set()
    while pending:
        items, alias, weight = alternative = pending.pop()
        name = items[0].name if len(items) == 1 and not (items[0].is_term or alias) else ""
        if name.startswith("_") and name not in opened:
            opened.add(name)
            pending += [a._replace(weight=a.weight + weight) for a in reversed(alternatives[name])]
        else:
            yield alternative
