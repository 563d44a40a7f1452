"""One latent grammar as an ordinary one, with a symbol for each state."""

from collections.abc import Iterator

import numpy as np

from pcfgc.arrays import Floats, Ints, floats, offsets_of, row_of
from pcfgc.plugin import Grammar, GrammarBuilder, PcfgcError, Symbol, fresh_name
from pcfgc_models.latent.parsing import LatentSearch
from pcfgc_models.latent.tensors import Layout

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
        for state, column in enumerate(layout.matrix(weights, parent).T, first[parent]):
            rules, left, right, chances = _expand(layout, parent, floats(column))
            is_pair = model.arity[rules] == 2
            left += first[model.first_child[rules]]
            right = np.where(is_pair, right + first[shape.right[rules]], -1)
            rows = np.stack([np.full(len(rules), state), left, right], 1)
            places = np.zeros((len(rows), 4), np.int64)
            builder.add_rows(offsets_of(2 + is_pair), rows[rows >= 0], np.log(chances), places)
    return builder.finish()


def _expand(layout: Layout, parent: int, column: Floats) -> tuple[Ints, Ints, Ints, Floats]:
    """For one state of the parent: rules, their children's states, and their probabilities."""
    shape, own = layout.shape, layout.shape.rules(parent)
    widths = layout.states[shape.right[own]]
    first = offsets_of(layout.states[shape.left[own]] * widths)
    index = row_of(first)
    rules, (left, right) = own[index], np.divmod(np.arange(first[-1]) - first[index], widths[index])
    is_pair = shape.right[rules] < shape.size
    chances = column[layout.rows_of(rules, False, left)]
    chances[is_pair] *= column[layout.rows_of(rules[is_pair], True, right[is_pair])]
    kept = chances >= np.minimum(np.maximum.reduceat(chances, first[:-1]), _LEAST_CHANCE)[index]
    return rules[kept], left[kept], right[kept], chances[kept] / chances[kept].sum()


def _split(symbol: Symbol, count: int, taken: set[str]) -> Iterator[Symbol]:
    if count == 1:
        yield symbol
        return
    for state in range(count):
        taken.add(name := fresh_name(f"{symbol.name}_{state}", taken))
        yield symbol._replace(name=name, alias=None if symbol.hidden else symbol.label)
