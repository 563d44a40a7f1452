"""A compiled rule's weight as equations over the weights of source rules.

The recipes of all the passes form one hypergraph. A node with one recipe is a product, and is
written out where it is used; any other gets a name and an equation, so cycles need no special care.
"""

from collections import Counter
from functools import cache
from typing import NamedTuple

from pcfgc.arrays import Ints, group_by
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import Derived
from pcfgc.ir.printer import write_symbol
from pcfgc.ir.recipes import CHILD, NODE
from pcfgc.support.diagnostics import Span

_LONGEST_SAMPLE = 500


class Term(NamedTuple):
    """`exp(factor)` times the named quantities, each to its power."""

    powers: dict[str, int]
    factor: float = 0.0


class Equation(NamedTuple):
    """`name` is the sum of the terms. `logweight` is the logarithm of the least solution."""

    name: str
    terms: list[Term]
    logweight: float
    about: str


class SourceRule(NamedTuple):
    name: str
    rule: str
    logweight: float
    span: Span | None


class _Node(NamedTuple):
    """A rule or a helper of one stage."""

    stage: int
    number: int


_Recipe = tuple[list[_Node], float]


class Arithmetic:
    def __init__(self, grammar: Grammar) -> None:
        self._stages = grammar.stages
        self._by_head = cache(self._index)
        self._recipes = cache(self._look_up)

    def of_rule(self, stage: int, rule: int) -> tuple[list[Equation], list[SourceRule]]:
        """The first equation is the rule's own, `w`. Source rule number n is called `r<n + 1>`."""
        root = _Node(stage, rule)
        if stage == 0:
            own = Equation("w", [Term({f"r{rule + 1}": 1})], self._weight(root), "")
            return [own], [self.source_rule(rule)]
        while (alias := self._resolved(root)).stage and alias != root:
            root = alias
        uses = self._uses(root)
        names, named, equations = {root: "w"}, [root], []
        for node in named:
            terms = []
            for parts, factor in self._recipes(node):
                powers, pending = Counter[str](), parts[::-1]
                while pending:
                    part = self._resolved(pending.pop())
                    if part.stage == 0:
                        powers[f"r{part.number + 1}"] += 1
                    elif (only := self._product(part)) and (uses[part] == 1 or not only[0]):
                        pending += only[0][::-1]
                        factor += only[1]
                    else:
                        if part not in names:
                            names[part] = f"x{len(names)}"
                            named.append(part)
                        powers[names[part]] += 1
                terms.append(Term(dict(powers), factor))
            about = "" if node == root else self._about(node)
            equations.append(Equation(names[node], terms, self._weight(node), about))
        sources = sorted(node.number for node in uses if node.stage == 0)
        return equations, list(map(self.source_rule, sources))

    def source_rule(self, rule: int) -> SourceRule:
        source = self._stages[0]
        weight, span = float(source.weights[rule]), source.written.rule_span(rule)
        return SourceRule(f"r{rule + 1}", source.show(rule), weight, span)

    def source_rules(self, stage: int, rule: int) -> list[int]:
        nodes = self._uses(_Node(stage, rule))
        return sorted(node.number for node in nodes if node.stage == 0)

    def made_by(self, stage: int) -> str:
        """A pass that made several stages has its name on the last."""
        names = (self._origin(later).made_by for later in range(stage, len(self._stages)))
        return next(filter(None, names), "a rewrite")

    def _uses(self, root: _Node) -> Counter[_Node]:
        """How often each node under the root is named."""
        uses, reached = Counter([root]), [root]
        for node in reached:
            for parts, _ in self._recipes(node) if node.stage else ():
                for part in map(self._resolved, parts):
                    uses[part] += 1
                    if uses[part] == 1:
                        reached.append(part)
        return uses

    def _resolved(self, node: _Node) -> _Node:
        """The node of which this one is just a copy, such as a rule that a pass left alone."""
        while (only := self._product(node)) and len(only[0]) == 1 and not only[1]:
            node = only[0][0]
        return node

    def _product(self, node: _Node) -> _Recipe | None:
        """The node's one recipe, unless it has more, or it may lead round in a circle for ever."""
        if node.stage == 0 or len(recipes := self._recipes(node)) != 1:
            return None
        descends = all(part.stage < node.stage for part in recipes[0][0])
        return recipes[0] if descends or self._weight(node) > float("-inf") else None

    def _origin(self, stage: int) -> Derived:
        origin = self._stages[stage].origin
        assert isinstance(origin, Derived)
        return origin

    def _weight(self, node: _Node) -> float:
        return float(self._stages[node.stage].origin.weights[node.number])

    def _index(self, stage: int) -> tuple[Ints, Ints]:
        recipes = self._origin(stage).recipes
        return group_by(recipes.heads, recipes.size)

    def _look_up(self, node: _Node) -> list[_Recipe]:
        first, order = self._by_head(node.stage)
        chosen = order[first[node.number] : first[node.number + 1]].tolist()
        factors = self._origin(node.stage).recipes.factors
        return [(self._parts(node.stage, recipe), float(factors[recipe])) for recipe in chosen]

    def _parts(self, stage: int, recipe: int) -> list[_Node]:
        recipes = self._origin(stage).recipes
        parts = recipes.parts[recipes.offsets[recipe] : recipes.offsets[recipe + 1]].tolist()
        return [
            _Node(stage, NODE - part) if part <= NODE else _Node(stage - 1, part)
            for part in parts
            if part != CHILD
        ]

    def _about(self, node: _Node) -> str:
        grammar, made_by = self._stages[node.stage], self.made_by(node.stage)
        if node.number < len(grammar):
            return f"{grammar.show(node.number)}, after {made_by}"
        return f"{self._derivation(node) or 'a set of derivations'}, in {made_by}"

    def _derivation(self, helper: _Node) -> str | None:
        """What a helper derives, such as `A =>* ε`, found by playing one string of its rules."""
        parent, ranked = self._stages[helper.stage - 1], self._origin(helper.stage).ranking[1]
        pending = next((parts for parts, _ in self._recipes(helper) if parts), [])[::-1]
        made, needed = list[int](), list[int]()
        for _ in range(_LONGEST_SAMPLE):
            if not pending:
                spelt = [
                    " ".join(write_symbol(parent.symbols[symbol]) for symbol in side) or "ε"
                    for side in (made, needed)
                ]
                return " =>* ".join(spelt) if made else None
            stage, number = pending.pop()
            if stage < helper.stage:
                rhs = parent.rhs[parent.offsets[number] : parent.offsets[number + 1]].tolist()
                needed[:0] = rhs[: max(len(rhs) - len(made), 0)]
                made[max(len(made) - len(rhs), 0) :] = [int(parent.lhs[number])]
            elif ranked.first[number] < ranked.first[number + 1]:
                pending += self._parts(stage, int(ranked.recipes[ranked.first[number]]))[::-1]
        return None
