"""Prefix probabilities by Stolcke's algorithm (1995): forward weights on Earley's chart.

A token takes time quadratic in its position at worst, and constant on lists and nesting. Weights
are divided by each token's probability as they go. `PLAIN` runs on ordinary numbers, and stops
before one could underflow; `IN_LOGS` is the same source on logarithms.
"""

import math

from pcfgc.kernels import Buffer, Kernel
from pcfgc.kernels.agenda import take
from pcfgc.lm.prefix.columns import OUT_OF_RANGE, find_live, link, predict, wait
from pcfgc.lm.prefix.semiring import LOGS, RANGE, ZERO, add, is_unsafe, plus, times
from pcfgc.lm.prefix.tables import DEPTH, FRONT, NODES, SIDE, SYMBOL, Chart, Scratch, Tables, Tape

PAUSED, IMPOSSIBLE = 0, -1


def _node_of(chart: Chart, low: int, high: int, symbol: int) -> int:
    for node in range(low, high):
        if chart.nodes[node, SYMBOL] == symbol:
            return node
    return 0


def _scan(
    tables: Tables, chart: Chart, work: Scratch, tape: Tape, position: int, factor: float
) -> float:
    """The token's probability. With a `factor`, arcs that stop here complete their parents."""
    words, probability = tables.words, ZERO
    for arc in range(tape.first[position], tape.first[position + 1]):
        start, terminal, log = tape.starts[arc], tape.terminals[arc], tape.weights[arc]
        for earlier in range(start, position):
            log -= tape.logprobs[earlier]
        if not (LOGS or abs(log) < math.log(RANGE)):
            return math.inf
        for rule in range(words.first[terminal], words.first[terminal + 1]):
            parent = words.targets[rule]
            node = work.slots[parent]
            if start < position:
                node = _node_of(chart, tape.columns[start], tape.columns[start + 1], parent)
            if node:
                tape.fits[arc] = True
                weight = times(words.weights[rule], log if LOGS else math.exp(log))
                probability = plus(probability, times(chart.forward[node], weight))
                if factor != ZERO and tape.stops[arc] == position + 1:
                    add(work, work.node_sums, node, times(weight, factor))
    return probability


def _complete(chart: Chart, work: Scratch, end: int, ends: Buffer, position: int) -> int:
    """Hand inside weights on, latest node first, and commit the column. Returns the work done."""
    side, count, steps, sums = 1 - chart.sizes[SIDE], 0, 0, work.node_sums
    while work.agenda.size[0]:
        node = take(work.agenda)
        inside, sums[node] = sums[node], ZERO
        if is_unsafe(inside):
            return OUT_OF_RANGE
        if node == 0:
            ends[position] = inside if LOGS else math.log(inside)
        elif chart.nodes[node, DEPTH] == 0:
            chart.front_nodes[side, count], chart.front_weights[side, count] = node, inside
            count += 1
        for item in range(chart.first[node], chart.first[node + 1]):
            add(work, sums, chart.targets[item], times(inside, chart.weights[item]))
        steps += 5 + chart.first[node + 1] - chart.first[node]
    chart.sizes[NODES], chart.sizes[FRONT], chart.sizes[SIDE] = end, count, side
    return steps


def _advance(
    tables: Tables, chart: Chart, work: Scratch, tape: Tape, position: int, budget: int
) -> tuple[int, int]:
    """Read tokens for about `budget` steps. Returns the position reached, and why it stopped.

    A token that fails leaves the chart as it was. With no budget, only predicts all that could
    come, and returns where those nodes end.
    """
    while True:
        if budget:
            live = find_live(tables, work, tape, position)
        else:
            live = len(work.live)
            for symbol in range(live):
                work.found[symbol], work.live[symbol] = symbol, True
        column, end = chart.sizes[NODES], wait(tables, chart, work)
        if end >= 0:
            end = predict(tables, chart, work)
        if end >= 0 and budget:
            end = link(tables, chart, work, end)
        if end < 0:
            return position, end
        steps, probability = IMPOSSIBLE, ZERO
        if budget:
            tape.columns[position] = column
            probability = _scan(tables, chart, work, tape, position, ZERO)
        if probability != ZERO:
            if is_unsafe(probability):
                return position, OUT_OF_RANGE
            tape.logprobs[position] = probability if LOGS else math.log(probability)
            _scan(tables, chart, work, tape, position, -probability if LOGS else 1 / probability)
            steps = _complete(chart, work, end, tape.ends, position)
        for place in range(live):
            symbol = work.found[place]
            work.live[symbol], work.slots[symbol], work.heads[symbol] = False, 0, 0
        if steps < 0:
            return position, steps if budget else end
        position, budget = position + 1, budget - steps - live
        if position == len(tape.logprobs) or budget <= 0:
            return position, PAUSED


PLAIN = Kernel(_advance, wraps=False)
IN_LOGS = Kernel(_advance, wraps=False, LOGS=True, ZERO=-math.inf, ONE=0.0)
