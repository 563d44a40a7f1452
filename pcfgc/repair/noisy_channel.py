"""Noisy-channel correction (Kernighan, Church and Gale 1990; Park and Levy 2011).

The repair is the sentence with the greatest log weight, less the costs of the changes that lead to
it. A round takes one parse of a lattice of all the changes, and one to check the winner, since a
tagger saw only each change's neighbours. Time is linear in the text, which is cut into stretches.
"""

import math
from collections.abc import Iterable, Iterator, Sequence

from pcfgc.extension.error_model import ErrorModel
from pcfgc.forest.lattice import Lattice
from pcfgc.ir.recipes import LEAF
from pcfgc.parsing.parser import Parser, engine_of
from pcfgc.parsing.queries.parses import Parse
from pcfgc.repair.correction import Correction
from pcfgc.repair.edit_lattice import EditLattice, Option
from pcfgc.repair.pieces import PieceParser
from pcfgc.repair.splicing import edit_of, spliced
from pcfgc.repair.typesetting import Typed
from pcfgc.support.diagnostics import PluginError
from pcfgc.support.lazy import lazy

_ROUNDS = 4
_LONGEST_STRETCH = 80
_LONGEST_WHOLE = 400
_LEAST_GAIN = 1e-6


class _Draft:
    """A typed sentence with some changes made. It is parsed only if that is asked for."""

    def __init__(self, pieces: PieceParser, typed: Sequence[str], made: Iterable[Option]) -> None:
        self._pieces, self.typed, self.made = pieces, typed, sorted(made)
        self.tokens = _applied(typed, self.made)
        self.origins: list[int | None] = list(range(len(typed) + 1))
        """Each token's place in the typed sentence, if it was typed, and then that of the end."""
        for change, words in reversed(self.made):
            self.origins[change.start : change.end] = [None] * len(words)

    def plus(self, options: Iterable[Option]) -> "_Draft":
        return _Draft(self._pieces, self.typed, [*self.made, *options])

    @lazy
    def lattice(self) -> Lattice:
        return Lattice.of_arcs(len(self.tokens), self._pieces.arcs(self.tokens))

    @lazy
    def parse(self) -> Parse | None:
        return self._pieces.best(self.lattice)

    @property
    def logprob(self) -> float:
        return self.parse.logprob if self.parse else -math.inf


class NoisyChannel:
    def __init__(self, parser: Parser, model: ErrorModel) -> None:
        self._model, self._tokenize = model, engine_of(parser).scanner.tokenize
        self._parser, self._pieces = parser, PieceParser(parser, model)

    def correct(self, typed: Typed) -> Correction:
        options = list(self.mend(typed.words))
        edits = tuple(edit_of(typed, option) for option in options)
        repaired = spliced(typed, options)
        tokens = _applied(typed.words, options)
        sentence = repaired if self._tokenize(repaired) == tokens else tokens  # for its spans
        best = self._parser.parse(sentence).best if len(tokens) <= _LONGEST_WHOLE else None
        tree, logprob = (best.tree, best.logprob) if best else (None, None)
        error = None if best or edits else "the sentence could not be analysed"
        return Correction(
            typed.text, typed.words, edits, repaired, tokens, tree, logprob, error, bool(best)
        )

    def mend(self, tokens: Sequence[str]) -> Iterator[Option]:
        """The changes to make, in order, each with its final reason."""
        for start, end in _stretches(tokens):
            typed, dearest = (
                _Draft(self._pieces, tokens[start:end], ()),
                self._model.dearest_in_pieces,
            )
            draft, growth = self._best_draft(typed, math.inf), 0
            is_bold = any(option.change.cost > dearest for option in draft.made)
            if is_bold and not self._pieces.is_whole(draft.parse):
                draft = self._best_draft(typed, dearest)
            for change, words in draft.made:
                if draft.parse:
                    reason = self._model.explain(change, draft.parse.tree, change.start + growth)
                    change = change._replace(reason=reason)
                growth += len(words) - (change.end - change.start)
                yield Option(
                    change._replace(start=change.start + start, end=change.end + start), words
                )

    def _best_draft(self, draft: _Draft, dearest: float) -> _Draft:
        """A change may open the way to another, so the search repeats until none is worth it."""
        for _ in range(_ROUNDS):
            if not (better := self._improved(draft, dict(self._options(draft, dearest)))):
                break
            draft = better
        return draft

    def _improved(self, draft: _Draft, options: dict[Option, Option]) -> _Draft | None:
        if required := _apart([o for o in options.values() if o.change.cost == -math.inf]):
            return draft.plus(required)
        if not options:
            return None
        lattice = EditLattice(draft.tokens, draft.lattice.arcs, options, self._pieces.arcs)
        if not (best := self._pieces.best(lattice.lattice)):
            return None
        path = best.derivation[best.derivation >= LEAF] - LEAF
        chosen = _apart([options[option] for option in lattice.options_on(path.tolist())])
        trials = [chosen] * bool(chosen) + [[option] for option in chosen if len(chosen) > 1]
        for trial in trials:
            better = draft.plus(trial)
            if better.logprob - sum(o.change.cost for o in trial) > draft.logprob + _LEAST_GAIN:
                return better
        return None

    def _options(self, draft: _Draft, dearest: float) -> Iterator[tuple[Option, Option]]:
        """Each change to the draft, and the same in the typed sentence. No word changes twice."""
        origins = draft.origins
        for change in self._model.changes(draft.tokens):
            if not 0 <= change.start <= change.end < len(origins) or math.isnan(change.cost):
                raise PluginError(f"an error model gave a change a bad span or cost: {change}")
            start = origins[change.start]
            if start is None or change.cost > dearest or change.cost == math.inf:
                continue
            typed = change._replace(start=start, end=start + change.end - change.start)
            is_untouched = origins[change.start : change.end] == list(range(start, typed.end))
            if is_untouched and not any(o.change[:2] == typed[:2] for o in draft.made):
                words = tuple(self._tokenize(change.text))
                yield Option(change, words), Option(typed, words)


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
