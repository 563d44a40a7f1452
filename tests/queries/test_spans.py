import random

import pytest

import pcfgc
from pcfgc.testing import random_grammar, random_sentences


def test_the_root_is_certain_under_a_tiny_unit_rule():
    grammar = pcfgc.loads('S -> A [1e-400] | "y"\nA -> S [0.5] | "x"')
    posteriors = pcfgc.Parser(grammar).parse("x").posteriors
    assert posteriors == pytest.approx({("S", 0, 1): 1, ("A", 0, 1): 1})


@pytest.mark.parametrize("seed", range(40))
def test_moving_weight_between_symbols_changes_no_posterior(seed):
    grammar, rng = random_grammar(seed), random.Random(seed)
    shift = [rng.uniform(-1000, 1000) for _ in grammar.symbols]
    moved = [sum(shift[child] for child in rule.rhs) - shift[rule.lhs] for rule in grammar.rules]
    parser = pcfgc.Parser(grammar)
    changed = parser.with_weights(grammar.weights + moved)
    for tokens in random_sentences(grammar, seed, count=2):
        found, right = changed.parse(tokens).posteriors, parser.parse(tokens).posteriors
        for span in {*found, *right}:
            assert found.get(span, 0) == pytest.approx(right.get(span, 0), abs=1e-8)
