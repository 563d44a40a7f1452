"""A bottom-up parser whose chart has every symbol of the grammar, those on unit cycles included.

Trimming would drop the members of a cycle that are never entered, so here every member is.
"""

from weakref import WeakKeyDictionary

from pcfgc.arrays import distinct
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.rewrite import Rewrite
from pcfgc.parsing.engine import Engine
from pcfgc.parsing.unit_cycles import UnitCycles
from pcfgc.pipeline import CHART_NEEDS, supply


class ChartParser:
    """Symbols from `len(symbols)` up are this parser's own, and are not for showing."""

    def __init__(self, engine: Engine) -> None:
        grammar = supply(engine.given, set(CHART_NEEDS) - {"unit_acyclic", "trim"}, engine.plugins)
        facts = grammar.analysis
        self.symbols = grammar.symbols
        self.nonterminals = int((facts.useful & ~grammar.is_terminal).sum())
        if members := distinct(grammar.lhs[facts.cyclic_unit_rules & facts.useful_rules]).tolist():
            grammar = _with_entries(grammar, members)
        backend = next(
            offer for offer in engine.plugins.backends if offer.bottom_up and offer.exact
        )
        self.engine = engine.sibling(grammar, backend(), ())
        self.ways = UnitCycles(self.engine.compiled).ways

    @classmethod
    def of(cls, engine: Engine) -> "ChartParser":
        if engine not in _MADE:
            _MADE[engine] = cls(engine)
        return _MADE[engine]


_MADE: WeakKeyDictionary[Engine, ChartParser] = WeakKeyDictionary()


def _with_entries(grammar: Grammar, members: list[int]) -> Grammar:
    new = Rewrite(grammar)
    new.take(grammar.arity == 0)  # only a start may be empty, and no cell is
    new.start = new.symbol("entry")
    for symbol in {grammar.start, *members}:
        new.add(new.start, [symbol])
    return new.finish()
