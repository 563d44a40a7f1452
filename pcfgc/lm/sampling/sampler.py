"""Random sentences and trees, and the shortest ones."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain, islice, repeat
from random import Random
from typing import Any

import numpy as np
from attrs import field, frozen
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
from pcfgc.lm.sampling.fillers import Fillers
from pcfgc.lm.sampling.lengths import Lengths, Options
from pcfgc.lm.sampling.shortest import Listing
from pcfgc.lm.vocabulary import find_phrases, spelled_out, text_of
from pcfgc.parsing.queries.tree_builder import TreeMaker
from pcfgc.parsing.scanner import Scanner
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.trees.places import Extent, TypedText
from pcfgc.trees.tree import Phrase, Tree

SENTENCE_STEPS = 2**24
"""The rules and words in one sample's derivation."""
TREE_STEPS = 2**22

_LARGEST_BATCH = 4096


@frozen
class Sample:
    """A tree that a `Sampler` drew, and the log of its weight in the source grammar."""

    tree: Tree
    logprob: float
    _typed: Callable[[], TypedText] = field(repr=False, eq=False)

    @property
    def tokens(self) -> list[str]:
        return list(self._typed().tokens)

    @property
    def text(self) -> str:
        """The sentence, which the tree's spans refer to."""
        return self._typed().text


class Sampler:
    """Draws trees in proportion to their weights. Safe to share between threads.

    Every method is lazy, and endless without `n`. Patterns and classes are filled in with tokens
    that they match, unless `placeholders` lets them stand as they are written.
    """

    def __init__(
        self, grammar: Grammar, *, placeholders: bool = False, plugins: Plugins | None = None
    ) -> None:
        if not isinstance(grammar, Grammar):
            raise TypeError("Sampler takes a Grammar: call pcfgc.load or pcfgc.loads first")
        grammar.refuse_model("sampling")
        self.grammar = grammar = grammar.meant  # as in LanguageModel
        self.plugins = plugins or Plugins()
        self._scanner = Scanner(grammar, self.plugins)
        self._fillers = Fillers(grammar, self._scanner)
        self._is_open = (grammar.kinds > Kind.WORD) & grammar.analysis.useful & (not placeholders)
        for pattern in np.flatnonzero(self._is_open & (grammar.kinds == Kind.PATTERN)).tolist():
            self._fillers.example(pattern)  # one that cannot be filled in is refused now
        self._phrases = find_phrases(grammar, self._scanner.tokenizer)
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
        return chain.from_iterable(map(self._yields, batches, repeat(_filling(seed))))

    def trees(
        self, n: int | None = None, *, seed: int | None = None,
        length: int | None = None, max_length: int | None = None,
    ) -> Iterator[Tree]:  # fmt: skip
        """Trees of the source grammar. A seed gives them the words that it gives `sentences`."""
        return (
            own.tree for own in self.samples(n, seed=seed, length=length, max_length=max_length)
        )

    def samples(
        self, n: int | None = None, *, seed: int | None = None,
        length: int | None = None, max_length: int | None = None,
    ) -> Iterator[Sample]:  # fmt: skip
        """The same trees as `trees`, each with its text and its weight."""
        bounds, streams = _bounds(n, length, max_length), _streams(seed)
        batches = self._derivations(n, streams, *bounds, _too_long(TREE_STEPS))
        message = (
            f"a tree with its empty and unit nodes is past the limit of {TREE_STEPS:,} nodes; "
            "sample sentences instead, or set a lower --max-length"
        )
        for choices in self._passes:
            batches = draw(EXPAND, choices, batches, next(streams), Limit(TREE_STEPS, message))
        return chain.from_iterable(map(self._samples, batches, repeat(_filling(seed))))

    def shortest(
        self, n: int | None = None, *, length: int | None = None, max_length: int | None = None
    ) -> Iterator[list[str]]:
        """Every sentence once, shorter ones first."""
        grammar = self._binary
        if self._phrases:
            grammar = BinaryGrammar(spelled_out(self.grammar, self._phrases), self.plugins)
        texts = _texts(grammar.given)
        for terminal in np.flatnonzero(self._is_open).tolist():
            texts[terminal] = self._fillers.example(terminal)
        listing = Listing(Options.of(grammar, np.ones(len(texts), np.int64)))
        chunks = listing.chunks(*_bounds(n, length, max_length))
        return islice(chain.from_iterable(texts[rows].tolist() for rows in chunks), n)

    def shortest_trees(
        self, n: int | None = None, *, length: int | None = None, max_length: int | None = None
    ) -> Iterator[Tree]:
        """The best tree of each of the `shortest` sentences."""
        return (own.tree for own in self.shortest_samples(n, length=length, max_length=max_length))

    def shortest_samples(
        self, n: int | None = None, *, length: int | None = None, max_length: int | None = None
    ) -> Iterator[Sample]:
        """The same trees as `shortest_trees`, each with its text and its weight."""
        from pcfgc.parsing.parser import Parser, engine_of
        from pcfgc.parsing.sentence import Sentence

        engine = engine_of(Parser(self.grammar, plugins=self.plugins))
        is_open = (self.grammar.kinds > Kind.WORD) & self.grammar.analysis.useful
        stands_for = defaultdict(list)
        for terminal in np.flatnonzero(is_open).tolist():
            is_filled = self._is_open[terminal]
            token = self._fillers.example(terminal) if is_filled else self._texts[terminal]
            stands_for[token].append(terminal)

        def best(tokens: list[str]) -> Sample:
            arcs = [a for a in self._scanner.lattice(tokens).arcs if not is_open[a.terminal]]
            for place, token in enumerate(tokens):
                arcs += [
                    Arc(place, place + 1, own, 0.0, token) for own in stands_for.get(token, ())
                ]
            sentence = Sentence(
                engine, tokens, 1, Lattice.of_arcs(len(tokens), arcs), self.join(tokens)
            )
            tree, logprob, _ = next(sentence.parses(1))
            return Sample(tree, logprob, partial(getattr, sentence, "typed"))

        return map(best, self.shortest(n, length=length, max_length=max_length))

    def join(self, tokens: Sequence[str]) -> str:
        """Text that the grammar's tokenizer splits into these tokens again."""
        return self._scanner.tokenizer.join(tokens)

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

    def _yields(self, batch: Batch, random: Random) -> list[list[str]]:
        strings, ends = _forwards(batch)
        leaves = np.flatnonzero(strings >= LEAF)
        terminals, ends = strings[leaves] - LEAF, np.searchsorted(leaves, ends)
        if not self._phrases:
            return split(self._filled(terminals, random), ends)[::-1]
        offsets, places = take_rows(offsets_of(self._token_counts), terminals)
        tokens, is_open = self._tokens[places], self._is_open[terminals]
        tokens[offsets[:-1][is_open]] = self._filled(terminals[is_open], random)
        return split(tokens.tolist(), offsets[ends])[::-1]

    def _filled(self, terminals: Ints, random: Random) -> list[str]:
        """The leaves' texts. They are drawn from the last, which belongs to the first sample."""
        texts: list[str] = self._texts[terminals].tolist()
        for leaf in np.flatnonzero(self._is_open[terminals])[::-1].tolist():
            texts[leaf] = self._fillers.draw(terminals.item(leaf), random)
        return texts

    def _samples(self, batch: Batch, random: Random) -> list[Sample]:
        strings, ends = _forwards(batch)
        is_leaf, source = strings >= LEAF, self.grammar.source
        terminals, cuts = strings[is_leaf] - LEAF, offsets_of(is_leaf)[ends]
        logs = np.where(is_leaf, 0.0, source.weights[np.where(is_leaf, 0, strings)])
        logprobs = np.add.reduceat(logs, ends[:-1]) + source.scale
        strings[is_leaf] = LEAF + np.arange(len(terminals))
        texts, places = self._filled(terminals, random), offsets_of(self._token_counts[terminals])

        @lru_cache(1)
        def typed(sample: int) -> TypedText:
            low, high = cuts[sample : sample + 2]
            leaves = zip(terminals[low:high].tolist(), texts[low:high], strict=True)
            tokens = [token for own, text in leaves for token in self._phrases.get(own, (text,))]
            return TypedText(tokens, self.join(tokens))

        def extent_of(leaf: int) -> Extent:
            sample = bisect_right(cuts, leaf) - 1
            start, end = (places[leaf : leaf + 2] - places[cuts[sample]]).tolist()
            return typed(sample).extent(start, end)

        trees = self._tree_maker.trees(strings, ends, terminals, texts, extent_of, False)
        rows = enumerate(zip(trees, logprobs.tolist(), strict=True))
        return [Sample(tree, logprob, partial(typed, n)) for n, (tree, logprob) in rows][::-1]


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


def _filling(seed: int | None) -> Random:
    return Random(None if seed is None else int(seed))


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
