"""All the sentences of one length, with their weights, as a decision diagram.

This is the inside algorithm in a semiring of weighted languages. Each is an edge-valued decision
diagram (Lai and Sastry 1992): a trie whose equal branches are shared, also where their weights are
only in proportion. The cost follows the size of the diagrams, at worst the number of sentences.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from pcfgc.authoring.budget import Budget
from pcfgc.authoring.lengths import around, shortest
from pcfgc.ir.grammar import Grammar

Language = tuple[float, int]
"""A log weight, which multiplies that of every string, and a node."""
Edge = tuple[int, float, int]
"""A letter, and the language that follows it."""

END = 0
"""The node of the empty string."""

_DECIMALS = 12


class Diagrams:
    """A store of nodes. `plus` adds two log weights of one string."""

    def __init__(self, plus: Callable[[float, float], float], budget: Budget) -> None:
        self._plus = plus
        self._budget = budget
        self._edges: list[tuple[Edge, ...]] = [()]
        self._nodes: dict[tuple[Edge, ...], int] = {}
        self._products: dict[tuple[int, int], int] = {}
        self._sums: dict[tuple[Language, ...], Language] = {}

    def sentences(self, grammar: Grammar, letters: dict[int, int]) -> Iterator[Language | None]:
        """Those of length 0, 1, 2 and so on. The grammar is in the shape that charts need.

        A symbol's strings are built no sooner than a sentence is long enough to hold them.
        """
        least, context, weights = shortest(grammar), around(grammar), grammar.weights.tolist()
        rules = defaultdict(list)
        for rule in grammar.rules:
            rules[rule.lhs].append(rule)
        level = grammar.analysis.unit_components[1].tolist()
        order = sorted(rules, key=lambda symbol: (-context[symbol], level[symbol]))
        cells: defaultdict[int, dict[int, Language]] = defaultdict(dict)
        for terminal, letter in letters.items():
            cells[terminal][1] = self._node([(letter, 0.0, END)])

        def terms(symbol: int, length: int) -> Iterator[Language]:
            for number, _, rhs in rules[symbol]:
                if len(rhs) == 2:
                    for split, (weight, left) in cells[rhs[0]].items():
                        if right := cells[rhs[1]].get(length - split):
                            yield weights[number] + weight + right[0], self._times(left, right[1])
                elif only := cells[rhs[0]].get(length) if rhs else not length and (0.0, END):
                    yield weights[number] + only[0], only[1]

        for total in range(self._budget.max_length + 1):
            for symbol in order:
                if (length := total - context[symbol]) >= least[symbol]:
                    self._budget.spend(len(rules[symbol]))
                    if found := list(terms(symbol, length)):
                        cells[symbol][length] = self._sum(found)
            whole = cells[grammar.start].get(total)
            yield whole and (whole[0] + grammar.scale, whole[1])

    def _node(self, edges: list[Edge]) -> Language:
        base = edges[0][1]
        scaled = tuple([(letter, weight - base, node) for letter, weight, node in edges])
        key = tuple([(letter, round(weight, _DECIMALS), node) for letter, weight, node in scaled])
        if key not in self._nodes:
            self._nodes[key] = len(self._edges)
            self._edges.append(key if key == scaled else scaled)
        return base, self._nodes[key]

    def _times(self, left: int, right: int) -> int:
        if left == END:
            return right
        if (product := self._products.get((left, right))) is None:
            self._budget.spend(2 * len(self._edges[left]))
            edges = [(letter, w, self._times(node, right)) for letter, w, node in self._edges[left]]
            product = self._products[left, right] = self._node(edges)[1]
        return product

    def _sum(self, terms: list[Language]) -> Language:
        weights: dict[int, float] = {}
        for weight, node in terms:
            weights[node] = self._plus(weights[node], weight) if node in weights else weight
        nodes = sorted(weights)
        base = weights[nodes[0]]
        if len(nodes) == 1:
            return base, nodes[0]
        key = tuple([(round(weights[node] - base, _DECIMALS), node) for node in nodes])
        if key not in self._sums:
            following = defaultdict(list)
            for node in nodes:
                self._budget.spend(2 * len(self._edges[node]))
                for letter, weight, child in self._edges[node]:
                    following[letter].append((weights[node] - base + weight, child))
            edges = [(letter, *self._sum(following[letter])) for letter in sorted(following)]
            self._sums[key] = self._node(edges)
        weight, node = self._sums[key]
        return base + weight, node

    def heaviest(self, language: Language) -> tuple[float, list[int]]:
        """A string of the greatest log weight, after that weight."""
        level = {language[1]: (language[0], list[int]())}
        while END not in level:
            longer: dict[int, tuple[float, list[int]]] = {}
            for node, (weight, string) in level.items():
                self._budget.spend(len(self._edges[node]))
                for letter, factor, child in self._edges[node]:
                    if child not in longer or weight + factor > longer[child][0]:
                        longer[child] = weight + factor, [*string, letter]
            level = longer
        return level[END]

    def widest_gap(self, one: Language | None, other: Language | None) -> tuple[float, list[int]]:
        """The greatest log ratio of a string's two weights, either way round, and that string."""
        if not (one and other):
            alone = one or other
            return (math.inf, self.heaviest(alone)[1]) if alone else (0.0, [])
        # Keys are the two nodes, and which way round the ratio is taken.
        gap = one[0] - other[0]
        level = {(one[1], other[1], sign): (sign * gap, list[int]()) for sign in (1, -1)}
        while (END, END, 1) not in level:
            longer: dict[tuple[int, int, int], tuple[float, list[int]]] = {}
            for (left, right, sign), (gap, string) in level.items():
                self._budget.spend(len(self._edges[left]))
                mine, theirs = _by_letter(self._edges[left]), _by_letter(self._edges[right])
                if lone := mine.keys() ^ theirs.keys():
                    rest = self.heaviest((mine | theirs)[min(lone)])[1]
                    return math.inf, [*string, min(lone), *rest]
                for letter, (weight, child) in mine.items():
                    key, wider = (
                        (child, theirs[letter][1], sign),
                        sign * (weight - theirs[letter][0]),
                    )
                    if key not in longer or gap + wider > longer[key][0]:
                        longer[key] = gap + wider, [*string, letter]
            level = longer
        return max(level.values())


def _by_letter(edges: Iterable[Edge]) -> dict[int, Language]:
    return {letter: (weight, node) for letter, weight, node in edges}


def log_plus(one: float, other: float) -> float:
    return max(one, other) + math.log1p(math.exp(-abs(one - other)))
