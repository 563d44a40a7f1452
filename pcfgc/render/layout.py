"""Where each node of a tree goes, for the terminal and for SVG. Linear in the tree."""

from collections.abc import Callable
from typing import NamedTuple

from pcfgc.support.escaping import one_line
from pcfgc.trees.tree import Tree

NODE, WORD, EMPTY = range(3)


class Drawing(NamedTuple):
    """A tree in preorder. A constituent without children gets one, ε."""

    texts: list[str]
    kinds: list[int]
    depths: list[int]
    children: list[list[int]]

    @classmethod
    def of(cls, tree: Tree) -> "Drawing":
        texts, kinds, depths, children = nodes = cls([], [], [], [])
        opened: list[int] = []

        def add(text: str, kind: int) -> None:
            if opened:
                children[opened[-1]].append(len(texts))
            texts.append(one_line(text))
            kinds.append(kind)
            depths.append(len(opened))
            children.append([])

        for event in tree.events():
            if isinstance(event, Tree):
                add(event.label, NODE)
                opened.append(len(texts) - 1)
                if not event.children:
                    add("ε", EMPTY)
            elif event is None:
                opened.pop()
            else:
                add(event, WORD)
        return nodes

    def place(self, measure: Callable[[str], int], gap: int) -> tuple[list[int], int]:
        """Each node's centre, and the whole width. Siblings' subtrees never share a column."""
        widths = list(map(measure, self.texts))
        centres = [(width - 1) // 2 for width in widths]  # from the subtree's left edge, at first
        offsets = [0] * len(widths)  # of each subtree's left edge from its parent's
        for node in range(len(widths) - 1, -1, -1):
            if children := self.children[node]:
                edge = 0
                for child in children:
                    offsets[child] = edge
                    edge += widths[child] + gap
                count = len(children)
                low, high = (children[count // 2],) * 2 if count % 2 else children[:: count - 1]
                middle = (offsets[low] + centres[low] + offsets[high] + centres[high]) // 2
                overhang = centres[node] - middle
                if overhang > 0:
                    for child in children:
                        offsets[child] += overhang
                    widths[node] = max(widths[node], edge - gap + overhang)
                else:
                    widths[node] = max(widths[node] - overhang, edge - gap)
                    centres[node] = middle
        for node, children in enumerate(self.children):
            centres[node] += (left := offsets[node])
            for child in children:
                offsets[child] += left
        return centres, widths[0]
