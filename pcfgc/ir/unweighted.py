"""A grammar as a plain CFG.

Its rules still have weights, which nothing shows: each left side shares 1 evenly. So no sum over a
cycle diverges, sampling works, and the trees of a sentence come in a fixed order, small ones first.
"""

import numpy as np
from attrs import evolve

from pcfgc.ir.grammar import Grammar


def without_weights(grammar: Grammar) -> Grammar:
    """The source grammar, without its weights. A rule of weight 0 stays switched off."""
    grammar.refuse_model("dropping the weights")
    source = grammar.source
    is_on = source.weights > -np.inf
    rivals = np.bincount(source.lhs, is_on)[source.lhs]
    weights = np.where(is_on, -np.log(np.maximum(rivals, 1)), -np.inf)
    written = evolve(source.written, weights=weights, mode="none", states_weights=False)
    return evolve(source, origin=written, scale=0.0)
