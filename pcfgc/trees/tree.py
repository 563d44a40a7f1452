"""Parse trees. Nothing here recurses, so a tree may be as deep as its sentence is long."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pcfgc.support.diagnostics import PcfgcError

_SPACE = re.compile(r"\s")


class Constituent(NamedTuple):
    """A label over `tokens[start:end]`."""

    label: str
    start: int
    end: int


class Phrase(str):
    """A leaf that covers several tokens."""

    width: int

    @classmethod
    def of(cls, text: str, width: int) -> str:
        if width == 1:
            return str(text)
        phrase = cls(text)
        phrase.width = width
        return phrase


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
        """The words, from left to right."""
        return [event for event in self.events() if isinstance(event, str)]

    def subtrees(self) -> "Iterator[Tree]":
        """This tree and all below it, parents first."""
        return (event for event in self.events() if isinstance(event, Tree))

    def constituents(self) -> list[Constituent]:
        """Every node's label and span, in tokens; children first."""
        found, opened, position = [], [], 0
        for event in self.events():
            if isinstance(event, Tree):
                opened.append((event.label, position))
            elif event is None:
                found.append(Constituent(*opened.pop(), position))
            else:
                position += event.width if isinstance(event, Phrase) else 1
        return found

    def with_symbols(self) -> "Tree":
        """The same tree, labelled with symbols' full names."""
        return Tree.from_events(
            [(e.symbol, e.symbol) if isinstance(e, Tree) else e for e in self.events()]
        )

    def to_nltk(self) -> Any:
        """As an `nltk.Tree`."""
        try:
            import nltk
        except ImportError:
            raise PcfgcError("this needs NLTK: pip install nltk") from None

        opened: list[Any] = [[]]
        for event in self.events():
            if event is None:
                opened.pop()
            elif isinstance(event, str):
                opened[-1].append(event)
            else:
                opened[-1].append(node := nltk.Tree(event.label, []))
                opened.append(node)
        return opened[0][0]

    @classmethod
    def from_nltk(cls, tree: Any) -> "Tree":
        """From an `nltk.Tree`. Labels and leaves become strings."""
        events: list[tuple[str, str] | str | None] = []
        pending = [tree]
        while pending:
            if isinstance(node := pending.pop(), list):
                events.append((str(node.label()), ""))  # type: ignore[attr-defined]
                pending += [None, *reversed(node)]
            else:
                events.append(None if node is None else str(node))
        return cls.from_events(events)

    def __str__(self) -> str:
        """The bracket form, on one line."""
        pieces, opened, nodes = [], [], 0
        rest: Iterator[Any] = iter((self,))
        while True:
            for child in rest:
                if type(child) is not Tree and isinstance(child, str):
                    pieces.append(" " + child)
                    continue
                nodes, below = nodes + 1, child.children
                if len(below) == 1 and type(below[0]) is str:
                    pieces.append(f" ({child.label} {below[0]})")
                else:
                    pieces.append(" (" + child.label)
                    opened.append(rest)
                    rest = iter(below)
                    break
            else:
                if not opened:
                    break
                pieces.append(")")
                rest = opened.pop()
        text = "".join(pieces)[1:]
        # One look at the whole is cheaper than one at each word, and few trees need escapes.
        if not (text.count("(") == text.count(")") == nodes and text.isprintable()):
            text = "".join(map(_escaped, self.events()))[1:]
        return text.replace("\\)", "\\ )")  # NLTK would take that bracket for an escaped one

    def _repr_svg_(self) -> str | None:
        from pcfgc.render.notebook import tree_picture

        return tree_picture(self)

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


def _escaped(event: Tree | str | None) -> str:
    if event is None:
        return ")"
    return " " + _escape(event) if isinstance(event, str) else " (" + _escape(event.label)


def _escape(text: str) -> str:
    if text.isalnum():
        return text
    text = text.replace("(", "-LRB-").replace(")", "-RRB-")
    return text if text.isprintable() else _SPACE.sub(" ", text)
