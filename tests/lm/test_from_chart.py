"""Prefix weights from the inside chart, against the prefix parser that `test_model` checks."""

import pytest
from pcfgc_cyk import charts

import pcfgc
from pcfgc.lm.prefix import from_chart
from pcfgc.testing import random_grammar, random_sentences

# The second has fewer hooks in a mirror.
AMBIGUOUS = [
    'S -> S A [0.2] | T A [0.2] | "a" [0.3] | A [0.3]\nT -> S A | "b"\nA -> "a" | "b" | "a b"',
    'S -> A S [0.2] | A T [0.2] | "a" [0.3] | A [0.3]\nT -> A S | "b"\nA -> "a" | "b"',
]


@pytest.fixture
def compare(monkeypatch):
    """Returns, for each sentence that the chart was asked about, whether it was mirrored."""

    def compare(grammar, sentences):
        model, answered, real = pcfgc.LanguageModel(grammar), [], charts.prefix_weights
        expected = list(map(model.score, sentences))

        def spy(space, *given):
            answered.append(space.engine.mirrored)
            return real(space, *given)

        monkeypatch.setattr(charts, "prefix_weights", spy)
        for name, value in [("_SHORTEST", 1), ("_PROBE_TOKENS", 1), ("_DENSE_ITEMS", -1)]:
            monkeypatch.setattr(from_chart, name, value)
        for found, right in zip(map(model.score, sentences), expected, strict=True):
            assert found.prefix == pytest.approx(right.prefix, abs=1e-10)
            assert found.inside == pytest.approx(right.inside, abs=1e-10)
            assert (found.terminals, found.error) == (right.terminals, right.error)
        return answered

    return compare


@pytest.mark.parametrize("mirrored", [False, True])
def test_sentences_of_several_blocks(compare, mirrored):
    sentences = ["a b " * 4, "b a a " * 6 + "b"]
    assert compare(pcfgc.loads(AMBIGUOUS[mirrored]), sentences) == [mirrored] * 2


@pytest.mark.parametrize("power", [1, 40])
@pytest.mark.parametrize("seed", range(15))
def test_random_grammars(compare, seed, power):
    grammar = random_grammar(seed)
    compare(grammar.with_weights(grammar.weights * power), random_sentences(grammar, seed))
