"""Trees without their traces, notes, features and function tags, as flat lists."""

import logging
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from pcfgc.trees.tree import Tree

ROOT = "ROOT"
"""The label that an unlabelled root gets."""

BARE = ""
"""The tag of a word that has siblings, and so no node of its own."""

_WORDLESS = "tree without words"
_TRACE = "-NONE-"
_NAMED_TRACE = re.compile(r"\*(?:pro|PRO|T|ICH|con|exp|EXP|arb|OP|RNR|0)\*(?:-[0-9]+)?")
# CorpusSearch's files (.psd) give a trace no tag of its own, and hold notes as nodes.
_PSD_TRACE = re.compile(r"\*(?:[^*]+\*)?(?:-[0-9]+)?|0")
_PSD_NOTES = {"ID", "CODE", "META", "METADATA", "COMMENT"}
_FUNCTION_TAGS = re.compile(r"(?<=[^-=])[-=].+")
_INDICES = re.compile(r"(?<=.)(?:[-=][0-9]+)+\Z")
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_BRACKETS |= {"\\/": "/", "\\*": "*"}
_ESCAPED = re.compile("|".join(map(re.escape, _BRACKETS)))


class Nodes(NamedTuple):
    """Nodes are numbered children first. One without children is a tag over a word."""

    labels: list[str]
    words: list[str]
    children: list[tuple[int, ...]]
    roots: list[int]


def _log_summary(nodes: Nodes, left_out: Counter[str]) -> None:
    trees = _counted(len(nodes.roots) + left_out[_WORDLESS], "tree")
    words = _counted(sum(map(bool, nodes.words)), "word")
    kinds = ", ".join(_counted(count, kind) for kind, count in left_out.items() if count)
    level = logging.WARNING if set(+left_out) - {"trace"} else logging.INFO
    message = f"read {trees} with {words}; left out {kinds or 'nothing'}"
    logging.getLogger("pcfgc").log(level, "%s", message)


def _counted(count: int, kind: str) -> str:
    return f"{count:,} " + (kind if count == 1 else re.sub(r"(?= with| of)|$", "s", kind, count=1))


def flatten(trees: Iterable[Tree], function_tags: bool = False, logs: bool = False) -> Nodes:
    """Drops traces and whatever then holds no word. It `logs` what it read and left out."""
    nodes = Nodes([], [], [], [])
    labels, words, children, roots = nodes
    left_out = Counter[str]()
    for tree in trees:
        found, count, is_psd = roots, len(roots), _is_psd(tree)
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
            elif event.label == _TRACE or (is_psd and event.label in _PSD_NOTES):
                left_out["trace" if event.label == _TRACE else f"{event.label} node"] += 1
                continue
            elif len(event.children) == 1 and isinstance(event.children[0], str):
                label, word = event.label, event.children[0]
                if "##" in label:
                    label = _without_features(label)
                    left_out["list of features"] += 1
            else:
                opened.append((_phrase_label(event.label, function_tags), found))
                if not event.children:
                    left_out["empty bracket"] += 1
                found = []
                pending.append(None)
                pending += event.children[::-1]
                continue
            if (is_psd or "*" in word) and _is_trace(label, word, is_psd):
                left_out["trace"] += 1
                continue
            found.append(len(labels))
            labels.append(label)
            words.append(word)
            children.append(below)
        left_out[_WORDLESS] += len(roots) == count
    if logs:
        _log_summary(nodes, left_out)
    return nodes


def _is_psd(tree: Tree) -> bool:
    """Elsewhere, ID and CODE may be ordinary labels."""
    last = tree.children[-1] if tree.children and not tree.label else None
    return isinstance(last, Tree) and last.label in _PSD_NOTES


def _is_trace(tag: str, word: str, is_psd: bool) -> bool:
    if is_psd and not tag.startswith(("NUM", "CD", "SYM", "PU")):
        return bool(_PSD_TRACE.fullmatch(word))
    return bool(_NAMED_TRACE.fullmatch(word))


def _without_features(label: str) -> str:
    """SPMRL's treebanks write `NC##lem=hibou|n=s##`."""
    return re.sub(r"(?<=.)##.*##", "", label)


@lru_cache(4096)
def _phrase_label(label: str, function_tags: bool) -> str:
    if (label := _without_features(label)).startswith("-"):
        return label
    return (_INDICES if function_tags else _FUNCTION_TAGS).sub("", label) or ROOT


def unescaped(word: str) -> str:
    """The word as running text spells it: `(` for `-LRB-`, and `1/2` for `1\\/2`."""
    return (
        _ESCAPED.sub(lambda found: _BRACKETS[found[0]], word)
        if "B-" in word or "\\" in word
        else word
    )
