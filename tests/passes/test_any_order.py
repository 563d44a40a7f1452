import itertools

import pytest

import pcfgc
from pcfgc.testing import Oracle, check_parser, check_pass, random_grammar, random_sentences

PASSES = [
    "terminals",
    "binarize",
    "binarize(direction=right)",
    "epsilon",
    "unit",
    "unit-cycles",
    "trim",
    "normalize",
    "start",
    "left-recursion",
    "greibach",
]


@pytest.mark.parametrize("backend", ["cyk", "earley"])
def test_random_orders_keep_every_answer(backend):
    def make(grammar, rng):
        return pcfgc.Parser(grammar, backend, rng.sample(PASSES, rng.randint(0, len(PASSES))))

    check_parser(make, range(100, 150) if backend == "cyk" else range(150, 200))


@pytest.mark.parametrize("name", PASSES)
def test_built_in_passes_conform(name, monkeypatch):
    for step in pcfgc.Plugins().passes:
        monkeypatch.setattr(step, "proofread", True)
    check_pass(name, range(5))


def test_the_textbook_order_keeps_every_answer():
    check_parser(
        lambda grammar, _: pcfgc.Parser(grammar, "cyk", "epsilon,unit,terminals,binarize"),
        range(200, 215),
    )


@pytest.mark.parametrize(
    ("seed", "order"),
    list(enumerate(itertools.permutations(["epsilon", "unit", "binarize", "normalize"]))),
)
def test_printed_output_reloads_with_the_same_sentence_weights(seed, order):
    grammar = random_grammar(seed)
    parser = pcfgc.Parser(pcfgc.loads(str(pcfgc.compile(grammar, order))))
    for tokens in random_sentences(grammar, seed):
        assert parser.parse(tokens).inside == pytest.approx(
            Oracle(grammar, tokens).inside, abs=1e-9
        )
