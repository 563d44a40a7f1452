"""The fewest tokens that a symbol derives, and that a sentence has around it.

Both are Knuth's generalisation of Dijkstra's algorithm (1977), for a grammar without useless rules.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from pcfgc.arrays import Floats, Ints, floats
from pcfgc.ir.grammar import Grammar

FAR = 10**9
"""Longer than any search goes."""


def shortest(grammar: Grammar) -> list[int]:
    lengths = np.where(grammar.is_terminal, 1, -_best(grammar)[0])
    return list(np.minimum(lengths, FAR).astype(int).tolist())


def shortest_string(grammar: Grammar, symbols: Iterable[int]) -> list[int]:
    """The terminals of a shortest string that these symbols derive."""
    chosen, terminals, pending = _best(grammar)[1], [], list(symbols)[::-1]
    while pending:
        if grammar.is_terminal[symbol := pending.pop()]:
            terminals.append(symbol)
        else:
            pending += grammar.rules[chosen[symbol]].rhs[::-1]
    return terminals


def _best(grammar: Grammar) -> tuple[Floats, Ints]:
    graph = grammar.analysis.graph
    return graph.best(floats(np.diff(graph.offsets) - grammar.arity))


def around(grammar: Grammar) -> dict[int, int]:
    least, steps = shortest(grammar), defaultdict[int, list[tuple[int, int]]](list)
    for _, lhs, rhs in grammar.rules:
        whole = sum(least[symbol] for symbol in rhs)
        steps[lhs] += [(whole - least[symbol], symbol) for symbol in rhs]
    return distances(grammar.start, steps)


def distances(source: int, steps: defaultdict[int, list[tuple[int, int]]]) -> dict[int, int]:
    """From one symbol to each that it leads to. A step is a cost and a symbol."""
    found: dict[int, int] = {}
    queue = [(0, source)]
    while queue:
        distance, symbol = heapq.heappop(queue)
        if symbol not in found:
            found[symbol] = distance
            for cost, target in steps[symbol]:
                if target not in found:
                    heapq.heappush(queue, (distance + cost, target))
    return found
