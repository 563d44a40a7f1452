"""One sentence's chart, under weights and scores of its own."""

from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, Ints, group_by, max_by, offsets_of, row_of, sum_by, take_rows
from pcfgc.plugin import (
    BinaryView,
    Grammar,
    Item,
    Lattice,
    LimitError,
    PcfgcError,
    Property,
    Way,
    memory_budget,
)
from pcfgc_torch.sparse.kernel import FILL, FLOOR, SPREAD, Cells, Shape, Uses, Weights, cell

NEEDS: tuple[Property, ...] = ("trim", "lifted", "binary", "epsilon_free")
"""None of their passes folds away a node that covers a word, so span scores find every one."""

NO_SPANS = np.zeros((0, 0, 0))


class Gradients(NamedTuple):
    rules: Floats
    arcs: Floats
    spans: Floats


class Tables:
    """What does not depend on the weights, for a grammar that has `NEEDS`."""

    def __init__(self, grammar: Grammar, labels: dict[str, int]) -> None:
        cycles, levels = grammar.analysis.unit_components
        self.grammar, self.view = grammar, BinaryView(grammar, levels * len(cycles) + cycles)
        view, size = self.view, self.view.size
        first_member = np.flatnonzero(np.diff(cycles[view.symbols], prepend=-1, append=-1))
        is_cyclic = np.isin(first_member[:-1], view.parent[grammar.analysis.cyclic_unit_rules])
        first_pair, order = group_by(view.parent[view.pairs], size)
        pairs = view.pairs[order]
        sides, side = np.unique(view.left[pairs] * size + view.right[pairs], return_inverse=True)
        first_unit, order = group_by(view.parent[view.units], size)
        named = (grammar.symbols[symbol] for symbol in view.symbols.tolist())
        self.shape = Shape(
            *(group_by(sides // size, size)[0], (sides % size).astype(np.uint32)),
            *(first_pair, pairs, side.astype(np.uint32), first_unit, view.units[order]),
            *(view.left, view.right),
            np.array([-1 if symbol.hidden else labels[symbol.label] for symbol in named]),
            *(first_member, offsets_of(np.diff(first_member) ** 2 * is_cyclic)),
        )
        self.pair_parent = row_of(first_pair)
        self.first_word, order = group_by(grammar.first_child[view.words], len(grammar.symbols))
        self.word_rule = view.words[order]
        self.empty = np.flatnonzero(grammar.arity == 0)


class ScoredChart:
    """The weights of `rules` and `arcs` take the place of the grammar's and the lattice's."""

    def __init__(
        self, tables: Tables, lattice: Lattice, rules: Floats, arcs: Floats,
        spans: Floats = NO_SPANS, is_best: bool = False,
    ) -> None:  # fmt: skip
        self._tables, self._lattice = tables, lattice
        shape, size, length = tables.shape, tables.view.size, lattice.length
        heaviest = np.nan_to_num(max_by(tables.pair_parent, rules[shape.pair_rule], size), neginf=0)
        logs = rules[shape.pair_rule] - heaviest[tables.pair_parent]
        plain = np.maximum(np.exp(logs), FLOOR) * (logs > -np.inf)
        self._weights = Weights(rules.copy(), plain, heaviest, spans, is_best)

        count, entries = cell(0, length + 1), int(shape.first_entry[-1])
        if 8 * (3 * count * size + entries) > (limit := memory_budget()):
            raise LimitError(
                f"the chart of {length:,} tokens is past the memory limit of {limit >> 20:,} MiB"
            )
        self._cells = cells = Cells(
            np.full((count, size), -np.inf),
            *(
                np.zeros(room)
                for room in ((count, size), count, len(shape.side_right), entries, size)
            ),
        )
        offsets, places = take_rows(tables.first_word, lattice.terminals)
        self._arcs, self._words = row_of(offsets), tables.word_rule[places]
        self._rows = cell(lattice.starts, lattice.ends)[self._arcs]
        self._parents = tables.view.parent[self._words]
        self._lexical = rules[self._words] + arcs[self._arcs]
        plus = np.maximum if is_best else np.logaddexp
        plus.at(cells.inside, (self._rows, self._parents), self._lexical)

        self._steps = count * (length * len(shape.side_right) / 3 + len(plain) + 10 * size)
        if (member := FILL(self._steps, shape, self._weights, cells, length)) >= 0:
            name = tables.grammar.symbols[tables.view.symbols[member]].name
            raise PcfgcError(
                f"the cycles by which {name} derives itself weigh 1 or more, with their span "
                "scores, so the sum over trees is infinite"
            )
        whole = (
            cells.inside[cell(0, length), [tables.view.start]] if length else rules[tables.empty]
        )
        self.total = float(plus.reduce(whole, initial=-np.inf))

    def gradients(self) -> Gradients:
        """Of the log total: the expected uses of each rule, arc and labelled span."""
        tables, cells, weights, length = (
            self._tables,
            self._cells,
            self._weights,
            self._lattice.length,
        )
        uses = Uses(*map(np.zeros_like, (cells.inside, weights.rules, cells.sides)))
        arcs, spans = np.zeros(len(self._lattice.starts)), np.zeros_like(weights.spans)
        if self.total == -np.inf:
            return Gradients(uses.rules, arcs, spans)
        if not length:
            uses.rules[tables.empty] = np.exp(weights.rules[tables.empty] - self.total)
            return Gradients(uses.rules, arcs, spans)
        uses.items[cell(0, length), tables.view.start] = 1
        SPREAD(2 * self._steps, tables.shape, weights, cells, uses, length)

        used = np.flatnonzero(uses.items[self._rows, self._parents])
        items, own = (self._rows[used], self._parents[used]), self._arcs[used]
        odds = self._lexical[used] - cells.inside[items]
        if len(spans):
            odds += self.scores(items[1], self._lattice.starts[own], self._lattice.ends[own])
            (ends, starts), labels = np.tril_indices(length + 1, -1), tables.shape.label
            for symbol in np.flatnonzero(labels >= 0):
                spans[starts, ends, labels[symbol]] += uses.items[:, symbol]
        words = uses.items[items] * np.exp(odds)
        rules = uses.rules + sum_by(self._words[used], words, len(uses.rules))
        return Gradients(rules, sum_by(own, words, len(arcs)), spans)

    def scores(self, symbols: Ints, starts: Ints, ends: Ints) -> Floats:
        """The span scores of items, whose symbols are numbered as in the view."""
        labels, spans = self._tables.shape.label[symbols], self._weights.spans
        if not spans.size:
            return np.zeros(len(labels))
        return np.where((labels >= 0) & (starts < ends), spans[starts, ends, labels], 0.0)

    def best_ways(self, item: Item) -> list[Way]:
        """In a chart of best weights: one best way, and all that are unit rules and may circle."""
        tables, rules, inside = self._tables, self._weights.rules, self._cells.inside
        shape, (symbol, start, end) = tables.shape, item
        if self.total == -np.inf or start == end:
            return [Way(rule, ()) for rule in tables.empty.tolist() if self.total > -np.inf]
        parent, here = tables.view.local[symbol], cell(start, end)
        found: list[tuple[float, int, list[int]]] = []  # a weight, a rule, its children's bounds

        pairs = shape.pair_rule[shape.first_pair[parent] : shape.first_pair[parent + 1]]
        splits = np.arange(start + 1, end)[:, None]
        sums = inside[cell(start, splits), shape.left[pairs]] + rules[pairs]
        sums += inside[cell(splits, end), shape.right[pairs]]
        if sums.size:
            split, pair = divmod(int(sums.argmax()), len(pairs))
            found.append((sums.max(), pairs[pair], [start, start + 1 + split, end]))
        words = np.flatnonzero((self._rows == here) & (self._parents == parent))
        found += [(self._lexical[word], self._words[word], [start, end]) for word in words]
        found = sorted(found, key=lambda way: way[0])[-1:]
        for rule in shape.unit_rule[shape.first_unit[parent] : shape.first_unit[parent + 1]]:
            found.append((rules[rule] + inside[here, shape.left[rule]], rule, [start, end]))

        best, rhs, offsets = (
            max(way[0] for way in found),
            tables.grammar.rhs,
            tables.grammar.offsets,
        )
        return [
            Way(int(rule), tuple(map(Item, rhs[offsets[rule] :][:2].tolist(), cuts, cuts[1:])))
            for weight, rule, cuts in found
            if weight >= best - 1e-12 * (1 + abs(best))
        ]
