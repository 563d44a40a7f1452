"""Searches for an ambiguous sentence outwards from the conflicts of an LR automaton.

Two trees of a sentence are two runs of an LR parser that agree until a conflict. From each one,
A* runs both parsers over the same tokens, and guesses what lies below on their stack only when one
of them pops it, as do Isradisaikul and Myers (2015). Its estimate is the shortest way for either
parser to finish alone. A grammar without conflicts costs nothing; the worst case is exponential.
"""

import heapq
from collections.abc import Iterator
from functools import reduce
from itertools import combinations, count
from operator import or_
from typing import NamedTuple

from pcfgc.authoring.budget import Budget
from pcfgc.authoring.lalr import END, Automaton, Costs
from pcfgc.authoring.lengths import FAR, shortest_string
from pcfgc.ir.grammar import Grammar

Stack = tuple[int, ...]

_STEPS_A_PAIR = 6
_PAIRS_A_TURN = 20


class _Pair(NamedTuple):
    """Two parsers, whose stacks start from one state, and the symbols read since that state."""

    one: Stack
    other: Stack
    allowed: int
    """The terminals that can come next, given the reductions since the last one."""
    one_waits: bool
    """Between two tokens, the first parser does all its reductions before the second does any."""
    symbols: tuple[int, ...]
    length: int


_Queue = list[tuple[int, int, _Pair]]


class ConflictSearch:
    """A rule whose log weight is above 0 stands for several derivations."""

    def __init__(self, grammar: Grammar, budget: Budget) -> None:
        self._grammar, self._budget = grammar, budget
        self._lr = Automaton(grammar)
        self._costs: dict[Stack, tuple[Costs, int]] = {}
        self._begun: dict[Stack, dict[int, int]] = {}
        self._shortest: dict[tuple[Stack, Stack, int, bool], int] = {}
        self._expected: list[int] = []
        self._order = count(0, -1)
        self.searched = 0
        """No sentence from one token to this length is ambiguous, but for those yielded."""

    def run(self) -> Iterator[list[int] | None]:
        """Yields the terminals of ambiguous sentences, and None to give other work a turn.

        Turns go alternately to the conflict with the shortest sentences in view, which advances
        `searched`, and to each conflict in a round, so that a hard one hides no other.
        """
        lr = self._lr
        for steps in lr.build():
            self._budget.spend(steps)
            yield None
        self._expected = [
            reduce(or_, rules.values(), shifts)
            for rules, shifts in zip(lr.reductions, lr.shifts, strict=True)
        ]
        queues: list[_Queue] = []
        for state in range(len(lr.goto)):
            queues.append([])
            for pair in self._conflicts(state):
                self._add(queues[-1], pair)
            yield None
        for turn in count():
            if not (queues := [queue for queue in queues if queue]):
                self.searched = FAR
                return
            queue = min(queues, key=lambda queue: queue[0][0])
            self.searched = queue[0][0] - 1
            yield None
            if turn % 2:
                queue = queues[turn // 2 % len(queues)]
            self._budget.spend(len(queues) // 8)
            for _ in range(_PAIRS_A_TURN):
                if queue and (symbols := self._advance(queue)):
                    yield shortest_string(self._grammar, symbols)

    def _advance(self, queue: _Queue) -> tuple[int, ...] | None:
        """Takes one step, and gives the symbols of a sentence if both parsers have accepted it."""
        estimate, _, pair = heapq.heappop(queue)
        if estimate > self._budget.max_length or self._shortest[pair[:4]] < pair.length:
            return None
        if pair.symbols[-1:] == (END,):
            return pair.symbols[:-1]
        for following in self._moves(pair):
            self._add(queue, following)
        return None

    def _add(self, queue: _Queue, pair: _Pair) -> None:
        self._budget.spend(_STEPS_A_PAIR)
        if pair.length < self._shortest.get(pair[:4], FAR):
            self._shortest[pair[:4]] = pair.length
            rest = max(self._costs_of(pair.one)[1], self._costs_of(pair.other)[1])
            heapq.heappush(queue, (pair.length + rest, next(self._order), pair))

    def _conflicts(self, state: int) -> Iterator[_Pair]:
        """The pairs just after the parsers part in this state."""
        reductions, stack = self._lr.reductions[state], (state,)
        for rule, lookahead in reductions.items():
            if allowed := lookahead & self._lr.shifts[state]:
                yield from self._reduced(_Pair(stack, stack, allowed, True, (), 0), rule)
        twice = [(r, r) for r in reductions if reductions[r] and self._grammar.weights[r] > 0]
        for first, second in [*twice, *combinations(reductions, 2)]:
            self._budget.spend(1)
            if allowed := reductions[first] & reductions[second]:
                for pair in self._reduced(_Pair(stack, stack, allowed, False, (), 0), first):
                    for both in self._reduced(pair._replace(one_waits=True), second):
                        yield both._replace(one_waits=False)

    def _moves(self, pair: _Pair) -> Iterator[_Pair]:
        lr, (one, other, allowed, one_waits, symbols, length) = self._lr, pair
        for rule, lookahead in lr.reductions[(other if one_waits else one)[-1]].items():
            if lookahead & allowed:
                yield from self._reduced(pair, rule)
        if not one_waits:
            if allowed := allowed & lr.shifts[one[-1]]:
                yield _Pair(one, other, allowed, True, symbols, length)
            return
        common = allowed & lr.shifts[other[-1]]
        while common:  # the last terminal first, as the pair added last is taken first
            terminal = lr.terminals[place := common.bit_length() - 1]
            common ^= 1 << place
            left, right = lr.goto[one[-1]][terminal], lr.goto[other[-1]][terminal]
            if (allowed := self._expected[left] & self._expected[right]) or terminal == END:
                read, longer = (*symbols, terminal), length + lr.least[terminal]
                yield _Pair((*one, left), (*other, right), allowed, False, read, longer)

    def _reduced(self, pair: _Pair, rule: int) -> Iterator[_Pair]:
        """The parser whose turn it is reduces, once for each state that the rule may start in."""
        lr, (lhs, rhs) = self._lr, self._lr.rules[rule]
        mover, idle = (pair.other, pair.one) if pair.one_waits else (pair.one, pair.other)
        missing = max(len(rhs) + 1 - len(mover), 0)
        paths = [mover[:1]]
        for _ in range(missing):
            paths = [(below, *path) for path in paths for below in lr.before[path[0]]]
        symbols = rhs[:missing] + pair.symbols
        length = pair.length + sum(lr.least[symbol] for symbol in rhs[:missing])
        for path in paths:
            kept, still = (path + mover[1:])[: -len(rhs)], path + idle[1:]
            top = lr.goto[kept[-1]][lhs]
            if allowed := pair.allowed & lr.follow[kept[-1], lhs] & self._expected[top]:
                stacks = (still, (*kept, top)) if pair.one_waits else ((*kept, top), still)
                yield _Pair(*stacks, allowed, pair.one_waits, symbols, length)

    def _costs_of(self, stack: Stack) -> tuple[Costs, int]:
        """Those of the stack's top, and the fewest tokens that are needed below it and after it."""
        known = len(stack)
        while known > 1 and stack[:known] not in self._costs:
            known -= 1
        if stack[:known] not in self._costs:
            bottom = self._lr.costs[stack[0]]
            self._costs[stack[:1]] = bottom, self._lr.remaining(bottom)
        for size in range(known, len(stack)):
            costs = self._costs[below := stack[:size]][0]
            if below not in self._begun:
                self._begun[below] = self._lr.begun(costs)
            costs = self._lr.moved(costs, self._begun[below], stack[size])
            self._costs[stack[: size + 1]] = costs, self._lr.remaining(costs)
            self._budget.spend(_STEPS_A_PAIR + len(costs))
        return self._costs[stack]
