"""The reader that all the line-based formats share."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, compress, count, pairwise
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Bools, Floats, Ints, floats, ints, offsets_of, row_of, take_rows
from pcfgc.formats.common import enough_errors, set_starts
from pcfgc.formats.lines.bare_names import guess_start, namesakes
from pcfgc.formats.lines.dialects import Dialect
from pcfgc.plugin import Diagnostic, Grammar, GrammarBuilder, Place, Source


class Rows(NamedTuple):
    """Rule r is `keys[bounds[r]:bounds[r + 1]]`, the numbers of its names, left side first."""

    bounds: Ints
    keys: Ints
    columns: Ints  # beside `keys`; 0 where not known
    weights: Floats  # logarithms, and NaN where none is written
    places: Ints


class LineReader:
    """Gathers rules of bare names, and settles which are words once it has seen them all."""

    def __init__(self, format: str) -> None:
        self.builder = GrammarBuilder(format)
        self.rows = _rows_of([], [], [], [])
        self._names: list[str] = []
        self._is_lexical: Bools = np.empty(0, bool)
        self._starts: list[tuple[str, float | None, Place]] = []

    def read(self, source: Source, dialect: Dialect) -> None:
        """The grammar's file, and after it any lexicon."""
        file = self.builder.file(source.name, source.text)
        self.rows = _merged(self.rows, self._read_lines(source.text.split("\n"), file, dialect))
        self._is_lexical = self.rows.places[:, 0] == (file if dialect.is_lexicon else -1)

    def _read_lines(self, texts: list[str], file: int, dialect: Dialect) -> Rows:
        builder, rules, weights, places = self.builder, [], [], list[int]()
        for line in range(1, len(texts) + 1):
            if not (text := texts[line - 1].strip()):
                continue
            place = (file, line, texts[line - 1].find(text) + 1, len(text))
            entries = dialect.split(text)
            for names, written, is_start in entries or ():
                log = math.nan if written is None else builder.weight(written, place)
                if is_start:
                    self._starts.append((names[0], log if written else None, place))
                else:
                    rules.append(names)
                    weights.append(log)
                    places += place
            if entries is None and text[0] != "#":
                message = f"this line is not in the {builder.format} format"
                hint = f"a line looks like {dialect.example}; --from names another format"
                builder.error("bad-line", message, place, hint)
            if builder.diagnostics and enough_errors(builder):
                break
        numbers = defaultdict(count(len(self._names)).__next__, zip(self._names, count()))
        keys = list(map(numbers.__getitem__, chain.from_iterable(rules)))
        self._names = list(numbers)
        return _rows_of(list(map(len, rules)), keys, weights, places)

    def _spelled(self, chosen: Bools) -> list[list[str]]:
        bounds, places = take_rows(self.rows.bounds, np.flatnonzero(chosen))
        names = list(map(self._names.__getitem__, self.rows.keys[places].tolist()))
        return [names[low:high] for low, high in pairwise(bounds.tolist())]

    def find_namesakes(self) -> None:
        """Mark each `TAG -> x` in which x is a word, although x has rules too."""
        bounds, keys = self.rows[:2]
        lefts, is_pair = keys[bounds[:-1]], np.diff(bounds) == 2
        is_tagged = is_pair & ~np.isin(lefts, lefts[~is_pair])
        if not np.isin(keys[bounds[1:] - 1][is_tagged], lefts).any():
            return
        rules = self._spelled(np.ones(len(lefts), bool))
        for rule, is_certain in namesakes(rules).items():
            self._is_lexical[rule] = True
            if not is_certain:
                name, span = rules[rule][1], self.builder.span(_place(self.rows.places[rule]))
                message = f"{name} is both a word and a symbol; here it is read as the word"
                hint = "if the symbol is meant, convert the grammar and remove the quotes"
                self.builder.diagnostics.append(
                    Diagnostic("warning", "word-or-symbol", message, span, hint)
                )

    def drop_dead_rules(self) -> None:
        """Rules of weight 0, and self-loops of weight 1, which Berkeley's dumps are full of."""
        bounds, keys, _, weights, _ = self.rows
        is_loop = (np.diff(bounds) == 2) & (keys[bounds[:-1]] == keys[bounds[1:] - 1])
        kept = (weights != -np.inf) & ~(is_loop & (np.abs(weights) < 1e-6) & ~self._is_lexical)
        self.rows, self._is_lexical = (
            _taken(self.rows, np.flatnonzero(kept)),
            self._is_lexical[kept],
        )

    def finish(
        self, roots: Sequence[str] = (), others: Sequence[str] = (), bare_words: bool = True
    ) -> Grammar:
        self.add_rules(roots, others, bare_words)
        return self.builder.finish()

    def add_rules(self, roots: Sequence[str], others: Sequence[str], bare_words: bool) -> None:
        """With `bare_words`, a name that is never rewritten is a word. See also `guess_start`."""
        builder, names = self.builder, self._names
        bounds, keys, columns, weights, places = self.rows
        lefts, is_rewritten = keys[bounds[:-1]], np.zeros(len(names), bool)
        is_rewritten[lefts] = True
        if bare_words and "ε" in names and not is_rewritten[empty := names.index("ε")]:
            kept = (keys != empty) | (np.diff(bounds) != 2)[row_of(bounds)]
            bounds, keys, columns = offsets_of(kept)[bounds], keys[kept], columns[kept]
        owners = row_of(bounds)
        is_word = self._is_lexical[owners] | (bare_words & ~is_rewritten[keys])
        is_word[bounds[:-1]] = False
        codes, symbols = 2 * keys + is_word, np.full(2 * len(names), len(keys))
        np.minimum.at(symbols, codes, np.arange(len(keys)))
        firsts = np.sort(symbols[symbols < len(keys)])
        spelled = list(map(names.__getitem__, keys[firsts].tolist()))
        mentions = self._mentions(spelled, places[owners[firsts]], columns[firsts])
        symbols[codes[firsts]] = builder.add_symbols(spelled, is_word[firsts], mentions)
        builder.add_rows(bounds, symbols[codes], weights, places)
        if self._starts:
            starts = [(builder.symbol(name, place=at), log, at) for name, log, at in self._starts]
            set_starts(builder, starts)
        elif len(lefts):
            uses_first = np.zeros(len(lefts), bool)
            uses_first[owners[keys == lefts[0]]] = True
            users = self._spelled(uses_first & ~self._is_lexical)
            rewritten = set(compress(names, is_rewritten.tolist()))
            start = guess_start(spelled[0], users, rewritten, roots, others)
            builder.start = int(symbols[2 * names.index(start)])

    def _mentions(self, names: list[str], places: Ints, columns: Ints) -> Ints:
        """Narrow the places of rules to those of a name in each."""
        unknown = np.flatnonzero(columns == 0)
        texts = [file.text.split("\n") for file in self.builder.files] if len(unknown) else []
        columns[unknown] = [
            f" {texts[file][line - 1]} ".replace("\t", " ").find(f" {names[at]} ") + 1 or column
            for at, (file, line, column, _) in zip(
                unknown.tolist(), places[unknown].tolist(), strict=True
            )
        ]
        places[:, 2], places[:, 3] = columns, list(map(len, names))
        return places


def _rows_of(lengths: list[int], keys: list[int], weights: list[float], places: list[int]) -> Rows:
    columns = np.zeros(len(keys), np.int64)
    return Rows(
        offsets_of(lengths), ints(keys), columns, floats(weights), ints(places).reshape(-1, 4)
    )


def _taken(rows: Rows, chosen: Ints) -> Rows:
    bounds, at = take_rows(rows.bounds, chosen)
    return Rows(bounds, rows.keys[at], rows.columns[at], rows.weights[chosen], rows.places[chosen])


def _merged(some: Rows, more: Rows) -> Rows:
    """In the order of their files and lines."""
    bounds = np.append(some.bounds, more.bounds[1:] + some.bounds[-1])
    rows = Rows._make([bounds, *map(np.concatenate, zip(some[1:], more[1:], strict=True))])
    return _taken(rows, np.lexsort((rows.places[:, 1], rows.places[:, 0])))


def _place(row: Ints) -> Place:
    file, line, column, length = row.tolist()
    return file, line, column, length
