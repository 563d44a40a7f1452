"""The posterior probability of each labelled span, from the inside and outside weights of items.

Mostly it is inside times outside over the sentence's weight. But a chain of unit rules can put a
label on one span several times, and then only the topmost may count. With C the closure of the unit
rules and S a label's symbols, their outside weights are (topmost outside weights) x C[S, S].
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints, ints, max_by, sum_by
from pcfgc.diagnostics import PcfgcError
from pcfgc.forest import Marginals
from pcfgc.grammar import Grammar
from pcfgc.hypergraph import components, reachable, solve_linear
from pcfgc.origins import Derived

_KEEP_NODES = {"trim", "terminals", "binarize", "epsilon"}


def _pass_name(stage: Grammar) -> str:
    return stage.origin.made_by.partition("(")[0] if isinstance(stage.origin, Derived) else ""


def _reweighs(stage: Grammar) -> bool:
    return isinstance(stage.origin, Derived) and not stage.origin.keeps_weights


def last_reweighted(grammar: Grammar) -> Grammar:
    """The stage whose weights the answers are about: the source, unless a pass changed them."""
    stages = grammar.stages
    while len(stages) > 1 and not _reweighs(stages[-1]):
        stages.pop()
    for stage in stages[1:]:
        if not _reweighs(stage) and _pass_name(stage) not in _KEEP_NODES:
            raise PcfgcError(
                f"span posteriors need {_pass_name(stages[-1])}, which changes weights, "
                f"to run before {_pass_name(stage)}, which changes the shape of trees"
            )
    return stages[-1]


def keeps_spans(grammar: Grammar) -> bool:
    """Whether `Spans` can read the source's nodes off this compiled grammar's items."""
    names = [_pass_name(stage) for stage in grammar.stages[len(last_reweighted(grammar).stages) :]]
    while names[-1:] == ["trim"]:
        names.pop()
    return set(names[:-1] if names[-1:] == ["unit-cycles"] else names) <= _KEEP_NODES


class _Block(NamedTuple):
    """Symbols that unit rules tie together. Column c is `symbols[c]`, whose rules `bases[c]` has."""

    symbols: Ints
    bases: Ints
    topmost: Floats  # from the items' outside weights to those with no same label above
    below: Floats  # from the bases' inside weights to the symbols'


class Spans:
    def __init__(self, compiled: Grammar) -> None:
        numbers: dict[str, int] = {}
        self._label_of = np.full(len(compiled.symbols), -1)
        for index in compiled.names().values():
            if not (symbol := compiled.symbols[index]).hidden:
                self._label_of[index] = numbers.setdefault(symbol.label, len(numbers))
        self.labels = list(numbers)
        self._blocks = _blocks(*_before_unit_cycles(compiled), self._label_of)
        self._plain_label = self._label_of.copy()
        for block in self._blocks:
            self._plain_label[block.symbols] = -1

    def probabilities(self, marginals: Marginals) -> tuple[Ints, Floats]:
        """Rows of (label, start, end), in order of span, and the probability of each."""
        symbols, starts, ends = marginals.items.T
        width = int(ends.max(initial=0)) + 1
        spans, inside = starts * width + ends, marginals.inside
        outside = marginals.outside - marginals.total
        plain = np.flatnonzero((self._plain_label[symbols] >= 0) & (starts < ends))
        found = [(spans[plain], symbols[plain], np.exp(inside[plain] + outside[plain]))]
        for block in self._blocks:
            tops, bases = (_columns(own, symbols, len(self._label_of)) for own in block[:2])
            rows, bases = np.flatnonzero(bases >= 0), bases[bases >= 0]
            used, row = np.unique(spans[rows], return_inverse=True)
            shift = max_by(row, inside[rows], len(used))
            lower, upper = np.zeros((2, len(used), len(block.symbols)))
            lower[row, bases] = np.exp(inside[rows] - shift[row])
            rows = np.flatnonzero((tops >= 0) & np.isin(spans, used) & (starts < ends))
            row = np.searchsorted(used, spans[rows])
            upper[row, tops[rows]] = np.exp(np.minimum(outside[rows] + shift[row], 700))
            chances = (upper @ block.topmost) * (lower @ block.below)
            row, column = np.nonzero((chances > 0) & (self._label_of[block.symbols] >= 0))
            found.append((used[row], block.symbols[column], chances[row, column]))
        spans, symbols, chances = map(np.concatenate, zip(*found, strict=True))
        keys, key = np.unique(spans * len(self.labels) + self._label_of[symbols], return_inverse=True)
        spans, labels = np.divmod(keys, max(len(self.labels), 1))
        return np.stack([labels, *np.divmod(spans, width)], 1), sum_by(key, chances, len(keys))


def _columns(own: Ints, symbols: Ints, size: int) -> Ints:
    columns = np.full(size + 1, -1)
    columns[own] = np.arange(len(own))
    return columns[symbols]


def _before_unit_cycles(compiled: Grammar) -> tuple[Grammar, Ints]:
    """The grammar that still has its unit cycles, and who took over each symbol's other rules."""
    bases = np.arange(len(compiled.symbols))
    for stage in compiled.stages:
        if _pass_name(stage) == "unit-cycles" and isinstance(stage.origin, Derived):
            before, recipes = stage.origin.parent, stage.origin.recipes
            bases[before.lhs[before.analysis.cyclic_unit_rules]] = -1
            moved = np.isin(recipes.heads, np.flatnonzero(stage.lhs >= len(before.symbols)))
            old_rules = recipes.parts[recipes.offsets[1:][moved] - 1]
            bases[before.lhs[old_rules]] = stage.lhs[recipes.heads[moved]]
            return before, bases
    return compiled, bases


def _blocks(grammar: Grammar, bases: Ints, label_of: Ints) -> list[_Block]:
    size, units = len(grammar.symbols), grammar.is_unit & grammar.analysis.useful_rules
    parents, children = grammar.lhs[units], grammar.first_child[units]
    in_units = np.unique(np.concatenate([parents, children]))
    cycle = components(size, parents, children)[0]
    repeats = bases[:size] != np.arange(size)
    namesakes = defaultdict(list)
    for symbol in in_units[label_of[in_units] >= 0].tolist():
        namesakes[label_of[symbol]].append(symbol)
    for own in (ints(group) for group in namesakes.values() if len(group) > 1):
        below = np.isin(np.arange(size), children[np.isin(parents, own)])
        repeats[own] |= reachable(below, parents, children)[own].any()

    tie = components(size, np.append(parents, children), np.append(children, parents))[0]
    weights, blocks = np.exp(grammar.weights[units]), []
    for name in np.unique(tie[in_units[repeats[in_units]]]):
        members, own = np.flatnonzero(tie == name), tie[parents] == name
        symbols, places = members[repeats[members]], np.flatnonzero(repeats[members])
        targets = (np.arange(len(members))[:, None] == places).astype(float)
        rows, columns = (np.searchsorted(members, side[own]) for side in (parents, children))
        closure = solve_linear(len(members), rows, columns, weights[own], targets)[places]
        within = closure * (cycle[symbols, None] == cycle[symbols])
        topmost = within.copy()
        for label in np.unique(label_of[symbols]):
            same = np.flatnonzero(label_of[symbols] == label)
            topmost[:, same] = np.linalg.solve(closure[np.ix_(same, same)].T, within[:, same].T).T
        blocks.append(_Block(symbols, bases[symbols], topmost, within.T))
    return blocks
