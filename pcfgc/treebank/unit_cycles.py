"""Keeps an induced grammar from giving every sentence infinitely many trees.

Markovization and smoothing join unit rules into cycles, such as `NP_unary -> NP_unary`, that no
tree of the treebank goes round.
"""

import math
from collections import defaultdict

import numpy as np

from pcfgc.arrays import floats, ints, offsets_of
from pcfgc.hypergraph import Hypergraph, components
from pcfgc.treebank.states import Names, Rules


def break_unit_cycles(phrases: Rules, names: Names) -> None:
    """Drops the rarest unit rules that close a cycle, but none from a symbol's best derivation."""
    states = list(phrases)
    numbers = {names[state]: number for number, state in enumerate(states)}
    units = [
        (parent, numbers[right], right)
        for parent, own in enumerate(phrases.values())
        for right in own
        if right in numbers
    ]
    component, _ = components(len(states), *(ints([unit[n] for unit in units]) for n in (0, 1)))
    cyclic = [unit for unit in units if component[unit[0]] == component[unit[1]]]
    if not cyclic:
        return
    best = _best_rules(phrases, numbers)
    cyclic.sort(key=lambda unit: (best[unit[0]] != unit[2], -phrases[states[unit[0]]][unit[2]]))
    below: dict[int, set[int]] = defaultdict(set)
    for parent, child, right in cyclic:
        if parent == child or parent in below[child]:
            del phrases[states[parent]][right]
            continue
        reached = {child} | below[child]
        below[parent] |= reached
        for descendants in below.values():
            if parent in descendants:
                descendants |= reached


def _best_rules(phrases: Rules, numbers: dict[str, int]) -> list[str]:
    """The right side that each symbol's best derivation starts with. These form no cycle."""
    heads, rights, logs = [], list[str](), []
    for parent, own in enumerate(phrases.values()):
        total = sum(own.values())
        heads += [parent] * len(own)
        rights += own
        logs += [math.log(count / total) for count in own.values()]
    tails = [[numbers[name] for name in right.split() if name in numbers] for right in rights]
    offsets = offsets_of(list(map(len, tails)))
    graph = Hypergraph(len(numbers), ints(heads), offsets, ints(np.concatenate(tails)))
    return [rights[rule] for rule in graph.best(floats(logs))[1].tolist()]
