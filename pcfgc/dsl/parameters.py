"""Parameters on symbols: `S -> NP{num} VP{num}` stands for one rule for each value of `num`."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from pcfgc import limits
from pcfgc.builder import GrammarBuilder
from pcfgc.dsl.statements import Group, Item, Name, Repeat, placed
from pcfgc.origins import Place
from pcfgc.spelling import nearest

Binding = Mapping[str, str]


def names_in(items: Iterable[Item]) -> Iterator[Name]:
    pending = list(items)[::-1]
    while pending:
        item = pending.pop()
        if isinstance(item, Repeat):
            pending.append(item.item)
        elif isinstance(item, Group):
            pending += [part for option in item.alternatives for part in option.items][::-1]
        else:
            yield item


def instance(name: Name, binding: Binding) -> str:
    if not name.arguments:
        return name.text
    return f"{name.text}{{{','.join(binding.get(part, part) for part in name.arguments)}}}"


class Parameters:
    """The declared parameters. `num2`, `num3` and so on are further variables like `num`."""

    def __init__(self, builder: GrammarBuilder) -> None:
        self._builder = builder
        self._values: dict[str, list[str]] = {}
        self._constants: set[str] = set()
        self._arities: dict[str, int] = {}
        self._expanded = 0

    def declare(self, name: str, values: Sequence[str], place: Place) -> None:
        if name in self._values:
            self._builder.error("bad-parameter", f"the parameter {name} is declared twice", place)
        self._values[name] = list(dict.fromkeys(values))
        self._constants.update(values)
        for both in sorted(self._constants & self._values.keys() & {name, *values}):
            self._builder.error("bad-parameter", f"{both} is both a parameter and a value", place)

    def _domain(self, variable: str) -> list[str]:
        return self._values.get(variable) or self._values.get(variable.rstrip("0123456789"), [])

    def variables(self, names: Iterable[Name], file: int) -> list[str]:
        """The variables among the arguments of these names. Mistakes are recorded as errors."""
        found: dict[str, None] = {}
        for name in (name for name in names if name.arguments):
            place = placed(file, name.at)
            arity = self._arities.setdefault(name.text, len(name.arguments))
            if arity != len(name.arguments):
                message = (
                    f"{name.text} has {arity} parameters elsewhere, {len(name.arguments)} here"
                )
                self._builder.error("bad-parameter", message, place)
            for argument in (part for part in name.arguments if part not in self._constants):
                if self._domain(argument):
                    found[argument] = None
                    continue
                near = nearest(argument, sorted({*self._values, *self._constants}))
                hint = f"did you mean {near}?" if near else "declare one with %values num sg pl"
                message = f"{argument!r} is neither a declared parameter nor one of its values"
                self._builder.error("bad-parameter", message, place, hint)
        return list(found)

    def charge(self, variables: Sequence[str], place: Place) -> None:
        """Count an alternative's instances against the limit, before any is made."""
        if variables:
            self._expanded += math.prod(len(self._domain(variable)) for variable in variables)
        if self._expanded > limits.PARAMETER_EXPANSION:
            message = f"parameters expand past the limit of {limits.PARAMETER_EXPANSION:,} rules"
            self._builder.error("limit", message, place)
            self._builder.raise_errors()

    def bindings(self, variables: Sequence[str], given: Binding) -> Iterator[Binding]:
        """Each way to extend a binding to all these variables."""
        free = [variable for variable in variables if variable not in given]
        for values in product(*map(self._domain, free)):
            yield {**given, **dict(zip(free, values, strict=True))}
