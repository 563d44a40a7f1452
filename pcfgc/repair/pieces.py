"""A grammar that reads any sentence: as a whole, or at a price as a row of pieces."""

import math
from collections.abc import Iterator, Sequence

from attrs import evolve

from pcfgc.extension.error_model import ErrorModel
from pcfgc.forest.lattice import Arc, Lattice
from pcfgc.ir.grammar import Reading
from pcfgc.ir.symbols import Kind, Symbol
from pcfgc.parsing.parser import Parser, engine_of
from pcfgc.parsing.queries.parses import Parse


class PieceParser:
    """The glue rules are `Root -> Start | Row`, `Row -> Row Piece | Piece` and `Piece -> X`."""

    def __init__(self, parser: Parser, model: ErrorModel) -> None:
        engine, source = engine_of(parser), parser.grammar.source
        root, row, piece, self._stray = range(len(source.symbols), len(source.symbols) + 4)
        symbols = [Symbol("a root"), Symbol("a row", hidden=True), Symbol("a piece", hidden=True)]
        rules = [
            (piece, [symbol], -cost)
            for symbol in sorted(set(source.lhs.tolist()))
            if (cost := model.piece_cost(source.symbols[symbol])) < math.inf
        ]
        rules += [(piece, [self._stray], 0.0), (row, [row, piece], 0.0), (row, [piece], 0.0)]
        rules += [(root, [row], -model.unanalysed_cost), (root, [source.start], 0.0)]
        self._whole = len(source) + len(rules) - 1
        glued = source.extended([*symbols, Symbol("a stray token", Kind.CLASS)], rules)
        self._parser = Parser(
            evolve(glued, start=root, reading=Reading()),
            engine.backend,
            plugins=engine.plugins,
            memory_limit=engine.memory_limit,
        )
        self._scanner, self._model = engine.scanner, model

    def arcs(self, tokens: Sequence[str]) -> Iterator[Arc]:
        """The scanner's arcs, and one for each token as a stray."""
        yield from self._scanner.lattice(tokens).arcs
        for place, token in enumerate(tokens):
            yield Arc(place, place + 1, self._stray, -self._model.token_cost(token), token)

    def best(self, lattice: Lattice) -> Parse | None:
        return next(iter(self._parser.parse_lattice(lattice).k_best(1)), None)

    def is_whole(self, parse: Parse | None) -> bool:
        return parse is not None and bool(parse.derivation[-1] == self._whole)
