"""Markovized rules for phrases, as counted or smoothed.

A phrase's children are chosen from the last to the first, each knowing the `horizontal` children
after it and the phrase's ancestors. A helper stands for the children still to come and names the
last of them, so that its rules share their right child, which is what a chart parser likes best.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from pcfgc.ir.symbols import Kind, Symbol
from pcfgc.treebank.states import Category, Item, Names, Rules, State

Productions = Counter[tuple[State, tuple[Category, ...]]]
"""How often a phrase has each row of children."""

_ONE_IN = 3000  # a rarer context than this, among all the steps, gets no state
_FAR = 3  # and one with more than a parent and a sibling must be this many times as common
_DOUBT = 2.0  # how many uses the next context is worth, for each kind of step seen
_LEAST_CHANCE = 5e-4

Step = tuple[tuple[Category, ...], bool]
"""The last children of a state, and whether they are all. If not, a helper has all but the last."""

Chances = dict[Step, float]
_Counts = defaultdict[Step, int]


def _no_counts() -> _Counts:
    """A Counter does the same, several times as slowly."""
    return defaultdict(int)


class Phrases:
    """Relative frequencies. With `horizontal` None, rules stay whole."""

    def __init__(self, productions: Productions, horizontal: int | None, vertical: int) -> None:
        self._horizontal, self._vertical = horizontal, vertical
        self._steps: dict[State, _Counts] = defaultdict(_no_counts)
        for (phrase, row), count in productions.items():
            state, end = phrase, len(row)
            while horizontal is not None and end > 2:
                self._steps[state][row[end - 1 - bool(horizontal) : end], False] += count
                end -= 1
                state = self._helper(phrase, row[end - 1 : end - 1 + horizontal])
            self._steps[state][row[:end], True] += count

    def _helper(self, phrase: State, ending: tuple[Category, ...]) -> State:
        return State(phrase.category, phrase.ancestors, True, ending[: self._horizontal])

    def _chances(self, state: State) -> Chances:
        total = sum(self._steps[state].values())
        return {step: count / total for step, count in self._steps[state].items()}

    def _known(self, state: State) -> State:
        return state

    def _tag(self, category: Category, ancestors: tuple[str, ...]) -> Item:
        return (
            State(Category(category.label)) if category.label else Symbol(category.mark, Kind.WORD)
        )

    def rules(self, start: State, names: Names) -> Rules:
        rules: Rules = {}
        sides: dict[object, dict[Step, str]] = defaultdict(dict)
        pending: list[Item] = [start]

        def use(item: Item) -> str:
            pending.append(item)
            return names[item]

        @cache
        def child(category: Category, ancestors: tuple[str, ...]) -> str:
            if category.is_tag:
                return use(self._tag(category, ancestors))
            return use(self._known(State(category, ancestors)))

        @cache
        def helper(phrase: State, ending: tuple[Category, ...]) -> str:
            return use(self._known(self._helper(phrase, ending)))

        while pending:
            if (state := pending.pop()) in rules or state not in self._steps:
                continue
            assert isinstance(state, State)
            above = (state.category.label, *state.ancestors)[: self._vertical - 1]
            phrase, total = State(*state[:2]), sum(self._steps[state].values())
            own = rules[state] = {}
            known = sides[phrase, state.ending[1:]]
            for step, chance in self._chances(state).items():
                if (right := known.get(step)) is None:
                    children, is_all = step
                    if is_all:
                        items = [child(category, above) for category in children]
                    else:
                        ending = (children + state.ending[1:])[: self._horizontal]
                        items = [helper(phrase, ending), child(children[-1], above)]
                    right = known[step] = " ".join(items)
                own[right] = own.get(right, 0.0) + chance * total
        return rules


class SmoothedPhrases(Phrases):
    """Each state leans on the same with less context, the more so the more varied it is.

    This is Witten-Bell interpolation, written out, so that a tree still has one derivation.
    """

    def __init__(self, productions: Productions, horizontal: int | None, vertical: int) -> None:
        super().__init__(productions, horizontal, vertical)
        fullest, self._steps = self._steps, defaultdict(_no_counts)
        self._anywhere: dict[Category, _Counts] = defaultdict(_no_counts)
        """How often a child stands before any other, and whether it is then the first."""
        for state, steps in fullest.items():
            for context in _contexts(state):
                own = self._steps[context]
                for step, count in steps.items():
                    own[step] += count
            for (children, is_all), count in steps.items():
                if horizontal and len(children) == 2:
                    self._anywhere[state.category][children[:1], is_all] += count
        fewest = sum(sum(steps.values()) for steps in fullest.values()) / _ONE_IN
        self._common = {
            state
            for state, steps in self._steps.items()
            if sum(steps.values())
            >= fewest * _FAR ** (len(state.ending) > 1 or len(state.ancestors) > 1)
        }
        self._smoothed: dict[State, Chances] = {}

    def _tag(self, category: Category, ancestors: tuple[str, ...]) -> Item:
        return State(category, ancestors[:1])

    def _known(self, state: State) -> State:
        """As much of a state as was seen often enough."""
        while state not in self._common and (general := _more_general(state)):
            state = general
        return state

    def _chances(self, state: State) -> Chances:
        if state not in self._smoothed:
            steps, prior = self._steps[state], self._prior(state)
            doubt = _DOUBT * len(steps)
            total = sum(steps.values()) + doubt
            least = _LEAST_CHANCE * total
            chances = {
                step: doubt * chance / total
                for step, chance in prior.items()
                if doubt * chance >= least
            }
            for step, count in steps.items():
                chances[step] = doubt * prior.get(step, 0.0) / total + count / total
            self._smoothed[state] = chances
        return self._smoothed[state]

    def _prior(self, state: State) -> Chances:
        if general := _more_general(state):
            return self._chances(general)
        # With no context left, any child that can stand before another may stand before this one.
        steps, befores = self._steps[state], self._anywhere[state.category]
        total, others, prior = sum(steps.values()), sum(befores.values()), {}
        lasts: dict[Category, float] = defaultdict(float)
        for step, count in steps.items():
            if befores and len(step[0]) == 2:
                lasts[step[0][1]] += count / total / others
            else:
                prior[step] = count / total
        for last, share in lasts.items():
            for (children, is_all), count in befores.items():
                prior[(*children, last), is_all] = share * count
        return prior


def _more_general(state: State) -> State | None:
    """The state without its farthest ancestor or sibling. The parent goes last."""
    category, ancestors, is_helper, ending = state
    if len(ending) > 1 and len(ancestors) <= 1:
        return State(category, ancestors, is_helper, ending[:-1])
    return State(category, ancestors[:-1], is_helper, ending) if ancestors else None


def _contexts(state: State | None) -> Iterator[State]:
    while state:
        yield state
        state = _more_general(state)
