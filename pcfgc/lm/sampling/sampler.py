"""Random sentences and trees, and the shortest ones."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcfgc.arrays import Ints, ints, offsets_of, take_rows
from pcfgc.extension.registry import Plugins
from pcfgc.forest.lattice import Arc, Lattice
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import Derived
from pcfgc.ir.recipes import LEAF
from pcfgc.ir.symbols import Kind
from pcfgc.lm.binary import BinaryGrammar
from pcfgc.lm.sampling.conditioned import DERIVE, length_probabilities
from pcfgc.lm.sampling.draws import Batch, Limit, draw, running_sums, split
from pcfgc.lm.sampling.expansion import EXPAND, Choices
from pcfgc.lm.sampling.lengths import Lengths, Options
from pcfgc.lm.sampling.shortest import Listing
from pcfgc.lm.vocabulary import find_phrases, spelled_out, text_of
from pcfgc.parsing.queries.tree_builder import TreeMaker
from pcfgc.support.diagnostics import GrammarError, PcfgcError
from pcfgc.trees.tree import Phrase, Tree

SENTENCE_STEPS = 2**24
"""The rules and words in one sample's derivation."""
TREE_STEPS = 2**22

_LARGEST_BATCH = 4096


class Sampler:
    """Draws trees in proportion to their weights. Safe to share between threads.

    Every method is lazy, and endless without `n`. A class stands in a sentence as its `<name>`;
    a pattern is an error unless `placeholders` lets it stand as it is written.
    """

    def __init__(
        self, grammar: Grammar, *, placeholders: bool = False, plugins: Plugins | None = None
    ) -> None:
        if not isinstance(grammar, Grammar):
            raise TypeError("Sampler takes a Grammar: call pcfgc.load or pcfgc.loads first")
        grammar.refuse_model("sampling")
        self.grammar = grammar = grammar.meant  # as in LanguageModel
        self.plugins = plugins or Plugins()
        if not placeholders:
            _refuse_patterns(grammar)
        tokenizer = self.plugins.tokenizers.create(grammar.reading.tokenizer)
        self._phrases = find_phrases(grammar, tokenizer)
        self._texts = _texts(grammar)
        for phrase, pieces in self._phrases.items():
            self._texts[phrase] = Phrase.of(self._texts[phrase], len(pieces))
        spellings = [self._phrases.get(t, (text,)) for t, text in enumerate(self._texts.tolist())]
        self._tokens = np.array([*chain.from_iterable(spellings)], object)
        self._token_counts = ints([*map(len, spellings)])

    def sentences(
        self, n: int | None = None, *, seed: int | None = None,
        length: int | None = None, max_length: int | None = None,
    ) -> Iterator[list[str]]:  # fmt: skip
        """Lists of tokens. With a seed, the first few are the same whatever `n` is."""
        bounds = _bounds(n, length, max_length)
        batches = self._derivations(n, _streams(seed), *bounds, _too_long(SENTENCE_STEPS))
        return chain.from_iterable(map(self._yields, batches))

    def trees(
        self, n: int | None = None, *, seed: int | None = None,
        length: int | None = None, max_length: int | None = None,
    ) -> Iterator[Tree]:  # fmt: skip
        """Trees of the source grammar. A seed gives them the words that it gives `sentences`."""
        bounds, streams = _bounds(n, length, max_length), _streams(seed)
        batches = self._derivations(n, streams, *bounds, _too_long(TREE_STEPS))
        message = (
            f"a tree with its empty and unit nodes is past the limit of {TREE_STEPS:,} nodes; "
            "sample sentences instead, or set a lower --max-length"
        )
        for choices in self._passes:
            batches = draw(EXPAND, choices, batches, next(streams), Limit(TREE_STEPS, message))
        return chain.from_iterable(map(self._trees, batches))

    def shortest(
        self, n: int | None = None, *, length: int | None = None, max_length: int | None = None
    ) -> Iterator[list[str]]:
        """Every sentence once, shorter ones first."""
        grammar = self._binary
        if self._phrases:
            grammar = BinaryGrammar(spelled_out(self.grammar, self._phrases), self.plugins)
        texts = _texts(grammar.given) if self._phrases else self._texts
        listing = Listing(Options.of(grammar, np.ones(len(texts), np.int64)))
        chunks = listing.chunks(*_bounds(n, length, max_length))
        return islice(chain.from_iterable(texts[rows].tolist() for rows in chunks), n)

    def shortest_trees(
        self, n: int | None = None, *, length: int | None = None, max_length: int | None = None
    ) -> Iterator[Tree]:
        """The best tree of each of the `shortest` sentences."""
        from pcfgc.parsing.parser import Parser, engine_of

        parser = Parser(self.grammar, plugins=self.plugins)
        scanner = engine_of(parser).scanner
        is_open = self.grammar.kinds > Kind.WORD
        placeholders = dict(
            zip(self._texts[is_open], np.flatnonzero(is_open).tolist(), strict=True)
        )

        def best_tree(tokens: list[str]) -> Tree:
            arcs = [arc for arc in scanner.lattice(tokens).arcs if not is_open[arc.terminal]]
            for place, token in enumerate(tokens):
                if token in placeholders:
                    arcs.append(Arc(place, place + 1, placeholders[token], 0.0, token))
            return parser.parse_lattice(Lattice.of_arcs(len(tokens), arcs)).k_best(1)[0].tree

        return map(best_tree, self.shortest(n, length=length, max_length=max_length))

    @cached_property
    def _binary(self) -> BinaryGrammar:
        return BinaryGrammar(self.grammar, self.plugins)

    @cached_property
    def _choices(self) -> Choices:
        self._binary.require_finite("cannot sample", "give --length or --max-length")
        return Choices.of_rules(self._binary.grammar, self._binary.logprobs)

    @cached_property
    def _options(self) -> Options:
        return Options.of(self._binary, self._token_counts)

    @cached_property
    def _passes(self) -> list[Choices]:
        origins = (stage.origin for stage in reversed(self._binary.grammar.stages))
        return [Choices.of_pass(origin) for origin in origins if isinstance(origin, Derived)]

    @cached_property
    def _tree_maker(self) -> TreeMaker:
        return TreeMaker(self.grammar.source)

    def _derivations(
        self, n: int | None, streams: Iterator[np.random.Generator],
        least: int, most: int | None, limit: Limit,
    ) -> Iterator[Batch]:  # fmt: skip
        if most is None:
            start = self._binary.grammar.start
            roots = (Batch(np.full(size, start), np.arange(size + 1)) for size in _batch_sizes(n))
            return draw(EXPAND, self._choices, roots, next(streams), limit)
        lengths, random = Lengths(self._options), next(streams)
        probabilities = length_probabilities(
            lengths, least, most, np.inf if least else self._binary.mass
        )
        sums = running_sums(ints([0, len(probabilities)]), probabilities)
        roots = (
            Batch(np.searchsorted(sums, random.random(size), "right"), np.arange(size + 1))
            for size in _batch_sizes(n)
        )
        return draw(DERIVE, lengths.table, roots, next(streams), limit)

    def _yields(self, batch: Batch) -> list[list[str]]:
        strings, ends = _forwards(batch)
        leaves = np.flatnonzero(strings >= LEAF)
        terminals, ends = strings[leaves] - LEAF, np.searchsorted(leaves, ends)
        if self._phrases:
            offsets, terminals = take_rows(offsets_of(self._token_counts), terminals)
            ends = offsets[ends]
        return split(self._tokens[terminals].tolist(), ends)[::-1]

    def _trees(self, batch: Batch) -> list[Tree]:
        strings, ends = _forwards(batch)
        is_leaf = strings >= LEAF
        terminals, arcs = np.unique(strings[is_leaf] - LEAF, return_inverse=True)
        strings[is_leaf] = LEAF + arcs
        return self._tree_maker.trees(strings, ends, terminals, self._texts[terminals].tolist())[
            ::-1
        ]


def _refuse_patterns(grammar: Grammar) -> None:
    for pattern in np.flatnonzero(grammar.kinds == Kind.PATTERN).tolist():
        if grammar.analysis.useful[pattern]:
            raise GrammarError.single(
                "cannot-sample",
                f"cannot sample the pattern {text_of(grammar.symbols[pattern])}: "
                "it does not say how likely each of its tokens is",
                grammar.span_of(pattern),
                "list some words in its place, or give --placeholders to print it as it stands",
            )


def _texts(grammar: Grammar) -> NDArray[Any]:
    texts = [text_of(symbol) if symbol.kind else "" for symbol in grammar.symbols]
    return np.array(texts, object)


def _bounds(n: int | None, length: int | None, max_length: int | None) -> tuple[int, int | None]:
    for name, value in (("n", n), ("length", length), ("max_length", max_length)):
        if value is not None and not (isinstance(value, int | np.integer) and value >= 0):
            raise PcfgcError(f"{name} must be a whole number, 0 or more, and is {value!r}")
    if length is None:
        return 0, max_length
    if max_length is not None and length > max_length:
        raise PcfgcError(f"the length, {length}, is above the maximum length, {max_length}")
    return length, length


def _streams(seed: int | None) -> Iterator[np.random.Generator]:
    if seed is not None and not (isinstance(seed, int | np.integer) and seed >= 0):
        raise PcfgcError(f"the seed must be a whole number, 0 or more, and is {seed!r}")
    root = np.random.Generator(np.random.PCG64(seed))
    return iter(lambda: root.spawn(1)[0], None)


def _too_long(steps: int) -> Limit:
    message = f"a sample is past the limit of {steps:,} rules and words; bound it with --max-length"
    return Limit(steps, message)


def _batch_sizes(n: int | None) -> Iterator[int]:
    while n is None or n > 0:
        yield (size := _LARGEST_BATCH if n is None else min(n, _LARGEST_BATCH))
        n = n and n - size


def _forwards(batch: Batch) -> tuple[Ints, Ints]:
    """The derivations in postfix order, the last one first."""
    return batch.strings[::-1].copy(), len(batch.strings) - batch.ends[::-1]
