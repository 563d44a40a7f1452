"""Parse trees. Nothing here recurses, so a tree may be as deep as its sentence is long."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, overload

from pcfgc.support.diagnostics import PcfgcError
from pcfgc.trees.places import START, Extent, Facts, Layout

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

    `tree[0]` is the first child, and `case Tree("E", [left, "+", right])` takes a node apart. The
    nodes of a parse or a sample know their positions. In other trees, those are None.
    """

    __slots__ = ("_layout", "_number", "children", "label")
    __match_args__ = ("label", "children")

    def __init__(
        self,
        label: str,
        children: "tuple[Tree | str, ...]" = (),
        symbol: str = "",
        name: str | None = None,
    ) -> None:
        self.label = label
        self.children = children
        self._layout: Layout | Facts | None = (
            Facts(symbol or label, name) if symbol or name else None
        )
        self._number = 0

    @property
    def symbol(self) -> str:
        """The grammar's own name for the node, such as `NP{sg}` under the label `NP`."""
        return self._layout.kind(self._number)[0] if self._layout else self.label

    @property
    def name(self) -> str | None:
        """The `@name` of the alternative that made the node."""
        return self._layout.kind(self._number)[1] if self._layout else None

    @property
    def start(self) -> int | None:
        """The number of its first token, from 0."""
        return extent.start if (extent := self.extent()) else None

    @property
    def end(self) -> int | None:
        """The number of the token after its last."""
        return extent.end if (extent := self.extent()) else None

    @property
    def span(self) -> tuple[int, int] | None:
        """Where it starts and ends in the sentence, in characters."""
        return (extent.low, extent.high) if (extent := self.extent()) else None

    @property
    def text(self) -> str:
        """Its part of the sentence, as typed. Without positions, its words joined by spaces."""
        extent = self.extent()
        return extent.text[extent.low : extent.high] if extent else " ".join(self.leaves())

    def extent(self) -> Extent | None:
        """All its positions at once, with the whole sentence."""
        return self._layout.extent(self._number) if self._layout else None

    def _facts(self) -> Facts | None:
        if not (layout := self._layout):
            return None
        number = self._number
        return Facts(*layout.kind(number), layout.extent(number), layout.leaf_extents(number))

    @overload
    def __getitem__(self, index: int) -> "Tree | str": ...
    @overload
    def __getitem__(self, index: slice) -> "tuple[Tree | str, ...]": ...
    def __getitem__(self, index: int | slice) -> Any:
        return self.children[index]

    def __iter__(self) -> "Iterator[Tree | str]":
        return iter(self.children)

    def __len__(self) -> int:
        return len(self.children)

    def __bool__(self) -> bool:
        """True, even without children."""
        return True

    def find(self, label: str) -> "Tree | None":
        """The first node with this label or name, parents first and from left to right."""
        return next(self._find(label), None)

    def find_all(self, label: str) -> "list[Tree]":
        """Every node with this label or name, in that order. It may be this node itself."""
        return list(self._find(label))

    def _find(self, label: str) -> "Iterator[Tree]":
        return (node for node in self.subtrees() if node.label == label or node.name == label)

    def with_children(self, children: Iterable[Any]) -> "Tree":
        """The same node, with its name and positions, over other children."""
        node = Tree(self.label, tuple(children))
        node._layout, node._number = self._layout, self._number
        return node

    def located(self, leaves: Iterable[Extent]) -> "Tree":
        """A copy whose nodes have positions, given those of its leaves from left to right."""
        extents, point = iter(leaves), START
        # Of each open node: itself, its children, the extents of its words, and of all with words.
        opened: list[tuple[Tree, list[Any], list[Extent], list[Extent]]] = [(self, [], [], [])]
        for event in self.events():
            if isinstance(event, Tree):
                opened.append((event, [], [], []))
                continue
            child: Tree | str
            if event is None:
                old, children, words, parts = opened.pop()
                extent = parts[0].through(parts[-1]) if parts else point
                child = old.with_children(children)
                child._layout = Facts(old.symbol, old.name, extent, words)
                opened[-1][3].extend([extent] if parts else [])
            else:
                child, point = event, (extent := next(extents)).after()
                opened[-1][2].append(extent)
                opened[-1][3].append(extent)
            opened[-1][1].append(child)
        return opened[0][1][0]  # type: ignore[no-any-return]

    def renamed(self, name_of: "Callable[[Tree], str | None]") -> "Tree":
        """A copy in which each node has the name that the function gives for it."""

        def opening(node: Tree) -> tuple[str, Facts]:
            facts = node._facts() or Facts(node.label, None)
            return node.label, facts._replace(name=name_of(node))

        return Tree.from_events([opening(e) if isinstance(e, Tree) else e for e in self.events()])

    def leaf_extents(self) -> list[Extent | None]:
        """The position of each of its own words, leaving out those of its subtrees."""
        known = self._layout.leaf_extents(self._number) if self._layout else ()
        return list(known) or [None for child in self.children if isinstance(child, str)]

    def events(self) -> "Iterator[Tree | str | None]":
        """From left to right: each node as it opens, each word, and None as a node closes."""
        pending: list[Tree | str | None] = [self]
        while pending:
            yield (event := pending.pop())
            if isinstance(event, Tree):
                pending.append(None)
                pending += event.children[::-1]

    @classmethod
    def from_events(cls, events: "list[tuple[str, Any] | str | None]") -> "Tree":
        """The inverse of `events`, with (label, symbol) for a node as it opens."""
        opened: list[tuple[tuple[str, Any], list[Tree | str]]] = [(("", ""), [])]
        for event in events:
            if isinstance(event, tuple):
                opened.append((event, []))
            elif event is None:
                (label, facts), children = opened.pop()
                opened[-1][1].append(node := cls(label, tuple(children)))
                if facts and facts != label:
                    node._layout = facts if isinstance(facts, Facts) else Facts(facts, None)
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
            [(e.symbol, e._facts()) if isinstance(e, Tree) else e for e in self.events()]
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
                if type(child) is not Tree and not isinstance(child, Tree):
                    pieces.append(f" {child}")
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
        events = [(e.label, e._facts()) if isinstance(e, Tree) else e for e in self.events()]
        return Tree.from_events, (events,)


def _escaped(event: Tree | str | None) -> str:
    if event is None:
        return ")"
    return " (" + _escape(event.label) if isinstance(event, Tree) else " " + _escape(str(event))


def _escape(text: str) -> str:
    if text.isalnum():
        return text
    text = text.replace("(", "-LRB-").replace(")", "-RRB-")
    return text if text.isprintable() else _SPACE.sub(" ", text)
