"""Turns rules as a reader finds them into a source grammar, settling what their weights mean."""

import math
from array import array
from collections import Counter
from collections.abc import Sequence

import numpy as np

from pcfgc import limits
from pcfgc.arrays import (
    Floats,
    Ints,
    distinct,
    floats,
    group_by,
    ints,
    log_sum_by,
    sum_by,
    take_rows,
)
from pcfgc.ir.diagnostic_order import in_order
from pcfgc.ir.grammar import Grammar, Reading
from pcfgc.ir.origins import NOWHERE, Example, Level, Mark, Place, SourceFile, WeightMode, Written
from pcfgc.ir.repeats import first_equal_rows
from pcfgc.ir.symbols import Kind, Symbol, fresh_name
from pcfgc.ir.unweighted import without_weights
from pcfgc.support.diagnostics import Diagnostic, GrammarError, LimitError, Span
from pcfgc.support.patterns import compile_pattern
from pcfgc.support.weight_text import read_weight, write_weight


class GrammarBuilder:
    """Collects symbols, rules and errors; `finish` gives the grammar or raises all the errors."""

    def __init__(self, format: str = "") -> None:
        self.format = format
        self.layout = ""
        """What the reader worked out about the file, for `check` to say."""
        self.files: list[SourceFile] = []
        self.modes: dict[int, WeightMode] = {}
        """What weights mean in each file, by index; file 0 sets the default."""
        self.symbols: list[Symbol] = []
        self.start: int | None = None
        """The first rule's left side, if not set."""
        self.scale = 0.0
        self.reading = Reading()
        self.levels: list[Level] = []
        """The precedences, loosest first."""
        self.examples: list[Example] = []
        self.allowed: list[tuple[int, str]] = []
        self.diagnostics: list[Diagnostic] = []
        self._generated: list[int] = []
        self._ids: dict[Kind, dict[str, int]] = {kind: {} for kind in Kind}
        self._symbol_places = array("q")
        # Rule r is the row `_rows[_bounds[r]:_bounds[r + 1]]`: its left side, then its right.
        self._rows, self._bounds = array("q"), array("q", [0])
        self._weights, self._places = array("d"), array("q")
        self._shares: dict[int, float] = {}
        self._marks: dict[int, Mark] = {}
        self._weights_read: dict[str, float] = {}

    def file(self, name: str, text: str) -> int:
        """Register a source file. Its index is the first element of a `Place`."""
        self.files.append(SourceFile(name, text))
        return len(self.files) - 1

    def span(self, place: Place) -> Span | None:
        """The stretch of source text at a place, if there is one."""
        return self.files[place[0]].span(*place[1:]) if place[1] else None

    def error(
        self, code: str, message: str, place: Place = NOWHERE, hint: str | None = None
    ) -> None:
        """Record an error, for `finish` to raise with all the others."""
        self.diagnostics.append(Diagnostic("error", code, message, self.span(place), hint))

    def symbol(self, name: str, kind: Kind = Kind.NONTERMINAL, place: Place = NOWHERE) -> int:
        """The index of a symbol, which is created at its first mention."""
        symbol = self._ids[kind].setdefault(name, len(self.symbols))
        if symbol == len(self.symbols):
            self.symbols.append(Symbol(name, kind))
            self._symbol_places.extend(place)
            if kind is Kind.PATTERN:
                try:
                    compile_pattern(name)
                except ValueError as error:
                    self.error("bad-pattern", str(error), place)
        return symbol

    def hidden_symbol(self, wish: str, place: Place = NOWHERE) -> int:
        """A new hidden nonterminal. It is named last, so that it clashes with no written name."""
        self._generated.append(len(self.symbols))
        self.symbols.append(Symbol(wish, hidden=True))
        self._symbol_places.extend(place)
        return self._generated[-1]

    def weight(self, text: str, place: Place = NOWHERE) -> float:
        """The logarithm of a weight as written. A bad one is recorded as an error."""
        log = self._weights_read.get(text)
        if log is None:
            try:
                log = self._weights_read[text] = read_weight(text)
            except ValueError as error:
                self.error("bad-weight", str(error), place)
                return -math.inf
        return log

    def add(
        self,
        lhs: int,
        rhs: Sequence[int],
        weight: float | None = None,
        place: Place = NOWHERE,
        share: float = 1.0,
        mark: Mark | None = None,
    ) -> None:
        """Add a rule with a log weight, or with none. It is `share` of one written alternative."""
        if share != 1.0:
            self._shares[len(self._weights)] = share
        if mark:
            self._marks[len(self._weights)] = mark
        self._rows.append(lhs)
        self._rows.extend(rhs)
        self._bounds.append(len(self._rows))
        self._weights.append(math.nan if weight is None else weight)
        self._places.extend(place)
        if len(self._weights) > limits.RULES:
            raise _too_many_rules()

    def add_rows(self, bounds: Ints, rows: Ints, weights: Floats, places: Ints) -> None:
        """Add many rules: each a ragged row, left side first; a log weight or NaN; a `Place`."""
        if len(self._weights) + len(weights) > limits.RULES:
            raise _too_many_rules()
        self._bounds.frombytes(ints(bounds[1:] + len(self._rows)).tobytes())
        self._rows.frombytes(ints(rows).tobytes())
        self._weights.frombytes(floats(weights).tobytes())
        self._places.frombytes(ints(places).tobytes())

    def finish(self) -> Grammar:
        """The grammar, or a `GrammarError` with every error that was recorded."""
        if not self._weights:
            self.raise_errors()
            name = self.files[0].name if self.files else "the grammar"
            raise GrammarError.single("no-rules", f"{name} is empty: it has no rules")
        rows, bounds = np.array(self._rows), np.array(self._bounds)
        places = np.array(self._places).reshape(-1, 4)
        if self._generated:
            self._name_generated()
        weighed = rows[bounds[:-1]][~np.isnan(self._weights)]
        states_weights = bool(self._weights_read) or not np.isin(weighed, self._generated).all()
        is_plain = "none" in self.modes.values()
        if is_plain:
            self.modes = {0: "raw"}
        weights = self._settle_weights(rows[bounds[:-1]], places[:, 0])
        self.raise_errors()

        firsts = first_equal_rows(bounds, rows)
        if len(kept := np.flatnonzero(firsts == np.arange(len(firsts)))) < len(firsts):
            self._note_repeats(firsts)
            weights, places = log_sum_by(firsts, weights, len(firsts))[kept], places[kept]
            bounds, taken = take_rows(bounds, kept)
            rows = rows[taken]
        numbers = kept.searchsorted(firsts[list(self._marks)]).tolist()
        marks = dict(reversed(list(zip(numbers, self._marks.values(), strict=True))))
        origin = Written(
            weights,
            places,
            np.array(self._symbol_places).reshape(-1, 4),
            tuple(self.files),
            "raw" if "raw" in self.modes.values() else self._mode(0),
            self.format,
            tuple(dict.fromkeys(self.diagnostics)),
            marks,
            tuple(self.levels),
            tuple(self.examples),
            tuple(self.allowed),
            states_weights,
            layout=self.layout,
        )
        grammar = Grammar(
            tuple(self.symbols),
            self._rows[0] if self.start is None else self.start,
            rows[bounds[:-1]],
            bounds - np.arange(len(bounds)),
            np.delete(rows, bounds[:-1]),
            origin,
            self.scale,
            self.reading,
        )
        return without_weights(grammar) if is_plain else grammar

    def raise_errors(self) -> None:
        """Raise the errors recorded so far, if there are any."""
        if any(diagnostic.severity == "error" for diagnostic in self.diagnostics):
            raise GrammarError(in_order(self.diagnostics, self.files))

    def _left_side(self, rule: int) -> str:
        return self.symbols[self._rows[self._bounds[rule]]].name

    def _place(self, rule: int) -> Place:
        file, line, column, length = self._places[4 * rule : 4 * rule + 4]
        return file, line, column, length

    def _mode(self, file: int) -> WeightMode:
        return self.modes.get(file, self.modes.get(0, "probabilities"))

    def _settle_weights(self, lhs: Ints, files: Ints) -> Floats:
        size = len(self.symbols)
        weights, shares = np.array(self._weights), np.ones(len(lhs))
        shares[list(self._shares)] = list(self._shares.values())
        modes = np.array([self._mode(file) for file in range(files.max() + 1)])
        is_count, is_probability = (modes == "counts")[files], (modes == "probabilities")[files]
        for rule in np.flatnonzero(~is_count & np.isin(lhs, lhs[is_count]))[:1].tolist():
            name = self._left_side(rule)
            message = f"{name} has counts in one file and other weights in another"
            self.error("mixed-weights", message, self._place(rule), "give both the same %weights")
            self.raise_errors()

        is_open = np.isnan(weights) & is_probability
        weights = np.where(np.isnan(weights), 0.0, weights) + np.log(shares)
        takers = sum_by(lhs[is_open], shares[is_open], size)
        weights[is_open] -= np.log(takers[lhs[is_open]])
        first, rules = group_by(lhs, size)
        for symbol in distinct(lhs[~is_open & (takers[lhs] > 0)]):
            own = rules[first[symbol] : first[symbol + 1]]
            sharing = own[is_open[own]]
            weights[sharing] += self._left_of_one(weights[own[~is_open[own]]], int(sharing[0]))

        totals = log_sum_by(lhs[is_count], weights[is_count], size)
        return floats(weights - np.where(np.isfinite(totals), totals, 0.0)[lhs])

    def _left_of_one(self, given: Floats, taker: int) -> float:
        *others, largest = np.sort(np.minimum(given, 1.0)).tolist()
        room = -math.expm1(largest)
        left = room - math.fsum(map(math.exp, others))
        if left > abs(room) * 1e-14:
            return math.log(left)
        name = self._left_side(taker).strip()
        total = write_weight(float(np.logaddexp.reduce(given)), 6)
        self.error(
            "no-weight-left",
            f"nothing is left for this alternative: the other weights of {name} sum to {total}",
            self._place(taker),
            "lower them, give it a weight, or say %weights counts or %weights raw",
        )
        return 0.0

    def _name_generated(self) -> None:
        taken, wishes = set(self._ids[Kind.NONTERMINAL]), Counter[str]()
        for symbol in self._generated:
            wishes[wish := self.symbols[symbol].name] += 1
            name = fresh_name(wish if wishes[wish] == 1 else f"{wish}^{wishes[wish]}", taken)
            self.symbols[symbol] = self.symbols[symbol]._replace(name=name)
            taken.add(name)

    def _note_repeats(self, firsts: Ints) -> None:
        for rule in np.flatnonzero(firsts != np.arange(len(firsts))).tolist():
            place, earlier = self._place(rule), self._place(int(firsts[rule]))
            if place != earlier or place == NOWHERE:  # not two instances of one alternative
                message = f"this rule for {self._left_side(rule)} is repeated; its weights add up"
                hint = f"it first stands at {span}" if (span := self.span(earlier)) else None
                self.diagnostics.append(
                    Diagnostic("warning", "repeated-rule", message, self.span(place), hint)
                )


def _too_many_rules() -> LimitError:
    return LimitError(f"the grammar is past the limit of {limits.RULES:,} rules")
