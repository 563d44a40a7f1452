"""From statements to plain rules: groups and repetition become hidden symbols."""

import math
from collections.abc import Hashable, Sequence

from pcfgc import limits
from pcfgc.dsl.parameters import Binding, Parameters, instance, names_in
from pcfgc.dsl.statements import Alternative, Group, Item, Name, Repeat, placed
from pcfgc.ir.builder import GrammarBuilder
from pcfgc.ir.origins import Mark, Place
from pcfgc.ir.symbols import Kind, Symbol


class RuleMaker:
    """Adds alternatives that hold groups and repetition to a builder, as the DSL means them."""

    def __init__(self, builder: GrammarBuilder, parameters: Parameters | None = None) -> None:
        self._builder = builder
        self._parameters = parameters or Parameters(builder)
        self._hidden: dict[Hashable, int] = {}
        self.precs: set[tuple[Kind, str]] = set()
        """What the rules have named after `%prec`."""

    def alternative(self, left: Name, alternative: Alternative, file: int) -> None:
        """Add the rules for one alternative, with its groups, repeats and parameters."""
        builder, parameters, items = self._builder, self._parameters, alternative.items
        place, weight = placed(file, alternative.at), self._weight(alternative, file)
        if any(item.depth > limits.NESTING for item in items):
            builder.error("limit", f"groups nest past the limit of {limits.NESTING}", place)
            return
        if not parameters.check(names_in([left, *items]), file):
            return
        outer, inner = parameters.variables([left]), parameters.shared(items)
        parameters.charge(outer + inner, place)
        made, mark = False, self._mark(alternative, file)
        for given in parameters.bindings(outer, {}):
            bindings = parameters.usable(items, inner, given)
            for binding in bindings:
                lhs, rhs = self.symbol(left, binding, file), self._symbols(items, binding, file)
                builder.add(lhs, rhs, weight, place, 1 / len(bindings), mark)
                made = True
        if not made:
            message = "for no values of its parameters do all of this rule's symbols have rules"
            parameters.complain(message, place)

    def _weight(self, alternative: Alternative, file: int) -> float | None:
        logs = [self._builder.weight(w.text, placed(file, w.at)) for w in alternative.weights]
        for extra in alternative.weights[1:2]:
            message, hint = "one alternative has two weights", "is a | missing before this one?"
            self._builder.error("bad-weight", message, placed(file, extra.at), hint)
        return logs[0] if logs else None

    def _mark(self, alternative: Alternative, file: int) -> Mark | None:
        names, precs = alternative.names, alternative.precs
        for extras, what in ((names[1:2], "names"), (precs[1:2], "%prec")):
            for extra in extras:
                message, hint = f"one alternative has two {what}", "is a | missing between them?"
                self._builder.error("syntax", message, placed(file, extra.at), hint)
        level = self._level(precs[0], file) if precs else None
        return Mark(names[0].text if names else None, level) if names or precs else None

    def _level(self, name: Name, file: int) -> int | None:
        self.precs.add((name.kind, name.text))
        for number, level in enumerate(self._builder.levels):
            if (name.kind, name.text) in level.members:
                return number
        message = f"%prec {name.text} has no place among the precedences"
        hint = "list it after %left, %right or %nonassoc, with quotes only if it has them here"
        self._builder.error("bad-precedence", message, placed(file, name.at), hint)
        return None

    def symbol(self, name: Name, binding: Binding, file: int) -> int:
        """The index of a symbol, with these values for its parameters."""
        builder = self._builder
        symbol = builder.symbol(instance(name, binding), name.kind, placed(file, name.at))
        if name.arguments and builder.symbols[symbol].alias is None:
            builder.symbols[symbol] = builder.symbols[symbol]._replace(alias=name.text)
        return symbol

    def _symbols(self, items: Sequence[Item], binding: Binding, file: int) -> tuple[int, ...]:
        symbols = []
        for item in items:
            if isinstance(item, Group):
                symbols.append(self._group(item, binding, file))
            elif isinstance(item, Repeat):
                symbols.append(self._repeat(item, binding, file))
            elif item.text or item.kind is not Kind.WORD:
                symbols.append(self.symbol(item, binding, file))
        return tuple(symbols)

    def _group(self, group: Group, given: Binding, file: int) -> int:
        parameters, rules = self._parameters, []
        for option in group.alternatives:
            place, weight = placed(file, option.at), self._weight(option, file)
            own = [name for name in parameters.shared(option.items) if name not in given]
            parameters.charge(own, place)
            bindings = parameters.usable(option.items, own, given)
            bindings = bindings or list(parameters.bindings(own, given))  # `check` will say why
            for binding in bindings:
                rhs, mark = self._symbols(option.items, binding, file), self._mark(option, file)
                if mark and mark.name:
                    rhs, mark = (self._named(rhs, mark, place),), None
                rules.append((rhs, weight, place, 1 / len(bindings), mark))
        key = (file, *((rhs, weight, share, mark) for rhs, weight, _, share, mark in rules))
        if key not in self._hidden:
            name = "|".join(self._spell(rule[0]) for rule in rules)
            symbol = self._hidden_symbol(key, f"({name})", placed(file, group.at))
            for rule in rules:
                self._builder.add(symbol, *rule)
        return self._hidden[key]

    def _named(self, rhs: tuple[int, ...], mark: Mark, place: Place) -> int:
        """A group leaves no node, so a named alternative in one makes its own."""
        if (key := (rhs, mark)) not in self._hidden:
            symbol = self._hidden_symbol(key, f"@{mark.name}", place)
            self._builder.symbols[symbol] = Symbol(f"@{mark.name}", alias=mark.name)
            self._builder.add(symbol, rhs, 0.0, place, mark=mark)
        return self._hidden[key]

    def _repeat(self, repeat: Repeat, binding: Binding, file: int) -> int:
        builder, place, item = self._builder, placed(file, repeat.at), repeat.item
        if any(variable not in binding for variable in self._parameters.shared([item])):
            item = Group([Alternative([item], [], item.at)], item.at, 1)
        body, more = self._symbols([item], binding, file), math.log(0.5)
        if repeat.quantifier == "~":
            return self.counted(body, *repeat.counts, place)
        if repeat.chance:
            more = builder.weight(repeat.chance.text, placed(file, repeat.chance.at))
            if more > 0 or (more == 0 and repeat.quantifier != "?"):
                bound = "at most 1" if repeat.quantifier == "?" else "below 1"
                message = f"the chance of one more must be {bound}, not {repeat.chance.text}"
                builder.error("bad-weight", message, placed(file, repeat.chance.at))
                more = -math.inf
        key = (body, repeat.quantifier, more)
        if key not in self._hidden:
            symbol = self._hidden_symbol(key, self._spell(body) + repeat.quantifier, place)
            stop = math.log(-math.expm1(more)) if more < 0 else -math.inf
            builder.add(symbol, body if repeat.quantifier == "?" else (symbol, *body), more, place)
            builder.add(symbol, body if repeat.quantifier == "+" else (), stop, place)
        return self._hidden[key]

    def counted(self, body: tuple[int, ...], fewest: int, most: int, place: Place) -> int:
        """A symbol for that many copies of the body, with each number of them equally likely."""
        builder, name = self._builder, self._spell(body)
        if fewest > most:
            message = f"~{fewest}..{most} counts downwards"
            builder.error("syntax", message, place, f"write ~{most}..{fewest}")
        elif most > limits.REPEATS:
            builder.error("limit", f"a count is past the limit of {limits.REPEATS:,}", place)
            fewest = most = 1
        rows: list[tuple[int, ...]] = [(), body]
        for count in range(2, min(most, limits.REPEATS) + 1):
            if (key := (body, "~", count)) not in self._hidden:
                symbol = self._hidden_symbol(key, f"{name}~{count}", place)
                builder.add(symbol, rows[-1] + body, 0.0, place)
            rows.append((self._hidden[key],))
        if (whole := (body, "~", fewest, most)) not in self._hidden:
            symbol = self._hidden_symbol(whole, f"{name}~{fewest}..{most}", place)
            chosen = rows[fewest : most + 1] if body else [()]
            for row in chosen:
                builder.add(symbol, row, -math.log(len(chosen)), place)
        return self._hidden[whole]

    def _hidden_symbol(self, key: Hashable, name: str, place: Place) -> int:
        self._hidden[key] = self._builder.hidden_symbol(name, place)
        return self._hidden[key]

    def _spell(self, symbols: Sequence[int]) -> str:
        return ",".join(self._builder.symbols[symbol].name[:60] for symbol in symbols) or "ε"
