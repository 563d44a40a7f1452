"""Parameters on symbols: `S -> NP{num} VP{num}` stands for one rule for each value of `num`."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from pcfgc import limits
from pcfgc.dsl.statements import Group, Item, Name, Repeat, placed
from pcfgc.ir.builder import GrammarBuilder
from pcfgc.ir.origins import Place
from pcfgc.support.spelling import nearest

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
    return f"{name.text}{{{','.join([binding.get(part, part) for part in name.arguments])}}}"


class Parameters:
    """The declared parameters. `num2`, `num3` and so on are further variables like `num`."""

    def __init__(self, builder: GrammarBuilder) -> None:
        self._builder = builder
        self._values: dict[str, list[str]] = {}
        self._constants: set[str] = set()
        self._arities: dict[str, int] = {}
        self._defined: dict[str, set[str]] = {}
        self._expanded = 0
        self.may_be_incomplete = False
        """A line or a file could not be read, which may be the cause of later mistakes."""

    def complain(self, message: str, place: Place, hint: str | None = None) -> None:
        if not self.may_be_incomplete:
            self._builder.error("bad-parameter", message, place, hint)

    def declare(self, name: str, values: Sequence[str], place: Place) -> None:
        if self._values.setdefault(name, distinct := list(dict.fromkeys(values))) != distinct:
            self.complain(f"the parameter {name} already has other values", place)
        self._constants.update(values)
        for word in dict.fromkeys([name, *values]):
            if word in self._constants and word in self._values:
                self.complain(f"{word} is both a parameter and a value", place)
            if not word or word != word.strip() or any(mark in word for mark in ",{}"):
                hint = "put only spaces between them: %values num sg pl"
                self.complain(f"{word!r} cannot be a parameter or a value", place, hint)

    def announce(self, left: Name, file: int) -> None:
        """Note which instances of a symbol with parameters have rules."""
        self.check([left], file)
        variables = self.variables([left])
        self.charge(variables, placed(file, left.at), keep=False)
        instances = (instance(left, binding) for binding in self.bindings(variables, {}))
        self._defined.setdefault(left.text, set()).update(instances)

    def _domain(self, variable: str) -> list[str]:
        if variable in self._constants:
            return []
        return self._values.get(variable) or self._values.get(variable.rstrip("0123456789"), [])

    def check(self, names: Iterable[Name], file: int) -> bool:
        """Whether these names have the right arguments. Mistakes are recorded as errors."""
        is_right = True
        for name in (name for name in names if name.arguments):
            place, given = placed(file, name.at), len(name.arguments)
            if (arity := self._arities.setdefault(name.text, given)) != given:
                is_right = False
                wanted = "1 parameter" if arity == 1 else f"{arity} parameters"
                self.complain(f"{name.text} has {wanted} elsewhere, but {given} here", place)
            for argument in name.arguments:
                if argument not in self._constants and not self._domain(argument):
                    is_right = False
                    near = nearest(argument, sorted({*self._values, *self._constants}))
                    hint = f"did you mean {near}?" if near else "declare one: %values num sg pl"
                    message = f"{argument!r} is neither a declared parameter nor a value of one"
                    self.complain(message, place, hint)
        return is_right

    def variables(self, names: Iterable[Name]) -> list[str]:
        arguments = dict.fromkeys(argument for name in names for argument in name.arguments)
        return [argument for argument in arguments if self._domain(argument)]

    def shared(self, items: Sequence[Item]) -> list[str]:
        """The variables of an alternative, but for those that one group or repetition keeps."""
        if not self._values:
            return []
        mentions = Counter[str]()
        for item in items:
            for variable in self.variables(names_in([item])):
                mentions[variable] += 2 if isinstance(item, Name) else 1
        return [variable for variable, times in mentions.items() if times > 1]

    def charge(self, variables: Iterable[str], place: Place, keep: bool = True) -> None:
        """Count an alternative's instances against the limit, before any is made."""
        sizes = [len(self._domain(variable)) for variable in set(variables)]
        total = self._expanded + (math.prod(sizes) if sizes else 0)
        if total > limits.PARAMETER_EXPANSION:
            message = f"parameters expand past the limit of {limits.PARAMETER_EXPANSION:,} rules"
            self._builder.error("limit", message, place)
            self._builder.raise_errors()
        if keep:
            self._expanded = total

    def bindings(self, variables: Sequence[str], given: Binding) -> Iterator[Binding]:
        """Each way to extend a binding to all these variables."""
        free = [variable for variable in variables if variable not in given]
        for values in product(*map(self._domain, free)):
            yield {**given, **dict(zip(free, values, strict=True))}

    def usable(
        self, items: Sequence[Item], variables: Sequence[str], given: Binding
    ) -> list[Binding]:
        """The bindings under which each name with one of these variables has rules."""
        if not variables:
            return [given]
        names = [
            item
            for item in items
            if isinstance(item, Name) and item.text in self._defined
            if any(argument in variables for argument in item.arguments)
        ]
        return [
            binding
            for binding in self.bindings(variables, given)
            if all(instance(name, binding) in self._defined[name.text] for name in names)
        ]
