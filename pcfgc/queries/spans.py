"""The posterior probability of each labelled span, from the inside and outside weights of items.

Mostly it is inside times outside over the sentence's weight. But a chain of unit rules can put a
label on one span several times: see `blocks`.
"""

from collections import defaultdict

import numpy as np

from pcfgc.arrays import Floats, Ints, distinct, ints, log_sum_by, sum_by
from pcfgc.diagnostics import PcfgcError
from pcfgc.forest import Marginals
from pcfgc.grammar import Grammar
from pcfgc.hypergraph import components, reachable
from pcfgc.origins import Derived
from pcfgc.queries.blocks import Block, closure

_KEEP_NODES = {"trim", "terminals", "binarize", "epsilon"}


def _pass_name(stage: Grammar) -> str:
    return stage.origin.made_by.partition("(")[0] if isinstance(stage.origin, Derived) else ""


def _reweighs(stage: Grammar) -> bool:
    return isinstance(stage.origin, Derived) and not stage.origin.keeps_weights


def last_reweighted(grammar: Grammar) -> Grammar:
    """`grammar.meant`, provided that the passes up to it have folded no node away."""
    stages = grammar.meant.stages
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


class Spans:
    def __init__(self, compiled: Grammar) -> None:
        numbers: dict[str, int] = {}
        self._label_of = np.full(len(compiled.symbols), -1)
        for index in compiled.names().values():
            if not (symbol := compiled.symbols[index]).hidden:
                self._label_of[index] = numbers.setdefault(symbol.label, len(numbers))
        self.labels = list(numbers)
        self._blocks = _blocks(compiled, self._label_of)
        self._plain_label = self._label_of.copy()
        self.wanted = self._label_of >= 0
        """The symbols whose items matter."""
        for block in self._blocks:
            self.wanted[block.symbols] = self.wanted[block.bases] = True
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
            tops, bases = (
                _columns(own, symbols, len(self._label_of)) for own in (block.symbols, block.bases)
            )
            rows, bases = np.flatnonzero(bases >= 0), bases[bases >= 0]
            used, row = np.unique(spans[rows], return_inverse=True)
            lower, upper = np.full((2, len(used), len(block.symbols)), -np.inf)
            lower[row, bases] = inside[rows]
            rows = np.flatnonzero((tops >= 0) & np.isin(spans, used) & (starts < ends))
            upper[np.searchsorted(used, spans[rows]), tops[rows]] = outside[rows]
            chances = block.chances(upper, lower)
            row, column = np.nonzero((chances > 0) & (self._label_of[block.symbols] >= 0))
            found.append((used[row], block.symbols[column], chances[row, column]))
        spans, symbols, chances = map(np.concatenate, zip(*found, strict=True))
        keys, key = np.unique(
            spans * len(self.labels) + self._label_of[symbols], return_inverse=True
        )
        spans, labels = np.divmod(keys, max(len(self.labels), 1))
        return np.stack([labels, *np.divmod(spans, width)], 1), sum_by(key, chances, len(keys))


def _columns(own: Ints, symbols: Ints, size: int) -> Ints:
    columns = np.full(size + 1, -1)
    columns[own] = np.arange(len(own))
    return columns[symbols]


def bases_of(stage: Grammar) -> dict[int, int]:
    """In the output of `unit-cycles`: for each member of a cycle, who took over its other rules."""
    old = len(stage.stages[-2].symbols)
    crossing = stage.is_unit & (stage.lhs < old) & (stage.first_child >= old)
    return dict(
        zip(stage.lhs[crossing].tolist(), stage.first_child[crossing].tolist(), strict=True)
    )


def _blocks(compiled: Grammar, label_of: Ints) -> list[Block]:
    after = next((s for s in compiled.stages if _pass_name(s) == "unit-cycles"), None)
    grammar, bases = (after.stages[-2], bases_of(after)) if after else (compiled, {})
    size, units = len(grammar.symbols), grammar.is_unit & grammar.analysis.useful_rules
    parents, children = grammar.lhs[units], grammar.first_child[units]
    in_units = distinct(np.concatenate([parents, children]))
    repeats = np.isin(np.arange(size), list(bases)) & grammar.analysis.useful
    namesakes = defaultdict(list)
    for symbol in in_units[label_of[in_units] >= 0].tolist():
        namesakes[label_of[symbol]].append(symbol)
    for own in (ints(group) for group in namesakes.values() if len(group) > 1):
        is_child = np.isin(np.arange(size), children[np.isin(parents, own)])
        repeats[own] |= reachable(is_child, parents, children)[own].any()

    tie = components(size, np.append(parents, children), np.append(children, parents))[0]
    blocks = []
    for name in distinct(tie[repeats]):
        symbols = np.flatnonzero(repeats & (tie == name))
        chains = closure(
            grammar, units & (tie[grammar.lhs] == name), np.flatnonzero(tie == name), symbols
        )
        own_bases = ints([bases.get(symbol, symbol) for symbol in symbols.tolist()])
        above, below = _through_cycles(after or grammar, symbols, own_bases)
        blocks.append(Block(symbols, own_bases, label_of[symbols], chains, above, below))
    return blocks


def _through_cycles(stage: Grammar, symbols: Ints, bases: Ints) -> tuple[Floats, Floats]:
    """A chart lists a cycle's members only where they are entered, and bases where they are left.

    Gives the matrices from those to every member's whole outside weight, and whole inside weight.
    """
    outside = np.where(np.eye(len(symbols)), 0.0, -np.inf)
    inside = outside.copy()
    cyclic = np.flatnonzero(symbols != bases)
    if len(cyclic):
        tops, bases, lhs, child = symbols[cyclic], bases[cyclic], stage.lhs, stage.first_child
        among_tops, among_bases = (
            closure(
                stage,
                stage.is_unit & np.isin(lhs, side) & np.isin(child, side),
                np.sort(side),
                side,
            )
            for side in (tops, bases)
        )
        crossing = stage.is_unit & np.isin(lhs, tops) & np.isin(child, bases)
        loops = log_sum_by(np.searchsorted(tops, lhs[crossing]), stage.weights[crossing], len(tops))
        outside[np.ix_(cyclic, cyclic)] = loops[:, None] + among_bases
        inside[np.ix_(cyclic, cyclic)] = (among_tops + loops).T
    return outside, inside
