"""CYK as a textbook has it. It only recognises: pcfgc works out weights, trees and counts."""

from collections import defaultdict

from pcfgc.plugin import Backend, Chart, Grammar, Item, Lattice, Way

RulesByRightSide = dict[tuple[int, ...], list[tuple[int, int]]]


class TextbookCyk(Backend):
    """CYK in plain Python, short enough to teach from."""

    needs = ("cnf",)

    def prepare(self, grammar: Grammar) -> tuple[Grammar, RulesByRightSide]:
        rules: RulesByRightSide = {}
        for rule in grammar.rules:
            rules.setdefault(rule.rhs, []).append((rule.id, rule.lhs))
        return grammar, rules

    def chart(self, prepared: tuple[Grammar, RulesByRightSide], lattice: Lattice) -> Chart:
        return TextbookChart(*prepared, lattice)


class TextbookChart(Chart):
    def __init__(self, grammar: Grammar, rules: RulesByRightSide, lattice: Lattice) -> None:
        super().__init__(grammar, lattice)
        self.cells: dict[tuple[int, int], dict[int, list[Way]]] = defaultdict(dict)

        def build(start: int, end: int, *children: Item) -> None:
            for rule, lhs in rules.get(tuple(child.symbol for child in children), ()):
                self.cells[start, end].setdefault(lhs, []).append(Way(rule, children))

        build(0, 0)
        for arc in lattice.arcs:
            build(arc.start, arc.end, Item(arc.terminal, arc.start, arc.end))
        for width in range(2, lattice.length + 1):
            for start in range(lattice.length - width + 1):
                end = start + width
                for split in range(start + 1, end):
                    for left in self.cells[start, split]:
                        for right in self.cells[split, end]:
                            build(start, end, Item(left, start, split), Item(right, split, end))

    def ways(self, item: Item) -> list[Way]:
        return self.cells[item.start, item.end].get(item.symbol, [])
