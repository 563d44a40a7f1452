"""A tree as nested JSON, of any depth."""

from collections.abc import Callable, Iterator
from typing import Any

from pcfgc.trees.places import Extent
from pcfgc.trees.tree import Tree


def nested(tree: Tree) -> dict[str, Any]:
    opened: list[list[dict[str, Any]]] = [[]]
    for fields in _events(tree):
        if fields is None:
            opened.pop()
        else:
            opened[-1].append(fields)
            if "children" in fields:
                opened.append(fields["children"])
    return opened[0][0]


def nested_json(tree: Tree, encode: Callable[[object], str]) -> str:
    """What `encode(nested(tree))` would give, if JSON encoders did not recurse."""
    pieces, comma = [], ""
    for fields in _events(tree):
        opens = fields is not None and "children" in fields
        text = "]}" if fields is None else comma + encode(fields)
        pieces.append(text[:-2] if opens else text)
        comma = "" if opens else ", "
    return "".join(pieces)


def _events(tree: Tree) -> Iterator[dict[str, Any] | None]:
    words: list[Iterator[Extent | None]] = []
    for event in tree.events():
        if event is None:
            words.pop()
            yield None
        elif isinstance(event, Tree):
            words.append(iter(event.leaf_extents()))
            yield {
                "label": event.label,
                "name": event.name,
                **_place(event.extent()),
                "children": [],
            }
        else:
            yield {"text": str(event), **_place(next(words[-1], None))}


def _place(extent: Extent | None) -> dict[str, Any]:
    if extent is None:
        return {"start": None, "end": None, "span": None}
    return {"start": extent.start, "end": extent.end, "span": [extent.low, extent.high]}
