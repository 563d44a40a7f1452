"""The symbols of an induced grammar, and its text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import NamedTuple

from pcfgc.ir.printer import write_name, write_symbol
from pcfgc.ir.symbols import Symbol, fresh_name

_NAMES_A_LINE = 6


class Category(NamedTuple):
    """A label of the treebank, or the part of it that has a mark. Without a label it is hidden."""

    label: str
    mark: str = ""
    is_tag: bool = False

    def __str__(self) -> str:
        return "_".join(filter(None, [self.label, self.mark])) or "word"


class State(NamedTuple):
    """A category under some ancestors, nearest first. A helper is a hidden part of one.

    A phrase's helper is its first few children: `ending` lists the last of them, and then the ones
    that follow. A tag's helper is the words that it has under any parent alike.
    """

    category: Category
    ancestors: tuple[str, ...] = ()
    is_helper: bool = False
    ending: tuple[Category, ...] = ()

    @property
    def hidden(self) -> bool:
        return self.is_helper or not self.category.label

    def __str__(self) -> str:
        name = "^".join([str(self.category), *(label or "ROOT" for label in self.ancestors)])
        ending = ".." + "+".join(map(str, self.ending)) if self.ending else ""
        return "@" * self.hidden + name + ending


Item = State | Symbol
Rules = dict[State, dict[str, float]]
"""For each left side, the count of each right side, as the DSL spells it."""


class Names(dict[Item, str]):
    """How the DSL spells each symbol. Two states never get the same name."""

    def __init__(self, start: State) -> None:
        self._taken: set[str] = set()
        self.__missing__(start)

    def __missing__(self, item: Item) -> str:
        if isinstance(item, Symbol):
            self[item] = write_symbol(item)
        else:
            self._taken.add(name := fresh_name(str(item), self._taken))
            self[item] = write_name(name)
        return self[item]


def write_rules(rules: Rules, names: Names) -> Iterator[str]:
    """A paragraph for each left side, in order of name, with its commonest rules first."""
    for left in sorted(rules):
        start = f"{names[left]} -> "
        yield from [
            f"{start}{right} [{count:.0f}]" if count >= 100 else f"{start}{right} [{count:.3g}]"
            for right, count in sorted(rules[left].items(), key=itemgetter(1), reverse=True)
        ]
        yield ""


def write_labels(states: Iterable[State], names: Names) -> Iterator[str]:
    groups = defaultdict(list)
    for state in sorted(states):
        if state.hidden:
            groups["%hide"].append(names[state])
        elif names[state] != (label := write_name(state.category.label)):
            groups[f"%label {label}"].append(names[state])
    for directive, members in sorted(groups.items(), key=lambda group: group[0] == "%hide"):
        for first in range(0, len(members), _NAMES_A_LINE):
            yield " ".join([directive, *members[first : first + _NAMES_A_LINE]])
