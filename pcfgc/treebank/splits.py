"""Splits labels by what their nodes hold, where that tells much about where the nodes stand.

A tag may split by its word (`IN_of`), and a phrase by its first or its last child (`VP_TO`) and by
having one phrase as its only child (`S_unary`). The data decides; nothing here knows a language.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from pcfgc.treebank.nodes import BARE, Nodes

_FEWEST = 20
_GROWTH = 0.42  # a split must gain the number of nodes to this power
_PRIOR = 20.0  # how many nodes the label's own habits are worth

_Place = int
_Gains = dict[tuple[str, str], float]


def find_marks(nodes: Nodes, unary: bool = True) -> list[str]:
    """For each node, what it adds to its label: mostly nothing, and nothing for a root."""
    places, marks, roots = _places(nodes), [""] * len(nodes.labels), set(nodes.roots)
    tags = [node for node, word in enumerate(nodes.words) if word and nodes.labels[node] != BARE]
    phrases = [node for node, word in enumerate(nodes.words) if not word and node not in roots]
    for node, mark in (*_by_word(nodes, tags, places), *_by_edge(nodes, phrases, places)):
        marks[node] = mark
    for node in _unary(nodes, phrases) if unary else ():
        marks[node] += "_unary" if marks[node] else "unary"
    return marks


def _by_word(nodes: Nodes, tags: list[int], places: list[_Place]) -> Iterator[tuple[int, str]]:
    keys = [(nodes.labels[node], nodes.words[node].lower()) for node in tags]
    gains = _gains(keys, [places[node] for node in tags])
    return ((node, key[1]) for node, key in zip(tags, keys, strict=True) if key in gains)


def _by_edge(nodes: Nodes, phrases: list[int], places: list[_Place]) -> Iterator[tuple[int, str]]:
    """Each label splits by its first child or by its last, whichever gains more."""
    labels, children = nodes.labels, nodes.children
    sides = [[(labels[n], labels[children[n][side]]) for n in phrases] for side in (0, -1)]
    gains = [_gains(keys, [places[node] for node in phrases]) for keys in sides]
    lead: dict[str, float] = defaultdict(float)
    for sign, own in zip((-1, 1), gains, strict=True):
        for (label, _), gain in own.items():
            lead[label] += sign * gain
    for index, node in enumerate(phrases):
        side = lead[labels[node]] > 0
        if sides[side][index] in gains[side]:
            yield node, sides[side][index][1]


def _unary(nodes: Nodes, phrases: list[int]) -> list[int]:
    labels, words, children, _ = nodes
    found = [n for n in phrases if len(children[n]) == 1 and not words[children[n][0]]]
    counts = Counter(labels[node] for node in found)
    return [node for node in found if counts[labels[node]] >= _FEWEST]


def _places(nodes: Nodes) -> list[_Place]:
    """A number for each node's parent, siblings on either side, and grandparent, taken together."""
    labels, numbers = nodes.labels, defaultdict[object, int](itertools.count(1).__next__)
    places, parents = [0] * len(labels), [""] * len(labels)
    for node in range(len(labels) - 1, -1, -1):
        if below := nodes.children[node]:
            label, above, row = labels[node], parents[node], ["", *[labels[n] for n in below], ""]
            for index, child in enumerate(below):
                places[child] = numbers[label, row[index], row[index + 2], above]
                parents[child] = label
    return places


def _gains(keys: list[tuple[str, str]], places: list[_Place]) -> _Gains:
    """The (label, value) pairs that predict a node's place much better than the label alone.

    The gain is a log-likelihood ratio in which each node is predicted from all the others, so that
    a rare value gains nothing by chance.
    """
    labels = [label for label, _ in keys]
    by_key, by_label = Counter(keys), Counter(labels)
    counts = Counter(zip(keys, places, strict=True))
    by_place = Counter(zip(labels, places, strict=True))
    gains: _Gains = defaultdict(float)
    for (key, place), count in counts.items():
        if (size := by_key[key]) >= _FEWEST:
            usual = (by_place[key[0], place] - 0.5) / by_label[key[0]]
            own = (count - 1 + _PRIOR * usual) / (size - 1 + _PRIOR)
            gains[key] += count * math.log(own / usual)
    least = max(len(keys) ** _GROWTH, _FEWEST)
    return {key: gain for key, gain in gains.items() if gain >= least}
