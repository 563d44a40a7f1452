"""Small random grammars, full of what breaks passes and parsers."""

import contextlib
import math
import random
from collections.abc import Sequence

import numpy as np

from pcfgc.forest.lattice import Arc, Lattice
from pcfgc.ir.builder import GrammarBuilder
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.symbols import Kind
from pcfgc.ir.validity.errors import require_meaning
from pcfgc.support.diagnostics import GrammarError
from pcfgc.testing.oracle import path_of


def random_grammar(seed: int) -> Grammar:
    """A small grammar with empty rules, unit cycles, long rules, ties and useless symbols.

    No sentence has an infinite weight.
    """
    rng = random.Random(seed)
    while True:
        builder = GrammarBuilder()
        names = [builder.symbol(name) for name in "SABCD"[: rng.randint(2, 5)]]
        words = [builder.symbol(word, Kind.WORD) for word in "abc"[: rng.randint(1, 3)]]
        if rng.random() < 0.3:
            builder.symbols[names[-1]] = builder.symbols[names[-1]]._replace(alias=rng.choice("SA"))
        lengths = rng.choice([(0, 1, 1, 1, 2, 2, 3, 4), (1, 1, 2, 2, 3), (1, 2, 2, 3, 4)])
        for lhs in names:
            sides = {
                tuple(rng.choices(names * 2 + words, k=rng.choice(lengths)))
                for _ in range(rng.randint(1, 4))
            }
            sides.update([(rng.choice(words),)] if rng.random() < 0.8 else [])
            shares = [rng.choice([1.0, rng.uniform(0.1, 1)]) for _ in sides]
            total = sum(shares) / rng.uniform(0.5, 0.8)
            for rhs, share in zip(sorted(sides), shares, strict=True):
                builder.add(lhs, rhs, math.log(share / total))
        builder.modes[0] = "raw"
        with contextlib.suppress(GrammarError):  # it derives no sentence
            return require_meaning(builder.finish())


def random_sentences(
    grammar: Grammar, seed: int, count: int = 4, longest: int = 5
) -> list[list[str]]:
    """The empty sentence, one of random words, and up to `count` that the grammar derives."""
    rng, words = random.Random(seed), [symbol.name for symbol in grammar.symbols if symbol.kind]
    found = [[], rng.choices(words, k=rng.randint(1, longest)) if words else []]
    for _ in range(40 * count):
        pending, sentence = [grammar.start], []
        for _ in range(10 * longest):
            if not pending:
                break
            symbol = pending.pop()
            if grammar.is_terminal[symbol]:
                sentence.append(grammar.symbols[symbol].name)
            else:
                sides = [rule.rhs for rule in grammar.rules if rule.lhs == symbol]
                pending += rng.choice(sides)[::-1] if sides else [symbol]
        if not pending and len(sentence) <= longest and sentence not in found:
            found.append(sentence)
    return found[:2] + sorted(found[2:], key=len)[-count:]


def random_lattice(grammar: Grammar, tokens: Sequence[str], seed: int) -> Lattice:
    """The sentence, with one terminal over two positions, among other weighted arcs."""
    rng, terminals = random.Random(seed), np.flatnonzero(grammar.is_terminal).tolist()
    wide, length = rng.randrange(len(tokens)), len(tokens) + 1
    spans = [
        (arc.start + (arc.start > wide), arc.end + (arc.end > wide), arc.terminal)
        for arc in path_of(grammar, tokens).arcs
    ]
    for start in range(length):
        spans.append((start, min(start + rng.choice([1, 1, 2]), length), rng.choice(terminals)))
    arcs = (Arc(*span, -rng.random(), grammar.symbols[span[2]].name) for span in spans)
    return Lattice.of_arcs(length, arcs)
