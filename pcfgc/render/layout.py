"""Where each node of a tree goes, for the terminal and for SVG. Linear in the tree."""

from collections.abc import Callable
from typing import NamedTuple

from pcfgc.support.escaping import one_line
from pcfgc.trees.tree import Tree

NODE, WORD, EMPTY = range(3)


class Nodes(NamedTuple):
    """A tree in preorder. A constituent without children gets one, ε."""

    texts: list[str]
    kinds: list[int]
    depths: list[int]
    children: list[list[int]]

    @classmethod
    def of(cls, tree: Tree) -> "Nodes":
        texts, kinds, depths, children = nodes = cls([], [], [], [])
        pending: list[tuple[Tree | str | None, list[int], int]] = [(tree, [], 0)]
        while pending:
            node, siblings, depth = pending.pop()
            siblings.append(len(texts))
            depths.append(depth)
            children.append([])
            if isinstance(node, Tree):
                texts.append(one_line(node.label))
                kinds.append(NODE)
                for child in node.children[::-1] or (None,):
                    pending.append((child, children[-1], depth + 1))
            else:
                texts.append("ε" if node is None else one_line(node))
                kinds.append(EMPTY if node is None else WORD)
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


def text_width(text: str) -> int:
    """In a terminal's columns."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def padded(text: str, width: int) -> str:
    return text + " " * (width - text_width(text))
