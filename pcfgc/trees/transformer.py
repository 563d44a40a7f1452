"""Folds a tree into a value."""

from collections.abc import Iterator
from typing import Any

from pcfgc.trees.tree import Tree


class Transformer:
    """Subclass it, with a method for each name or label that should become something else.

    A method gets the list of the node's transformed children, words included, and returns the
    node's value. A `-` in a name or label is `_` in the method's.
    """

    def transform(self, tree: Tree) -> Any:
        """The value of a tree, from the leaves up. It does not recurse, so any depth is safe."""
        if not isinstance(tree, Tree):
            raise TypeError(f"transform takes a Tree, such as result.best.tree, not {tree!r:.60}")
        methods: dict[tuple[str | None, str], Any] = {}
        opened: list[tuple[Tree, Iterator[Tree | str], list[Any]]] = []
        node, rest, values = tree, iter(tree.children), list[Any]()
        while True:
            for child in rest:
                if isinstance(child, Tree):
                    opened.append((node, rest, values))
                    node, rest, values = child, iter(child.children), []
                    break
                values.append(child)
            else:
                if (key := (node.name, node.label)) not in methods:
                    methods[key] = self._method_for(key[0]) or self._method_for(key[1])
                value = (
                    method(values) if (method := methods[key]) else self.__default__(node, values)
                )
                if not opened:
                    return value
                node, rest, values = opened.pop()
                values.append(value)

    def __default__(self, node: Tree, children: list[Any]) -> Any:
        """The value of a node that has no method: the same node, over its transformed children."""
        return node.with_children(children)

    def _method_for(self, name: str | None) -> Any:
        name = (name or "").replace("-", "_")
        method = None if hasattr(Transformer, name) else getattr(self, name, None)
        return method if callable(method) else None
