"""Ancestral sampling of a grammar's rules, or of the source derivations behind a compiled rule."""

from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Floats, group_by, log_product_by, offsets_of, take_rows
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import Derived
from pcfgc.ir.recipes import CHILD, LEAF, NODE, Recipes
from pcfgc.kernels import Buffer, Kernel
from pcfgc.lm.sampling.draws import Buffers, pick, running_sums


class Choices(NamedTuple):
    """Node v has the recipes from `first[v]` to `first[v + 1]`, laid out as in `Recipes`."""

    first: Buffer
    sums: Buffer
    offsets: Buffer
    parts: Buffer

    @classmethod
    def of(cls, recipes: Recipes, logprobs: Floats) -> "Choices":
        live = np.flatnonzero(np.isfinite(logprobs))
        first, order = group_by(recipes.heads[live], recipes.size)
        offsets, places = take_rows(recipes.offsets, live[order])
        sums = running_sums(first, np.exp(logprobs[live[order]]))
        return cls(first, sums, offsets, recipes.parts[places])

    @classmethod
    def of_rules(cls, grammar: Grammar, logprobs: Floats) -> "Choices":
        """The nodes are the symbols, and the leaf `LEAF + t` is the terminal t."""
        children = np.where(
            grammar.is_terminal[grammar.rhs], LEAF + grammar.rhs, NODE - grammar.rhs
        )
        parts = np.insert(children, grammar.offsets[1:], np.arange(len(grammar)))
        offsets = offsets_of(grammar.arity + 1)
        return cls.of(
            Recipes(len(grammar.symbols), grammar.lhs, offsets, parts, logprobs), logprobs
        )

    @classmethod
    def of_pass(cls, origin: Derived) -> "Choices":
        """Turns derivations of a pass's output into derivations of its input."""
        recipes, values, graph = origin.recipes, origin.weights, origin.recipes.graph
        weights = recipes.weigh(origin.parent.weights)
        terms = log_product_by(graph.tail_edges, values[graph.tails], weights)
        with np.errstate(invalid="ignore"):
            return cls.of(recipes, terms - values[recipes.heads])


def _expand(choices: Choices, strings: Buffer, ends: Buffer, work: Buffers) -> tuple[int, int]:
    """Replace each node of each string by a random one of its recipes, until none is left."""
    stack, size, used = work.stack, 0, 0
    for sample in range(len(ends) - 1):
        stack[0], depth, place, kept = CHILD, 1, ends[sample], used
        while depth:
            if size == len(stack) or used == len(stack):
                return sample, kept
            depth -= 1
            part = stack[depth]
            if part == CHILD:
                part = strings[place] if strings[place] >= LEAF else NODE - strings[place]
                place += 1
            if part >= 0:
                work.strings[size] = part
                size += 1
                continue
            recipe, end = choices.first[NODE - part], choices.first[NODE - part + 1]
            if end > recipe + 1:
                recipe = pick(choices.sums, recipe, end, work.uniforms[used])
                used += 1
            if depth + choices.offsets[recipe + 1] - choices.offsets[recipe] > len(stack):
                return sample, kept
            for index in range(choices.offsets[recipe], choices.offsets[recipe + 1]):
                stack[depth] = choices.parts[index]
                depth += 1
        work.ends[sample + 1] = size
    return len(ends) - 1, used


EXPAND = Kernel(_expand)
