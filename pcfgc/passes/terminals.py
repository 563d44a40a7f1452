"""`A -> "w" B` becomes `A -> T_w B` and `T_w -> "w" [1]`. Adds a rule for each such terminal."""

from attrs import frozen

from pcfgc.passes.names import Namer
from pcfgc.plugin import Grammar, Pass, Rewrite


@frozen
class Terminals(Pass):
    """Lift terminals out of rules that have more than one symbol."""

    name = "terminals"
    ensures = ("lifted",)
    proofread = False

    def apply(self, grammar: Grammar) -> Grammar:
        new = Rewrite(grammar)
        lift = Namer(new).lifted

        for rule in new.take(~grammar.analysis.wordless_rules & ~grammar.is_lexical):
            new.add(rule.lhs, [lift(symbol) for symbol in rule.rhs], rule)
        return new.finish()
