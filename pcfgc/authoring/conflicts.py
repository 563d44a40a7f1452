"""Searches for an ambiguous sentence outwards from the conflicts of an LR automaton.

Two trees of a sentence are two runs of an LR parser that agree until a conflict. From each one,
A* runs both parsers over the same tokens, and guesses what lies below on their stack only when one
of them pops it, as do Isradisaikul and Myers (2015). Its estimate is the shortest way for either
parser to finish alone. Where both reach one state, what follows is searched once, as on a
graph-structured stack. A grammar without conflicts costs nothing; the worst case is exponential.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import accumulate, combinations, count
from operator import or_
from typing import NamedTuple

from pcfgc.authoring.budget import Budget
from pcfgc.authoring.lalr import END, Automaton, Costs
from pcfgc.authoring.lengths import FAR, shortest_string
from pcfgc.ir.grammar import Grammar

Stack = tuple[int, ...]

_ONE, _OTHER = 0, 1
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
    duties: tuple[tuple[int, int], ...]
    """Reductions that come before any other move: each is a parser and a rule."""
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
        self._shortest: dict[tuple[object, ...], int] = {}
        # By state, the pairs that have it on top of both stacks, and those that must pop it.
        self._lowers: defaultdict[int, list[_Pair]] = defaultdict(list)
        self._uppers: defaultdict[int, list[_Pair]] = defaultdict(list)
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
        if estimate > self._budget.max_length or self._shortest[pair[:5]] < pair.length:
            return None
        if pair.symbols[-1:] == (END,):
            return pair.symbols[:-1]
        for following in self._moves(pair):
            self._add(queue, following)
        return None

    def _add(self, queue: _Queue, moved: _Pair) -> None:
        self._budget.spend(_STEPS_A_PAIR)
        pair = self._reduced(moved) if moved.duties else moved
        if pair and pair.length < self._shortest.get(pair[:5], FAR):
            self._shortest[pair[:5]] = pair.length
            rest = max(self._costs_of(pair.one)[1], self._costs_of(pair.other)[1])
            heapq.heappush(queue, (pair.length + rest, next(self._order), pair))

    def _conflicts(self, state: int) -> Iterator[_Pair]:
        """The pairs that are about to part in this state."""
        reductions, stack = self._lr.reductions[state], (state,)
        for rule, lookahead in reductions.items():
            if allowed := lookahead & self._lr.shifts[state]:
                yield _Pair(stack, stack, allowed, True, ((_OTHER, rule),), (), 0)
        twice = [(r, r) for r in reductions if reductions[r] and self._grammar.weights[r] > 0]
        for first, second in [*twice, *combinations(reductions, 2)]:
            self._budget.spend(1)
            if allowed := reductions[first] & reductions[second]:
                yield _Pair(stack, stack, allowed, False, ((_ONE, first), (_OTHER, second)), (), 0)

    def _moves(self, pair: _Pair) -> Iterator[_Pair]:
        lr, (one, other, allowed, one_waits, duties, symbols, length) = self._lr, pair
        if duties:
            yield from self._deepened(pair)
            return
        if one[-1] == other[-1] and one != other and not one_waits and lr.is_shifted(one[-1]):
            yield from self._in_step(pair)
            return
        mover = _OTHER if one_waits else _ONE
        for rule, lookahead in lr.reductions[(one, other)[mover][-1]].items():
            if lookahead & allowed:
                yield _Pair(one, other, allowed, one_waits, ((mover, rule),), symbols, length)
        if not one_waits:
            if allowed := allowed & lr.shifts[one[-1]]:
                yield _Pair(one, other, allowed, True, (), symbols, length)
            return
        common = allowed & lr.shifts[other[-1]]
        while common:  # the last terminal first, as the pair added last is taken first
            terminal = lr.terminals[place := common.bit_length() - 1]
            common ^= 1 << place
            left, right = lr.goto[one[-1]][terminal], lr.goto[other[-1]][terminal]
            if (allowed := self._expected[left] & self._expected[right]) or terminal == END:
                read, longer = (*symbols, terminal), length + lr.least[terminal]
                yield _Pair((*one, left), (*other, right), allowed, False, (), read, longer)

    def _deepened(self, pair: _Pair) -> Iterator[_Pair]:
        """For a pair that must pop its bottom state: each thing that may lie below that."""
        lr, bottom = self._lr, pair.one[0]
        self._uppers[bottom].append(pair)
        yield from (_stacked(lower, pair) for lower in self._lowers[bottom])
        symbol = lr.entered_by[bottom]
        symbols, length = (symbol, *pair.symbols), pair.length + lr.least[symbol]
        for below in lr.before[bottom]:
            yield _Pair((below, *pair.one), (below, *pair.other), *pair[2:5], symbols, length)

    def _in_step(self, pair: _Pair) -> Iterator[_Pair]:
        """For parsers that have reached one state: where they may be when that is popped.

        Either they stay in step, and then the shortest tokens will do. Or they part again, which
        the search from that conflict follows once for all the pairs below it.
        """
        lr, top = self._lr, pair.one[-1]
        for lower in (pair, pair._replace(one=pair.other, other=pair.one)):  # either takes any part
            self._lowers[top].append(lower)
            yield from (_stacked(lower, upper) for upper in self._uppers[top])
        for rule, rest in lr.unfinished(top):
            stack = tuple(accumulate(rest, lambda state, s: lr.goto[state][s], initial=top))
            allowed, length = lr.reductions[stack[-1]][rule], sum(lr.least[s] for s in rest)
            duties = (_ONE, rule), (_OTHER, rule)
            yield _stacked(pair, _Pair(stack, stack, allowed, False, duties, rest, length))

    def _reduced(self, pair: _Pair) -> _Pair | None:
        """After those of its duties that the known stack allows, if some token can then follow."""
        lr, stacks, allowed, duties = self._lr, [pair.one, pair.other], pair.allowed, pair.duties
        while duties:
            mover, (lhs, rhs) = duties[0][0], lr.rules[duties[0][1]]
            if not (kept := stacks[mover][: -len(rhs)]):
                break
            top = lr.goto[kept[-1]][lhs]
            if not (allowed := allowed & lr.follow[kept[-1], lhs] & self._expected[top]):
                return None
            stacks[mover], duties = (*kept, top), duties[1:]
        return _Pair(stacks[0], stacks[1], allowed, pair.one_waits, duties, *pair[5:])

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


def _stacked(lower: _Pair, upper: _Pair) -> _Pair:
    """The upper pair's bottom state is the top of both the lower one's stacks."""
    one, other = lower.one + upper.one[1:], lower.other + upper.other[1:]
    symbols, length = lower.symbols + upper.symbols, lower.length + upper.length
    return _Pair(one, other, *upper[2:5], symbols, length)
