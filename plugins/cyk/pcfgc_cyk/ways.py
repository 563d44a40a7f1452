"""Lists the ways to build an item, from a chart of best scores. No back-pointer is stored."""

import math
from typing import NamedTuple

from pcfgc.forest.unfold import Unfolder, put_way
from pcfgc.kernels import Buffer, apart
from pcfgc.kernels.simd import SINGLES, rounded
from pcfgc.plugin import LEAF
from pcfgc_cyk.layout import Arcs, Columns, Numbers, Tables, place_of


class Downward(NamedTuple):
    """The tables again, indexed from the parent."""

    mirrored: bool
    unit_first: Buffer  # by parent
    unit_rule: Buffer
    hook_first: Buffer  # by parent, in order of right child
    hook_entry: Buffer
    pair_first: Buffer  # by hook, as an entry
    pair_rule: Buffer
    ids: Numbers  # each rule's number in the grammar


class Filled(NamedTuple):
    tables: Tables
    down: Downward
    weights: Numbers
    arcs: Arcs
    columns: Columns


def score_of(chart: Filled, entry: int, start: int, end: int) -> float:
    place = place_of(chart.tables, chart.columns, entry, start, end)
    return chart.columns.vectors[place] if place >= 0 else -math.inf


@apart
def list_ways(
    chart: Filled, symbol: int, start: int, end: int, margin: float, ways: Buffer, scores: Buffer
) -> int:
    tables, down, weights, arcs, _ = chart
    # After pruning, a way may beat the item's score, which is what its parents were given.
    ceiling = score_of(chart, symbol, start, end)
    floor, count = max(ceiling - margin, -1e308), 0
    for arc in range(arcs.first[start], arcs.first[start + 1]):
        if arcs.width[arc] == end - start:
            terminal = arcs.terminal[arc]
            for rule in range(tables.word_first[terminal], tables.word_first[terminal + 1]):
                if tables.word_parent[rule] == symbol:
                    score = rounded(arcs.weight[arc] + weights.word[rule])
                    way = (down.ids.word[rule], LEAF + arcs.ids[arc], 0, 0, -1, 0, 0)
                    count = put_way(ways, scores, count, score, way)
    for index in range(down.unit_first[symbol], down.unit_first[symbol + 1]):
        rule = down.unit_rule[index]
        child = tables.unit_child[rule]
        score = rounded(score_of(chart, child, start, end) + weights.unit[rule])
        if floor <= score <= ceiling:
            count = put_way(
                ways, scores, count, score, (down.ids.unit[rule], child, start, end, -1, 0, 0)
            )
    for split in range(start + 1, end):
        if margin == 0 and count and scores[0] >= ceiling:
            break
        for index in range(down.hook_first[symbol], down.hook_first[symbol + 1]):
            hook = down.hook_entry[index]
            right, hung = tables.awaited[hook], score_of(chart, hook, start, split)
            rest = score_of(chart, right, split, end) if hung > -math.inf else hung
            if rounded(hung + rest) >= floor:
                for at in range(down.pair_first[hook], down.pair_first[hook + 1]):
                    rule = down.pair_rule[at]
                    left = tables.pair_left[rule]
                    score = rounded(score_of(chart, left, start, split) + weights.pair[rule])
                    score = rounded(score + rest)
                    if floor <= score <= ceiling:
                        way = (down.ids.pair[rule], left, start, split, right, split, end)
                        if down.mirrored:
                            way = (way[0], right, split, end, left, start, split)
                        count = put_way(ways, scores, count, score, way)
    return count


UNFOLD = Unfolder(list_ways)
UNFOLD_SINGLES = Unfolder(list_ways, **SINGLES)
