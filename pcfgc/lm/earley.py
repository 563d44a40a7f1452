"""The prefix parser's kernel: Stolcke's forward weights on Earley's chart, a column a token.

A column is built once its token is known, and holds only what can start with that token. Chains of
right children are cut short, as Leo does, so lists take linear time whichever way they recurse.

Weights are divided by each token's chance as they go. `PLAIN` runs on ordinary numbers, and stops
before one could underflow; `IN_LOGS` is the same source on logarithms.
"""

import math

from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.lanes import log_add
from pcfgc.lm.agenda import put, take
from pcfgc.lm.tables import COLUMN, DEPTH, FRONT, NODES, SIDE, SYMBOL, Chart, Rows, Scratch, Tables

PAUSED, IMPOSSIBLE, FULL, OUT_OF_RANGE = 0, -1, -2, -3
RANGE = 1e100
"""Plain weights stay within this factor of 1, so that any three can be multiplied."""

_LONGEST_CHAIN = 32

LOGS, ZERO, ONE = False, 0.0, 1.0


def _plus(a: float, b: float) -> float:
    return log_add(a, b) if LOGS else a + b


def _times(a: float, b: float) -> float:
    return a + b if LOGS else a * b


def _is_unsafe(weight: float) -> bool:
    return not (LOGS or 1 / RANGE < weight < RANGE)


def _add(work: Scratch, sums: Buffer, place: int, weight: float) -> None:
    if sums[place] == ZERO:
        put(work.agenda, place)
    sums[place] = _plus(sums[place], weight)


def _gather(work: Scratch, sums: Buffer, count: int, place: int, weight: float) -> int:
    """Like `_add`, where order does not matter: `touched` lists the places, `count` so far."""
    work.touched[count] = place
    is_new: bool = sums[place] == ZERO
    sums[place] = _plus(sums[place], weight)
    return count + is_new


def _find_live(tables: Tables, work: Scratch, arcs: Rows, position: int) -> int:
    count = done = 0
    for arc in range(arcs.first[position], arcs.first[position + 1]):
        count = _enliven(tables.words, arcs.targets[arc], work, count)
    while done < count:
        count = _enliven(tables.above, work.found[done], work, count)
        done += 1
    return count


def _enliven(parents: Rows, child: int, work: Scratch, count: int) -> int:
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
    _add(work, work.junction_sums, tables.entries[symbol], _times(chart.forward[target], weight))


def _wait(tables: Tables, chart: Chart, work: Scratch) -> int:
    """Draft an item for each rule whose left child has just ended and whose right child is live."""
    side, needs, nodes = chart.sizes[SIDE], tables.needs, chart.nodes
    if chart.sizes[NODES] == 1 and work.live[tables.start]:
        _draft(tables, chart, work, 1, tables.start, 0, ONE)
    index, drafted = 0, 1
    while index < chart.sizes[FRONT]:
        column, count = nodes[chart.front_nodes[side, index], COLUMN], 0
        while index < chart.sizes[FRONT] and chart.front_nodes[side, index] >= column:
            symbol = nodes[chart.front_nodes[side, index], SYMBOL]
            inside = chart.front_weights[side, index]
            for rule in range(needs.first[symbol], needs.first[symbol + 1]):
                weight = _times(inside, needs.weights[rule])
                count = _gather(work, work.need_sums, count, needs.targets[rule], weight)
            index += 1
        if drafted + count > len(work.drafts.first):
            return FULL
        end = column
        while end < chart.sizes[NODES] and nodes[end, COLUMN] == column:
            work.slots[nodes[end, SYMBOL]] = end
            end += 1
        for place in range(count):
            need = work.touched[place]
            symbol, target = tables.need_symbols[need], work.slots[tables.need_parents[need]]
            if work.live[symbol] & (target > 0):
                _draft(tables, chart, work, drafted, symbol, target, work.need_sums[need])
                drafted += 1
            work.need_sums[need] = ZERO
        for node in range(column, end):
            work.slots[nodes[node, SYMBOL]] = 0
    return drafted


def _predict(tables: Tables, chart: Chart, work: Scratch) -> int:
    """Write the new column's nodes, parents of unit rules first. Returns where they end."""
    network, sums = tables.network, work.junction_sums
    while work.agenda.size[0]:
        junction = take(work.agenda)
        weight, symbol = sums[junction], tables.junction_symbols[junction]
        if _is_unsafe(weight):
            return OUT_OF_RANGE
        if tables.exits[symbol] == junction:
            put(work.predicted, symbol)
        else:
            sums[junction] = ZERO
        for arc in range(network.first[junction], network.first[junction + 1]):
            if work.live[tables.junction_symbols[network.targets[arc]]]:
                _add(work, sums, network.targets[arc], _times(weight, network.weights[arc]))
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


def _aim(chart: Chart, work: Scratch, count: int, target: int, weight: float) -> int:
    """Gather an item or, where its target would only pass the weight on, the target's items."""
    depth, low, high = chart.nodes[target, DEPTH], chart.first[target], chart.first[target + 1]
    if depth == 0 or (high > low + 1 and depth < _LONGEST_CHAIN):
        return _gather(work, work.node_sums, count, target, weight)
    for item in range(low, high):
        onward = _times(weight, chart.weights[item])
        count = _gather(work, work.node_sums, count, chart.targets[item], onward)
    return count


def _link(tables: Tables, chart: Chart, work: Scratch, end: int) -> int:
    """Give each new node its items: the drafts, and the unit rules of the column's nodes."""
    units, needs, drafts = tables.units, tables.needs, work.drafts
    for node in range(chart.sizes[NODES], end):
        symbol, count, size, depth = chart.nodes[node, SYMBOL], 0, chart.first[node], 0
        draft = work.heads[symbol]
        while draft:
            count = _aim(chart, work, count, drafts.targets[draft], drafts.weights[draft])
            draft = drafts.first[draft]
        for rule in range(units.first[symbol], units.first[symbol + 1]):
            parent = work.slots[units.targets[rule]]
            if parent:
                count = _aim(chart, work, count, parent, units.weights[rule])
        if size + count > len(chart.targets):
            return FULL
        for place in range(count):
            target = work.touched[place]
            if _is_unsafe(work.node_sums[target]):
                return OUT_OF_RANGE
            chart.targets[size + place] = target
            chart.weights[size + place] = work.node_sums[target]
            work.node_sums[target] = ZERO
            depth = max(depth, chart.nodes[target, DEPTH])
        chart.first[node + 1], chart.nodes[node, DEPTH] = size + count, depth + 1
        for rule in range(needs.first[symbol], needs.first[symbol + 1]):
            if work.slots[tables.need_parents[needs.targets[rule]]]:
                chart.nodes[node, DEPTH] = 0
                break
    return end


def _scan(
    tables: Tables, chart: Chart, work: Scratch, arcs: Rows, position: int, factor: float
) -> float:
    """The token's chance. Unless `factor` is zero, its parents get their inside weights too."""
    words, chance = tables.words, ZERO
    for arc in range(arcs.first[position], arcs.first[position + 1]):
        for rule in range(words.first[arcs.targets[arc]], words.first[arcs.targets[arc] + 1]):
            node = work.slots[words.targets[rule]]
            if node:
                weight = _times(words.weights[rule], arcs.weights[arc])
                chance = _plus(chance, _times(chart.forward[node], weight))
                if factor != ZERO:
                    _add(work, work.node_sums, node, _times(weight, factor))
    return chance


def _complete(chart: Chart, work: Scratch, end: int, ends: Buffer, position: int) -> int:
    """Hand inside weights on, latest node first, and commit the column. Returns the work done."""
    side, count, steps, sums = 1 - chart.sizes[SIDE], 0, 0, work.node_sums
    while work.agenda.size[0]:
        node = take(work.agenda)
        inside, sums[node] = sums[node], ZERO
        if _is_unsafe(inside):
            return OUT_OF_RANGE
        if node == 0:
            ends[position] = inside if LOGS else math.log(inside)
        elif chart.nodes[node, DEPTH] == 0:
            chart.front_nodes[side, count], chart.front_weights[side, count] = node, inside
            count += 1
        for item in range(chart.first[node], chart.first[node + 1]):
            _add(work, sums, chart.targets[item], _times(inside, chart.weights[item]))
        steps += 5 + chart.first[node + 1] - chart.first[node]
    chart.sizes[NODES], chart.sizes[FRONT], chart.sizes[SIDE] = end, count, side
    return steps


def _advance(
    tables: Tables, chart: Chart, work: Scratch, arcs: Rows,
    position: int, budget: int, chances: Buffer, ends: Buffer,
) -> tuple[int, int]:  # fmt: skip
    """Read tokens for about `budget` steps. Returns the position reached, and why it stopped.

    Writes the log chance of each token, and of the end after it. A token that fails leaves the
    chart as it was. With no budget, only predicts all that could come, and returns the nodes' end.
    """
    while True:
        if budget:
            live = _find_live(tables, work, arcs, position)
        else:
            live = len(work.live)
            for symbol in range(live):
                work.found[symbol], work.live[symbol] = symbol, True
        column, end = chart.sizes[NODES], _wait(tables, chart, work)
        if end >= 0:
            end = _predict(tables, chart, work)
        if end >= 0 and budget:
            end = _link(tables, chart, work, end)
        if end < 0:
            return position, end
        steps = IMPOSSIBLE
        if budget and end > column:
            chance = _scan(tables, chart, work, arcs, position, ZERO)
            if _is_unsafe(chance):
                return position, OUT_OF_RANGE
            chances[position] = chance if LOGS else math.log(chance)
            _scan(tables, chart, work, arcs, position, -chance if LOGS else 1 / chance)
            steps = _complete(chart, work, end, ends, position)
        for place in range(live):
            symbol = work.found[place]
            work.live[symbol], work.slots[symbol], work.heads[symbol] = False, 0, 0
        if steps < 0:
            return position, steps if budget else end
        position, budget = position + 1, budget - steps - live
        if position == len(chances) or budget <= 0:
            return position, PAUSED


PLAIN = Kernel(_advance)
IN_LOGS = Kernel(_advance, LOGS=True, ZERO=-math.inf, ONE=0.0)
