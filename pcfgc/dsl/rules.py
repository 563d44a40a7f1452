"""From statements to plain rules: groups and repetition become hidden symbols."""

import math
from collections.abc import Hashable, Sequence

from pcfgc import limits
from pcfgc.builder import GrammarBuilder
from pcfgc.dsl.parameters import Binding, Parameters, instance, names_in
from pcfgc.dsl.statements import Alternative, Group, Item, Name, PlainLines, Repeat, placed
from pcfgc.origins import Place
from pcfgc.symbols import Kind


class RuleMaker:
    def __init__(self, builder: GrammarBuilder, parameters: Parameters) -> None:
        self._builder = builder
        self._parameters = parameters
        self._by_spelling: dict[str, int] = {}
        self._hidden: dict[Hashable, int] = {}
        self._defined: set[str] = set()
        self._families: set[str] = set()

    def plain(self, lines: PlainLines, file: int) -> list[Name]:
        """Add the rules on these lines. Returns the left sides of the first and the last."""
        builder, known, lefts = self._builder, self._by_spelling, []
        for number, line in enumerate(lines.text.split("\n"), lines.line):
            words = line.split()
            if not words or words[0][0] == "#":
                continue
            weight = None
            if words[-1][0] == "[":
                text = words.pop()
                weight = builder.weight(text[1:-1], (file, number, line.rfind("[") + 1, len(text)))
            del words[1]
            symbols = [known.get(word, -1) for word in words]
            if -1 in symbols:
                self._introduce(words, line, file, number)
                symbols = [known[word] for word in words]
            place = (file, number, line.find(words[0]) + 1, len(line.strip()))
            builder.add(symbols[0], symbols[1:], weight, place)
            lefts.append(symbols[0])
        ends = [builder.symbols[left].name for left in lefts[:1] + lefts[-1:]]
        return [Name(name, Kind.NONTERMINAL, (), (lines.line, 1, 1)) for name in ends]

    def _introduce(self, words: list[str], line: str, file: int, number: int) -> None:
        end = 0
        for word in words:
            end = line.find(word, end) + len(word)
            if word not in self._by_spelling:
                kind = Kind.WORD if word[0] in "\"'" else Kind.NONTERMINAL
                name = word[1:-1] if word[0] in "\"'`" else word
                place = (file, number, end - len(word) + 1, len(word))
                self._by_spelling[word] = self._builder.symbol(name, kind, place)

    def announce(self, left: Name, file: int) -> None:
        """Note which instances of a symbol with parameters have rules."""
        variables = self._parameters.variables([left], file)
        self._parameters.charge(variables, placed(file, left.at))
        self._families.add(left.text)
        self._defined.update(instance(left, b) for b in self._parameters.bindings(variables, {}))

    def alternative(self, left: Name, alternative: Alternative, file: int) -> None:
        builder, parameters, items = self._builder, self._parameters, alternative.items
        place, weight = placed(file, alternative.at), self._weight(alternative, file)
        if any(item.depth > limits.NESTING for item in items):
            builder.error("limit", f"groups nest past the limit of {limits.NESTING}", place)
            return
        outer, inner = (
            parameters.variables([left], file),
            parameters.variables(names_in(items), file),
        )
        parameters.charge(list(dict.fromkeys(outer + inner)), place)
        open_names = [
            item
            for item in items
            if isinstance(item, Name) and item.text in self._families
            if any(argument in inner for argument in item.arguments)
        ]
        made = False
        for given in parameters.bindings(outer, {}):
            bindings = [
                binding
                for binding in parameters.bindings(inner, given)
                if all(instance(name, binding) in self._defined for name in open_names)
            ]
            for binding in bindings:
                lhs, rhs = self.symbol(left, binding, file), self._symbols(items, binding, file)
                builder.add(lhs, rhs, weight, place, 1 / len(bindings))
                made = True
        if not made:
            message = "for no values of its parameters do all of this rule's symbols have rules"
            builder.error("bad-parameter", message, place)

    def _weight(self, alternative: Alternative, file: int) -> float | None:
        logs = [self._builder.weight(w.text, placed(file, w.at)) for w in alternative.weights]
        for extra in alternative.weights[1:2]:
            message, hint = "one alternative has two weights", "is a | missing before this one?"
            self._builder.error("bad-weight", message, placed(file, extra.at), hint)
        return logs[0] if logs else None

    def symbol(self, name: Name, binding: Binding, file: int) -> int:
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

    def _group(self, group: Group, binding: Binding, file: int) -> int:
        options = [
            (self._symbols(option.items, binding, file), self._weight(option, file))
            for option in group.alternatives
        ]
        key = (file, *options)
        if key not in self._hidden:
            name = "|".join(self._spell(rhs) for rhs, _ in options)
            symbol = self._hidden_symbol(key, f"({name})", placed(file, group.at))
            for (rhs, weight), option in zip(options, group.alternatives, strict=True):
                self._builder.add(symbol, rhs, weight, placed(file, option.at))
        return self._hidden[key]

    def _repeat(self, repeat: Repeat, binding: Binding, file: int) -> int:
        builder, place = self._builder, placed(file, repeat.at)
        body, more = self._symbols([repeat.item], binding, file), math.log(0.5)
        if repeat.chance:
            more = builder.weight(repeat.chance.text, placed(file, repeat.chance.at))
            if more > 0 or (more == 0 and repeat.quantifier != "?"):
                message = f"the chance of one more must be below 1, not {repeat.chance.text}"
                builder.error("bad-weight", message, placed(file, repeat.chance.at))
        key = (body, repeat.quantifier, more)
        if key not in self._hidden:
            symbol = self._hidden_symbol(key, self._spell(body) + repeat.quantifier, place)
            stop = math.log(-math.expm1(more)) if more < 0 else -math.inf
            builder.add(symbol, body if repeat.quantifier == "?" else (symbol, *body), more, place)
            builder.add(symbol, body if repeat.quantifier == "+" else (), stop, place)
        return self._hidden[key]

    def _hidden_symbol(self, key: Hashable, name: str, place: Place) -> int:
        self._hidden[key] = self._builder.hidden_symbol(name, place)
        return self._hidden[key]

    def _spell(self, symbols: Sequence[int]) -> str:
        return ",".join(self._builder.symbols[symbol].name[:60] for symbol in symbols) or "ε"
