import math

import pytest

import pcfgc
from pcfgc.inspection.explain import explain
from pcfgc.plugin import Pass, Rewrite
from pcfgc.testing import random_grammar
from tests.dsl.reading import read

ORDERS = ["terminals,binarize,epsilon,unit,trim", "epsilon,unit-cycles,binarize,trim,normalize"]


def solved(rule):
    """The least solution, by plain iteration from 0, knowing only the source's weights."""
    values = {source.name: math.exp(source.logweight) for source in rule.sources}
    values |= {equation.name: 0.0 for equation in rule.equations}
    earlier = None
    while values != earlier:
        earlier = dict(values)
        for name, terms, _, _ in rule.equations:
            values[name] = sum(
                math.exp(factor) * math.prod(values[x] ** power for x, power in powers.items())
                for powers, factor in terms
            )
    return values


@pytest.mark.parametrize("passes", ORDERS)
@pytest.mark.parametrize("seed", range(12))
def test_the_equations_give_each_rules_weight(seed, passes):
    compiled = pcfgc.compile(random_grammar(seed), passes)
    for rule in compiled.rules[:15]:
        (explained,) = explain(compiled, compiled.show(rule)).rules
        values = solved(explained)
        assert values["w"] == pytest.approx(math.exp(compiled.weights[rule.id]))
        for equation in explained.equations:
            assert values[equation.name] == pytest.approx(math.exp(equation.logweight))


def test_a_cycle_is_an_equation():
    text = str(explain(read('S -> T [.5] | "x" [.5]\nT -> S [.25] | "y" [.75]'), "S -> x"))
    assert text.split("\n") == [
        'S -> "x" [0.571429]',
        "  w = r2 × x1 = 0.5 × 1.14286 = 0.571429",
        "  x1 = 1 + r3 × r1 × x1 = 1 + 0.25 × 0.5 × 1.14286 = 1.14286   (S =>* S, in unit)",
        "  r1 = 0.5    g.pcfg:1   S -> T",
        '  r2 = 0.5    g.pcfg:1   S -> "x"',
        "  r3 = 0.25   g.pcfg:2   T -> S",
        "  the best of these derivations weighs 0.5",
    ]


GRAMMAR = 'S -> A B "c" D\nS -> A B A Adj*:0.25\nA -> "a"\nB -> "b"\nD -> A\nAdj -> "big"'


@pytest.mark.parametrize(
    ("symbol", "made_by", "lines"),
    [("A^B", "binarize", [1, 2]), ("X1", "binarize", [2]), ("T_c", "terminals", [1])],
)
def test_a_generated_symbol_names_its_pass_and_source_lines(symbol, made_by, lines):
    (found,) = explain(read(GRAMMAR), symbol).symbols
    assert found.made_by == made_by
    assert [rule.span.line for rule in found.made_for] == lines


def test_a_repetition_names_its_spelling():
    assert str(explain(read(GRAMMAR), "Adj*")).startswith("`Adj*` stands for Adj*:0.25 at g.pcfg:2")


@pytest.mark.parametrize("target", ['S -> A B "c" D', "S→A B c D [0.5]", "`S` ::= A  B 'c' D"])
def test_a_rule_that_a_pass_removed(target):
    (rule,) = explain(read(GRAMMAR), target).rules
    assert (rule.rule, rule.removed_by, rule.sources[0].span.line) == (
        'S -> A B "c" D',
        "terminals",
        1,
    )


def test_labels_words_and_empty_rules():
    grammar = read('%values n a b\nS -> X{n} | ε\nX{n} -> "x" [1] | "y" [0]')
    assert [symbol.name for symbol in explain(grammar, "X").symbols] == ["`X{a}`", "`X{b}`"]
    assert [rule.rule for rule in explain(grammar, '"x"').rules] == ['S -> "x"']
    assert explain(grammar, "S -> ε").rules[0].logweight == pytest.approx(math.log(0.5))
    assert explain(grammar, "S -> y").rules[0].logweight == -math.inf
    assert explain(grammar, "S", most_rules=1).more_rules == 1


def test_a_third_party_pass():
    class Halve(Pass):
        keeps_weights = False

        def apply(self, grammar):
            new = Rewrite(grammar)
            for rule in new.take():
                new.add(rule.lhs, rule.rhs, rule, factor=math.log(0.5))
            return new.finish()

    explanation = explain(read('S -> A [.8]\nA -> "a"'), "S", [Halve, "unit"])
    assert solved(explanation.rules[0])["w"] == pytest.approx(0.2)
    assert "w = r2 × r1 × 0.25 = 1 × 0.8 × 0.25 = 0.2" in str(explanation)


def test_deep_and_doubling_derivations_stay_small():
    chain = "".join(f"A{n} -> A{n + 1}\n" for n in range(1500)) + 'A1500 -> "a"'
    (rule,) = explain(read(chain), "A0").rules
    assert (len(rule.equations), len(rule.sources)) == (1, 1501)
    doubling = 'S -> "s" E0\n' + "".join(f"E{n} -> E{n + 1} E{n + 1}\n" for n in range(60))
    (rule,) = explain(read(doubling + "E60 -> ε"), "S").rules
    assert len(rule.equations) == 60


@pytest.mark.parametrize(
    ("target", "said"),
    [
        ("Ajd", "did you mean Adj?"),
        ("S -> A Q", "no symbol Q"),
        ("S -> B B", "no stage"),
        ("", "no"),
    ],
)
def test_what_is_not_there(target, said, run, tmp_path):
    (tmp_path / "g.pcfg").write_text(GRAMMAR)
    done = run("explain", tmp_path / "g.pcfg", target)
    assert done.exit_code == 2
    assert said in done.stderr
