"""The reader that all the line-based formats share."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pcfgc.formats.bare_names import guess_start, namesakes
from pcfgc.formats.dialects import Dialect
from pcfgc.formats.reading import enough_errors, set_starts
from pcfgc.origins import Place
from pcfgc.plugin import Diagnostic, Grammar, GrammarBuilder, Kind, Source


class Line(NamedTuple):
    lhs: str
    rhs: list[str]
    weight: float | None
    place: Place


class LineReader:
    """Gathers `rules`, whose names may be words or symbols, and `lexical` rules, for words."""

    def __init__(self, format: str) -> None:
        self.builder = GrammarBuilder(format)
        self.rules: list[Line] = []
        self.lexical: list[Line] = []
        self._starts: list[Line] = []
        self._texts: list[list[str]] = []

    def read(self, source: Source, dialect: Dialect) -> list[Line]:
        builder, split, found = self.builder, dialect.split, list[Line]()
        file = builder.file(source.name, source.text)
        self._texts.append(source.text.split("\n"))
        for number, text in enumerate(self._texts[file], 1):
            if not (stripped := text.strip()):
                continue
            place = (file, number, text.find(stripped[0]) + 1, len(stripped))
            if (entries := split(text)) is not None:
                for lhs, rhs, written in entries:
                    weight = None if written is None else builder.weight(written, place)
                    (self._starts if rhs is None else found).append(
                        Line(lhs, rhs or [], weight, place)
                    )
            elif stripped[0] != "#":
                message = f"this line is not in the {builder.format} format"
                hint = f"a line looks like {dialect.example}; --from names another format"
                builder.error("bad-line", message, place, hint)
            if builder.diagnostics and enough_errors(builder):
                break
        return found

    def find_namesakes(self) -> None:
        """Move to `lexical` each `TAG -> x` in which x is a word, although x has rules too."""
        sides = [(line.lhs, line.rhs) for line in self.rules]
        for number, is_certain in namesakes(sides).items():
            self.lexical.append(line := self.rules[number])
            if not is_certain:
                message = f"{line.rhs[0]} is both a word and a symbol; here it is read as the word"
                hint = "if the symbol is meant, convert the grammar and remove the quotes"
                span = self.builder.span(line.place)
                self.builder.diagnostics.append(
                    Diagnostic("warning", "word-or-symbol", message, span, hint)
                )
        moved = {line.place for line in self.lexical}
        self.rules = [line for line in self.rules if line.place not in moved]

    def finish(
        self, roots: Sequence[str] = (), others: Sequence[str] = (), bare_words: bool = True
    ) -> Grammar:
        self.add_rules(roots, others, bare_words)
        return self.builder.finish()

    def add_rules(self, roots: Sequence[str], others: Sequence[str], bare_words: bool) -> None:
        """With `bare_words`, a name that is never rewritten is a word. See `guess_start`."""
        builder = self.builder
        is_lexical = {line.place for line in self.lexical}
        lines = sorted(self.rules + self.lexical, key=lambda line: line.place)
        rewritten = {line.lhs for line in lines}
        names: dict[str, int] = {}
        words: dict[str, int] = {}
        for lhs, rhs, weight, place in lines:
            if lhs not in names:
                names[lhs] = self._symbol(lhs, Kind.NONTERMINAL, place)
            if place in is_lexical:
                if rhs[0] not in words:
                    words[rhs[0]] = self._symbol(rhs[0], Kind.WORD, place)
                builder.add(names[lhs], [words[rhs[0]]], weight, place)
                continue
            if rhs == ["ε"] and "ε" not in rewritten:
                rhs = []
            for name in rhs:
                if name not in names:
                    kind = Kind.WORD if bare_words and name not in rewritten else Kind.NONTERMINAL
                    names[name] = self._symbol(name, kind, place)
            builder.add(names[lhs], [names[name] for name in rhs], weight, place)
        if self._starts:
            set_starts(
                builder,
                [(builder.symbol(s.lhs, place=s.place), s.weight, s.place) for s in self._starts],
            )
        elif lines:
            sides = ((line.lhs, line.rhs) for line in self.rules)
            builder.start = names[guess_start(lines[0].lhs, sides, rewritten, roots, others)]

    def _symbol(self, name: str, kind: Kind, place: Place) -> int:
        file, number, column, _ = place
        text = self._texts[file][number - 1]
        found = f" {text} ".replace("\t", " ").find(f" {name} ")
        return self.builder.symbol(
            name, kind, (file, number, found + 1 if found >= 0 else column, len(name))
        )

    def drop_dead_rules(self) -> None:
        """Rules of weight 0, and self-loops of weight 1, which Berkeley's dumps are full of."""
        self.lexical = [line for line in self.lexical if line.weight != -math.inf]
        self.rules = [
            line
            for line in self.rules
            if line.weight != -math.inf
            and not (line.rhs == [line.lhs] and abs(line.weight or 0.0) < 1e-6)
        ]
