"""Each recursive part of a hypergraph, cut off from what lies below it."""

from pcfgc.arrays import Ints, offsets_of
from pcfgc.hypergraph import Hypergraph, components


def own_recursion(graph: Hypergraph) -> tuple[Hypergraph, Ints]:
    """The same edges with only the tails that lead back to their head, and each node's component.

    A total in this graph takes every other tail to weigh 1, so it blames no node for another.
    """
    heads = graph.heads[graph.tail_edges]
    component, _ = components(graph.size, heads, graph.tails)
    inner = component[heads] == component[graph.tails]
    offsets = offsets_of(inner)[graph.offsets]
    return Hypergraph(graph.size, graph.heads, offsets, graph.tails[inner]), component
