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
from pcfgc.parsing.parser import Parser
from pcfgc.parsing.queries.kbest import Derivations
from pcfgc.parsing.result import Result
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
    if result.parser not in _GLUES:
        _GLUES[result.parser] = _Glue(result.parser)
    try:
        return _GLUES[result.parser].parse(result)
    except LimitError:
        return None


class _Glue:
    """Holds nothing that refers to the parser, which would keep it alive."""

    def __init__(self, parser: Parser) -> None:
        # Passes that keep weights change no answer, and may fold a constituent away.
        base = supply(parser.compiled.meant, set(CHART_NEEDS) - {"unit_acyclic"}, parser.plugins)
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
        backend = parser.backend if parser.backend.exact else "auto"
        own = Parser(glued, backend, plugins=parser.plugins, memory_limit=parser.memory_limit)
        self._swing = swing(supply(own.compiled, CHART_NEEDS, parser.plugins))
        self._priced = 0.0, own

    def parse(self, result: Result) -> Partial:
        lattice, rules = self._with_bare_tokens(result), len(self._weights)
        string = self._parser_for(lattice).parse_lattice(lattice).k_best(1)[0].derivation
        is_leaf, is_own = string >= LEAF, string < rules
        logprob = (
            self._weights[string[is_own]].sum() + lattice.weights[string[is_leaf] - LEAF].sum()
        )
        between = np.flatnonzero(~is_leaf & ~is_own)
        parts = (part[(part < rules) | (part >= LEAF)] for part in np.split(string, between))
        strings = [self._in_source(part) for part in parts if len(part)]
        ends = np.cumsum([0, *map(len, strings)])
        pieces = result.parser.tree_maker.trees(
            np.concatenate(strings), ends, lattice.terminals, lattice.texts
        )
        return Partial(Tree(ROOT_LABEL, tuple(pieces)), float(logprob))

    def _in_source(self, string: Ints) -> Ints:
        """The best source derivation that this one stands for, through a forest of just that."""
        forest = Ranked(ints([0, 1]), ints([0]), np.zeros(1), ints([0, len(string)]), string)
        return next(self._derivations.batches(forest, len(string), 1)).strings

    def _with_bare_tokens(self, result: Result) -> Lattice:
        arcs = result.lattice.arcs
        named = {a.start for a in arcs if a.end == a.start + 1 and self._is_constituent[a.terminal]}
        bare = (
            Arc(place, place + 1, self._bare, 0.0, word)
            for place, word in enumerate(result.tokens)
            if place not in named
        )
        return Lattice.of_arcs(len(result.tokens), [*arcs, *bare])

    def _parser_for(self, lattice: Lattice) -> Parser:
        """A parser in which a piece costs more than any weight in this lattice can make up for."""
        price, parser = self._priced
        each = 2 * (self._swing + largest(lattice.weights) + 1)
        if price < each * lattice.length:
            price = 2 * each * max(lattice.length, _USUAL_LENGTH)
            parser = parser.with_weights(np.where(self._is_piece, -price, parser.grammar.weights))
            self._priced = price, parser
        return parser


_GLUES: WeakKeyDictionary[Parser, _Glue] = WeakKeyDictionary()


def _as_source(grammar: Grammar) -> Grammar:
    """A compiled grammar as if written so, with its best weights and without its empty rule."""
    weights = np.where(grammar.arity > 0, grammar.best_weights, -math.inf)
    nowhere = np.zeros((len(grammar), 4), np.int64)
    origin = Written(weights, nowhere, nowhere[:0], mode="raw")
    return evolve(grammar, origin=origin, reading=Reading())
