"""Horn propagation (Dowling and Gallier, 1984) and Tarjan's components (1972), in linear time."""

from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Bools, Ints, distinct, group_by, offsets_of
from pcfgc.kernels import Buffer, Kernel

_FEW_ARCS = 20


def _propagate(
    heads: Buffer, first_use: Buffer, uses: Buffer, missing: Buffer, found: Buffer, queue: Buffer
) -> None:
    """`queue` starts with the nodes already found and ends at its first -1."""
    size = done = 0
    while queue[size] >= 0:
        size += 1
    while done < size:
        node = queue[done]
        done += 1
        for use in range(first_use[node], first_use[node + 1]):
            edge = uses[use]
            missing[edge] -= 1
            if missing[edge] == 0 and not found[heads[edge]]:
                found[heads[edge]] = True
                queue[size] = heads[edge]
                size += 1


_PROPAGATE = Kernel(_propagate)


def derivable(given: Bools, heads: Ints, tail_edges: Ints, tails: Ints) -> Bools:
    """The given nodes, and the head of every edge whose tails are all derivable."""
    missing = np.bincount(tail_edges, minlength=len(heads))
    found = given.copy()
    found[heads[missing == 0]] = True
    while True:  # rounds in bulk, while they settle much
        pending = ~found[tails] & ~found[heads[tail_edges]]
        tail_edges, tails = tail_edges[pending], tails[pending]
        missing = np.bincount(tail_edges, minlength=len(heads))
        fresh = distinct(heads[(missing == 0) & ~found[heads]])
        found[fresh] = True
        if not len(fresh):
            return found
        if len(fresh) * 64 < len(heads) + len(tails):
            break
    first_use, order = group_by(tails, len(found))
    queue = np.full(len(found) + 1, -1)
    queue[: len(fresh)] = fresh
    _PROPAGATE(len(order), heads, first_use, tail_edges[order], missing, found, queue)
    return found


def reachable(given: Bools, sources: Ints, targets: Ints) -> Bools:
    """The given nodes and all that arcs lead to from them."""
    leads_on = np.zeros(len(given), bool)
    leads_on[sources] = True
    inner = leads_on[targets]
    arcs = distinct(sources[inner] * len(given) + targets[inner])
    found = derivable(given, arcs % len(given), np.arange(len(arcs)), arcs // len(given))
    found[targets[found[sources]]] = True
    return found


class _Search(NamedTuple):
    """By node, but for the two stacks."""

    component: Buffer  # -1 while the node is open
    level: Buffer
    visit: Buffer
    low_link: Buffer
    next_arc: Buffer
    path: Buffer
    open_nodes: Buffer


def _tarjan(first: Buffer, targets: Buffer, roots: Buffer, search: _Search) -> None:
    component, level, visit, low_link, next_arc, path, open_nodes = search
    visits = opened = 0
    for root in roots:
        if visit[root]:
            continue
        path[0], depth = root, 0
        while depth >= 0:
            node = path[depth]
            if visit[node] == 0:
                visits += 1
                component[node], visit[node], low_link[node] = -1, visits, visits
                next_arc[node], open_nodes[opened] = first[node], node
                opened += 1
            if next_arc[node] < first[node + 1]:
                target = targets[next_arc[node]]
                if visit[target] == 0 and first[target] < first[target + 1]:
                    depth += 1
                    path[depth] = target
                    continue
                next_arc[node] += 1
                if component[target] < 0:
                    low_link[node] = min(low_link[node], low_link[target])
                else:
                    level[node] = max(level[node], level[target] + 1)
                continue
            depth -= 1
            if low_link[node] == visit[node]:
                closed, top = opened, 0
                while opened == closed or open_nodes[opened] != node:
                    opened -= 1
                    top = max(top, level[open_nodes[opened]])
                for place in range(opened, closed):
                    component[open_nodes[place]], level[open_nodes[place]] = node, top


_TARJAN = Kernel(_tarjan)


def components(size: int, sources: Ints, targets: Ints) -> tuple[Ints, Ints]:
    """Each node's strongly connected component, named by one of its members, and its level.

    An arc that leaves a component goes to a lower level.
    """
    arcs = distinct(sources * size + targets)
    search = _Search(np.arange(size), *(np.zeros(size, np.int64) for _ in range(6)))
    sources, targets = _peel(*np.divmod(arcs, max(size, 1)), search.level)
    first = offsets_of(np.bincount(sources, minlength=size))
    roots = np.flatnonzero(np.diff(first))
    _TARJAN(3 * len(targets) + 6 * len(roots), first, targets, roots, search)
    return search.component, search.level


def _peel(sources: Ints, targets: Ints, levels: Ints) -> tuple[Ints, Ints]:
    """Settle arcs to nodes that lead nowhere, in bulk, while that pays. Returns the rest."""
    while len(targets) > _FEW_ARCS:
        leads_on = np.zeros(len(levels), bool)
        leads_on[sources] = True
        last = ~leads_on[targets]
        if np.count_nonzero(last) * 16 < len(targets) + len(levels) / 16:
            break
        np.maximum.at(levels, sources[last], levels[targets[last]] + 1)
        sources, targets = sources[~last], targets[~last]
    return sources, targets
