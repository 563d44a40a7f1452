"""Where two trees of one sentence differ."""

from collections import Counter

from pcfgc.trees.tree import Tree

_Key = tuple[str, int, int]


def differing_nodes(tree: Tree, other: Tree) -> set[int]:
    """The nodes whose symbol and span `other` lacks, numbered as by `layout.Drawing`."""
    spare, differing = Counter(key for _, key in _nodes(other)), set()
    for number, key in _nodes(tree):
        spare[key] -= 1
        if spare[key] < 0:
            differing.add(number)
    return differing


def _nodes(tree: Tree) -> list[tuple[int, _Key]]:
    """Spans are in characters, since one tree may read as a phrase what another reads as words."""
    found: list[tuple[int, _Key]] = []
    opened: list[tuple[int, str, int]] = []
    count = position = 0
    for event in tree.events():
        if event is None:
            number, symbol, start = opened.pop()
            found.append((number, (symbol, start, position)))
        elif isinstance(event, str):
            position += len(event) - event.count(" ")
            count += 1
        else:
            opened.append((count, event.symbol, position))
            count += 1 if event.children else 2
    return found
