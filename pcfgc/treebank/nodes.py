"""Trees without their traces and function tags, as flat lists."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from pcfgc.trees.tree import Tree

ROOT = "ROOT"
"""The label that an unlabelled root gets."""

BARE = ""
"""The tag of a word that has siblings, and so no node of its own."""

_TRACE = "-NONE-"
_FUNCTION_TAGS = re.compile(r"(?<=[^-=])[-=].+")
_INDICES = re.compile(r"(?<=.)(?:[-=][0-9]+)+\Z")
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPED = re.compile("|".join(_BRACKETS))


class Nodes(NamedTuple):
    """Nodes are numbered children first. One without children is a tag over a word."""

    labels: list[str]
    words: list[str]
    children: list[tuple[int, ...]]
    roots: list[int]


def flatten(trees: Iterable[Tree], function_tags: bool = False) -> Nodes:
    """Drops traces and whatever then holds no word, which may be a whole tree."""
    nodes = Nodes([], [], [], [])
    labels, words, children, roots = nodes
    for tree in trees:
        found = roots
        opened: list[tuple[str, list[int]]] = []
        pending: list[Tree | str | None] = [tree]
        while pending:
            event, word, below = pending.pop(), "", ()
            if event is None:
                below, (label, found) = tuple(found), opened.pop()  # type: ignore[assignment]
                if not below:
                    continue
            elif isinstance(event, str):
                label, word = BARE, event
            elif event.label == _TRACE:
                continue
            elif len(event.children) == 1 and isinstance(event.children[0], str):
                label, word = event.label, event.children[0]
            else:
                opened.append((_phrase_label(event.label, function_tags), found))
                found = []
                pending.append(None)
                pending += event.children[::-1]
                continue
            found.append(len(labels))
            labels.append(label)
            words.append(word)
            children.append(below)
    return nodes


@lru_cache(4096)
def _phrase_label(label: str, function_tags: bool) -> str:
    if label.startswith("-"):
        return label
    return (_INDICES if function_tags else _FUNCTION_TAGS).sub("", label) or ROOT


def unescaped(word: str) -> str:
    """The word as running text spells it: `(` for `-LRB-`."""
    return _ESCAPED.sub(lambda found: _BRACKETS[found[0]], word) if "B-" in word else word
