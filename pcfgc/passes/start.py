"""Where a rule uses the start symbol S, adds `S0 -> S [1]` and starts from S0."""

from attrs import frozen

from pcfgc.passes.names import Namer
from pcfgc.plugin import Grammar, Pass, Rewrite


@frozen
class Start(Pass):
    """Give the grammar a start symbol that no rule uses."""

    name = "start"
    ensures = ("start_isolated",)
    proofread = False

    def apply(self, grammar: Grammar) -> Grammar:
        new = Rewrite(grammar)
        if not grammar.properties.start_isolated:
            new.start = Namer(new).symbol("{}0", grammar.start)
            new.add(new.start, [grammar.start])
        return new.finish()
