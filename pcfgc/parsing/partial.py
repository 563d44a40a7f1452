"""The best sequence of constituents, for a sentence without a parse.

Glue rules, `Row -> Row Piece | Piece` and `Piece -> X` for each visible X, let any backend find it.
They go on top of the parser's passes, so that a pass that drops unlikely rules cannot drop them.
"""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from attrs import evolve

from pcfgc.arrays import Ints, distinct, ints
from pcfgc.forest.lattice import Arc, Lattice
from pcfgc.hypergraph import reachable
from pcfgc.ir.grammar import Grammar, Reading
from pcfgc.ir.origins import Written
from pcfgc.ir.recipes import LEAF, Ranked
from pcfgc.ir.symbols import Kind, Symbol
from pcfgc.parsing.auto import Auto
from pcfgc.parsing.engine import Engine
from pcfgc.parsing.queries.kbest import Derivations
from pcfgc.parsing.queries.parses import arc_extents
from pcfgc.parsing.result import Result, sentence_of
from pcfgc.parsing.sentence import Sentence
from pcfgc.parsing.weight_bounds import largest, swing
from pcfgc.pipeline import CHART_NEEDS, supply
from pcfgc.support.diagnostics import LimitError
from pcfgc.trees.tree import Tree

ROOT_LABEL = "PARTIAL"
_USUAL_LENGTH = 256


class Partial(NamedTuple):
    """The pieces under one root, and the log of the product of their weights."""

    tree: Tree
    logprob: float


def partial_parse(result: Result) -> Partial | None:
    """The fewest constituents that cover the sentence, then the best; or its parse, if it has one.

    A token that is no constituent stands alone. None for an empty sentence, or one past a limit.
    """
    if result.best:
        return Partial(result.best.tree, result.best.logprob)
    if not result.tokens:
        return None
    sentence = sentence_of(result)
    if sentence.engine not in _GLUES:
        _GLUES[sentence.engine] = _Glue(sentence.engine)
    try:
        return _GLUES[sentence.engine].parse(sentence)
    except LimitError:
        return None


class _Glue:
    """Holds nothing that refers to the engine, which would keep it alive."""

    def __init__(self, engine: Engine) -> None:
        # Passes that keep weights change no answer, and may fold a constituent away.
        base = supply(engine.compiled.meant, set(CHART_NEEDS) - {"unit_acyclic"}, engine.plugins)
        self._weights, self._derivations = base.best_weights, Derivations(base)

        heads = distinct(base.lhs[base.arity > 0]).tolist()
        visible = [symbol for symbol in heads if not base.symbols[symbol].hidden]
        single, is_visible = base.arity == 1, np.isin(np.arange(len(base.symbols)), visible)
        self._is_constituent = reachable(is_visible, base.lhs[single], base.first_child[single])

        row, piece, self._bare = range(len(base.symbols), len(base.symbols) + 3)
        symbols = [Symbol("a row"), Symbol("a piece"), Symbol("a bare token", Kind.CLASS)]
        rules = [(piece, [symbol], 0.0) for symbol in (*visible, self._bare)]
        rules += [(row, [row, piece], 0.0), (row, [piece], 0.0)]
        glued = evolve(_as_source(base).extended(symbols, rules), start=row)
        self._is_piece = glued.lhs == piece
        backend = engine.backend if engine.backend.exact else Auto()
        own = engine.sibling(glued, backend, ())
        self._swing = swing(supply(own.compiled, CHART_NEEDS, engine.plugins))
        self._priced = 0.0, own

    def parse(self, sentence: Sentence) -> Partial:
        lattice, rules = self._with_bare_tokens(sentence), len(self._weights)
        string = (
            Result(Sentence.of_lattice(self._engine_for(lattice), lattice)).k_best(1)[0].derivation
        )
        is_leaf, is_own = string >= LEAF, string < rules
        logprob = (
            self._weights[string[is_own]].sum() + lattice.weights[string[is_leaf] - LEAF].sum()
        )
        between = np.flatnonzero(~is_leaf & ~is_own)
        parts = (part[(part < rules) | (part >= LEAF)] for part in np.split(string, between))
        strings = [self._in_source(part) for part in parts if len(part)]
        ends = np.cumsum([0, *map(len, strings)])
        extent_of = arc_extents(lattice, [sentence.typed])
        pieces = sentence.engine.tree_maker.trees(
            np.concatenate(strings), ends, lattice.terminals, lattice.texts, extent_of
        )
        leaves = map(extent_of, (string[is_leaf] - LEAF).tolist())
        return Partial(Tree(ROOT_LABEL, tuple(pieces)).located(leaves), float(logprob))

    def _in_source(self, string: Ints) -> Ints:
        """The best source derivation that this one stands for, through a forest of just that."""
        forest = Ranked(ints([0, 1]), ints([0]), np.zeros(1), ints([0, len(string)]), string)
        return next(self._derivations.batches(forest, len(string), 1)).strings

    def _with_bare_tokens(self, sentence: Sentence) -> Lattice:
        arcs = sentence.lattice.arcs
        named = {a.start for a in arcs if a.end == a.start + 1 and self._is_constituent[a.terminal]}
        bare = (
            Arc(place, place + 1, self._bare, 0.0, word)
            for place, word in enumerate(sentence.tokens)
            if place not in named
        )
        return Lattice.of_arcs(len(sentence.tokens), [*arcs, *bare])

    def _engine_for(self, lattice: Lattice) -> Engine:
        """An engine in which a piece costs more than any weight in this lattice can make up for."""
        price, engine = self._priced
        each = 2 * (self._swing + largest(lattice.weights) + 1)
        if price < each * lattice.length:
            price = 2 * each * max(lattice.length, _USUAL_LENGTH)
            engine = engine.with_weights(np.where(self._is_piece, -price, engine.grammar.weights))
            self._priced = price, engine
        return engine


_GLUES: WeakKeyDictionary[Engine, _Glue] = WeakKeyDictionary()


def _as_source(grammar: Grammar) -> Grammar:
    """A compiled grammar as if written so, with its best weights and without its empty rule."""
    weights = np.where(grammar.arity > 0, grammar.best_weights, -math.inf)
    nowhere = np.zeros((len(grammar), 4), np.int64)
    origin = Written(weights, nowhere, nowhere[:0], mode="raw")
    return evolve(grammar, origin=origin, reading=Reading())
