"""`Inside`: a grammar's sum over trees, as a differentiable function of its weights and scores."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from pcfgc import Grammar, Lattice, Parse, Parser, PcfgcError, Plugins, Tree
from pcfgc.arrays import Floats
from pcfgc.plugin import supply
from pcfgc_torch.sparse.best import ScoredLattice, Viterbi
from pcfgc_torch.sparse.bridge import as_array, compiled_weights, reweighted, total_of
from pcfgc_torch.sparse.chart import NEEDS, NO_SPANS, ScoredChart, Tables
from pcfgc_torch.sparse.gold import TreeParser

Sentences = Sequence[str | Sequence[str] | Lattice | int]


class Marginals(NamedTuple):
    """Expected counts for each sentence, in the shapes of the weights and scores."""

    rules: Tensor
    terminals: Tensor
    spans: Tensor


class _Scored(NamedTuple):
    """One sentence, with its tensors in float64 on the CPU."""

    lattice: Lattice
    weights: Tensor
    arcs: Tensor
    spans: Tensor


class Inside:
    """A grammar, compiled once, whose weights are given with each batch.

    A sentence is text, a list of tokens, a `Lattice`, or a number of tokens that may each be any
    terminal. Every method takes these logarithms, which add up to a tree's score:

    - `weights`, (rules,) or (batch, rules), in the order of `grammar.source.rules`; by default the
      grammar's own.
    - `terminals`, (batch, length, terminals), for reading a token as `self.terminals[t]`.
    - `spans`, (batch, length + 1, length + 1, labels), for each node labelled `self.labels[l]` over
      `tokens[start:end]`, unless it is empty.
    """

    def __init__(self, grammar: Grammar, plugins: Plugins | None = None) -> None:
        grammar.refuse_model("taking gradients")
        self.grammar = source = grammar.source
        self._terminals = np.flatnonzero(source.is_terminal)
        self._columns = np.cumsum(source.is_terminal) - 1
        self.terminals = [source.symbols[symbol].name for symbol in self._terminals.tolist()]
        phrases = (source.symbols[symbol] for symbol in source.names().values())
        self.labels = list(dict.fromkeys(own.label for own in phrases if not own.hidden))
        self._labels = {label: number for number, label in enumerate(self.labels)}
        # Every rule is on, and so light that no cycle diverges.
        self._shape = source.with_weights(np.full(len(source), -10 - math.log(len(source.rhs) + 1)))
        self._tables = Tables(supply(self._shape, NEEDS, plugins), self._labels)
        self._parser = Parser(self._tables.grammar, Viterbi(), plugins=plugins)

    def __call__(
        self, sentences: Sentences, weights: Tensor | None = None,
        terminals: Tensor | None = None, spans: Tensor | None = None,
    ) -> Tensor:  # fmt: skip
        """The log of the sum over each sentence's trees. Without any, -inf and no gradient."""
        batch = self._batch(sentences, weights, terminals, spans)
        return _like(self._totals(batch), weights, terminals, spans)

    def marginals(
        self, sentences: Sentences, weights: Tensor | None = None,
        terminals: Tensor | None = None, spans: Tensor | None = None,
    ) -> Marginals:  # fmt: skip
        """How often a tree is expected to have each rule, token's terminal and labelled span."""
        batch = self._batch(sentences, weights, terminals, spans, with_spans=True)
        longest = max((own.lattice.length for own in batch), default=0)
        tokens = longest if terminals is None else terminals.shape[1]
        bounds = (longest + 1,) * 2 if spans is None else spans.shape[1:3]
        shapes = (len(self.grammar),), (tokens, len(self.terminals)), (*bounds, len(self.labels))
        rules, leaves, nodes = counts = [np.zeros((len(batch), *shape)) for shape in shapes]
        for number, (lattice, *tensors) in enumerate(batch):
            logs, arcs, scores = map(as_array, tensors)
            compiled = reweighted(self._tables.grammar, logs)
            uses = ScoredChart(self._tables, lattice, compiled.weights, arcs, scores).gradients()
            rules[number] = compiled.source_uses(uses.rules)
            np.add.at(leaves[number], (lattice.starts, self._columns[lattice.terminals]), uses.arcs)
            nodes[number, : len(scores), : len(scores)] = uses.spans
        return Marginals(*(_like(torch.tensor(own), weights, terminals, spans) for own in counts))

    def best(
        self, sentences: Sentences, weights: Tensor | None = None,
        terminals: Tensor | None = None, spans: Tensor | None = None,
    ) -> list[Parse | None]:  # fmt: skip
        """Each sentence's best derivation, with its tree and its score."""
        parses: list[Parse | None] = []
        parser, last = self._parser, None
        for lattice, logs, arcs, scores in self._batch(sentences, weights, terminals, spans):
            if logs is not last:
                parser, last = self._parser.with_weights(as_array(logs)), logs
            columns = lattice.starts, lattice.ends, lattice.terminals, as_array(arcs), lattice.texts
            scored = ScoredLattice(
                lattice.length, *columns, tables=self._tables, span_scores=as_array(scores)
            )
            parses.append(next(iter(parser.parse_lattice(scored).k_best(1)), None))
        return parses

    def loss(
        self, sentences: Sentences, trees: Sequence[Tree], weights: Tensor | None = None,
        terminals: Tensor | None = None, spans: Tensor | None = None,
    ) -> Tensor:  # fmt: skip
        """The CRF loss, -log P(tree | sentence), summed over all the derivations of each tree."""
        batch = self._batch(sentences, weights, terminals, spans)
        if len(trees) != len(batch):
            raise PcfgcError(
                f"expected {len(batch)} trees, one for each sentence, not {len(trees)}"
            )
        gold = _stacked(list(self._gold_totals(batch, trees)))
        for number in gold.isneginf().nonzero()[:1, 0].tolist():
            raise PcfgcError(
                f"tree {number + 1} has weight 0, or is no tree that the grammar gives its sentence"
            )
        return _like(self._totals(batch) - gold, weights, terminals, spans)

    def _totals(self, batch: list[_Scored]) -> Tensor:
        def weigh(
            lattice: Lattice, wants_gradients: bool, rules: Floats, arcs: Floats, spans: Floats
        ) -> Sequence[Any]:
            chart = ScoredChart(self._tables, lattice, rules, arcs, spans)
            return chart.total, *(chart.gradients() if wants_gradients else ())

        totals, compiled = [], _Compiler()
        for lattice, weights, arcs, spans in batch:
            tensors = compiled(self._tables.grammar, weights), arcs, spans
            wanted = torch.is_grad_enabled() and any(own.requires_grad for own in tensors)
            totals.append(total_of(partial(weigh, lattice, wanted), *tensors))
        return _stacked(totals) + self.grammar.scale

    def _gold_totals(self, batch: list[_Scored], trees: Sequence[Tree]) -> Iterator[Tensor]:
        compiled = _Compiler()
        for (lattice, weights, arcs, spans), tree in zip(batch, trees, strict=True):
            totals = [torch.tensor(-math.inf, dtype=torch.float64)]
            for own in self._tree_parser.derivations(tree, lattice):
                total = total_of(own.weigh, compiled(own.forest.grammar, weights), arcs)
                nodes = [(i, j, self._labels[label]) for label, i, j in own.nodes if i < j]
                if len(spans) and nodes:
                    total = total + spans[tuple(torch.tensor(nodes).T)].sum()
                totals.append(total)
            yield torch.stack(totals).logsumexp(0) + self.grammar.scale

    @cached_property
    def _tree_parser(self) -> TreeParser:
        return TreeParser(self._shape.meant, self._labels)

    def _lattice(self, sentence: str | Sequence[str] | Lattice | int) -> Lattice:
        if isinstance(sentence, int):
            starts = np.arange(sentence).repeat(len(self.terminals))
            columns = starts, starts + 1, np.tile(self._terminals, sentence), np.zeros(len(starts))
            return Lattice(sentence, *columns, self.terminals * sentence)
        if isinstance(sentence, Lattice):
            return self._parser.parse_lattice(sentence).chart.lattice
        if not all(isinstance(token, str) for token in sentence):
            raise TypeError("a token is a str: give the scores of tags as `terminals`")
        return self._parser.parse(sentence).chart.lattice

    def _batch(
        self, sentences: Sentences, weights: Tensor | None, terminals: Tensor | None,
        spans: Tensor | None, with_spans: bool = False,
    ) -> list[_Scored]:  # fmt: skip
        if isinstance(sentences, str):
            raise TypeError("expected a batch of sentences: put a single one in a list")
        lattices = [self._lattice(sentence) for sentence in sentences]
        size, longest = len(lattices), max((own.length for own in lattices), default=0)
        weights = torch.tensor(self.grammar.weights) if weights is None else weights
        _check("weights", weights, [size] * (weights.dim() > 1) + [len(self.grammar)])
        _check("terminals", terminals, [size, longest, len(self.terminals)])
        _check("spans", spans, [size, longest + 1, longest + 1, len(self.labels)])
        weights = weights.cpu().double()
        rows = [weights] * size if weights.dim() == 1 else weights.unbind()
        leaves, nodes = ([None] * size if x is None else x.unbind() for x in (terminals, spans))
        batch: list[_Scored] = []
        for lattice, row, own_leaves, own_nodes in zip(lattices, rows, leaves, nodes, strict=True):
            arcs, bounds = torch.tensor(lattice.weights), lattice.length + 1
            if own_leaves is not None:
                read = torch.tensor(lattice.starts), torch.tensor(self._columns[lattice.terminals])
                arcs = arcs + own_leaves[read].cpu()
            if own_nodes is None:
                shape = (bounds, bounds, len(self.labels)) if with_spans else NO_SPANS.shape
                own_nodes = torch.zeros(shape)
            scores = own_nodes[:bounds, :bounds].cpu().double()
            if not all((own < math.inf).all() for own in (arcs, scores)):
                raise PcfgcError(f"a score of sentence {len(batch) + 1} is NaN or +inf")
            batch.append(_Scored(lattice, row, arcs, scores))
        return batch


class _Compiler:
    """`compiled_weights`, but only once where the sentences of a batch share their weights."""

    _last: tuple[Tensor, Tensor] | None = None

    def __call__(self, grammar: Grammar, weights: Tensor) -> Tensor:
        if self._last is None or self._last[0] is not weights:
            self._last = weights, compiled_weights(grammar, weights)
        return self._last[1]


def _check(name: str, tensor: Tensor | None, shape: list[int]) -> None:
    """The axes between the first and the last are positions, and may be padded."""
    if tensor is not None:
        given = list(tensor.shape)
        ends_fit = len(given) == len(shape) and (given[0], given[-1]) == (shape[0], shape[-1])
        if not ends_fit or any(a < b for a, b in zip(given, shape, strict=True)):
            raise PcfgcError(f"expected {name} of shape {tuple(shape)}, not {tuple(given)}")


def _stacked(totals: list[Tensor]) -> Tensor:
    return torch.stack(totals) if totals else torch.zeros(0, dtype=torch.float64)


def _like(result: Tensor, *arguments: Tensor | None) -> Tensor:
    """On the device of the first argument that is given, and in its precision or in float32."""
    for argument in arguments:
        if argument is not None:
            return result.to(argument.device, torch.promote_types(argument.dtype, torch.float32))
    return result
