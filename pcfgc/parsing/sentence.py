"""The insides of a `Result`: one sentence's tokens, lattice and chart, each made when needed."""

from collections.abc import Iterable, Iterator, Sequence

from pcfgc.arrays import Floats, Ints
from pcfgc.extension.backend import Chart
from pcfgc.extension.lexer import Scan
from pcfgc.forest.lattice import Lattice
from pcfgc.parsing.auto import cheapest
from pcfgc.parsing.engine import Engine
from pcfgc.parsing.queries.parses import Parse, ranked_parses
from pcfgc.parsing.scanner import Tagged, Token, are_words, words_of
from pcfgc.support.diagnostics import LimitError, PcfgcError
from pcfgc.support.files import composed
from pcfgc.support.lazy import lazy
from pcfgc.trees.places import TypedText

Text = str | Iterable[Token]
"""A sentence as users give it: text for the grammar's tokenizer, or tokens."""


class Sentence:
    first_line = 1
    """Of its text in a file, for messages."""

    def __init__(
        self, engine: Engine, given: Sequence[Token], jobs: int = 1, lattice: Lattice | None = None,
        typed: str | None = None, scan: Scan | None = None,
    ) -> None:  # fmt: skip
        self.engine = engine
        self.given = given
        self.tokens = scan.tokens if scan else words_of(given)
        self.jobs = jobs
        self.scan = scan
        self.typed = TypedText(self.tokens, typed, scan and scan.offsets, scan and scan.spans)
        self.is_plain = not (lattice or scan) and engine.scanner.is_plain and self.tokens == given
        """Whether its lattice is just its words, whatever stands beside them."""
        if lattice is not None:
            self.lattice = lattice

    @classmethod
    def of(cls, engine: Engine, text: Text, jobs: int = 1) -> "Sentence":
        if isinstance(text, str):
            try:
                scan = engine.scanner.scan(text)
            except LimitError as error:
                return _Refused(engine, text, error)
            words = scan.tokens if scan else list(engine.scanner.tokenize(text))
            return cls(engine, words, jobs, None, text, scan)
        tokens: list[Token] = list(text)
        if are_words(tokens):
            return cls(engine, tokens, jobs)
        if not all(isinstance(token, str | tuple) for token in tokens):
            raise TypeError("a token is a str, or a pair of a word and its tags")
        given = [token if isinstance(token, str) else Tagged(*token) for token in tokens]
        return cls(engine.for_tags, given, jobs)

    @classmethod
    def of_tagged(cls, engine: Engine, text: str, jobs: int = 1) -> "Sentence":
        return cls.of(engine, map(Tagged.split, composed(text).split()), jobs)

    @classmethod
    def of_lattice(cls, engine: Engine, lattice: Lattice, jobs: int = 1) -> "Sentence":
        terminals, is_terminal = lattice.terminals, engine.grammar.is_terminal
        exists = (terminals >= 0) & (terminals < len(is_terminal))
        if not (exists.all() and is_terminal[terminals].all()):
            raise PcfgcError("the lattice has an arc that is not a terminal of the grammar")
        words = dict(zip(lattice.starts.tolist(), lattice.texts, strict=True))
        return cls(engine, [words.get(place, "") for place in range(lattice.length)], jobs, lattice)

    @lazy
    def lattice(self) -> Lattice:
        return self.engine.scanner.lattice(self.given, self.scan)

    @lazy
    def charts(self) -> list[Chart]:
        return self.engine.charts(self.lattice, self.jobs)

    @lazy
    def chart(self) -> Chart:
        return cheapest(self.charts)

    def parses(self, k: int | None) -> Iterator[Parse]:
        yield from ranked_parses(self.engine, self.chart.forest(k), k, self.typed)

    def rule_uses(self) -> tuple[float, Floats]:
        """The sentence's log weight, and the expected uses of each compiled rule."""
        marginals = self.chart.marginals()
        return marginals.total + self.engine.compiled.scale, marginals.rule_uses

    def source_uses(self, uses: Floats) -> Floats:
        return self.engine.compiled.source_uses(uses)[: self.engine.source_rules]

    def span_table(self, floor: float = 0.0) -> tuple[list[str], Ints, Floats]:
        """Posteriors as arrays: labels, rows of (label, start, end), and their probabilities.

        Those under `floor` may be left out, unless they span one arc.
        """
        engine = self.engine.for_spans
        is_own = engine is self.engine
        chart = self.chart if is_own else cheapest(engine.charts(self.lattice, self.jobs))
        spans = engine.spans
        if hasattr(chart, "likely_items"):
            marginals = chart.likely_items(spans.groups, floor)
        else:
            marginals = chart.marginals(spans.groups >= 0)
        widest = int((self.lattice.ends - self.lattice.starts).max(initial=0))
        return spans.labels, *spans.probabilities(marginals, floor, widest)


class _Refused(Sentence):
    """Text that a lexer gave up on. Like any sentence past a limit, it says so when asked."""

    def __init__(self, engine: Engine, text: str, error: LimitError) -> None:
        super().__init__(engine, text.split(), typed=text)
        self.is_plain, self._reason = False, str(error)

    @property
    def lattice(self) -> Lattice:
        raise LimitError(self._reason)
