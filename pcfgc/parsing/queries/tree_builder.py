"""From source derivations to trees. Hidden symbols are spliced out; equal subtrees are shared."""

import contextlib
import itertools
from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from pcfgc.arrays import Ints
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.recipes import LEAF
from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.containers import empty_table, table_default
from pcfgc.support.bulk import collector_paused
from pcfgc.trees.places import Extent, Layout
from pcfgc.trees.tree import Tree

# The children gathered so far; each finished constituent's symbol, and where its children begin.
_GATHERED, _SYMBOL, _BEGIN = range(3)
# Each node's rule, and where its children end; all their children; the last leaf before its end.
_RULE, _END, _CHILDREN, _LAST_LEAF = range(4)


def _share(
    lhs: Buffer, offsets: Buffer, rhs: Buffer, hidden: Buffer, terminals: Buffer,
    strings: Buffer, ends: Buffer, table: Buffer, stack: Buffer, nodes: Buffer, roots: Buffer,
) -> int:  # fmt: skip
    """Write the nodes; with a `table`, only those that differ (hash consing).

    Leaves are numbered by arc, and nodes after them. Returns the number of nodes, or -1 for a
    string that is not a derivation.
    """
    count, size, states = len(terminals), 0, len(lhs)
    base = len(terminals) + len(strings) + 2
    for tree in range(len(roots)):
        gathered, depth, last_leaf = 0, 0, -1
        for index in range(ends[tree], ends[tree + 1]):
            rule, begin = strings[index], gathered
            if rule >= LEAF:
                symbol, stack[_GATHERED, begin] = terminals[rule - LEAF], rule - LEAF
                last_leaf = rule - LEAF
                gathered += 1
            else:
                symbol = lhs[rule]
                for child in range(offsets[rule + 1] - 1, offsets[rule] - 1, -1):
                    depth -= 1
                    if depth < 0 or stack[_SYMBOL, depth] != rhs[child]:
                        return -1
                    begin = stack[_BEGIN, depth]
                is_tree = gathered == 1 and stack[_GATHERED, 0] >= len(terminals)
                if not hidden[symbol] or (index == ends[tree + 1] - 1 and not is_tree):
                    node = count
                    if len(table):
                        state = rule
                        for child in range(begin, max(gathered, begin + 1)):
                            # An empty node is told from its like by where it stands.
                            step = stack[_GATHERED, child] if begin < gathered else last_leaf + 1
                            state = table_default(
                                table, (state * base + step) * 2 + (begin == gathered), states
                            )
                            if state == states:
                                states += 1
                        node = table_default(table, (state * base + base - 1) * 2, count)
                    if node == count:
                        for child in range(begin, gathered):
                            nodes[_CHILDREN, size] = stack[_GATHERED, child]
                            size += 1
                        nodes[_RULE, node - len(terminals)] = rule
                        nodes[_END, node - len(terminals)] = size
                        nodes[_LAST_LEAF, node - len(terminals)] = last_leaf
                        count += 1
                    stack[_GATHERED, begin], gathered = node, begin + 1
            stack[_SYMBOL, depth], stack[_BEGIN, depth] = symbol, begin
            depth += 1
        if depth != 1:
            return -1
        roots[tree] = stack[_GATHERED, 0]
    return count - len(terminals)


_SHARE = Kernel(_share, brief=True)


class TreeMaker:
    def __init__(self, source: Grammar) -> None:
        self._symbols, self._marks, self._lhs = source.symbols, source.written.marks, source.lhs
        nonterminals = np.flatnonzero(~source.is_terminal).tolist()
        labels, hidden = np.empty(len(source.symbols), object), np.zeros(len(source.symbols), bool)
        labels[nonterminals] = [source.symbols[index].label for index in nonterminals]
        hidden[nonterminals] = [source.symbols[index].hidden for index in nonterminals]
        self._labels = labels[source.lhs]
        self._rules = (source.lhs, source.offsets, source.rhs, hidden)

    def trees(
        self, strings: Ints, ends: Ints, terminals: Ints, texts: Sequence[str],
        extent_of: Callable[[int], Extent], share: bool = True,
    ) -> list[Tree]:  # fmt: skip
        """A tree for each of `strings[ends[d]:ends[d + 1]]`: rules and leaves in postfix order.

        The leaf `LEAF + arc` is `terminals[arc]`, shows `texts[arc]` and is at `extent_of(arc)`.
        Raises a ValueError if a string is not a derivation.
        """
        length, roots = len(strings), np.empty(len(ends) - 1, np.int64)
        table = empty_table(2 * length) if share and len(roots) > 1 else roots[:0]
        stack, nodes = np.empty((3, length), np.int64), np.empty((4, length), np.int64)
        count = _SHARE(
            8 * length, *self._rules, terminals, strings, ends, table, stack, nodes, roots
        )
        if count < 0:
            raise ValueError("not a derivation of the source grammar")
        rules, bounds, after = nodes[_RULE, :count], nodes[_END, :count], nodes[_LAST_LEAF, :count]
        columns = rules, bounds, nodes[_CHILDREN, : bounds[-1] if count else 0], after
        layout = Layout(self._kind, columns, len(texts), extent_of)
        with collector_paused() if count > 300 else contextlib.nullcontext():
            built = self._build(layout, columns, texts)
        return [built[root] for root in roots.tolist()]

    def _kind(self, rule: int) -> tuple[str, str | None]:
        mark = self._marks.get(rule)
        return self._symbols[self._lhs[rule]].name, mark.name if mark else None

    def _build(self, layout: Layout, columns: Sequence[Ints], texts: Sequence[str]) -> list[Any]:
        """The leaves, then the nodes. Calling `Tree` for each would take twice as long."""
        rules, ends, children, _ = columns
        nodes: list[Tree] = list(map(object.__new__, repeat(Tree, len(rules))))
        built: list[Any] = [*texts, *nodes]
        low = 0
        below = tuple(map(built.__getitem__, children.tolist()))
        rows = zip(nodes, self._labels[rules].tolist(), ends.tolist(), itertools.count())
        for node, label, high, number in rows:
            node.label = label
            node.children = below[low:high]
            node._layout = layout
            node._number = number
            low = high
        return built
