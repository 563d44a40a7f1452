"""One latent grammar as an ordinary one, with a symbol for each state."""

from collections.abc import Iterator

import numpy as np

from pcfgc.arrays import floats, offsets_of
from pcfgc.plugin import Grammar, GrammarBuilder, PcfgcError, Symbol, fresh_name
from pcfgc_models.latent.parsing import LatentSearch

_LEAST_CHANCE = 1e-6  # smoothing gives most rules less, and they would only fill the file


def write_out(model: Grammar) -> Grammar:
    """A state keeps at least one rule for each of its symbol's, so no sentence loses its parse."""
    (layout, weights), *others = LatentSearch.of(model).grammars
    if others:
        raise PcfgcError("a product of latent grammars is not a grammar: train one alone")
    shape, states = layout.shape, layout.states
    first, builder, taken = offsets_of(states), GrammarBuilder(), set(model.names())
    for symbol, count in zip(model.symbols, states[:-1].tolist(), strict=True):
        for part in _split(symbol, count, taken):
            builder.symbols[builder.symbol(part.name, part.kind)] = part
    builder.start, builder.reading = int(first[model.start]), model.reading

    for parent in shape.symbols:
        matrix, (rules, left, right) = layout.matrix(weights, parent), layout.row_states(parent)
        own = shape.rules(parent)
        likeliest = np.maximum.reduceat(matrix, layout.rows_of(own))
        is_kept = matrix >= np.minimum(np.repeat(likeliest, layout.rows[own], 0), _LEAST_CHANCE)
        state, row = np.nonzero(is_kept.T)
        chances = matrix[row, state] / (matrix * is_kept).sum(0)[state]
        rules, is_pair = rules[row], model.arity[rules[row]] == 2
        columns = first[parent] + state, first[model.first_child[rules]] + left[row]
        rows = np.stack(
            [*columns, np.where(is_pair, first[shape.right[rules]] + right[row], -1)], 1
        )
        places = np.zeros((len(rows), 4), np.int64)
        builder.add_rows(offsets_of(2 + is_pair), rows[rows >= 0], floats(np.log(chances)), places)
    return builder.finish()


def _split(symbol: Symbol, count: int, taken: set[str]) -> Iterator[Symbol]:
    if count == 1:
        yield symbol
        return
    for state in range(count):
        taken.add(name := fresh_name(f"{symbol.name}_{state}", taken))
        yield symbol._replace(name=name, alias=None if symbol.hidden else symbol.label)
