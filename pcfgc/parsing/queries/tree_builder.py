"""From source derivations to trees. Hidden symbols are spliced out; equal subtrees are shared."""

import contextlib
from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np

from pcfgc.arrays import Ints
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.recipes import LEAF
from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.containers import empty_table, table_default
from pcfgc.support.bulk import collector_paused
from pcfgc.trees.tree import Tree


def _share(
    lhs: Buffer, offsets: Buffer, rhs: Buffer, hidden: Buffer, terminals: Buffer,
    strings: Buffer, ends: Buffer, table: Buffer, stack: Buffer, nodes: Buffer, roots: Buffer,
) -> int:  # fmt: skip
    """Write the nodes; with a `table`, only those that differ. Rows of `nodes`: each one's symbol;
    where its children end; and the numbers of all their children.

    Leaves are numbered by arc, and nodes after them. Rows of `stack`: the children gathered so far;
    then, for each finished constituent, its symbol and where its children begin.
    Returns the number of nodes, or -1 for a string that is not a derivation.
    """
    count, size, states = len(terminals), 0, len(hidden)
    base = len(terminals) + len(strings) + 1
    for tree in range(len(roots)):
        gathered = depth = 0
        for index in range(ends[tree], ends[tree + 1]):
            rule, begin = strings[index], gathered
            if rule >= LEAF:
                symbol, stack[0, begin] = terminals[rule - LEAF], rule - LEAF
                gathered += 1
            else:
                symbol = lhs[rule]
                for child in range(offsets[rule + 1] - 1, offsets[rule] - 1, -1):
                    depth -= 1
                    if depth < 0 or stack[1, depth] != rhs[child]:
                        return -1
                    begin = stack[2, depth]
                is_tree = gathered == 1 and stack[0, 0] >= len(terminals)
                if not hidden[symbol] or (index == ends[tree + 1] - 1 and not is_tree):
                    node = count
                    if len(table):
                        state = symbol
                        for child in range(begin, gathered):
                            state = table_default(table, state * base + stack[0, child], states)
                            states += state == states
                        node = table_default(table, state * base + base - 1, count)
                    if node == count:
                        for child in range(begin, gathered):
                            nodes[2, size] = stack[0, child]
                            size += 1
                        nodes[0, node - len(terminals)] = symbol
                        nodes[1, node - len(terminals)] = size
                        count += 1
                    stack[0, begin], gathered = node, begin + 1
            stack[1, depth], stack[2, depth] = symbol, begin
            depth += 1
        if depth != 1:
            return -1
        roots[tree] = stack[0, 0]
    return count - len(terminals)


_SHARE = Kernel(_share, brief=True)


class TreeMaker:
    def __init__(self, source: Grammar) -> None:
        self._names = {
            index: (source.symbols[index].label, name) for name, index in source.names().items()
        }
        hidden = np.zeros(len(source.symbols), bool)
        hidden[[index for index in self._names if source.symbols[index].hidden]] = True
        self._rules = (source.lhs, source.offsets, source.rhs, hidden)

    def trees(
        self, strings: Ints, ends: Ints, terminals: Ints, texts: Sequence[str], share: bool = True
    ) -> list[Tree]:
        """A tree for each of `strings[ends[d]:ends[d + 1]]`: rules and leaves in postfix order.

        The leaf `LEAF + arc` is `terminals[arc]` and shows `texts[arc]`. Raises a ValueError if a
        string is not a derivation.
        """
        length, roots = len(strings), np.empty(len(ends) - 1, np.int64)
        table = empty_table(2 * length) if share and len(roots) > 1 else roots[:0]
        stack, nodes = np.empty((3, length), np.int64), np.empty((3, length), np.int64)
        count = _SHARE(
            8 * length, *self._rules, terminals, strings, ends, table, stack, nodes, roots
        )
        if count < 0:
            raise ValueError("not a derivation of the source grammar")
        with collector_paused() if count > 300 else contextlib.nullcontext():
            built = self._build(
                nodes[0, :count].tolist(), nodes[1, :count].tolist(), nodes[2], texts
            )
        return [built[root] for root in roots.tolist()]

    def _build(
        self, symbols: list[int], ends: list[int], children: Ints, texts: Sequence[str]
    ) -> list[Any]:
        """The leaves, then the nodes. Calling `Tree` for each would take twice as long."""
        names, low = self._names, 0
        nodes: list[Tree] = list(map(object.__new__, repeat(Tree, len(symbols))))
        built = [*texts, *nodes]
        below = tuple([built[child] for child in children[: ends[-1] if ends else 0].tolist()])
        for node, symbol, high in zip(nodes, symbols, ends, strict=True):
            node.label, node.symbol = names[symbol]
            node.children, low = below[low:high], high
        return built
