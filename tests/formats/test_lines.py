import pytest
from pytest import approx

import pcfgc
from tests.formats.samples import (
    OTHERS,
    errors_of,
    load_files,
    rules_of,
    start_of,
    tree_of,
    weight_of,
)


def test_hash_takes_odd_names_and_words():
    grammar = pcfgc.loads(
        "NP* -> NNP POS # 1\nTOP -> NP* # # 1\n# -> # # 1\nNNP -> o'hare # 0.5\n"
        "NNP -> \" #0.5\nPOS -> 's # 1\n# a comment\n#POS -> off # 0.5\n"
    )
    assert tree_of(grammar, "o'hare 's #") == "(TOP (NP* (NNP o'hare) (POS 's)) (# #))"
    assert weight_of(grammar, "\" 's #") == approx(0.5)
    assert grammar.written.notes == ()


def test_a_name_can_be_both_a_word_and_a_symbol():
    grammar = pcfgc.loads(
        "TOP -> S . # 1\nS -> N V # 0.5\nS -> N VP # 0.5\nVP -> V SBAR # 1\nSBAR -> S # 1\n"
        "N -> S # 0.25\nN -> fare # 0.75\nV -> is # 1\n. -> . # 1\n"
    )
    assert tree_of(grammar, "fare is S is .") == (
        "(TOP (S (N fare) (VP (V is) (SBAR (S (N S) (V is))))) (. .))"
    )
    assert [(note.code, note.span.line) for note in grammar.written.notes] == [
        ("word-or-symbol", 6)
    ]


def test_a_unit_rule_beside_words_stays_a_unit_rule():
    grammar = pcfgc.loads("S -> NP v N # 1\nNP -> N # 0.5\nNP -> it # 0.5\nN -> n # 1\n")
    assert tree_of(grammar, "n v n") == "(S (NP (N n)) v (N n))"


def test_a_tag_with_many_words_may_have_one_named_like_another_tag():
    words = "".join(f"NN -> w{number} # 0.05\n" for number in range(10))
    grammar = pcfgc.loads(f"S -> CD NN # 1\nCD -> one # 1\nNN -> CD # 0.5\n{words}")
    assert weight_of(grammar, "one CD") == approx(0.5)
    assert weight_of(grammar, "one one") == 0


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("A -> a # 1\nB -> b # 1\n", "A"),
        ("B\nA -> a # 1\nB -> b # 1\n", "B"),
        ("A -> a # 1\nTOP -> A A # 1\n", "TOP"),
        ("A -> a # 1\nS -> A A # 1\n", "S"),
        ("X -> S S # 1\nS -> a # 1\n", "X"),
        ("1\tS\ta\n1\tROOT\tS S\n", "ROOT"),
        ("1 A --> a\n1 S --> A A\n", "A"),
        ("1: A -> a\n1: S -> A A\n", "S"),
    ],
)
def test_start(text, start):
    assert start_of(pcfgc.loads(text)) == start


def test_semicolon_splits_at_the_last_one():
    grammar = pcfgc.loads("S -> P 0 ; 1.0\nTOP -> S S ; 1\nP -> ; ; 1.0\n0 -> 0 ; 1.0\nS ; 0.5\n")
    assert weight_of(grammar, "; 0") == approx(0.5)


def test_several_start_lines_are_alternatives():
    grammar = pcfgc.loads("A ; 0.25\nB ; 0.75\nA -> a ; 1\nB -> b ; 1\n")
    assert (tree_of(grammar, "b"), weight_of(grammar, "b")) == ("(B b)", approx(0.75))


def test_gr_keeps_a_hash_inside_a_word():
    assert rules_of(pcfgc.loads("3\tROOT\tC# is # not this\n1 ROOT\n", "gr")) == approx(
        {'ROOT -> "C#" "is"': 0.75, "ROOT -> ε": 0.25}
    )


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("0.2 S --> a\n0.3 S --> b\n", [0.2, 0.3]),
        ("0.2 7 S --> a\n0.8 0.1 S --> b\n", [0.2, 0.8]),
        ("S --> a\nS --> b\n", [0.5, 0.5]),
        ("3 S --> a\nS --> b\n", [0.75, 0.25]),
        ("3: S → a\n2 : S -> b\n", [3, 2]),
    ],
)
def test_weight_first(text, weights):
    assert list(rules_of(pcfgc.loads(text)).values()) == approx(weights)


def test_bitpar_counts_add_up_across_both_files(tmp_path):
    grammar = load_files(tmp_path, "1 N N N\n2 TOP N\n", "#\tN 1\nNew York\tN 1\tX 5\nN N 1\n")
    assert start_of(grammar) == "TOP"
    assert weight_of(grammar, "# New York") == approx(1 / 4**3)
    assert weight_of(grammar, "N") == approx(1 / 4)


def test_berkeley_drops_dead_rules_and_shows_plain_labels(tmp_path):
    grammar = load_files(tmp_path, *OTHERS["berkeley"][1:])
    assert len(grammar) == 8
    assert tree_of(grammar, "José vio niño") == "(ROOT (S (N José) (V vio) (N niño)))"
    assert weight_of(grammar, "José vio niño") == approx((0.5 * 1 + 0.5 * 0.25) * 0.75)


@pytest.mark.parametrize("text", ["12 S A B\n3 A B B\n", "S_0 -> A_0 B_1 0.5\n"])
def test_a_missing_lexicon_is_asked_for(text):
    with pytest.raises(pcfgc.PcfgcError, match="--lexicon"):
        pcfgc.loads(text)


def test_every_bad_line_is_reported():
    text = "S -> A # 1\nA a # 1\nA -> a # -1\nA -> b # 0,5\n" + "A -> c # 0.1\n" * 5
    assert errors_of(text, None) == [("bad-line", 2), ("bad-weight", 3), ("bad-weight", 4)]
    assert len(errors_of("x y z\n" * 1000, "hash")) == 50


def test_symbols_and_lexicon_errors_have_places(tmp_path):
    grammar = pcfgc.loads("S -> x # 1\n  S -> xx\ty # 1\n")
    span = grammar.span_of(grammar.names(pcfgc.plugin.Kind.WORD)["y"])
    assert (span.line, span.column) == (2, 11)
    with pytest.raises(pcfgc.GrammarError, match=r"words\.txt:2:1"):
        load_files(tmp_path, "1 S A\n", "a\tA 1\nb\tA\n")
