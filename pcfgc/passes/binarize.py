"""`A -> B C D [w]` becomes `A -> B^C D [w]` and `B^C -> B C [1]`. Linear in the grammar.

Rules that begin (or, to the right, end) with the same symbols share the new symbols.
"""

from functools import cache
from typing import Literal

from attrs import frozen

from pcfgc.passes.names import Namer
from pcfgc.plugin import Grammar, Pass, Rewrite


@frozen
class Binarize(Pass):
    """Split long rules into rules of two symbols."""

    name = "binarize"
    ensures = ("binary",)
    proofread = False

    direction: Literal["left", "right"] = "left"

    def apply(self, grammar: Grammar) -> Grammar:
        new = Rewrite(grammar)
        namer = Namer(new)

        @cache
        def join(left: int, right: int) -> int:
            pair = namer.symbol("{}^{}", left, right)
            new.add(pair, [left, right])
            return pair

        for rule in new.take(grammar.arity > 2):
            left, *middle, right = rule.rhs
            if self.direction == "left":
                for symbol in middle:
                    left = join(left, symbol)
            else:
                for symbol in reversed(middle):
                    right = join(symbol, right)
            new.add(rule.lhs, [left, right], rule)
        return new.finish()
