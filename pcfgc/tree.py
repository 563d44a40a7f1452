"""Parse trees. Nothing here recurses, so a tree may be as deep as its sentence is long."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_SPACE = re.compile(r"\s")


class Constituent(NamedTuple):
    """A label over `tokens[start:end]`."""

    label: str
    start: int
    end: int


class Tree:
    """A label over subtrees and words. Trees share subtrees, so treat them as immutable.

    `symbol` is the grammar's own name for the node, such as `NP{sg}` under the label `NP`.
    """

    __slots__ = ("children", "label", "symbol")

    def __init__(
        self, label: str, children: "tuple[Tree | str, ...]" = (), symbol: str = ""
    ) -> None:
        self.label = label
        self.children = children
        self.symbol = symbol or label

    def events(self) -> "Iterator[Tree | str | None]":
        """From left to right: each node as it opens, each word, and None as a node closes."""
        pending: list[Tree | str | None] = [self]
        while pending:
            yield (event := pending.pop())
            if isinstance(event, Tree):
                pending.append(None)
                pending += event.children[::-1]

    @classmethod
    def from_events(cls, events: "list[tuple[str, str] | str | None]") -> "Tree":
        """The inverse of `events`, with (label, symbol) for a node as it opens."""
        opened: list[tuple[tuple[str, str], list[Tree | str]]] = [(("", ""), [])]
        for event in events:
            if isinstance(event, tuple):
                opened.append((event, []))
            elif event is None:
                (label, symbol), children = opened.pop()
                opened[-1][1].append(cls(label, tuple(children), symbol))
            else:
                opened[-1][1].append(event)
        (tree,) = opened[0][1]
        assert isinstance(tree, Tree)
        return tree

    def leaves(self) -> list[str]:
        return [event for event in self.events() if isinstance(event, str)]

    def subtrees(self) -> "Iterator[Tree]":
        """This tree and all below it, parents first."""
        return (event for event in self.events() if isinstance(event, Tree))

    def constituents(self) -> list[Constituent]:
        """Every node's label and span, in leaves; children first."""
        found, opened, position = [], [], 0
        for event in self.events():
            if isinstance(event, Tree):
                opened.append((event.label, position))
            elif event is None:
                found.append(Constituent(*opened.pop(), position))
            else:
                position += 1
        return found

    def with_symbols(self) -> "Tree":
        """The same tree, labelled with symbols' full names."""
        return Tree.from_events(
            [(e.symbol, e.symbol) if isinstance(e, Tree) else e for e in self.events()]
        )

    def __str__(self) -> str:
        """The bracket form, on one line."""
        pieces = []
        for event in self.events():
            if event is None:
                pieces.append(")")
            elif isinstance(event, str):
                pieces.append(" " + _escape(event))
            else:
                pieces.append(" (" + _escape(event.label))
        return "".join(pieces)[1:]

    def __repr__(self) -> str:
        return f"<Tree {self}>"

    def _shape(self) -> tuple[Any, ...]:
        return tuple((e.label,) if isinstance(e, Tree) else e for e in self.events())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self._shape() == other._shape()

    def __hash__(self) -> int:
        return hash(self._shape())

    def __reduce__(self) -> tuple[Any, ...]:
        events = [(e.label, e.symbol) if isinstance(e, Tree) else e for e in self.events()]
        return Tree.from_events, (events,)


def _escape(text: str) -> str:
    if text.isalnum():
        return text
    text = text.replace("(", "-LRB-").replace(")", "-RRB-")
    return text if text.isprintable() else _SPACE.sub(" ", text)
