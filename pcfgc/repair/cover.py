"""The covering grammar of Aho and Peterson (1972): it derives any sentence, at a cost in edits.

Every rule has two children. A unit rule's second is EMPTY; a deleted token is a DELETED, joined to
the word after it or to the root; an inserted constituent is one of width zero. A phrase becomes a
row of symbols, one for each token, so that it can be mended from within.
"""

from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import (
    Floats,
    Ints,
    floats,
    group_by,
    ints,
    offsets_of,
    sum_by,
    take_rows,
)
from pcfgc.hypergraph import Hypergraph
from pcfgc.ir.binary import BinaryView
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.symbols import Kind
from pcfgc.parsing.scanner import Scanner
from pcfgc.parsing.weight_bounds import largest, swing
from pcfgc.repair.words import NOTHING, Letters, Paradigms, Speller

ROOT, DELETED, EMPTY, _FIRST = range(4)
"""The grammar's symbols are numbered from `_FIRST`, so a missing child, -1, becomes EMPTY."""
MOST_EDITS = 10_000


class Rules(NamedTuple):
    parent: Ints
    left: Ints
    right: Ints
    weight: Floats

    def at(self, chosen: Ints) -> "Rules":
        return Rules(
            self.parent[chosen], self.left[chosen], self.right[chosen], self.weight[chosen]
        )


class Entries(NamedTuple):
    """`symbol` may be written as `words[word]`. In order of symbol."""

    symbol: Ints
    word: Ints
    weight: Floats


class Steps(NamedTuple):
    """Child c becomes `parent[first[c]:first[c + 1]]` when its sibling is inserted, or is EMPTY."""

    first: Ints
    parent: Ints
    edits: Floats
    weight: Floats


class Cover:
    """For a grammar with `CHART_NEEDS`. Its symbols are renumbered, without the terminals."""

    def __init__(self, grammar: Grammar, scanner: Scanner) -> None:
        self.grammar, self.speller = grammar, Speller(grammar, scanner)
        self._view = view = BinaryView(grammar)
        self._lexical_first, order = group_by(grammar.first_child[view.words], len(grammar.symbols))
        self._lexical = view.words[order]

        self.words: dict[str, int] = {}
        self.pieces: dict[tuple[str, bool], int] = {}
        """The symbol for each token of a phrase, by its text and whether that is in any case."""
        self.size, self.entries, phrase_rules = self._read_lexicon(_FIRST + view.size)
        self.texts = list(self.words)
        self.letters, self.paradigms = Letters(self.texts), Paradigms(grammar.source, self.words)
        self.swing = swing(grammar) + largest(self.entries.weight)

        self.rules = rules = self._gather_rules(phrase_rules)
        self.rules_first, self.rules_by_parent = group_by(rules.parent, self.size)
        pairs = np.flatnonzero(rules.right != EMPTY)
        lefts = rules.left[pairs]
        self.pairs = rules.at(pairs[np.lexsort((lefts, lefts == DELETED))])
        """Those that begin with DELETED, and so with exactly one token, come last."""
        self.shortest, self.inserted, self.inserted_by = self._insertions()
        """For each symbol's best insertion: its words, its log weight, and its rule or ~entry."""
        self.steps = self._steps()

    def parents_of(self, terminals: Ints) -> tuple[Ints, Ints, Floats]:
        """The lexical rules for these terminals: the place in `terminals`, parent and weight."""
        offsets, places = take_rows(self._lexical_first, terminals)
        rules = self._lexical[places]
        owners = np.repeat(np.arange(len(terminals)), np.diff(offsets))
        return owners, _FIRST + self._view.parent[rules], self.grammar.best_weights[rules]

    def _read_lexicon(self, size: int) -> tuple[int, Entries, list[tuple[int, int, int, float]]]:
        grammar, fresh = self.grammar, count(size)
        lexicon = list(self.speller.lexicon())
        rules: list[tuple[int, int, int, float]] = []
        piece_entries: list[tuple[int, int]] = []

        def number(word: str) -> int:
            return self.words.setdefault(word, len(self.words))

        def piece(token: str, any_case: bool) -> int:
            key = (token.casefold() if any_case else token, any_case)
            if key not in self.pieces:
                self.pieces[key] = next(fresh)
                piece_entries.append((self.pieces[key], number(token)))
            return self.pieces[key]

        @cache
        def join(left: int, right: int) -> int:
            rules.append((both := next(fresh), left, right, 0.0))
            return both

        owners, parents, weights = self.parents_of(ints([found.terminal for found in lexicon]))
        weights += floats([found.weight for found in lexicon])[owners]
        words = ints([number(each.tokens[0]) if len(each.tokens) == 1 else -1 for each in lexicon])
        single = words[owners] >= 0
        for place in np.flatnonzero(~single).tolist():
            terminal, tokens, _ = lexicon[owners[place]]
            any_case = grammar.reading.ignore_case or grammar.symbols[terminal].kind is Kind.CLASS
            left, *middle, right = (piece(token, any_case) for token in tokens)
            for symbol in middle:
                left = join(left, symbol)
            rules.append((parents[place], left, right, weights[place]))
        piece_symbols, piece_words = ints(piece_entries).reshape(-1, 2).T
        symbols = np.append(parents[single], piece_symbols)
        order = np.argsort(symbols, kind="stable")
        entries = Entries(
            symbols[order],
            np.append(words[owners[single]], piece_words)[order],
            np.pad(weights[single], (0, len(piece_symbols)))[order],
        )
        return next(fresh), entries, rules

    def _gather_rules(self, extra: list[tuple[int, int, int, float]]) -> Rules:
        view = self._view
        over_words = np.union1d(_FIRST + view.parent[view.words], self.entries.symbol)
        extra = [
            *extra,
            (ROOT, _FIRST + view.start, EMPTY, 0.0),
            (ROOT, ROOT, DELETED, 0.0),
            *((symbol, DELETED, symbol, 0.0) for symbol in over_words.tolist()),
        ]
        own = np.flatnonzero(~self.grammar.is_lexical)
        columns = [_FIRST + column[own] for column in (view.parent, view.left, view.right)]
        columns.append(self.grammar.best_weights[own])
        return Rules(*map(np.append, columns, zip(*extra, strict=True)))

    def _insertions(self) -> tuple[Floats, Floats, Ints]:
        """The fewest words first; then the best weight, by the edges that keep to that number."""
        rules, entries = self.rules, self.entries
        leaves = len(entries.symbol)
        graph = Hypergraph(
            self.size,
            np.concatenate([rules.parent, [EMPTY], entries.symbol]),
            offsets_of(np.repeat([2, 0], [len(rules.parent), 1 + leaves])),
            np.stack([rules.left, rules.right], 1).ravel(),
        )
        words = np.repeat([0.0, 1.0], [len(rules.parent) + 1, leaves])
        shortest = -graph.best(-words)[0]
        words += sum_by(graph.tail_edges, shortest[graph.tails], len(words))
        typing = NOTHING.costs(self.letters)[0][entries.word]
        weights = np.concatenate([rules.weight, [0.0], entries.weight - typing])
        tight = (words == shortest[graph.heads]) & (words <= MOST_EDITS)
        best, edges = graph.best(np.where(tight, weights, -np.inf))
        edges = np.where(edges > len(rules.parent), len(rules.parent) - edges, edges)
        return shortest, best, edges

    def _steps(self) -> Steps:
        """Of the steps from one child to one parent, only the best is kept."""
        rules = self.rules
        children, others = np.append(rules.left, rules.right), np.append(rules.right, rules.left)
        parents, edits = np.tile(rules.parent, 2), self.shortest[others]
        weights = np.tile(rules.weight, 2) + self.inserted[others]
        usable = np.flatnonzero((weights > -np.inf) & (children != parents))
        usable = usable[np.lexsort((-weights[usable], edits[usable]))]
        kept = usable[np.unique((children * self.size + parents)[usable], return_index=True)[1]]
        first = offsets_of(np.bincount(children[kept], minlength=self.size))
        return Steps(first, parents[kept], edits[kept], weights[kept])
