"""The reader that all the line-based formats share."""

import math
from collections.abc import Sequence
from itertools import chain, compress

import numpy as np

from pcfgc.arrays import Bools, Floats, Ints, ints, offsets_of, row_of
from pcfgc.formats.bare_names import guess_start, namesakes
from pcfgc.formats.dialects import Dialect
from pcfgc.formats.reading import enough_errors, set_starts
from pcfgc.origins import Place
from pcfgc.plugin import Diagnostic, Grammar, GrammarBuilder, Kind, Source


class LineReader:
    """Gathers rules of bare names, and settles which are words once it has seen them all.

    Rule r is `rules[r]`, its left side first; the arrays have an entry for each rule.
    """

    def __init__(self, format: str) -> None:
        self.builder = GrammarBuilder(format)
        self.rules: list[list[str]] = []
        self.weights: Floats = np.empty(0)
        """Logarithms, and NaN where none is written."""
        self._places: Ints = np.empty((0, 4), np.int64)
        self._is_lexical: Bools = np.empty(0, bool)
        self._starts: list[tuple[str, float | None, Place]] = []
        self._texts: list[list[str]] = []

    def read(self, source: Source, dialect: Dialect, is_lexicon: bool = False) -> None:
        builder, texts = self.builder, source.text.split("\n")
        file = builder.file(source.name, source.text)
        self._texts.append(texts)
        stripped = list(map(str.strip, texts))
        places = np.full((len(texts), 4), file)
        places[:, 1] = np.arange(1, len(texts) + 1)
        places[:, 2] = ints(list(map(str.find, texts, stripped))) + 1
        places[:, 3] = list(map(len, stripped))
        lines, weights, logs = [], [], dict[str | None, float]({None: math.nan})
        for line, text in enumerate(stripped):
            entries = dialect.split(text) if text else ()
            for names, written, is_start in entries or ():
                if (log := logs.get(written)) is None:
                    log = builder.weight(written or "", _place(places[line]))
                    if not builder.diagnostics:
                        logs[written] = log
                if is_start:
                    self._starts.append((names[0], log if written else None, _place(places[line])))
                else:
                    self.rules.append(names)
                    lines.append(line)
                    weights.append(log)
            if entries is None and text[0] != "#":
                message = f"this line is not in the {builder.format} format"
                hint = f"a line looks like {dialect.example}; --from names another format"
                builder.error("bad-line", message, _place(places[line]), hint)
            if builder.diagnostics and enough_errors(builder):
                break
        self.weights = np.append(self.weights, weights)
        self._places = np.concatenate([self._places, places[ints(lines)]])
        self._is_lexical = np.append(self._is_lexical, np.full(len(lines), is_lexicon))

    def find_namesakes(self) -> None:
        """Mark each `TAG -> x` in which x is a word, although x has rules too."""
        for rule, is_certain in namesakes(self.rules).items():
            self._is_lexical[rule] = True
            if not is_certain:
                name, span = self.rules[rule][1], self.builder.span(_place(self._places[rule]))
                message = f"{name} is both a word and a symbol; here it is read as the word"
                hint = "if the symbol is meant, convert the grammar and remove the quotes"
                self.builder.diagnostics.append(
                    Diagnostic("warning", "word-or-symbol", message, span, hint)
                )

    def drop_dead_rules(self) -> None:
        """Rules of weight 0, and self-loops of weight 1, which Berkeley's dumps are full of."""
        kept = self.weights != -np.inf
        for rule in np.flatnonzero((np.abs(self.weights) < 1e-6) & ~self._is_lexical).tolist():
            kept[rule] = self.rules[rule][1:] != self.rules[rule][:1]
        self.rules = list(compress(self.rules, kept.tolist()))
        self.weights, self._places = self.weights[kept], self._places[kept]
        self._is_lexical = self._is_lexical[kept]

    def finish(
        self, roots: Sequence[str] = (), others: Sequence[str] = (), bare_words: bool = True
    ) -> Grammar:
        self.add_rules(roots, others, bare_words)
        return self.builder.finish()

    def add_rules(self, roots: Sequence[str], others: Sequence[str], bare_words: bool) -> None:
        """With `bare_words`, a name that is never rewritten is a word. See also `guess_start`."""
        builder, rules = self.builder, self.rules
        rewritten = {rule[0] for rule in rules}
        if bare_words and "ε" not in rewritten:
            rules = [rule[:1] if rule[-1] == "ε" and len(rule) == 2 else rule for rule in rules]
        bounds, flat = offsets_of(list(map(len, rules))), list(chain.from_iterable(rules))
        numbers = {name: number for number, name in enumerate(dict.fromkeys(flat))}
        keys, owners = ints(list(map(numbers.__getitem__, flat))), row_of(bounds)
        is_word = self._is_lexical[owners]
        is_word[bounds[:-1]] = False
        if bare_words:
            is_word |= ~np.isin(keys, [numbers[name] for name in rewritten])
        _, firsts, distinct = np.unique(2 * keys + is_word, return_index=True, return_inverse=True)
        symbols, order = np.empty(len(firsts), np.int64), np.argsort(firsts)
        firsts = firsts[order]
        mentions = (
            firsts.tolist(),
            is_word[firsts].tolist(),
            self._places[owners[firsts]].tolist(),
        )
        symbols[order] = [
            self._symbol(flat[at], *rest) for at, *rest in zip(*mentions, strict=True)
        ]
        builder.add_rows(bounds, symbols[distinct], self.weights, self._places)
        if self._starts:
            starts = [(builder.symbol(name, place=at), log, at) for name, log, at in self._starts]
            set_starts(builder, starts)
        elif rules:
            phrases = compress(rules, (~self._is_lexical).tolist())
            builder.start = builder.symbol(
                guess_start(rules[0][0], phrases, rewritten, roots, others)
            )

    def _symbol(self, name: str, is_word: bool, place: list[int]) -> int:
        file, line, column, _ = place
        found = f" {self._texts[file][line - 1]} ".replace("\t", " ").find(f" {name} ")
        kind = Kind.WORD if is_word else Kind.NONTERMINAL
        return self.builder.symbol(name, kind, (file, line, found + 1 or column, len(name)))


def _place(row: Ints) -> Place:
    file, line, column, length = row.tolist()
    return file, line, column, length
