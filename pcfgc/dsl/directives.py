"""What each `%directive` other than `%import` does."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, get_args

from attrs import evolve

from pcfgc.dsl.parameters import Parameters
from pcfgc.dsl.statements import Directive, Name, placed, unquote
from pcfgc.ir.builder import GrammarBuilder
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import Associativity, Example, Level, Place, WeightMode
from pcfgc.ir.symbols import Kind
from pcfgc.ir.unknown_words import with_fallback
from pcfgc.support.diagnostics import Diagnostic, GrammarError, PcfgcError
from pcfgc.support.patterns import compile_pattern
from pcfgc.support.spelling import nearest

_MODES: dict[str, WeightMode] = {mode: mode for mode in get_args(WeightMode)}


class _Form(NamedTuple):
    fewest: int
    most: float
    example: str


_FORMS = {
    "start": _Form(1, 1, "%start S"),
    "import": _Form(1, 1, '%import "lexicon.pcfg"'),
    "weights": _Form(1, 1, "%weights counts"),
    "scale": _Form(1, 1, "%scale 0.5"),
    "values": _Form(2, math.inf, "%values num sg pl"),
    "label": _Form(2, math.inf, "%label NP NP^S NP^VP"),
    "hide": _Form(1, math.inf, "%hide Nominal"),
    "tokenizer": _Form(1, 1, "%tokenizer characters"),
    "skip": _Form(0, math.inf, '%skip re"\\s+"'),
    "priority": _Form(2, math.inf, '%priority 2 re"[0-9]+"'),
    "left": _Form(1, math.inf, '%left "+" "-"'),
    "right": _Form(1, math.inf, '%right "^"'),
    "nonassoc": _Form(1, math.inf, '%nonassoc "<"'),
    "tagger": _Form(1, 1, "%tagger english"),
    "ignore-case": _Form(0, 0, "%ignore-case"),
    "unknown": _Form(0, 1, "%unknown 0.01"),
    "accept": _Form(1, 3, '%accept Num "12" "(Num 12)"'),
    "reject": _Form(1, 2, '%reject "1 +"'),
    "allow": _Form(1, math.inf, "%allow unreachable-symbol"),
}

DIRECTIVES = {name: form.example for name, form in _FORMS.items()}
"""An example of each directive, by name."""


class Directives:
    def __init__(self, builder: GrammarBuilder, parameters: Parameters) -> None:
        self._builder = builder
        self._parameters = parameters
        self._said: dict[tuple[str, int], str] = {}
        self._restyled: list[tuple[Name, int, dict[str, Any]]] = []
        self.starts: dict[int, Name] = {}
        """The `%start` of each file that has one."""
        self._hidden: set[str] = set()
        self._operators: dict[tuple[Kind, str], Place] = {}
        self._skipped: list[str] = []
        self.scales: dict[int, float] = {}
        self._unknown_words: tuple[Place, float | None] | None = None

    def is_valid(self, directive: Directive, file: int) -> bool:
        name, place = directive.name, placed(file, directive.at)
        if name not in _FORMS:
            near = nearest(name, _FORMS)
            hint = f"did you mean %{near}?" if near else "a comment starts with #"
            if name == "prec":
                hint = "%prec stands at the end of an alternative, on the same line"
            self._builder.error("bad-directive", f"there is no directive %{name}", place, hint)
            return False
        form = _FORMS[name]
        if not form.fewest <= len(directive.arguments) <= form.most:
            message = f"%{name} has the wrong number of arguments"
            self._builder.error("bad-directive", message, place, f"for example: {form.example}")
            return False
        if name in ("start", "weights", "scale", "tokenizer", "unknown") and directive.arguments:
            value, scope = (
                directive.arguments[0].text,
                0 if name in ("tokenizer", "unknown") else file,
            )
            if (earlier := self._said.setdefault((name, scope), value)) != value:
                message = f"%{name} is already {earlier}"
                self._builder.error("bad-directive", message, place, "keep one of the two")
        return True

    def obey(self, directive: Directive, file: int) -> None:
        action: Callable[..., None] = getattr(self, "_" + directive.name.replace("-", "_"))
        action(placed(file, directive.at), *directive.arguments)

    def _start(self, place: Place, name: Name) -> None:
        self.starts[place[0]] = name._replace(kind=Kind.NONTERMINAL)

    def _weights(self, place: Place, mode: Name) -> None:
        if mode.text in _MODES:
            self._builder.modes[place[0]] = _MODES[mode.text]
        else:
            message = f"%weights is counts, raw, none or probabilities, not {mode.text}"
            self._builder.error("bad-directive", message, placed(place[0], mode.at))

    def _scale(self, place: Place, factor: Name) -> None:
        errors = len(self._builder.diagnostics)
        self.scales[place[0]] = self._builder.weight(factor.text, placed(place[0], factor.at))
        if self.scales[place[0]] == -math.inf and errors == len(self._builder.diagnostics):
            self._builder.error("bad-weight", "%scale must be above 0", place)

    def _values(self, place: Place, name: Name, *values: Name) -> None:
        self._parameters.declare(name.text, [value.text for value in values], place)

    def _label(self, place: Place, label: Name, *names: Name) -> None:
        self._restyled += [(name, place[0], {"alias": label.text}) for name in names]

    def _hide(self, place: Place, *names: Name) -> None:
        self._restyled += [(name, place[0], {"hidden": True}) for name in names]
        self._hidden.update(name.text for name in names)

    def hides(self, name: str) -> bool:
        return name in self._hidden

    def _tokenizer(self, place: Place, name: Name) -> None:
        self._builder.reading = evolve(self._builder.reading, tokenizer=name.text)

    def _skip(self, place: Place, *skipped: Name) -> None:
        for name in self._terminals(skipped, place[0], "%skip"):
            pattern = name.text if name.kind is Kind.PATTERN else re.escape(name.text)
            try:
                compile_pattern(pattern)
            except ValueError as error:
                self._builder.error("bad-pattern", str(error), placed(place[0], name.at))
            self._skipped.append(pattern)
        skip = tuple(dict.fromkeys(self._skipped))
        self._builder.reading = evolve(self._builder.reading, skip=skip)

    def _priority(self, place: Place, number: Name, *terminals: Name) -> None:
        if not re.fullmatch("-?[0-9]{1,9}", number.text):
            message = f"a priority is a whole number, not {number.text}"
            self._builder.error("bad-directive", message, placed(place[0], number.at))
            return
        reading, names = self._builder.reading, self._terminals(terminals, place[0], "%priority")
        added = [(name.kind, name.text, int(number.text)) for name in names]
        self._builder.reading = evolve(reading, priorities=(*reading.priorities, *added))

    def _terminals(self, names: Sequence[Name], file: int, directive: str) -> Iterator[Name]:
        for name in names:
            if name.kind is Kind.NONTERMINAL:
                message = f"{directive} takes words and patterns, and {name.text} is neither"
                hint = 'a word goes in quotes, and a pattern is written re"\\s+"'
                self._builder.error("bad-directive", message, placed(file, name.at), hint)
            else:
                yield name

    def _left(self, place: Place, *operators: Name) -> None:
        self._level("left", operators, place[0])

    def _right(self, place: Place, *operators: Name) -> None:
        self._level("right", operators, place[0])

    def _nonassoc(self, place: Place, *operators: Name) -> None:
        self._level("nonassoc", operators, place[0])

    def _level(self, associativity: Associativity, operators: Sequence[Name], file: int) -> None:
        levels, members = self._builder.levels, []
        for name in operators:
            is_class = name.kind is Kind.NONTERMINAL and re.fullmatch("<.+>", name.text)
            member = (Kind.CLASS, unquote(name.text)) if is_class else (name.kind, name.text)
            if any(member in level.members for level in levels):
                message, hint = f"{name.text} already has a precedence", "give one rule %prec"
                self._builder.error("bad-precedence", message, placed(file, name.at), hint)
            members.append(member)
            self._operators[member] = placed(file, name.at)
        levels.append(Level(associativity, tuple(members)))

    def note_idle_operators(self, precs: set[tuple[Kind, str]]) -> None:
        """A precedence for something that no rule has would be lost in silence."""
        builder = self._builder
        used = precs | {(s.kind, s.name) for s in builder.symbols if self._operators}
        for (kind, name), place in self._operators.items():
            if (kind, name) not in used:
                hint = f'a word goes in quotes: "{name}"' if (Kind.WORD, name) in used else None
                message, span = f"{name} has a precedence, but is in no rule", builder.span(place)
                builder.diagnostics.append(
                    Diagnostic("warning", "idle-precedence", message, span, hint)
                )

    def _accept(self, place: Place, *arguments: Name) -> None:
        self._example(True, place, arguments)

    def _reject(self, place: Place, *arguments: Name) -> None:
        self._example(False, place, arguments)

    def _example(self, accept: bool, place: Place, arguments: Sequence[Name]) -> None:
        has_start = arguments[0].kind is Kind.NONTERMINAL
        start, quoted = arguments[0].text if has_start else "", arguments[has_start:]
        if not 1 <= len(quoted) <= 1 + accept or any(n.kind is not Kind.WORD for n in quoted):
            name = "accept" if accept else "reject"
            message = f"%{name} takes one sentence in quotes, after a symbol if you like"
            message += ", and then perhaps its tree" * accept
            self._builder.error("bad-directive", message, place, f"as in {_FORMS[name].example}")
            return
        tree = quoted[1].text if len(quoted) > 1 else None
        self._builder.examples.append(Example(accept, start, quoted[0].text, tree, place))

    def _allow(self, place: Place, *codes: Name) -> None:
        self._builder.allowed += [(place[0], code.text.rstrip(",")) for code in codes]

    def _tagger(self, place: Place, name: Name) -> None:
        taggers = tuple(dict.fromkeys([*self._builder.reading.taggers, name.text]))
        self._builder.reading = evolve(self._builder.reading, taggers=taggers)

    def _ignore_case(self, place: Place) -> None:
        self._builder.reading = evolve(self._builder.reading, ignore_case=True)

    def _unknown(self, place: Place, chance: Name | None = None) -> None:
        if chance:
            log = self._builder.weight(chance.text, place := placed(place[0], chance.at))
            self._unknown_words = place, math.exp(min(log, 700))
        self._unknown_words = self._unknown_words or (place, None)

    def with_unknown_words(self, grammar: Grammar) -> Grammar:
        """Apply `%unknown`, which needs the finished grammar."""
        if self._unknown_words is None:
            return grammar
        place, chance = self._unknown_words
        try:
            return with_fallback(grammar, chance)
        except PcfgcError as error:
            raise GrammarError.single(
                "bad-directive", str(error), self._builder.span(place)
            ) from None

    def restyle_symbols(self) -> None:
        """Apply `%label` and `%hide`. A name without its parameters means all its instances."""
        if not self._restyled:
            return
        symbols = self._builder.symbols
        by_name: dict[str, list[int]] = {}
        for index, symbol in enumerate(symbols):
            if symbol.kind is Kind.NONTERMINAL and not symbol.hidden:
                for spelling in {symbol.name, symbol.label}:
                    by_name.setdefault(spelling, []).append(index)
        for name, file, change in self._restyled:
            if name.text not in by_name:
                self._builder.symbol(name.text, place=placed(file, name.at))  # `check` reports it
            for index in by_name.get(name.text, ()):
                symbols[index] = symbols[index]._replace(**change)
