import math
import random

import pytest

import pcfgc
from pcfgc.ir.builder import GrammarBuilder
from pcfgc.ir.grammar import Reading
from pcfgc.ir.symbols import Kind
from tests.dsl.reading import read

PIECES = [*"aé句1_/^<>-$'\"`\\#|[]{}()?*%:, \t\x85\u2028ε→", "->", "re", "::="]


def described(grammar):
    def named(symbol):
        found = grammar.symbols[symbol]
        return found.name, found.kind, found.label, found.hidden

    weights = {
        tuple(map(named, (rule.lhs, *rule.rhs))): grammar.weights[rule.id] for rule in grammar.rules
    }
    return weights | {(named(grammar.start), grammar.reading): grammar.scale}


def test_odd_names_and_extreme_weights_come_back():
    draw = random.Random(3)

    def name():
        return "".join(draw.choices(PIECES, k=draw.randint(1, 3)))

    for _ in range(150):
        builder = GrammarBuilder()
        lefts = [builder.symbol(name()) for _ in range(3)]
        words = [builder.symbol(name(), Kind.WORD) for _ in range(2)]
        words.append(builder.symbol("c" + "".join(name().split()), Kind.CLASS))
        for left in lefts * 2:
            weight = draw.choice([0, -math.inf, -2000, 2000, -draw.random()])
            builder.add(left, draw.choices(lefts + words, k=draw.randint(0, 3)), weight)
            style = {"alias": draw.choice([None, "", name()]), "hidden": draw.random() < 0.3}
            builder.symbols[left] = builder.symbols[left]._replace(**style)
        builder.start, builder.scale = draw.choice(lefts), draw.choice([0, -1000.5])
        builder.reading = draw.choice([Reading(), Reading("characters", ("a(b=1)", "c"), True)])
        grammar = builder.finish()
        again = read(str(grammar))
        assert described(again) == pytest.approx(described(grammar), abs=1e-10)
        assert str(again) == str(grammar)


def test_patterns_match_the_same_tokens_again():
    builder = GrammarBuilder()
    builder.add(builder.symbol("S"), [builder.symbol(r'"\d\\\"', Kind.PATTERN)])
    assert pcfgc.Parser(read(str(builder.finish()))).parse(['"1\\"']).best


def test_groups_and_parameters_give_the_same_trees_again():
    grammar = read('%values n a b\nS -> (X{n} X{n} | "z")+\nX{a} -> "a"\nX{b} -> "b"')
    first, second = (pcfgc.Parser(g).parse("a a z").best for g in (grammar, read(str(grammar))))
    assert str(first.tree) == str(second.tree) == "(S (X a) (X a) z)"
    assert second.logprob == pytest.approx(math.log(1 / 4 * 1 / 4 * 1 / 2))


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a\nb", Kind.WORD),
        ("", Kind.WORD),
        ("", Kind.NONTERMINAL),
        ("a b", Kind.CLASS),
        ("\n", Kind.PATTERN),
    ],
)
def test_what_cannot_be_written_is_an_error(name, kind):
    builder = GrammarBuilder()
    builder.add(builder.symbol("S"), [builder.symbol(name, kind)])
    with pytest.raises(pcfgc.PcfgcError, match="cannot write"):
        str(builder.finish())
