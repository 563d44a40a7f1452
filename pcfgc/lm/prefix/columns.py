"""For the prefix parser's kernel: builds a column, once its token is known.

A column holds only what can start with that token. Chains of right children are cut short, as Leo
does, so lists take linear time whichever way they recurse.
"""

from pcfgc.kernels.agenda import put, take
from pcfgc.lm.prefix.semiring import ONE, ZERO, add, gather, is_unsafe, times
from pcfgc.lm.prefix.tables import (
    COLUMN,
    DEPTH,
    FRONT,
    NODES,
    SIDE,
    SYMBOL,
    Chart,
    Rows,
    Scratch,
    Tables,
    Tape,
)

FULL, OUT_OF_RANGE = -2, -3

_LONGEST_CHAIN = 32


def find_live(tables: Tables, work: Scratch, tape: Tape, position: int) -> int:
    count = done = 0
    for arc in range(tape.first[position], tape.first[position + 1]):
        count = _mark_parents(tables.words, tape.terminals[arc], work, count)
    while done < count:
        count = _mark_parents(tables.above, work.found[done], work, count)
        done += 1
    return count


def _mark_parents(parents: Rows, child: int, work: Scratch, count: int) -> int:
    for entry in range(parents.first[child], parents.first[child + 1]):
        parent = parents.targets[entry]
        work.found[count] = parent
        count += not work.live[parent]
        work.live[parent] = True
    return count


def _draft(
    tables: Tables, chart: Chart, work: Scratch, place: int, symbol: int, target: int, weight: float
) -> None:
    drafts = work.drafts
    drafts.first[place], work.heads[symbol] = work.heads[symbol], place
    drafts.targets[place], drafts.weights[place] = target, weight
    add(work, work.junction_sums, tables.entries[symbol], times(chart.forward[target], weight))


def wait(tables: Tables, chart: Chart, work: Scratch) -> int:
    """Draft an item for each rule whose left child has just ended and whose right child is live."""
    side, hooks, nodes = chart.sizes[SIDE], tables.hooks, chart.nodes
    if chart.sizes[NODES] == 1 and work.live[tables.start]:
        _draft(tables, chart, work, 1, tables.start, 0, ONE)
    index, drafted = 0, 1
    while index < chart.sizes[FRONT]:
        column, count = nodes[chart.front_nodes[side, index], COLUMN], 0
        while index < chart.sizes[FRONT] and chart.front_nodes[side, index] >= column:
            symbol = nodes[chart.front_nodes[side, index], SYMBOL]
            inside = chart.front_weights[side, index]
            for rule in range(hooks.first[symbol], hooks.first[symbol + 1]):
                weight = times(inside, hooks.weights[rule])
                count = gather(work, work.hook_sums, count, hooks.targets[rule], weight)
            index += 1
        if drafted + count > len(work.drafts.first):
            return FULL
        end = column
        while end < chart.sizes[NODES] and nodes[end, COLUMN] == column:
            work.slots[nodes[end, SYMBOL]] = end
            end += 1
        for place in range(count):
            hook = work.touched[place]
            symbol, target = tables.hook_symbols[hook], work.slots[tables.hook_parents[hook]]
            if work.live[symbol] & (target > 0):
                _draft(tables, chart, work, drafted, symbol, target, work.hook_sums[hook])
                drafted += 1
            work.hook_sums[hook] = ZERO
        for node in range(column, end):
            work.slots[nodes[node, SYMBOL]] = 0
    return drafted


def predict(tables: Tables, chart: Chart, work: Scratch) -> int:
    """Write the new column's nodes, parents of unit rules first. Returns where they end."""
    network, sums = tables.network, work.junction_sums
    while work.agenda.size[0]:
        junction = take(work.agenda)
        weight, symbol = sums[junction], tables.junction_symbols[junction]
        if is_unsafe(weight):
            return OUT_OF_RANGE
        if tables.exits[symbol] == junction:
            put(work.predicted, symbol)
        else:
            sums[junction] = ZERO
        for arc in range(network.first[junction], network.first[junction + 1]):
            if work.live[tables.junction_symbols[network.targets[arc]]]:
                add(work, sums, network.targets[arc], times(weight, network.weights[arc]))
    end: int = chart.sizes[NODES]
    while work.predicted.size[0]:
        if end + 1 >= len(chart.first):
            return FULL
        symbol = take(work.predicted)
        chart.nodes[end, SYMBOL], chart.nodes[end, COLUMN] = symbol, chart.sizes[NODES]
        chart.forward[end], sums[tables.exits[symbol]] = sums[tables.exits[symbol]], ZERO
        work.slots[symbol] = end
        end += 1
    return end


def _attach(chart: Chart, work: Scratch, count: int, target: int, weight: float) -> int:
    """Gather an item or, where its target would only pass the weight on, the target's items."""
    depth, low, high = chart.nodes[target, DEPTH], chart.first[target], chart.first[target + 1]
    if depth == 0 or (high > low + 1 and depth < _LONGEST_CHAIN):
        return gather(work, work.node_sums, count, target, weight)
    for item in range(low, high):
        onward = times(weight, chart.weights[item])
        count = gather(work, work.node_sums, count, chart.targets[item], onward)
    return count


def link(tables: Tables, chart: Chart, work: Scratch, end: int) -> int:
    """Give each new node its items: the drafts, and the unit rules of the column's nodes."""
    units, hooks, drafts = tables.units, tables.hooks, work.drafts
    for node in range(chart.sizes[NODES], end):
        symbol, count, size, depth = chart.nodes[node, SYMBOL], 0, chart.first[node], 0
        draft = work.heads[symbol]
        while draft:
            count = _attach(chart, work, count, drafts.targets[draft], drafts.weights[draft])
            draft = drafts.first[draft]
        for rule in range(units.first[symbol], units.first[symbol + 1]):
            parent = work.slots[units.targets[rule]]
            if parent:
                count = _attach(chart, work, count, parent, units.weights[rule])
        if size + count > len(chart.targets):
            return FULL
        for place in range(count):
            target = work.touched[place]
            if is_unsafe(work.node_sums[target]):
                return OUT_OF_RANGE
            chart.targets[size + place] = target
            chart.weights[size + place] = work.node_sums[target]
            work.node_sums[target] = ZERO
            depth = max(depth, chart.nodes[target, DEPTH])
        chart.first[node + 1], chart.nodes[node, DEPTH] = size + count, depth + 1
        for rule in range(hooks.first[symbol], hooks.first[symbol + 1]):
            if work.slots[tables.hook_parents[hooks.targets[rule]]]:
                chart.nodes[node, DEPTH] = 0
                break
    return end
