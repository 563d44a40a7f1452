"""From head rules to the head word of each node, and to dependencies between words."""

from typing import NamedTuple

from pcfgc import Tree
from pcfgc_models.heads.rules import HeadRules


class HeadedTree(Tree):
    """A node that knows its head. An empty node has none, and these are then None."""

    __slots__ = ("head", "head_child", "head_leaf")

    head: str | None
    """The head word."""
    head_leaf: int | None
    """That word's place among the leaves of the whole tree."""
    head_child: int | None
    """The place, among this node's children, of the one that holds it."""


class Dependency(NamedTuple):
    """A leaf, and what it depends on."""

    word: str
    tag: str | None
    """The label right over the word, if it has no siblings there."""
    governor: int | None
    """The place among the leaves of the word that this depends on; None for the root."""
    phrase: str | None
    """The label of the highest node that the word heads."""


def with_heads(tree: Tree, rules: HeadRules | None = None) -> HeadedTree:
    """A copy of the tree whose nodes know their heads, by Penn's rules unless others are given."""
    return _analyse(tree, rules or HeadRules.load())[0]


def dependencies(tree: Tree, rules: HeadRules | None = None) -> list[Dependency]:
    """One for each leaf: the head word of every other child depends on that of the head child."""
    return _analyse(tree, rules or HeadRules.load())[1]


def _analyse(tree: Tree, rules: HeadRules) -> tuple[HeadedTree, list[Dependency]]:
    found: list[Dependency] = []
    opened: list[tuple[Tree, list[tuple[HeadedTree | str, int | None]]]] = [(tree, [])]
    for event in tree.events():
        if isinstance(event, Tree):
            opened.append((event, []))
        elif event is not None:
            opened[-1][1].append((event, len(found)))
            found.append(Dependency(event, None, None, None))
        else:
            source, children = opened.pop()
            node = _headed(source, children, rules, found)
            opened[-1][1].append((node, node.head_leaf))
    root = opened[0][1][0][0]
    assert isinstance(root, HeadedTree)
    return root, found


def _headed(
    source: Tree,
    children: list[tuple[HeadedTree | str, int | None]],
    rules: HeadRules,
    found: list[Dependency],
) -> HeadedTree:
    """The node over these children and their head leaves, whose dependencies it records."""
    node = HeadedTree.__new__(HeadedTree)
    for name in Tree.__slots__:
        if hasattr(source, name):
            setattr(node, name, getattr(source, name))
    node.children = tuple(child for child, _ in children)
    node.head = node.head_leaf = node.head_child = None
    solid = [(at, child, leaf) for at, (child, leaf) in enumerate(children) if leaf is not None]
    if solid:
        # A rule may name a word that stands among phrases, as "+" does in `E -> E "+" E`.
        labels = [child if isinstance(child, str) else child.label for _, child, _ in solid]
        node.head_child, child, head = solid[rules.head(node.label, labels)]
        for _, _, leaf in solid:
            if leaf != head:
                found[leaf] = found[leaf]._replace(governor=head)
        tag = node.label if isinstance(child, str) and len(solid) == 1 else found[head].tag
        found[head] = found[head]._replace(tag=tag, phrase=node.label)
        node.head, node.head_leaf = found[head].word, head
    return node
