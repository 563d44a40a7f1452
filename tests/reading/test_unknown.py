import math

import pytest

import pcfgc
from pcfgc import Parser, PcfgcError
from pcfgc.reading.unknown import with_fallback
from pcfgc.support.signatures import shape

CLASSES = """
%tagger unknown
S -> T+
T -> "dog" | "New York" | re"[0-9]+" | <unk> | <unk:x> | <unk:x:ing> | <unk:Xx> | <unk:Xx+>
"""
TOY = 'S -> N V\nN -> "dogs" [0.5] | "cats" [0.3] | N N\nV -> "run"\n'


def terminals(text, sentence):
    grammar = pcfgc.loads(text)
    arcs = Parser(grammar).parse(sentence).chart.lattice.arcs
    return [grammar.symbols[arc.terminal].name for arc in arcs]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("dog dogs sing", ["dog", "unk:x", "unk:x:ing"]),
        ("Dog Éire NATO", ["unk:Xx+", "unk:Xx", "unk"]),
        ("12 1.2 猫", ["[0-9]+", "unk", "unk"]),
        ("New York New", ["New York", "unk:Xx"]),
    ],
)
def test_a_token_that_nothing_else_reads_has_one_class(sentence, expected):
    assert terminals(CLASSES, sentence) == expected


def test_ignore_case():
    assert terminals(CLASSES + "%ignore-case", "DOG SING") == ["dog", "unk:x:ing"]


def test_shapes():
    words = ["dog", "Straße", "ΟΗΕ", "iPod", "हिन्दी", "3,5", "B-52", "…"]
    assert list(map(shape, words)) == ["x", "Xx", "X", "xX", "a", "9.", "X9-", "."]


@pytest.mark.parametrize(
    ("directive", "noun", "verb"), [("%unknown 0.1", 0.1, 0.1), ("%unknown", 0.01, 0.005)]
)
def test_the_share_of_unknown_words(directive, noun, verb):
    grammar = pcfgc.loads(TOY + directive)
    for form in (grammar, pcfgc.loads(str(grammar)), pcfgc.loads(str(pcfgc.compile(grammar)))):
        assert form.analysis.mass[form.start] == pytest.approx(0, abs=1e-9)
        for sentence, chance in [
            ("dogs run", 0.5 * (1 - noun) * (1 - verb)),
            ("wugs run", 0.8 * noun * (1 - verb)),
            ("dogs blick", 0.5 * (1 - noun) * verb),
            ("run dogs", 0),
        ]:
            assert math.exp(Parser(form).parse(sentence).inside) == pytest.approx(chance)


def test_classes_are_learned_from_the_grammars_own_words():
    def words(end):
        return " | ".join(f'"{letter}{end}"' for letter in "bcdfghjklmnp")

    grammar = pcfgc.loads(f"%unknown\nS -> N | V\nN -> {words('ung')}\nV -> {words('ieren')}")
    assert grammar.properties.proper
    parser = Parser(grammar)
    assert str(parser.parse("zeitung").best.tree) == "(S (N zeitung))"
    assert str(parser.parse("studieren").best.tree) == "(S (V studieren))"


def test_a_second_fallback_changes_nothing():
    once = with_fallback(pcfgc.loads(TOY), 0.1)
    assert str(with_fallback(once, 0.5)) == str(once)


@pytest.mark.parametrize(
    ("text", "chance", "message"),
    [(TOY, 1, "between 0 and 1"), (TOY, math.nan, "between"), ('S -> "a" "b"', None, "one word")],
)
def test_bad_calls(text, chance, message):
    with pytest.raises(PcfgcError, match=message):
        with_fallback(pcfgc.loads(text), chance)
