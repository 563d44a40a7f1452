"""A lexer's output, and the stretches of text that can be cut in more than one way.

Such a stretch is followed along all its cuts until they meet again. Each place where a token may
start becomes a position of the lattice, so one terminal may cover several of its pieces. A terminal
is tried only where the grammar lets it follow one that ends there.
"""

import heapq
import math
from functools import reduce
from operator import or_

import numpy as np

from pcfgc import limits
from pcfgc.arrays import floats, ints
from pcfgc.plugin import Arc, Lattice, LimitError, Phrase, Scan
from pcfgc.reading.follow import ANY
from pcfgc.reading.matching import SKIPPED, UNKNOWN, Matcher

PRIORITY_COST = math.log(1e6)
"""What an arc loses for each step by which its priority is below the best beside it."""

Matches = dict[int, list[tuple[int, int]]]
"""By the character where they start: the end and terminal of each."""


class Found:
    """Each token has one terminal, or UNKNOWN. `arcs` holds any others."""

    def __init__(self) -> None:
        self.tokens: list[str] = []
        self.offsets: list[int] = []
        self.terminals: list[int] = []
        self.arcs: list[Arc] = []
        self.spans: dict[tuple[int, int, int], tuple[int, int]] = {}
        self.characters = 0
        """In all the matches of tangled stretches."""
        self.allowed = 0, ANY
        """A number of tokens at which a stretch ended, and the terminals that may follow it."""

    def allowed_next(self, matcher: Matcher) -> int:
        tokens, allowed = self.allowed
        return allowed if tokens == len(self.tokens) else matcher.followers[self.terminals[-1]]

    def take_back_letters(self, start: int) -> int:
        """Forget the plain tokens that are the first letters of a word. Returns where it starts."""
        tokens, tangled = self.tokens, self.arcs[-1].end if self.arcs else 0
        while len(tokens) > max(tangled, self.allowed[0]) and tokens[-1].isalpha():
            if self.offsets[-1] + len(tokens[-1]) != start:
                break
            start = self.offsets.pop()
            del tokens[-1], self.terminals[-1]
        return start

    def add(self, token: str, offset: int, terminals: list[int]) -> None:
        place = len(self.tokens)
        self.tokens.append(token)
        self.offsets.append(offset)
        self.terminals.append(terminals[0] if terminals else UNKNOWN)
        for terminal in terminals[1:]:
            self.arcs.append(Arc(place, place + 1, terminal, 0.0, token))

    def stretch(self, old: int, new: int) -> None:
        """Let each arc that ends at one position also end at a later one."""
        arcs = [arc for arc in self.arcs if arc.end == old]
        if old and (terminal := self.terminals[old - 1]) != UNKNOWN:
            arcs.append(Arc(old - 1, old, terminal, 0.0, self.tokens[old - 1]))
        for start, _, terminal, weight, text in arcs:
            own = self.offsets[start], self.offsets[start] + len(text)
            self.spans[start, new, terminal] = self.spans.get((start, old, terminal), own)
            self.arcs.append(Arc(start, new, terminal, weight, Phrase.of(text, new - start)))

    def finish(self) -> Scan:
        lattice = Lattice.of_tokens(self.terminals, self.tokens)
        if self.arcs:
            starts, ends, terminals, weights, texts = zip(*self.arcs, strict=True)
            pairs = (lattice.starts, starts), (lattice.ends, ends), (lattice.terminals, terminals)
            rows = np.stack([np.append(old, ints(new)) for old, new in pairs])
            order, leaves = np.lexsort(rows[::-1]), [*lattice.texts, *texts]
            logs = np.append(lattice.weights, floats(weights))[order]
            first, last, own = np.ascontiguousarray(rows[:, order])
            lattice = Lattice(
                lattice.length, first, last, own, logs, [leaves[arc] for arc in order.tolist()]
            )
        return Scan(self.tokens, self.offsets, lattice, self.spans)


def untangle(
    matcher: Matcher, text: str, start: int,
    first: list[tuple[int, int]], found: Found,
) -> int:  # fmt: skip
    """Add the stretch that begins with these matches. Returns its end."""
    end, terminals, priorities = (
        first[0][0],
        [terminal for _, terminal in first],
        matcher.priorities,
    )
    is_one_token = all(own == end for own, _ in first) and SKIPPED not in terminals
    if is_one_token and not any(map(priorities.__contains__, terminals)):
        found.add(text[start:end], start, terminals)
        found.allowed = len(found.tokens), reduce(or_, [matcher.followers[t] for t in terminals])
        return end

    matches, end, allowed = _follow(matcher, text, start, first, found)
    onward = _onward(matches, end)
    if not found.tokens and len(text) in onward[start] and matcher.accepts_empty:
        return end  # no lattice has both an empty path and others
    reached = {own for pairs in matches.values() for own, terminal in pairs if terminal >= 0}
    # A position stands for the places that the next token may start at.
    positions = sorted(
        {onward[own] for own in (start, *reached)} - {(), (end,)},
        key=lambda own: (own[0], own != onward[start], own),
    )
    base = len(found.tokens)
    numbers = {own: base + number for number, own in enumerate([*positions, (end,)])}
    highs = [0] * len(positions)
    for number, places in enumerate(positions, base):
        options = [(low, *pair) for low in places for pair in matches.get(low, ())]
        options = [option for option in options if option[2] >= 0 and onward[option[1]]]
        best = max(priorities.get(terminal, 0) for _, _, terminal in options)
        for low, high, terminal in options:
            weight = PRIORITY_COST * (priorities.get(terminal, 0) - best)
            after = onward[high]
            highs[numbers[after] - base - 1] = max(highs[numbers[after] - base - 1], high)
            for target in {numbers[after], numbers[(end,) if end in after else after]}:
                if (number, target, terminal) not in found.spans:
                    found.spans[number, target, terminal] = low, high
                    leaf = Phrase.of(text[low:high], target - number)
                    found.arcs.append(Arc(number, target, terminal, weight, leaf))
    for places, high, following in zip(positions, highs, [*positions[1:], (end,)], strict=False):
        found.add(text[places[0] : high if high > places[0] else following[0]], places[0], [])
    if positions and end in onward[start]:  # all of it may be skipped
        found.stretch(base, len(found.tokens))
    found.allowed = len(found.tokens), allowed
    return end


def _follow(
    matcher: Matcher, text: str, start: int, first: list[tuple[int, int]], found: Found
) -> tuple[Matches, int, int]:
    """The matches up to where the cuts meet again, that place, and the terminals allowed there."""
    matches: Matches = {}
    pending, allowed, skipped = [start], {start: found.allowed_next(matcher)}, {start}
    while True:
        place = heapq.heappop(pending)
        if place == len(text) or not (pending or place in skipped):
            return matches, place, allowed[place]
        own = first if place == start else matcher.matches(text, place, allowed[place])
        if not (own or pending):
            return matches, place, allowed[place]
        matches[place] = own
        for end, terminal in own:
            found.characters += end - place
            if terminal == SKIPPED and place in skipped:
                skipped.add(end)
            if end not in allowed:
                heapq.heappush(pending, end)
            after = allowed[place] if terminal == SKIPPED else matcher.followers[terminal]
            allowed[end] = allowed.get(end, 0) | after
        _require_room(found, text)


def _onward(matches: Matches, end: int) -> dict[int, tuple[int, ...]]:
    """For each place, those that skipping leads to, where a token on the way to `end` starts."""
    onward: dict[int, tuple[int, ...]] = {end: (end,)}
    for place in sorted(matches, reverse=True):
        pairs = matches[place]
        places = {later for own, terminal in pairs if terminal == SKIPPED for later in onward[own]}
        if any(terminal >= 0 and onward[own] for own, terminal in pairs):
            places.add(place)
        onward[place] = tuple(sorted(places))
        if len(places) > limits.OPTIONAL_TOKENS:
            raise LimitError(
                f"more than the limit of {limits.OPTIONAL_TOKENS:,} tokens in a row may each be "
                "skipped or read"
            )
    return onward


def _require_room(found: Found, text: str) -> None:
    if found.characters > (most := limits.OVERLAP + limits.OVERLAP_A_CHARACTER * len(text)):
        raise LimitError(
            f"the patterns' matches overlap past the limit of {most:,} characters; "
            "try %tokenizer grammar"
        )
