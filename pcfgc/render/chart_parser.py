"""A CYK parser whose chart has every symbol of the grammar, those on unit cycles included.

CYK runs after the pass `unit-cycles`, which moves each member's other rules to a new symbol, its
base, and `trim`, which drops members that are never entered. Here every member is entered, and
the ways to build it are told as they were before that pass.
"""

from collections import defaultdict
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from pcfgc.extension.backend import Chart
from pcfgc.forest import Item
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.rewrite import Rewrite
from pcfgc.parsing.parser import Parser
from pcfgc.parsing.queries.posteriors import bases_of
from pcfgc.pipeline import CHART_NEEDS, compile, supply


class ChartParser:
    """Symbols from `len(symbols)` up are this parser's own, and are not for showing."""

    def __init__(self, parser: Parser) -> None:
        given = compile(parser.grammar, parser.passes)
        grammar = supply(given, set(CHART_NEEDS) - {"unit_acyclic", "trim"}, parser.plugins)
        self.symbols = grammar.symbols
        self.nonterminals = int((grammar.analysis.useful & ~grammar.is_terminal).sum())
        self._bases: dict[int, int] = {}
        self._cycle_rules: dict[int, list[tuple[float, int]]] = defaultdict(list)
        cyclic = grammar.analysis.cyclic_unit_rules & grammar.analysis.useful_rules
        if cyclic.any():
            for rule in grammar.select(cyclic):
                weight = float(grammar.best_weights[rule.id])
                self._cycle_rules[rule.lhs].append((weight, rule.rhs[0]))
            entered = _with_entries(grammar, list(self._cycle_rules))
            grammar = supply(entered, ["unit_acyclic"], parser.plugins)
            self._bases = bases_of(grammar)
        self.parser = Parser(
            grammar, "cyk", plugins=parser.plugins, memory_limit=parser.memory_limit
        )

    @classmethod
    def of(cls, parser: Parser) -> "ChartParser":
        if parser not in _MADE:
            _MADE[parser] = cls(parser)
        return _MADE[parser]

    def ways(self, chart: Chart, item: Item) -> Iterator[tuple[float, tuple[Item, ...]]]:
        """Each rule's best log weight, and its children. A cycle's may not be in the chart."""
        symbol, start, end = item
        for weight, child in self._cycle_rules.get(symbol, ()):
            yield weight, (Item(child, start, end),)
        if symbol in self._bases or symbol not in self._cycle_rules:
            weights = chart.grammar.best_weights
            for rule, children in chart.ways(Item(self._bases.get(symbol, symbol), start, end)):
                if children[0].symbol < len(self.symbols):  # not a step from base to base
                    yield float(weights[rule]), children


_MADE: WeakKeyDictionary[Parser, ChartParser] = WeakKeyDictionary()


def _with_entries(grammar: Grammar, members: list[int]) -> Grammar:
    new = Rewrite(grammar)
    new.take(grammar.arity == 0)  # only a start may be empty, and no cell is
    new.start = new.symbol("entry")
    for symbol in {grammar.start, *members}:
        new.add(new.start, [symbol])
    return new.finish()
