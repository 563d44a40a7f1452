"""The posterior probability of each labelled span, from the inside and outside weights of items.

Mostly it is inside times outside over the sentence's weight. But a chain of unit rules can put a
label on one span several times: see `unit_posteriors`.
"""

from collections import defaultdict

import numpy as np

from pcfgc.arrays import Bools, Floats, Ints, distinct, ints, numbered, row_of, sum_by
from pcfgc.forest.packed import Marginals
from pcfgc.hypergraph import components, reachable
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import Derived
from pcfgc.ir.recipes import CHILD, NODE
from pcfgc.parsing.queries.unit_posteriors import Block
from pcfgc.parsing.unit_cycles import UnitCycles
from pcfgc.pipeline import was_supplied
from pcfgc.support.diagnostics import PcfgcError


def keeps_nodes(stage: Grammar) -> bool:
    """Whether a pass left each visible, non-empty node of its input's trees a node of its own.

    That is so if such a node's rule is only ever applied last, by a new rule with the same label,
    and if helpers stand for nothing but whole empty constituents.
    """
    assert isinstance(stage.origin, Derived)
    old, recipes = stage.origin.parent, stage.origin.recipes
    heads, parts, lengths = recipes.heads, recipes.parts, np.diff(recipes.offsets)
    is_visible = np.array([not symbol.hidden for symbol in stage.symbols])
    last = np.where(lengths > 0, np.append(parts, CHILD)[recipes.offsets[1:] - 1], CHILD)
    has_rule, is_helper = last >= 0, heads >= len(stage)
    owners = row_of(recipes.offsets)

    pieces = np.bincount(owners[parts <= NODE], minlength=len(heads))
    arity = np.append(old.arity, -1)[np.where(has_rule, last, -1)]
    if not ((pieces == lengths - 1) & (pieces == arity))[is_helper].all():
        return False
    own = np.flatnonzero(~is_helper)
    own = own[is_visible[stage.lhs[heads[own]]] & (has_rule[own] | (stage.arity[heads[own]] > 0))]
    if not has_rule[own].all():
        return False
    pairs = np.stack([old.lhs[last[own]], stage.lhs[heads[own]]], axis=1)
    for symbol, copy in pairs[pairs[:, 0] != pairs[:, 1]].tolist():
        if stage.symbols[symbol].label != stage.symbols[copy].label:
            return False
    applied = parts[(parts >= 0) & ~is_helper[owners]]
    return int(is_visible[old.lhs[applied]].sum()) == len(own)


def last_reweighted(grammar: Grammar) -> Grammar:
    """`grammar.meant`, provided that the passes up to it have folded no node away."""
    stages = grammar.meant.stages
    for stage in stages[1:]:
        if not keeps_nodes(stage):
            last, folding = (getattr(s.origin, "made_by", "") for s in (stages[-1], stage))
            raise PcfgcError(
                f"span posteriors need {last}, which changes weights, "
                f"to run before {folding or last}, which changes the shape of trees"
            )
    return stages[-1]


def keeps_spans(grammar: Grammar) -> bool:
    """Whether `Spans` can read the source's nodes off this compiled grammar's items."""
    stages = grammar.stages[len(last_reweighted(grammar).stages) :]
    while stages and was_supplied(stages[-1], "trim"):
        stages.pop()
    if stages and was_supplied(stages[-1], "unit_acyclic"):
        stages.pop()
    return all(map(keeps_nodes, stages))


class Spans:
    def __init__(self, compiled: Grammar, is_model: bool = False) -> None:
        """A model's chains do not weigh what its rules do, so its items are taken as they come."""
        numbers: dict[str, int] = {}
        self._label_of = np.full(len(compiled.symbols), -1)
        for index in compiled.names().values():
            if not (symbol := compiled.symbols[index]).hidden:
                self._label_of[index] = numbers.setdefault(symbol.label, len(numbers))
        self.labels, self.numbers = list(numbers), numbers
        self._blocks = [] if is_model else _blocks(compiled, self._label_of)
        self._plain_label = self._label_of.copy()
        self._has_namesake = np.bincount(self._label_of + 1)[self._label_of + 1] > 1
        # Each symbol is joined to its label, and to its block.
        size, visible = len(compiled.symbols), np.flatnonzero(self._label_of >= 0)
        members, hubs = [visible], [size + self._label_of[visible]]
        self._block_of, self._columns = np.full(size, -1), np.full((2, size), -1)
        for number, block in enumerate(self._blocks):
            members.append(np.append(block.symbols, block.bases))
            self._block_of[members[-1]] = number
            self._columns[:, members[-1]] = len(block.symbols)
            for columns, own in zip(self._columns, (block.symbols, block.bases), strict=True):
                columns[own] = np.arange(len(own))
            hubs.append(np.full_like(members[-1], block.symbols[0]))
            self._plain_label[block.symbols] = -1
        ends = np.concatenate(members), np.concatenate(hubs)
        tie = components(size + len(numbers), np.append(*ends), np.append(*ends[::-1]))[0]
        self.groups = np.full(size, -1)
        """A label's posterior is at most the expected count of one group's items, and needs no
        others. The symbols whose items do not matter have -1."""
        self.groups[ends[0]] = np.unique(tie[ends[0]], return_inverse=True)[1]

    def probabilities(self, marginals: Marginals, floor: float, widest: int) -> tuple[Ints, Floats]:
        """Rows of (label, start, end), in order of span, and the probability of each.

        Those under `floor` may be left out, if they span more than `widest` tokens.
        """
        symbols, starts, ends = marginals.items.T.copy()
        width = int(ends.max(initial=0)) + 1
        spans, inside = starts * width + ends, marginals.inside
        outside, is_filled = marginals.outside - marginals.total, starts < ends
        plain = np.flatnonzero((self._plain_label.take(symbols) >= 0) & is_filled)
        found = [(spans[plain], symbols[plain], np.exp(inside[plain] + outside[plain]))]
        blocks = self._block_of.take(symbols)
        in_blocks = np.flatnonzero((blocks >= 0) & is_filled)
        blocks = blocks.take(in_blocks)
        for number in distinct(blocks).tolist():
            block, own = self._blocks[number], in_blocks[blocks == number]
            used, row = numbered(spans.take(own), width**2)
            # A symbol that is no base, or is only a base, writes to a spare last column.
            lower, upper = np.full((2, len(used), len(block.symbols) + 1), -np.inf)
            tops, bases = self._columns.take(symbols.take(own), axis=1) + row * lower.shape[1]
            upper.put(tops, outside.take(own))
            lower.put(bases, inside.take(own))
            posteriors = block.posteriors(upper[:, :-1], lower[:, :-1])
            floors = floor * (used % width - used // width > widest)
            is_likely = (posteriors >= floors[:, None]) | self._has_namesake[block.symbols]
            row, column = np.nonzero(is_likely & (posteriors > 0) & (block.labels >= 0))
            found.append((used[row], block.symbols[column], posteriors[row, column]))
        spans, symbols, posteriors = map(np.concatenate, zip(*found, strict=True))
        keys, key = np.unique(
            spans * len(self.labels) + self._label_of[symbols], return_inverse=True
        )
        spans, labels = np.divmod(keys, max(len(self.labels), 1))
        return np.stack([labels, *np.divmod(spans, width)], 1), sum_by(key, posteriors, len(keys))


def _blocks(compiled: Grammar, label_of: Ints) -> list[Block]:
    cycles = UnitCycles(compiled)
    grammar, bases = cycles.before, cycles.bases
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
    acyclic, members = cycles.after, ints(list(bases))
    cycle = np.pad(grammar.analysis.unit_components[0], (0, len(bases)))
    tie = np.pad(tie, (0, len(bases)))
    for groups in (cycle, tie):
        groups[list(bases.values())] = groups[members]
    is_unit = acyclic.is_unit & np.isfinite(acyclic.weights)

    def within(groups: Ints) -> Bools:
        return np.asarray(is_unit & (groups[acyclic.lhs] == groups[acyclic.first_child]))

    tying, circling, blocks = within(tie), within(cycle), []
    for name in distinct(tie[:size][repeats]):
        symbols, own = np.flatnonzero(repeats & (tie[:size] == name)), tie[acyclic.lhs] == name
        own_bases = ints([bases.get(symbol, symbol) for symbol in symbols.tolist()])
        rules = tying & own, circling & own
        blocks.append(Block(acyclic, *rules, symbols, own_bases, label_of[symbols]))
    return blocks
