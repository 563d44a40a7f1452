"""The passes that reorder a derivation: `start`, `left-recursion` and `greibach`."""

import pytest
from attrs import frozen

import pcfgc
from pcfgc.pipeline import supply
from pcfgc.plugin import Pass
from tests.passes.test_output import rules


@pytest.mark.parametrize(
    ("passes", "text", "expected"),
    [
        ("start", 'S -> "a" S [.4] | ε', {"S0 -> S": 1, 'S -> "a" S': 0.4, "S -> ε": 0.6}),
        ("start", 'S -> "a"', {'S -> "a"': 1}),
        (
            "left-recursion",
            'E -> E "+" T [.3] | T\nT -> "n" | ε',
            {
                "E -> T E'": 0.7,
                "E' -> \"+\" T E'": 0.3,
                "E' -> ε": 1,
                'T -> "n"': 0.5,
                "T -> ε": 0.5,
            },
        ),
        (
            "left-recursion",
            'A -> B "x" [.1] | "a"\nB -> A "y" [.2] | "b"',
            {
                'A -> "a" A\'': 0.9,
                'A -> "b" A/B': 0.8,
                'A/B -> "x" A\'': 0.1,
                'A\' -> "y" A/B': 0.2,
                "A' -> ε": 1,
            },
        ),
        (
            "greibach",
            'S -> A B\nA -> "a" "c" [.3] | "a"\nB -> "b"',
            {'S -> "a" T_c B': 0.3, 'S -> "a" B': 0.7, 'T_c -> "c"': 1, 'B -> "b"': 1},
        ),
    ],
)
def test_rules_and_weights(passes, text, expected):
    assert rules(text, passes) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        'S -> O S "x" | "y"\nO -> "o" | ε',
        'S -> S O | "y"\nO -> "o" | ε',
        "S -> " + "O " * 30 + 'S "x" | "y"\nO -> "o" | ε',
    ],
)
def test_recursion_behind_empty_symbols_goes_too(text):
    grammar = pcfgc.loads(text)
    assert pcfgc.stats(grammar).left_recursive
    assert not pcfgc.stats(pcfgc.compile(grammar, "left-recursion")).left_recursive


def test_greibach_stays_small_where_substitution_would_make_2_to_the_40_rules():
    text = "".join(f'A{n} -> A{n + 1} "a" | A{n + 1} "b"\n' for n in range(40)) + 'A40 -> "c"'
    grammar, sentence = pcfgc.loads(text), ["c", *"ab" * 20]
    compiled = pcfgc.compile(grammar, "greibach")
    assert len(compiled) < 100
    assert pcfgc.Parser(compiled).parse(sentence).best == pcfgc.Parser(grammar).parse(sentence).best


def test_a_pass_gets_what_it_needs():
    seen = []

    @frozen
    class Looking(Pass):
        needs = ("cnf", "start_isolated")

        def apply(self, grammar):
            seen.append(str(grammar))
            return grammar

    steps = []
    pcfgc.compile(pcfgc.loads('S -> "a" S "b" | "c"'), Looking, on_step=steps.append)
    assert pcfgc.loads(seen[0]).properties.cnf
    assert "%start S0" in seen[0]
    assert [step.applied.name for step in steps][-1] == "looking"


def test_needs_that_undo_each_other_are_refused():
    with pytest.raises(pcfgc.PcfgcError, match="gnf"):
        supply(pcfgc.loads('S -> "a" S "b" | "c"'), ["cnf", "gnf"])
