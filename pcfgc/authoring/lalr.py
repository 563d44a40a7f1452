"""The LR(0) automaton of a grammar without empty rules, with LALR(1) lookaheads.

The lookaheads are those of DeRemer and Pennello (1982). Beside each item stands the length of the
shortest sentence that a parser could be reading there. The states can be exponentially many.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate

from pcfgc.authoring.lengths import FAR, distances, shortest
from pcfgc.ir.grammar import Grammar

END = -1
"""The symbol after the last token."""
_TOP = -2

Costs = dict[int, int]
"""For each kernel item, the fewest tokens that a sentence needs apart from the item's own rest."""


class Automaton:
    """Sets of terminals are bits of an integer. State 0 is the first. Call `build` before use."""

    def __init__(self, grammar: Grammar) -> None:
        self.least = dict(enumerate(shortest(grammar))) | {END: 0}
        self.terminals = [END, *(s for s, is_one in enumerate(grammar.is_terminal) if is_one)]
        self._bits = {terminal: 1 << place for place, terminal in enumerate(self.terminals)}
        self.rules = [(rule.lhs, rule.rhs) for rule in grammar.rules] + [
            (_TOP, (grammar.start, END))
        ]
        # An item is a number; the next number is the item with its dot moved on.
        self._rule: list[int] = []
        self._next: list[int | None] = []
        self._rest: list[int] = []
        self._fresh: defaultdict[int, list[int]] = defaultdict(list)
        self._steps: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        for number, (lhs, rhs) in enumerate(self.rules):
            if rhs:
                self._fresh[lhs].append(first := len(self._rule))
                self._rule += [number] * (len(rhs) + 1)
                self._next += [*rhs, None]
                self._rest += [*accumulate(map(self.least.__getitem__, rhs[::-1]), initial=0)][::-1]
                if rhs[0] not in self._bits:
                    self._steps[lhs].append((self._rest[first + 1], rhs[0]))
        self._corners: dict[int, dict[int, int]] = {}
        self._kernels = [tuple(self._fresh[_TOP])]
        self.entered_by = [END]
        self.goto: list[dict[int, int]] = []
        self.before: defaultdict[int, list[int]] = defaultdict(list)
        self.shifts: list[int] = []
        self.reductions: list[dict[int, int]] = []
        """For each state, its finished rules and their lookaheads."""
        self.follow: dict[tuple[int, int], int] = {}
        """The terminals that can follow a nonterminal that starts in a state."""
        self.costs: dict[int, Costs] = {}

    def build(self) -> Iterator[int]:
        """Yields the steps taken, a few at a time."""
        yield from self._build_states()
        yield from self._build_lookaheads()
        yield from self._build_costs()

    def _build_states(self) -> Iterator[int]:
        numbers: dict[tuple[int, ...], int] = {}
        for state, kernel in enumerate(self._kernels):
            begun = {corner for item in kernel for corner in self._corners_of(self._next[item])}
            items = [*kernel, *(item for symbol in begun for item in self._fresh[symbol])]
            moved = defaultdict(list)
            for item in sorted(items):
                moved[self._next[item]].append(item + 1)
            self.reductions.append({self._rule[item - 1]: 0 for item in moved.pop(None, ())})
            self.goto.append({})
            for symbol, target in moved.items():
                assert symbol is not None
                if (key := tuple(target)) not in numbers:
                    numbers[key] = len(self._kernels)
                    self._kernels.append(key)
                    self.entered_by.append(symbol)
                self.goto[state][symbol] = numbers[key]
                self.before[numbers[key]].append(state)
            self.shifts.append(sum(self._bits.get(symbol, 0) for symbol in self.goto[state]))
            yield len(items)

    def _build_lookaheads(self) -> Iterator[int]:
        heirs, ends = defaultdict(list), []
        for state, moves in enumerate(self.goto):
            for symbol in moves.keys() - self._bits.keys():
                self.follow[state, symbol] = self.shifts[moves[symbol]]
                for item in self._fresh[symbol]:
                    rhs, last = self.rules[self._rule[item]][1], state
                    for child in rhs[:-1]:
                        last = self.goto[last][child]
                    if rhs[-1] not in self._bits:
                        heirs[state, symbol].append((last, rhs[-1]))
                    ends.append((self.goto[last][rhs[-1]], self._rule[item], state, symbol))
                yield len(self._fresh[symbol])
        pending = list(self.follow)
        for move in pending:
            for heir in heirs[move]:
                if self.follow[move] & ~self.follow[heir]:
                    self.follow[heir] |= self.follow[move]
                    pending.append(heir)
            yield 1 + len(heirs[move]) // 4
        for last, rule, state, symbol in ends:
            self.reductions[last][rule] |= self.follow[state, symbol]

    def _build_costs(self) -> Iterator[int]:
        """Here the costs include the tokens that lead to the state."""
        self.costs[0] = dict.fromkeys(self._kernels[0], 0)
        pending = {0: None}
        while pending:
            del pending[state := next(iter(pending))]
            costs = self.costs[state]
            begun = self.begun(costs)
            for symbol, target in self.goto[state].items():
                known = self.costs.setdefault(target, {})
                for item, cost in self.moved(costs, begun, target).items():
                    if (total := cost + self.least[symbol]) < known.get(item, FAR**2):
                        known[item], pending[target] = total, None
            yield len(self.goto[state])

    def begun(self, costs: Costs) -> dict[int, int]:
        """The fewest tokens around each nonterminal that can start in a state with these costs."""
        found: dict[int, int] = {}
        for item, cost in costs.items():
            for corner, distance in self._corners_of(self._next[item]).items():
                if (total := cost + self._rest[item + 1] + distance) < found.get(corner, total + 1):
                    found[corner] = total
        return found

    def moved(self, costs: Costs, begun: Mapping[int, int], target: int) -> Costs:
        """The costs after a move to `target`, without the symbol moved over."""
        return {
            item: costs[item - 1] if item - 1 in costs else begun[self.rules[self._rule[item]][0]]
            for item in self._kernels[target]
        }

    def is_shifted(self, state: int) -> bool:
        """Whether a terminal leads to it, and not a reduction."""
        return self.entered_by[state] in self._bits

    def unfinished(self, state: int) -> Iterator[tuple[int, tuple[int, ...]]]:
        """The rule of each kernel item, and the symbols after its dot."""
        for item in self._kernels[state]:
            rhs, end = self.rules[self._rule[item]][1], self._next.index(None, item)
            yield self._rule[item], rhs[len(rhs) - (end - item) :]

    def remaining(self, costs: Costs) -> int:
        return min(cost + self._rest[item] for item, cost in costs.items())

    def _corners_of(self, symbol: int | None) -> dict[int, int]:
        """The nonterminals that can begin a symbol, and the fewest tokens that then follow."""
        if symbol is None or symbol in self._bits:
            return {}
        if symbol not in self._corners:
            self._corners[symbol] = distances(symbol, self._steps)
        return self._corners[symbol]
