"""The heaviest set of spans of which no two cross."""

import heapq
from collections import defaultdict
from collections.abc import Mapping

Span = tuple[int, int]
_Chain = tuple[Span, "_Chain"] | None
_Best = tuple[float, _Chain]


def heaviest_nested(gains: Mapping[Span, float]) -> list[Span]:
    """Spans are (start, end), with positive gains. Only those that cross cost more than a sort."""
    return [
        span
        for group in _crossing_groups(sorted(gains, key=lambda span: (span[0], -span[1])))
        for span in (_choose(group, gains) if len(group) > 1 else group)
    ]


def _crossing_groups(spans: list[Span]) -> list[list[Span]]:
    """Groups such that no span crosses one of another group. Outer spans must come first."""
    done: list[list[Span]] = []
    # A group's members, and a heap of the ends still ahead. Each lies inside the one before it.
    opened: list[tuple[list[Span], list[int]]] = []
    for start, end in spans:
        while opened and opened[-1][1][0] <= start:
            heapq.heappop(opened[-1][1])
            if not opened[-1][1]:
                done.append(opened.pop()[0])
        members, ends = [(start, end)], [end]
        while opened and opened[-1][1][0] < end:
            others, their_ends = opened.pop()
            if len(others) > len(members):
                members, ends, others, their_ends = others, their_ends, members, ends
            members += others
            for other in their_ends:
                heapq.heappush(ends, other)
        opened.append((members, ends))
    return done + [members for members, _ in opened]


def _choose(spans: list[Span], gains: Mapping[Span, float]) -> list[Span]:
    """From each start, last first, one sweep finds the best row of spans up to each later place."""
    places = sorted({place for span in spans for place in span})
    starts: dict[int, list[int]] = defaultdict(list)
    reach: dict[int, int] = {}
    for start, end in sorted(spans):
        starts[end].append(start)
        reach[start] = end
    reach[places[0]] = places[-1]
    inside: dict[Span, _Best] = {}
    for first in range(len(places) - 2, -1, -1):
        origin = places[first]
        best: _Best = (0.0, None)
        upto = {origin: best}
        for index in range(first + 1, len(places)):
            if (end := places[index]) > reach.get(origin, origin):
                break
            for start in reversed(starts[end]):
                if start < origin:
                    break
                span = (start, end)
                if start == origin:
                    inside[span] = best
                gain = upto[start][0] + gains[span] + inside[span][0]
                if gain > best[0]:
                    best = (gain, (span, upto[start][1]))
            upto[end] = best
    chosen, pending = [], [best[1]]
    while pending:
        if chain := pending.pop():
            chosen.append(chain[0])
            pending += [chain[1], inside[chain[0]][1]]
    return chosen
