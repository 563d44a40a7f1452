"""`A -> B C | B D` becomes `A -> B A^rest` and `A^rest -> C | D`."""

from collections import defaultdict

from attrs import field, frozen

from pcfgc.plugin import Grammar, Pass, Rewrite, Rule


@frozen
class LeftFactor(Pass):
    """Merge the rules of a symbol that begin alike."""

    least: int = field(default=2, metadata={"help": "The fewest rules worth merging."})

    def apply(self, grammar: Grammar) -> Grammar:
        new = Rewrite(grammar)
        # Each task is a left side, its old rules, and how many of their symbols are dealt with.
        tasks: dict[int, tuple[list[Rule], int]] = defaultdict(lambda: ([], 0))
        for rule in new.take():
            tasks[rule.lhs][0].append(rule)
        while tasks:
            lhs, (rules, done) = tasks.popitem()
            alike = defaultdict(list)
            for rule in rules:
                alike[rule.rhs[done : done + 1]].append(rule)
            for beginning, group in alike.items():
                if beginning and len(group) >= self.least:
                    rest = new.symbol(f"{grammar.symbols[group[0].lhs].name}^rest")
                    new.add(lhs, [*beginning, rest])  # which old rule this is shows only later
                    tasks[rest] = (group, done + 1)
                else:
                    for rule in group:
                        new.add(lhs, rule.rhs[done:], rule)
        return new.finish()
