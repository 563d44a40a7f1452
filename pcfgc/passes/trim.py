"""Keeps every tree of every sentence. Linear in the grammar."""

from attrs import frozen

from pcfgc.plugin import Grammar, Pass, Rewrite


@frozen
class Trim(Pass):
    """Drop the rules that no sentence uses."""

    name = "trim"
    ensures = ("trim",)
    proofread = False

    def apply(self, grammar: Grammar) -> Grammar:
        new = Rewrite(grammar)
        new.drop(~grammar.analysis.useful_rules)
        return new.finish()
