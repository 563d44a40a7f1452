"""The fewest edits that make a sentence grammatical."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from pcfgc.forest.lattice import Lattice
from pcfgc.ir.recipes import LEAF
from pcfgc.parsing.engine import Engine
from pcfgc.parsing.parser import Parser
from pcfgc.parsing.result import Result, sentence_of
from pcfgc.parsing.scanner import Token
from pcfgc.pipeline import CHART_NEEDS, supply
from pcfgc.repair.correction import Correction, Edit
from pcfgc.repair.cover import Cover
from pcfgc.repair.search import Search, Slot, require_room
from pcfgc.repair.typesetting import Typed
from pcfgc.support.memory import memory_budget

_ROUNDS = 4


class _NoRepair(Exception):
    pass


class _Repair(NamedTuple):
    edits: tuple[Edit, ...]
    slots: list[Slot]
    result: Result


class FewestEdits:
    def __init__(self, parser: Parser) -> None:
        self.parser = parser
        self._covers: dict[Engine, Cover] = {}  # tagged tokens have an engine of their own

    def correct(self, typed: Typed, is_text: bool) -> Correction:
        try:
            result = self.parser.parse(typed.text if is_text else typed.tokens)
            if _parses(result):
                return _correction(typed, (), typed.text, result)
            if sentence_of(result).scan:  # whose tokens may be pieces of several readings
                result = self.parser.parse(typed.tokens)
            edits, slots, result = self._repair(typed, result)
            repaired = typed.write(slots)
            if is_text:
                result = self.parser.parse(repaired)
            return _correction(typed, edits, repaired, result)
        except _NoRepair as error:
            return Correction(typed.text, typed.words, error=str(error))

    def _repair(self, typed: Typed, result: Result) -> _Repair:
        """One search, unless a tagger that looks at a word's neighbours rejects the repair.

        Then the repair is mended in turn. If that adds an edit, a search without the tags that did
        not last may do better.
        """
        slots = [Slot(token, place) for place, token in enumerate(typed.tokens)]
        first = self._search(slots, sentence_of(result).lattice, sentence_of(result).engine)
        repair = self._settle(typed, first)
        if len(repair.edits) > len(list(typed.edits(first, first))):
            lasting = _lasting(
                sentence_of(result).lattice,
                slots,
                first,
                sentence_of(self.parser.parse(_tokens(first))).lattice,
            )
            with suppress(_NoRepair):
                other = self._settle(
                    typed, self._search(slots, lasting, sentence_of(result).engine)
                )
                return min(repair, other, key=lambda each: len(each.edits))
        return repair

    def _settle(self, typed: Typed, slots: list[Slot]) -> _Repair:
        """Give a repair its capitals, and see that it parses."""
        for _ in range(_ROUNDS):
            result = self.parser.parse(_tokens(slots))
            cased = typed.recase(slots, partial(_is_lower, self._cover(sentence_of(result).engine)))
            if cased != slots and _agrees(other := self.parser.parse(_tokens(cased)), result):
                return _Repair(tuple(typed.edits(slots, cased)), cased, other)
            if _parses(result):
                return _Repair(tuple(typed.edits(slots, slots)), slots, result)
            slots = self._search(slots, sentence_of(result).lattice, sentence_of(result).engine)
        raise _NoRepair(f"the grammar's taggers rejected {_ROUNDS} repairs in a row")

    def _search(self, slots: list[Slot], lattice: Lattice, engine: Engine) -> list[Slot]:
        cover = self._cover(engine)
        require_room(cover, len(slots), memory_budget(engine.memory_limit))
        found = Search(cover, _tokens(slots), lattice).best()
        if found is None:
            raise _NoRepair("a repair needs a word of a class or pattern for which none is known")
        return [Slot(token, None if at is None else slots[at].origin) for token, at in found]

    def _cover(self, engine: Engine) -> Cover:
        if engine not in self._covers:
            grammar = supply(engine.compiled, CHART_NEEDS, engine.plugins)
            self._covers[engine] = Cover(grammar, engine.scanner)
        return self._covers[engine]


def _correction(typed: Typed, edits: tuple[Edit, ...], repaired: str, result: Result) -> Correction:
    if not result.best:
        raise _NoRepair(f'the tokenizer splits the repair "{repaired}" into other tokens')
    tree = result.best.tree
    logprob = result.best.logprob if sentence_of(result).engine.grammar.is_weighted else None
    return Correction(typed.text, typed.words, edits, repaired, result.tokens, tree, logprob)


def _lasting(
    before: Lattice, old: Sequence[Slot], slots: Sequence[Slot], after: Lattice
) -> Lattice:
    """A sentence's lattice, without the arcs that its tokens lost in a repair."""
    still = {(arc.start, arc.terminal) for arc in after.arcs}
    moved = {slot.origin: place for place, slot in enumerate(slots) if slot in old}
    arcs = (a for a in before.arcs if a.start not in moved or (moved[a.start], a.terminal) in still)
    return Lattice.of_arcs(before.length, arcs)


def _tokens(slots: Sequence[Slot]) -> list[Token]:
    return [slot.token for slot in slots]


def _parses(result: Result) -> bool:
    """Unlike `best`, raises where the parser refuses the sentence."""
    return bool(result.k_best(1))


def _is_lower(cover: Cover, word: str) -> bool:
    known = {spelling.tokens[0] for spelling in cover.speller.near(word)}
    is_small, is_big = (text in known or text in cover.words for text in (word.lower(), word))
    return is_small and not is_big


def _agrees(cased: Result, plain: Result) -> bool:
    """Whether a sentence with other capitals can be read as it was meant, or better."""
    if not (cased.best and plain.best):
        return cased.best is not None
    leaves = plain.best.derivation[plain.best.derivation >= LEAF] - LEAF
    used = {sentence_of(plain).lattice.arcs[leaf][:3] for leaf in leaves.tolist()}
    is_alike = used <= {arc[:3] for arc in sentence_of(cased).lattice.arcs}
    return is_alike or (
        bool(sentence_of(plain).engine.scanner.taggers) and cased.best.logprob > plain.best.logprob
    )
