"""Noisy-channel correction (Kernighan, Church and Gale 1990; Park and Levy 2011).

The repair is the sentence with the greatest log weight, less the costs of the changes that lead to
it. A round takes one parse of a lattice of all the changes, and one to check the winner, since a
tagger saw only each change's neighbours. Time is linear in the text, which is cut into stretches.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pcfgc.extension.error_model import ErrorModel
from pcfgc.forest.lattice import Arc, Lattice
from pcfgc.ir.recipes import LEAF
from pcfgc.parsing.parser import Parser, engine_of
from pcfgc.repair.correction import Correction
from pcfgc.repair.edit_lattice import EditLattice, Option
from pcfgc.repair.pieces import PieceParser
from pcfgc.repair.splicing import edit_of, spliced
from pcfgc.repair.typesetting import Typed
from pcfgc.support.diagnostics import PluginError
from pcfgc.trees.tree import Tree

_ROUNDS = 4
_LONGEST_STRETCH = 80
_LONGEST_WHOLE = 400
_LEAST_GAIN = 1e-6


class _Draft(NamedTuple):
    """A sentence with some changes made. Theirs are the places in the typed sentence."""

    made: tuple[Option, ...]
    tokens: list[str]
    origins: list[int | None]
    arcs: list[Arc]
    tree: Tree
    logprob: float


class NoisyChannel:
    def __init__(self, parser: Parser, model: ErrorModel) -> None:
        self._model, self._tokenize = model, engine_of(parser).scanner.tokenize
        self._parser, self._pieces = parser, PieceParser(parser, model)

    def correct(self, typed: Typed) -> Correction:
        options = list(self.mend(typed.words))
        edits = tuple(edit_of(typed, option) for option in options)
        repaired = spliced(typed, options)
        tokens = _applied(typed.words, options)
        best = self._parser.parse(tokens).best if len(tokens) <= _LONGEST_WHOLE else None
        tree, logprob = (best.tree, best.logprob) if best else (None, None)
        error = None if best or edits else "the sentence could not be analysed"
        return Correction(
            typed.text, typed.words, edits, repaired, tokens, tree, logprob, error, bool(best)
        )

    def mend(self, tokens: Sequence[str]) -> Iterator[Option]:
        """The changes to make, in order, each with its final reason."""
        for start, end in _stretches(tokens):
            draft, growth = self._best_draft(tokens[start:end]), 0
            for change, words in draft.made:
                reason = self._model.explain(change, draft.tree, change.start + growth)
                growth += len(words) - (change.end - change.start)
                low, high = change.start + start, change.end + start
                yield Option(change._replace(start=low, end=high, reason=reason), words)

    def _best_draft(self, typed: Sequence[str]) -> _Draft:
        """A change may open the way to another, so the search repeats until none is worth it."""
        draft = self._draft(typed, ())
        for _ in range(_ROUNDS):
            if not (better := self._improved(typed, draft)):
                break
            draft = better
        return draft

    def _improved(self, typed: Sequence[str], draft: _Draft) -> _Draft | None:
        options = dict(self._options(draft))
        if required := _apart([o for o in options.values() if o.change.cost == -math.inf]):
            return self._draft(typed, (*draft.made, *required))
        if not options:
            return None
        lattice = EditLattice(draft.tokens, draft.arcs, options, self._pieces.arcs)
        if not (best := self._pieces.best(lattice.lattice)):
            return None
        path = best.derivation[best.derivation >= LEAF] - LEAF
        chosen = _apart([options[option] for option in lattice.options_on(path.tolist())])
        trials = [chosen] * bool(chosen) + [[option] for option in chosen if len(chosen) > 1]
        for trial in trials:
            better = self._draft(typed, (*draft.made, *trial))
            if better.logprob - sum(o.change.cost for o in trial) > draft.logprob + _LEAST_GAIN:
                return better
        return None

    def _options(self, draft: _Draft) -> Iterator[tuple[Option, Option]]:
        """Each change to the draft, and the same in the typed sentence. No word changes twice."""
        count = len(draft.tokens)
        growth = sum(len(words) - (change.end - change.start) for change, words in draft.made)
        origins = [*draft.origins, count - growth]
        for change in self._model.changes(draft.tokens):
            if not 0 <= change.start <= change.end <= count or math.isnan(change.cost):
                raise PluginError(f"an error model gave a change a bad span or cost: {change}")
            if (start := origins[change.start]) is None or change.cost == math.inf:
                continue
            typed = change._replace(start=start, end=start + change.end - change.start)
            is_untouched = origins[change.start : change.end] == list(range(start, typed.end))
            if is_untouched and not any(o.change[:2] == typed[:2] for o in draft.made):
                words = tuple(self._tokenize(change.text))
                yield Option(change, words), Option(typed, words)

    def _draft(self, typed: Sequence[str], made: Sequence[Option]) -> _Draft:
        made = tuple(sorted(made))
        tokens = _applied(typed, made)
        origins: list[int | None] = list(range(len(typed)))
        for change, words in reversed(made):
            origins[change.start : change.end] = [None] * len(words)
        lattice = Lattice.of_arcs(len(tokens), self._pieces.arcs(tokens))
        tree, logprob, _ = self._pieces.best(lattice) or (Tree(""), -math.inf, None)
        return _Draft(made, tokens, origins, lattice.arcs, tree, logprob)


def _applied(typed: Sequence[str], options: Sequence[Option]) -> list[str]:
    tokens: list[str] = []
    end = 0
    for change, words in options:
        tokens += [*typed[end : change.start], *words]
        end = change.end
    return [*tokens, *typed[end:]]


def _apart(options: Sequence[Option]) -> list[Option]:
    """In order, without any that overlaps the one before."""
    kept: list[Option] = []
    for option in sorted(options):
        last = kept[-1].change if kept else None
        if not last or (option.change.start >= last.end and option.change[:2] != last[:2]):
            kept.append(option)
    return kept


def _stretches(tokens: Sequence[str]) -> Iterator[tuple[int, int]]:
    """A very long sentence is cut, if possible after a mark that ends a sentence or a clause."""
    start = 0
    while start < len(tokens):
        end = min(start + _LONGEST_STRETCH, len(tokens))
        if end < len(tokens):
            cuts = range(start + 1, end + 1)
            end = max(cuts, key=lambda cut: (_firmness(tokens[cut - 1]), cut))
        yield start, end
        start = end


def _firmness(token: str) -> int:
    return 2 if token in (".", "?", "!", ";") else int(token in (",", ":"))
