"""What each pass makes of a small grammar, worked out on paper."""

import math
import os

import pytest

import pcfgc


def rules(text, passes):
    grammar = pcfgc.compile(pcfgc.loads(text), passes)
    return {grammar.show(rule): math.exp(grammar.weights[rule.id]) for rule in grammar.rules}


@pytest.mark.parametrize(
    ("passes", "text", "expected"),
    [
        (
            "terminals",
            'S -> "a" S [.4] | "a" [.6]',
            {"S -> T_a S": 0.4, 'S -> "a"': 0.6, 'T_a -> "a"': 1},
        ),
        (
            "terminals",
            'S -> "a" T_a\nT_a -> "b"',
            {"S -> T_a^2 T_a": 1, 'T_a -> "b"': 1, 'T_a^2 -> "a"': 1},
        ),
        (
            "binarize",
            'S -> "a" "b" "c" | "a" "b" "d"',
            {'S -> a^b "c"': 0.5, 'S -> a^b "d"': 0.5, 'a^b -> "a" "b"': 1},
        ),
        (
            "terminals,binarize",
            'S -> "(" S ")" "<=" X1 | re"x+"\nX1 -> "x"',
            {
                "S -> X3 X1": 0.5,
                'S -> re"x+"': 0.5,
                "X3 -> X2 T_lt_eq": 1,
                "X2 -> T_lparen^S T_rparen": 1,
                "T_lparen^S -> T_lparen S": 1,
                'T_lparen -> "("': 1,
                'T_rparen -> ")"': 1,
                'T_lt_eq -> "<="': 1,
                'X1 -> "x"': 1,
            },
        ),
        ("binarize(direction=right)", 'S -> "a" "b" "c"', {'S -> "a" b^c': 1, 'b^c -> "b" "c"': 1}),
        (
            "epsilon",
            'S -> O O "z"\nO -> "x" [.3] | ε',
            {'S -> O O "z"': 1, 'S -> O "z"': 1.4, 'S -> "z"': 0.49, 'O -> "x"': 0.3},
        ),
        (
            "epsilon",
            'S -> "a" S [.4] | ε',
            {"S0 -> S": 1, "S0 -> ε": 0.6, 'S -> "a" S': 0.4, 'S -> "a"': 0.24},
        ),
        ("unit", 'S -> T | "x"\nT -> S | "y"', {'S -> "x"': 2 / 3, 'S -> "y"': 1 / 3}),
        ("unit-cycles", 'S -> S [.2] | "x"', {"S -> S^base": 1.25, 'S^base -> "x"': 0.8}),
        ("trim", 'S -> "x" | U | "y" [0]\nU -> U "u"\nV -> "v"', {'S -> "x"': 0.5}),
        ("normalize", 'S -> S S [.6] | "x" [.4]', {"S -> S S": 0.4, 'S -> "x"': 0.6}),
        ("normalize", 'S -> S S | "x"', {"S -> S S": 0.5, 'S -> "x"': 0.5}),
    ],
)
def test_rules_and_weights(passes, text, expected):
    assert rules(text, passes) == pytest.approx(expected, rel=1e-12)


def test_a_pass_with_nothing_to_do_returns_its_input():
    grammar = pcfgc.loads('S -> A A\nA -> "a"')
    assert (
        pcfgc.compile(grammar, "terminals,binarize,epsilon,unit,unit-cycles,trim,normalize")
        is grammar
    )


def test_normalize_carries_the_mass_as_a_scale():
    assert "%scale 0.66666666666" in str(
        pcfgc.compile(pcfgc.loads('S -> S S [.6] | "x" [.4]'), "normalize")
    )


def test_normalize_names_the_symbols_of_infinite_mass():
    with pytest.raises(pcfgc.GrammarError, match="List"):
        rules('%weights raw\nS -> List\nList -> List "x" [2] | "x"', "normalize")


def test_an_exploding_order_is_refused_with_the_one_that_works():
    with pytest.raises(pcfgc.GrammarError, match="binarize,epsilon"):
        rules("S -> " + "O " * 40 + '\nO -> "x" | ε', "epsilon,unit,binarize")


def test_a_divergent_cycle_that_no_sentence_uses_does_no_harm():
    grammar = pcfgc.loads('%weights raw\nS -> "x"\nU -> U [2] | "u" | U U | ε\nV -> U "v"')
    compiled = pcfgc.compile(grammar, "epsilon,unit")
    assert pcfgc.Parser(compiled).parse("x").inside == 0
    assert pcfgc.Parser(pcfgc.loads(str(compiled))).parse("x").inside == 0


def test_long_chains_and_rings_need_no_recursion():
    size = 3000
    ring = "".join(f'A{n} -> A{(n + 1) % size} [.999] | "w{n}" [.001]\n' for n in range(size))
    result = pcfgc.Parser(pcfgc.compile(pcfgc.loads(ring))).parse([f"w{size - 1}"])
    assert len(list(result.best.tree.subtrees())) == size
    assert result.inside == pytest.approx(math.log(0.999 ** (size - 1) * 0.001 / (1 - 0.999**size)))


def test_the_same_bytes_on_every_run(spawn):
    runs = [spawn("compile", "cycles", env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"]
    assert runs[0].stdout == runs[1].stdout
    assert runs[0].stdout.startswith("%start Reply\n")


def test_unit_cycles_keeps_a_ring_sparse_where_every_member_is_entered():
    size = 500
    text = "".join(f'S -> A{n} "x"\nA{n} -> A{(n + 1) % size} | "w{n}"\n' for n in range(size))
    compiled = pcfgc.compile(pcfgc.loads(text), "unit-cycles")
    assert len(compiled) < 8 * size
    assert pcfgc.Parser(compiled).parse("w7 x").inside == pytest.approx(-math.log(size))


def test_normalize_takes_weights_whose_logarithms_have_few_decimals():
    rules = 'S -> A [1e-100000000] | B [3e-100000000]\nA -> "x" | "y"\nB -> "x" | "z" [2]'
    proper = pcfgc.compile(pcfgc.loads("%weights raw\n" + rules), "normalize")
    assert proper.properties.proper
    assert list(map(math.exp, proper.weights[:2])) == pytest.approx([2 / 11, 9 / 11])
    inside = pcfgc.Parser(proper).parse("x").inside
    assert inside == pytest.approx(math.log(4) - 10**8 * math.log(10), rel=1e-15)
