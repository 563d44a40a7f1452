"""A chart in the terms of the grammar that still had its cycles of unit rules.

To supply `unit_acyclic`, the pipeline moves each member's other rules to a new symbol, its base,
and joins members and bases by acyclic unit rules. Posteriors and drawn charts both undo that.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from pcfgc.extension.backend import Chart
from pcfgc.forest import Item
from pcfgc.ir.grammar import Grammar
from pcfgc.pipeline import was_supplied


class UnitCycles:
    def __init__(self, compiled: Grammar) -> None:
        after = next((s for s in compiled.stages if was_supplied(s, "unit_acyclic")), None)
        self.after = stage = after or compiled
        self.before = after.stages[-2] if after else compiled
        old = len(self.before.symbols)
        crossing = stage.is_unit & (stage.lhs < old) & (stage.first_child >= old)
        self.bases: dict[int, int] = dict(
            zip(stage.lhs[crossing].tolist(), stage.first_child[crossing].tolist(), strict=True)
        )
        """By member of a cycle."""

    def ways(
        self, chart: Chart, item: Item, summed: bool = False
    ) -> Iterator[tuple[float, tuple[Item, ...]]]:
        """Each rule's best or summed log weight, and its children, which a cycle's may lack."""
        symbol, start, end = item
        old, weights = (
            g.weights if summed else g.best_weights for g in (self.before, chart.grammar)
        )
        for rule, child in self._cycle_rules.get(symbol, ()):
            yield float(old[rule]), (Item(child, start, end),)
        for rule, children in chart.ways(Item(self.bases.get(symbol, symbol), start, end)):
            if children[0].symbol < len(self.before.symbols):  # not a step from base to base
                yield float(weights[rule]), children

    @cached_property
    def _cycle_rules(self) -> dict[int, list[tuple[int, int]]]:
        grammar, rules = self.before, defaultdict(list)
        facts = grammar.analysis
        for rule in grammar.select(facts.cyclic_unit_rules & facts.useful_rules):
            rules[rule.lhs].append((rule.id, rule.rhs[0]))
        return rules
