"""The fewest edits that make a sentence grammatical."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from pcfgc.diagnostics import LimitError
from pcfgc.files import composed
from pcfgc.parser import Parser, Sentence
from pcfgc.pipeline import CHART_NEEDS, supply
from pcfgc.recipes import LEAF
from pcfgc.repair.correction import Correction, Edit
from pcfgc.repair.cover import Cover
from pcfgc.repair.search import Search, Slot, require_room
from pcfgc.repair.typesetting import Typed
from pcfgc.result import Result
from pcfgc.scanner import Tagged, Token

_ROUNDS = 4


class _Unmendable(Exception):
    pass


class Corrector:
    """Mends sentences for one parser. Safe to share between threads, and to pickle."""

    def __init__(self, parser: Parser) -> None:
        if not isinstance(parser, Parser):
            raise TypeError("Corrector takes a Parser: call pcfgc.Parser(grammar) first")
        self.parser = parser
        self._covers: dict[Parser, Cover] = {}  # tagged tokens have a parser of their own

    def __reduce__(self) -> tuple[Any, ...]:
        return Corrector, (self.parser,)

    def correct(self, sentence: Sentence) -> Correction:
        """A sentence is text or tokens, as for `Parser.parse`. Past a limit, `error` is set."""
        text, tokenize = None, self.parser.scanner.tokenize
        if isinstance(sentence, str):
            sentence = tokenize(text := composed(sentence))
        tokens = [composed(t) if isinstance(t, str) else Tagged(*t) for t in sentence]
        typed = Typed(tokens, text, tokenize)
        edits: tuple[Edit, ...] = ()
        try:
            result, repaired = self.parser.parse(tokens), typed.text
            if not _parses(result):
                slots, cased, result = self._mend(typed, result)
                edits, repaired = tuple(typed.edits(slots, cased)), typed.write(cased)
                if text is not None and tokenize(repaired) != result.tokens:
                    result = self.parser.parse(repaired)
            if not result.best:
                raise _Unmendable(f'the tokenizer does not give back the repair "{repaired}"')
        except (LimitError, _Unmendable) as error:
            return Correction(typed.text, typed.words, error=str(error))
        tree, logprob, _ = result.best
        return Correction(typed.text, typed.words, edits, repaired, result.tokens, tree, logprob)

    def _mend(self, typed: Typed, result: Result) -> tuple[list[Slot], list[Slot], Result]:
        """The repair, the same with its capitals, and its parse.

        A tagger that looks at a word's neighbours may reject the repair, which is then mended too.
        """
        slots = [Slot(token, place) for place, token in enumerate(typed.tokens)]
        for _ in range(_ROUNDS):
            cover = self._cover(result.parser)
            require_room(cover, len(slots), self.parser.memory_limit)
            found = Search(cover, _tokens(slots), result.lattice).best()
            if found is None:
                raise _Unmendable(
                    "every repair needs a word of a class or pattern for which none is known"
                )
            slots = [Slot(new, None if at is None else slots[at].origin) for new, at in found]
            result = self.parser.parse(_tokens(slots))
            cased = typed.recase(slots, partial(_is_lower, cover))
            if cased != slots and _agrees(other := self.parser.parse(_tokens(cased)), result):
                return slots, cased, other
            if _parses(result):
                return slots, slots, result
        raise _Unmendable(f"the grammar's taggers rejected {_ROUNDS} repairs in a row")

    def _cover(self, parser: Parser) -> Cover:
        if parser not in self._covers:
            grammar = supply(parser.compiled, CHART_NEEDS, parser.plugins)
            self._covers[parser] = Cover(grammar, parser.scanner)
        return self._covers[parser]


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
    """Whether a sentence with other capitals can still be read as it was meant."""
    if plain.best:
        leaves = plain.best.derivation[plain.best.derivation >= LEAF] - LEAF
        used = {plain.lattice.arcs[leaf][:3] for leaf in leaves.tolist()}
        if not used <= {arc[:3] for arc in cased.lattice.arcs}:
            return False
    return cased.best is not None
