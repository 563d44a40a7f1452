"""A shortest sentence on which two grammars differ, in language or in weight."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple, get_args

import numpy as np
from attrs import evolve, frozen

from pcfgc.authoring.alphabet import Alphabet, Reader
from pcfgc.authoring.budget import Budget, OutOfTime, Progress
from pcfgc.authoring.diagrams import Diagrams, log_plus
from pcfgc.extension.registry import Plugins
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.properties import Property
from pcfgc.parsing.result import Result
from pcfgc.pipeline import supply
from pcfgc.support.bulk import collector_paused
from pcfgc.support.diagnostics import PcfgcError, Span

USUAL_SECONDS = 3.0
TOLERANCE = 0.01
_ROUNDING = 1e-9


class Unmet(NamedTuple):
    """A required property that a grammar lacks, and the first rule that goes against it."""

    property: Property
    rule: str
    span: Span | None


@frozen
class Comparison:
    """What `compare` found. It is true if that is a difference, or an unmet requirement."""

    tokens: list[str] | None
    searched: int
    """The grammars agree on all sentences of up to this many tokens; -1 if not on the empty one."""
    logprobs: tuple[float, ...] = ()
    """The sentence's log weight in each grammar, or `-math.inf`. Unweighted, any other is 0."""
    weighted: bool = True
    unmet: tuple[Unmet, ...] = ()
    timed_out: bool = False
    assumptions: tuple[str, ...] = ()
    """What `searched` takes on trust about classes, and about patterns such as look-aheads."""
    text: str | None = None
    """The sentence, written so that it shows the difference."""

    def __bool__(self) -> bool:
        return self.tokens is not None or bool(self.unmet)

    def __str__(self) -> str:
        from pcfgc.authoring.text import comparison_text

        return comparison_text(self, "the first grammar", "the second")

    def record(self) -> dict[str, Any]:
        """What `--format jsonl` prints."""
        accepted = [logprob > -math.inf for logprob in self.logprobs]
        logprobs = [logprob if logprob > -math.inf else None for logprob in self.logprobs]
        return {
            "tokens": self.tokens,
            "searched": self.searched,
            "text": self.text,
            "accepted": accepted or None,
            **({"logprobs": logprobs or None} if self.weighted else {}),
            "unmet": [unmet.property for unmet in self.unmet],
            "timed_out": self.timed_out,
            "assumptions": list(self.assumptions),
        }


def compare(
    grammar: Grammar,
    other: Grammar,
    max_length: int | None = None,
    *,
    unweighted: bool = False,
    tolerance: float = TOLERANCE,
    require: Property | Iterable[Property] = (),
    seconds: float | None = None,
    plugins: Plugins | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """A shortest sentence that one grammar lacks or weighs otherwise, if there is one.

    The log weights of a sentence of n tokens may differ by `tolerance * (n + 1)`. `other` must have
    the properties in `require`. The search stops at 30 tokens or 3 seconds; if `max_length` is
    given, at that or 60 seconds.
    """
    if not 0 <= tolerance < math.inf:
        raise PcfgcError(f"the tolerance must be a number from 0 up, not {tolerance}")
    unmet = tuple(_unmet(other, [require] if isinstance(require, str) else require))
    budget, plugins = Budget(max_length, seconds, USUAL_SECONDS, progress), plugins or Plugins()
    weighted = not unweighted and grammar.is_weighted and other.is_weighted
    found = Comparison(None, budget.max_length, (), weighted, unmet, timed_out=True)
    with collector_paused():
        readers = [Reader(grammar, plugins), Reader(other, plugins)]
        weights = [r.grammar.weights if weighted else np.zeros(len(r.grammar)) for r in readers]
        alphabet = Alphabet(readers, weights)
        diagrams = Diagrams(log_plus if weighted else max, budget)
        spelled = [alphabet.spelled(index, weighted, plugins) for index in range(2)]
        languages = [
            diagrams.sentences(supply(rules, ["binary"], plugins), letters)
            for rules, letters in spelled
        ]
        with suppress(OutOfTime):
            for length, pair in enumerate(zip(*languages, strict=True)):
                allowed = (tolerance + _ROUNDING) * (length + 1)
                gap, letters = diagrams.widest_gap(*pair)
                budget.searched = length
                if gap > allowed:
                    found = evolve(found, searched=min(found.searched, length - 1))
                    tokens = [alphabet.letters[letter] for letter in letters]
                    text, (one, two) = _weighed(readers, tokens, weighted)
                    if one != two and abs(one - two) > allowed:
                        found = evolve(found, tokens=tokens, text=text, logprobs=(one, two))
                        break
            found = evolve(found, timed_out=False)
    searched = min(found.searched, budget.searched)
    return evolve(found, searched=searched, assumptions=tuple(alphabet.assumptions))


def _weighed(readers: list[Reader], tokens: list[str], weighted: bool) -> tuple[str, list[float]]:
    """A text with these tokens, and its log weight in each grammar.

    A grammar that lacks the tokens may still accept the other's text, by cutting it elsewhere.
    """

    def weigh(result: Result) -> float:
        return (result.inside if weighted else 0.0) if result.k_best(1) else -math.inf

    accepted = [
        {text: log for text, result in reader.parses(tokens) if (log := weigh(result)) > -math.inf}
        for reader in readers
    ]
    text = next(chain(*accepted), " ".join(tokens))
    for reader, own in zip(readers, accepted, strict=True):
        if not own and all(other.stand_ins.keys().isdisjoint(tokens) for other in readers):
            own[text] = weigh(reader.parser.parse(text))
    return text, [max(own.values(), default=-math.inf) for own in accepted]


def _unmet(grammar: Grammar, required: Iterable[Property]) -> Iterator[Unmet]:
    for name in required:
        if name not in get_args(Property):
            known = ", ".join(get_args(Property))
            raise PcfgcError(f"no grammar has the property {name!r}; there are: {known}")
        for rule in np.flatnonzero(grammar.properties.against(name))[:1].tolist():
            span = grammar.written.rule_span(rule) if grammar is grammar.source else None
            yield Unmet(name, grammar.show(rule), span)
