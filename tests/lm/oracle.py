"""Prefix weights the slow and obvious way, straight from the rules as written."""

import functools
import itertools
import math

import numpy as np

from pcfgc.ir.symbols import Kind


def weight(grammar, tokens, as_prefix=False):
    """Iterates the grammar's equations over an automaton for the tokens, then perhaps any more."""
    size = len(tokens) + 1
    paths = np.zeros((len(grammar.symbols), size, size))
    for word, terminal in grammar.names(Kind.WORD).items():
        paths[terminal] = np.diag([float(token == word) for token in tokens], 1)
        paths[terminal, -1, -1] = as_prefix
    words = paths.copy()
    for _ in range(5000):
        paths, before = words.copy(), paths
        for rule, log in zip(grammar.rules, grammar.weights, strict=True):
            children = before[list(rule.rhs)]
            paths[rule.lhs] += math.exp(log) * functools.reduce(np.matmul, children, np.eye(size))
        if (paths - before <= 1e-13 * paths).all():
            return paths[grammar.start, 0, -1] * math.exp(grammar.scale)
    raise AssertionError("the weights did not converge")


def strings(grammar, longest):
    words = list(grammar.names(Kind.WORD))
    return [s for size in range(longest + 1) for s in itertools.product(words, repeat=size)]


def assert_frequencies(counts, chances):
    """Each count is within five standard deviations of what its chance leads one to expect."""
    total = counts.total()
    for outcome, chance in chances.items():
        spread = math.sqrt(total * chance * max(1 - chance, 0))
        assert abs(counts[outcome] - total * chance) <= 5 * spread + 3 * (chance > 0), outcome
