"""Where symbols stand in the source, for diagnostics about many of them."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from attrs import frozen

from pcfgc.arrays import Bools, Ints
from pcfgc.ir.grammar import Grammar
from pcfgc.support.diagnostics import Diagnostic, Span

_NAMES_LISTED = 8


@frozen(eq=False)
class Definitions:
    grammar: Grammar

    @cached_property
    def first_rule(self) -> Ints:
        """Each symbol's first rule in the source; the number of rules if it has none."""
        source = self.grammar.source
        first = np.full(len(self.grammar.symbols), len(source))
        np.minimum.at(first, source.lhs, np.arange(len(source)))
        return first

    @cached_property
    def is_defined(self) -> Bools:
        return np.asarray(self.first_rule < len(self.grammar.source))

    def name(self, symbol: int) -> str:
        return self.grammar.symbols[symbol].name

    def names(self, symbols: Sequence[int]) -> str:
        """The first few, and how many more there are."""
        listed = ", ".join(map(self.name, symbols[:_NAMES_LISTED]))
        more = len(symbols) - _NAMES_LISTED
        return f"{listed} and {more:,} more" if more > 0 else listed

    def span(self, symbol: int) -> Span | None:
        """The symbol's first rule or, if it has none, its first mention."""
        written = self.grammar.written
        if self.is_defined[symbol]:
            return written.rule_span(int(self.first_rule[symbol]))
        return written.symbol_span(symbol)

    def in_order(self, chosen: Bools) -> list[int]:
        """Some symbols, in the order in which they are defined."""
        symbols = np.flatnonzero(chosen)
        return list(symbols[np.argsort(self.first_rule[symbols], kind="stable")].tolist())

    def warning(self, code: str, symbol: int, message: str, hint: str | None) -> Diagnostic:
        return Diagnostic("warning", code, message, self.span(symbol), hint)


def once_a_place(diagnostics: Iterable[Diagnostic]) -> Iterable[Diagnostic]:
    """A line with parameters stands for many symbols, but needs saying only once."""
    seen = set()
    for diagnostic in diagnostics:
        if diagnostic.span is None or (diagnostic.code, diagnostic.span) not in seen:
            seen.add((diagnostic.code, diagnostic.span))
            yield diagnostic
