"""A shortest sentence with two trees.

Two searches take turns. One builds all the sentences of each length, which suits large and very
ambiguous grammars. The other starts from the conflicts of an LR parser, which suits those of
programming languages, whose ambiguous sentences are long. The parser confirms what either finds.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve, frozen

from pcfgc.arrays import floats
from pcfgc.authoring.alphabet import Alphabet, Reader
from pcfgc.authoring.budget import Budget, OutOfTime, Progress
from pcfgc.authoring.conflicts import ConflictSearch
from pcfgc.authoring.diagrams import Diagrams, log_plus
from pcfgc.extension.registry import Plugins
from pcfgc.forest.lattice import Lattice
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.recipes import LEAF
from pcfgc.parsing.queries.parses import Parse
from pcfgc.parsing.result import sentence_of
from pcfgc.pipeline import supply
from pcfgc.support.bulk import collector_paused
from pcfgc.support.diagnostics import Span
from pcfgc.trees.tree import Tree

USUAL_SECONDS = 10.0
_SECONDS_FOR_A_SHORTER = 2.5
_LESSER_SHARE = 2


class Fork(NamedTuple):
    """A source rule, applied to `tokens[start:end]`."""

    rule: str
    span: Span | None
    start: int
    end: int


@frozen
class Ambiguity:
    """What `find_ambiguity` found. It is true if that is an ambiguous sentence."""

    tokens: list[str] | None
    searched: int
    """No sentence of up to this many tokens has two trees; -1 if the empty one has."""
    text: str | None = None
    """The sentence, as the grammar's tokenizer reads it."""
    trees: tuple[Tree, ...] = ()
    forks: tuple[Fork, ...] = ()
    """For each tree, the topmost rule that the other lacks, or divides otherwise."""
    timed_out: bool = False
    assumptions: tuple[str, ...] = ()
    """What `searched` takes on trust about classes, and about patterns such as look-aheads."""

    def __bool__(self) -> bool:
        return self.tokens is not None

    def __str__(self) -> str:
        from pcfgc.authoring.text import ambiguity_text

        return ambiguity_text(self)

    def _repr_html_(self) -> str:
        from pcfgc.authoring.text import ambiguity_html

        return ambiguity_html(self)

    def record(self) -> dict[str, Any]:
        """What `--format jsonl` prints."""
        return {
            "tokens": self.tokens,
            "searched": self.searched,
            "text": self.text,
            "trees": [str(tree) for tree in self.trees],
            "rules": [
                {"rule": rule, "file": span and span.file, "line": span and span.line}
                for rule, span, _, _ in self.forks
            ],
            "timed_out": self.timed_out,
            "assumptions": list(self.assumptions),
        }


def find_ambiguity(
    grammar: Grammar,
    max_length: int | None = None,
    *,
    seconds: float | None = None,
    plugins: Plugins | None = None,
    progress: Progress | None = None,
) -> Ambiguity:
    """A shortest sentence with two trees, or the length up to which there is none.

    The search stops at 30 tokens or 10 seconds; if `max_length` is given, at that or 60 seconds.
    """
    budget, plugins = Budget(max_length, seconds, USUAL_SECONDS, progress), plugins or Plugins()
    found, sure, timed_out = Ambiguity(None, -1), budget.max_length, True
    with collector_paused():
        reader = Reader(grammar, plugins)
        counts = floats([math.log(min(count, 2)) for count in reader.grammar.counts])
        alphabet = Alphabet([reader], [counts])
        with suppress(OutOfTime):
            for letters in _suspects(*alphabet.spelled(0, False, plugins), budget, plugins):
                tokens = [alphabet.letters[letter] for letter in letters]
                sure = min(sure, len(tokens) - 1)
                if len(tokens) <= budget.max_length and (shown := _confirmed(reader, tokens)):
                    found, budget.max_length = shown, len(tokens) - 1
                    if max_length is None and seconds is None:
                        budget.stop_within(_SECONDS_FOR_A_SHORTER)
            timed_out = False
    searched = min(sure, budget.searched)
    return evolve(
        found, searched=searched, timed_out=timed_out, assumptions=tuple(alphabet.assumptions)
    )


def _suspects(
    grammar: Grammar, letters: dict[int, int], budget: Budget, plugins: Plugins
) -> Iterator[list[int]]:
    """Ambiguous strings of letters, until `budget.searched` reaches its `max_length`."""
    if not len(grammar):
        budget.searched = budget.max_length
        return

    def by_length() -> Iterator[list[int] | None]:
        diagrams = Diagrams(log_plus, budget)
        for length, language in enumerate(
            diagrams.sentences(supply(grammar, ["binary"], plugins), letters)
        ):
            weight, string = diagrams.heaviest(language) if language else (0.0, [])
            budget.searched = max(budget.searched, length)
            yield string if weight > math.log(1.5) else None

    def by_conflict() -> Iterator[list[int] | None]:
        search = ConflictSearch(grammar, budget)
        for terminals in search.run():
            budget.searched = max(budget.searched, search.searched)
            yield terminals and [letters[terminal] for terminal in terminals]
        budget.searched = search.searched

    # The first goes first, and so deals with the empty sentence. Then whichever has done less.
    searches, steps = [by_length(), by_conflict()], [0, 1]
    while budget.searched < budget.max_length:
        turn, before = int(np.argmin(steps)), budget.steps
        if (string := next(searches[turn], None)) is not None:
            yield string
        steps[turn] += (budget.steps - before + 1) * (_LESSER_SHARE, 1)[turn]


def _confirmed(reader: Reader, tokens: list[str]) -> Ambiguity | None:
    for text, result in reader.parses(tokens):
        if len(parses := result.k_best(2)) == 2:
            forks = _forks(parses, reader.grammar.source, sentence_of(result).lattice)
            return Ambiguity(tokens, -1, text, tuple(parse.tree for parse in parses), forks)
    return None


def _forks(parses: list[Parse], source: Grammar, lattice: Lattice) -> tuple[Fork, ...]:
    one, other = (_nodes(parse, source, lattice) for parse in parses)
    while (one.rule, one.cuts) == (other.rule, other.cuts):
        one, other = next(
            pair for pair in zip(one.children, other.children, strict=True) if _differ(*pair)
        )
    return tuple(
        Fork(source.show(rule), source.written.rule_span(rule), cuts[0], cuts[-1])
        for rule, cuts, _, _ in (one, other)
    )


class _Node(NamedTuple):
    rule: int
    cuts: list[int]
    """Where it starts, and where each child ends."""
    children: list["_Node"]
    steps: list[int]


def _differ(one: _Node, other: _Node) -> bool:
    return one.steps != other.steps


def _nodes(parse: Parse, source: Grammar, lattice: Lattice) -> _Node:
    """The derivation as a tree, hidden symbols included."""
    stack: list[_Node] = []
    position = 0
    for step in parse.derivation.tolist():
        if step >= LEAF:
            arc = lattice.arcs[step - LEAF]
            stack.append(_Node(step, [arc.start, position := arc.end], [], [step]))
            continue
        stack, children = stack[: (cut := len(stack) - source.arity[step])], stack[cut:]
        cuts = [children[0].cuts[0] if children else position, *(c.cuts[-1] for c in children)]
        stack.append(_Node(step, cuts, children, [*(s for c in children for s in c.steps), step]))
    return stack[0]
