import json
import math
import random

import pytest

import pcfgc
from pcfgc.inspection.stats import stats
from pcfgc.testing import random_grammar
from tests.dsl.reading import read

INF = math.inf


def bits(*chances):
    return -sum(chance * math.log2(chance) for chance in chances)


@pytest.mark.parametrize(
    ("text", "mass", "length", "entropy"),
    [
        ('S -> "a" S [.75] | "a" [.25]', 1, 4, 4 * bits(0.75, 0.25)),
        ('S -> S S [.4] | "x" [.6]', 1, 3, 5 * bits(0.4, 0.6)),
        ('S -> S S [.6] | "x" [.4]', 2 / 3, 3, 5 * bits(0.4, 0.6)),
        ('%scale 3\nS -> "a" "b" [.3] | ε [.1] | Nothing [.5]', 1.2, 1.5, bits(0.75, 0.25)),
        ('S -> "a" [1]\nT -> T T [9] | "t" [9]', 1, 1, 0),
        ('S -> "a" S [.9999999] | ε', 1, 9999999, bits(0.9999999, 1e-7) * 1e7),
        ('S -> S S | "x"', 1, INF, INF),
        ('S -> S S S [1/3] | "x"', 1, INF, INF),
        ('S -> S S [1] | "x" [.25]', 0.5, INF, INF),
        ('S -> A [1e-30] | "s"\nA -> A A [2] | "x" [.125]', 1, INF, INF),
        ('S -> E "x"\nE -> E E | ε', 1, 1, INF),
    ],
)
def test_closed_forms(text, mass, length, entropy):
    found = stats(read(text))
    expected = pytest.approx((mass, length, entropy), rel=1e-6)
    assert (math.exp(found.log_mass), found.expected_length, found.entropy) == expected


def test_an_infinite_mass_defines_no_distribution():
    found = stats(read('S -> S "x" [2] | "x" [1]'))
    assert (found.log_mass, found.expected_length, found.entropy) == (INF, None, None)


def test_finite_grammars_against_a_list_of_their_trees():
    draw = random.Random(0)
    for _ in range(30):
        lines, trees = [], {'"w"': [(1.0, 1)]}
        for name in "CBS":
            own = []
            for rhs in sorted(
                {tuple(draw.choices(list(trees), k=draw.randint(0, 2))) for _ in "123"}
            ):
                partial = [(weight := draw.uniform(0.1, 2), 0)]
                for symbol in rhs:
                    partial = [(w * v, n + m) for w, n in partial for v, m in trees[symbol]]
                own += partial
                lines.append(f"{name} -> {' '.join(rhs)} [{weight}]")
            trees[name] = own
        found, mass = stats(read("\n".join(lines[::-1]))), sum(w for w, _ in trees["S"])
        assert math.exp(found.log_mass) == pytest.approx(mass)
        assert found.expected_length == pytest.approx(sum(w * n for w, n in trees["S"]) / mass)
        assert found.entropy == pytest.approx(bits(*(w / mass for w, _ in trees["S"])), abs=1e-12)
        lengths = [n for _, n in trees["S"]]
        assert (found.shortest_sentence, found.longest_sentence) == (min(lengths), max(lengths))


@pytest.mark.parametrize("seed", range(10))
def test_compiling_keeps_what_belongs_to_the_language(seed):
    def of_language(found):
        return (
            found.log_mass,
            found.expected_length,
            found.shortest_sentence,
            found.longest_sentence,
        )

    grammar = random_grammar(seed)
    assert of_language(stats(pcfgc.compile(grammar))) == pytest.approx(of_language(stats(grammar)))


def test_sizes_and_recursion():
    found = stats(
        read("""S -> L R M C
        L -> E L "l" | "l"
        R -> "r" R2 | re"r"
        R2 -> R
        M -> "(" M ")" | <m>
        C -> C E | "c"
        E -> ε
        Unused -> Unused "u" | ε""")
    )
    assert (found.rules, found.useless_rules, found.nonterminals, found.longest_rule) == (
        13,
        2,
        8,
        4,
    )
    assert (found.lexical_rules, found.unit_rules, found.empty_rules) == (4, 1, 2)
    assert (found.words, found.patterns, found.classes) == (6, 1, 1)
    assert (found.nullable, found.recursive) == (["E"], ["L", "R", "M", "C", "R2"])
    assert (found.left_recursive, found.right_recursive) == (["L", "C"], ["R", "C", "R2"])
    assert (found.self_embedding, found.cyclic) == (["M"], ["C"])
    assert (found.shortest_sentence, found.longest_sentence) == (4, INF)
    assert stats(read('S -> S | "a" "a" | "a"')).longest_sentence == 2


def test_the_command_says_what_is_infinite(run, tmp_path):
    path = tmp_path / "g.pcfg"
    path.write_text('S -> S S | "x"')
    assert "expected length     infinite" in run("stats", path).stdout
    assert json.loads(run("stats", path, "--format", "json").stdout)["entropy"] == "inf"
    path.write_text('%weights raw\nS -> S S | "x"')
    assert (
        "total mass          infinite\nexpected length     undefined" in run("stats", path).stdout
    )


def test_a_stored_grammar_answers_as_its_source(run, tmp_path):
    run("compile", "cycles", "-o", tmp_path / "g.pcfgc")
    assert run("stats", tmp_path / "g.pcfgc").stdout == run("stats", "cycles").stdout != ""
    explained = run("explain", tmp_path / "g.pcfgc", "Pause -> well").stdout
    assert explained.startswith('Pause -> "well" [0.387298]')
