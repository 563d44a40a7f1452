"""Minimum Bayes risk decoding (Goodman, 1996): the tree with most expected correct brackets."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable
from itertools import groupby
from weakref import WeakKeyDictionary

import numpy as np

from pcfgc.arrays import group_by
from pcfgc.forest.lattice import Arc, Lattice
from pcfgc.hypergraph import components
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.recipes import LEAF
from pcfgc.parsing.queries.nesting import Span, heaviest_nested
from pcfgc.parsing.queries.parses import Parse
from pcfgc.parsing.sentence import Sentence
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.trees.tree import Tree

ByLabel = dict[str, float]


class _Chains:
    """Which labels a grammar can put over which, on one span."""

    def __init__(self, grammar: Grammar) -> None:
        self._symbols = grammar.symbols
        rules, children, weights = grammar.analysis.unit_steps
        # The terminals that can be all that a rule derives.
        owners, solid = grammar.analysis.child_rules, ~grammar.analysis.nullable[grammar.rhs]
        alone = grammar.is_terminal[grammar.rhs] & (np.bincount(owners, solid)[owners] == 1)
        rules, children = np.append(rules, owners[alone]), np.append(children, grammar.rhs[alone])
        weights = np.append(weights, grammar.weights[owners[alone]])
        self._first, order = group_by(children, len(grammar.symbols))
        self._parents, self._costs = grammar.lhs[rules][order], np.maximum(-weights[order], 0)
        self._by_label: dict[str, list[int]] = defaultdict(list)
        for index in grammar.names().values():
            if not self._symbols[index].hidden:
                self._by_label[self._symbols[index].label].append(index)
        node = np.arange(len(self._symbols))
        for own in self._by_label.values():
            node[own] = own[0]
        cycles, levels = components(len(node), node[grammar.lhs[rules]], node[children])
        self._tiers = {
            label: (-int(levels[own[0]]), int(cycles[own[0]]))
            for label, own in self._by_label.items()
        }
        self._above: dict[str, dict[str, float]] = {}
        self._tags: dict[int, set[str]] = {}
        self.over_nodes = set(self._climb([s for own in self._by_label.values() for s in own]))
        """The labels that can stand over another node."""

    def tags(self, terminal: int) -> set[str]:
        """The labels that can stand right over a terminal."""
        if terminal not in self._tags:
            self._tags[terminal] = set(self._climb([terminal], through_nodes=False))
        return self._tags[terminal]

    def _climb(self, symbols: list[int], through_nodes: bool = True) -> dict[str, float]:
        """The labels over these symbols, each with the cost of its cheapest chain of rules."""
        found: dict[str, float] = {}
        heap = sorted(step for symbol in symbols for step in self._steps(symbol, 0.0))
        visited = set()
        while heap:
            cost, index = heapq.heappop(heap)
            if index not in visited and cost < math.inf:
                visited.add(index)
                if not (symbol := self._symbols[index]).hidden:
                    found.setdefault(symbol.label, cost)
                if symbol.hidden or through_nodes:
                    for step in self._steps(index, cost):
                        heapq.heappush(heap, step)
        return found

    def _steps(self, symbol: int, cost: float) -> list[tuple[float, int]]:
        own = slice(self._first[symbol], self._first[symbol + 1])
        return list(
            zip((self._costs[own] + cost).tolist(), self._parents[own].tolist(), strict=True)
        )

    def ordered(self, labels: list[str]) -> list[str]:
        """From the top down: a label goes over those that it derives more easily than they it."""

        def cost(upper: str, lower: str) -> float:
            if lower not in self._above:
                self._above[lower] = self._climb(self._by_label[lower])
            return self._above[lower].get(upper, math.inf)

        if len(labels) < 2:
            return labels
        ordered = []
        for _, tier in groupby(sorted(labels, key=self._tiers.__getitem__), self._tiers.get):
            cycle = list(tier)  # only labels that can each stand over the other need comparing
            ranks = {a: sum(cost(b, a) < cost(a, b) for b in cycle if b != a) for a in cycle}
            ordered += sorted(cycle, key=ranks.__getitem__)
        return ordered


_CHAINS: WeakKeyDictionary[Grammar, _Chains] = WeakKeyDictionary()


def decode_mbr(sentence: Sentence, best: Callable[[], list[Parse]], penalty: float) -> Tree | None:
    """The brackets that do not cross and have the greatest sum of probability less `penalty`.

    The root, and a tag over each word that most likely has one, come free.
    """
    if not 0 <= penalty <= 1:
        raise PcfgcError(f"the penalty for a bracket is from 0 to 1, not {penalty}")
    grammar, length = sentence.engine.grammar.source, sentence.lattice.length
    start = grammar.symbols[grammar.start]
    if not length:
        return next((parse.tree.with_children(()) for parse in best()), None)
    labels, rows, posteriors = sentence.span_table(penalty)
    if not len(rows) and not len(sentence.span_table()[1]):
        return next((parse.tree for parse in best()), None)
    if (chains := _CHAINS.get(grammar)) is None:
        chains = _CHAINS[grammar] = _Chains(grammar)

    leaves = _leaves(sentence.lattice, best)
    ends = np.full(length + 1, -1)
    ends[[first for first, _ in leaves]] = [end for _, end in leaves]
    ends[length] = length
    is_between = (ends[rows[:, 1]] >= 0) & (ends[rows[:, 2]] >= 0)
    wanted = is_between & ((posteriors > penalty) | (ends[rows[:, 1]] == rows[:, 2]))
    by_span: dict[Span, ByLabel] = defaultdict(dict)
    for label, first, end, posterior in zip(
        *rows[wanted].T.tolist(), posteriors[wanted].tolist(), strict=True
    ):
        by_span[first, end][labels[label]] = posterior
    if not start.hidden:
        by_span[0, length].pop(start.label, None)

    stacks: dict[Span, list[str]] = {}
    gains: dict[Span, float] = {}
    for span, own in by_span.items():
        tag = _take_tag(own, leaves[span], chains) if span in leaves else []
        likely = [label for label, posterior in own.items() if posterior > penalty]
        stacks[span] = chains.ordered(likely) + tag
        gains[span] = sum(own[label] - penalty for label in likely)
    whole = stacks.setdefault((0, length), [])
    if not (start.hidden and whole):
        whole.insert(0, start.label)
    inner = {span: gain for span, gain in gains.items() if gain}
    tree = _build({*heaviest_nested(inner), *leaves, (0, length)}, stacks, leaves)
    arcs = (leaves[span][0] for span in sorted(leaves))
    return _named_as(tree.located(sentence.typed.extent(*arc[:3]) for arc in arcs), grammar, best)


def _named_as(tree: Tree, grammar: Grammar, best: Callable[[], list[Parse]]) -> Tree:
    """Brackets have no alternatives, so a node takes the name of its like in the best tree."""
    if not any(mark.name for mark in grammar.written.marks.values()):
        return tree
    nodes = (node for parse in best() for node in parse.tree.subtrees() if node.name)
    names = {(node.label, node.start, node.end): node.name for node in nodes}
    return tree.renamed(lambda node: names.get((node.label, node.start, node.end)))


def _leaves(lattice: Lattice, best: Callable[[], list[Parse]]) -> dict[Span, list[Arc]]:
    """The arcs under each leaf. Where the words themselves are in doubt, the best tree decides."""
    leaves: dict[Span, list[Arc]] = defaultdict(list)
    arcs = lattice.arcs
    if (lattice.ends > lattice.starts + 1).any() or (
        len({(arc.start, arc.text) for arc in arcs}) > lattice.length
    ):
        steps = best()[0].derivation
        path = {(*arcs[n][:2], arcs[n].text) for n in (steps[steps >= LEAF] - LEAF).tolist()}
        arcs = [arc for arc in arcs if (*arc[:2], arc.text) in path]
    for arc in arcs:
        leaves[arc.start, arc.end].append(arc)
    return dict(leaves)


def _take_tag(posteriors: ByLabel, arcs: list[Arc], chains: _Chains) -> list[str]:
    """The word's tag, if it most likely has one. Removes that and its rivals from `posteriors`."""
    possible = set[str]().union(*(chains.tags(arc.terminal) for arc in arcs))
    tags = {label: posterior for label, posterior in posteriors.items() if label in possible}
    # No two of these can stand over one word, so their probabilities add up.
    rivals = {label: posteriors.pop(label) for label in tags if label not in chains.over_nodes}
    for group in (rivals, tags):
        if sum(group.values()) >= 0.5:
            best = max(group, key=group.__getitem__)
            posteriors.pop(best, None)
            return [best]
    return []


def _build(spans: set[Span], stacks: dict[Span, list[str]], leaves: dict[Span, list[Arc]]) -> Tree:
    events: list[tuple[str, str] | str | None] = []
    open_ends: list[int] = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        events += [(label, label) for label in stacks.get(span, ())]
        open_ends += [span[1]] * len(stacks.get(span, ()))
        if span in leaves:
            events.append(leaves[span][0].text)
            while open_ends[-1:] == [span[1]]:
                events.append(None)
                open_ends.pop()
    return Tree.from_events(events)
