"""Mends sentences and running text, by an error model if the grammar has one."""

from typing import Any

from pcfgc.corpus.batch import ordered_map
from pcfgc.parsing.parser import Parser, engine_of
from pcfgc.parsing.scanner import Tagged
from pcfgc.parsing.sentence import Text
from pcfgc.repair.correction import Correction
from pcfgc.repair.fewest_edits import FewestEdits
from pcfgc.repair.noisy_channel import NoisyChannel
from pcfgc.repair.prose import Passage, Prose, sentence_spans
from pcfgc.repair.typesetting import Typed
from pcfgc.support.diagnostics import LimitError
from pcfgc.support.files import composed


class Corrector:
    """Mends sentences for one parser. Safe to share between threads, and to pickle."""

    def __init__(self, parser: Parser) -> None:
        if not isinstance(parser, Parser):
            raise TypeError("Corrector takes a Parser: call pcfgc.Parser(grammar) first")
        parser.grammar.refuse_model("correcting")
        self.parser, self._scanner = parser, engine_of(parser).scanner
        models = (tagger.error_model() for tagger in self._scanner.taggers)
        model = next(filter(None, models), None)
        self._likeliest = NoisyChannel(parser, model) if model else None
        self._fewest = FewestEdits(parser)

    def __reduce__(self) -> tuple[Any, ...]:
        return Corrector, (self.parser,)

    def correct(self, sentence: Text) -> Correction:
        """A sentence is text or tokens, as for `Parser.parse`. Past a limit, `error` is set."""
        text, tokenize = None, self._scanner.tokenize
        if isinstance(sentence, str):
            text = composed(sentence)
            try:
                sentence = tokenize(text)
            except LimitError as error:
                return Correction(text, text.split(), error=str(error))
        tokens = [composed(t) if isinstance(t, str) else Tagged(*t) for t in sentence]
        typed = Typed(tokens, text, tokenize)
        try:
            if self._likeliest and typed.words == tokens:  # an error model knows no given tags
                return self._likeliest.correct(typed)
            return self._fewest.correct(typed, text is not None)
        except LimitError as error:
            return Correction(typed.text, typed.words, error=str(error))

    def correct_prose(self, text: str, jobs: int = 1) -> Prose:
        """Finds the sentences of a text with paragraphs, and corrects them on `jobs` threads."""
        text = composed(text)
        spans = list(sentence_spans(text, self._scanner.tokenize))
        corrections = ordered_map(self.correct, (text[start:end] for start, end in spans), jobs)
        return Prose(text, list(map(Passage, (start for start, _ in spans), corrections)))
