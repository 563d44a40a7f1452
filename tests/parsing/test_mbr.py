import itertools
import random

import pytest

import pcfgc
from pcfgc import Parser, PcfgcError, Tagged
from pcfgc.parsing.queries.nesting import heaviest_nested
from pcfgc.testing import Oracle, random_grammar, random_sentences
from pcfgc.trees.tree import Constituent


def nested(spans):
    return not any(a < c < b < d for a, b in spans for c, d in spans)


def heaviest_by_trying_all(gains):
    subsets = (s for n in range(len(gains) + 1) for s in itertools.combinations(gains, n))
    return max(sum(map(gains.get, subset)) for subset in subsets if nested(subset))


def test_nested_spans_against_brute_force():
    rng = random.Random(0)
    for _ in range(300):
        spans = list(itertools.combinations(range(rng.randint(5, 12)), 2))
        gains = {span: rng.random() for span in rng.sample(spans, rng.randint(0, 8))}
        chosen = heaviest_nested(gains)
        assert nested(chosen)
        assert len(set(chosen)) == len(chosen)
        assert sum(map(gains.get, chosen)) == pytest.approx(heaviest_by_trying_all(gains))


def test_long_rows_of_crossing_and_nested_spans():
    size = 20_000
    gains = {(start, start + 2): 2.0 - start % 2 for start in range(size - 1)}
    gains |= {(-depth, size + depth): 1.0 for depth in range(size)}
    assert set(heaviest_nested(gains)) == {(a, b) for a, b in gains if a < 0 or a % 2 == 0}


@pytest.mark.parametrize("seed", range(40))
def test_against_the_oracle(seed):
    grammar, penalty = random_grammar(seed), [0.05, 0.21, 0.41][seed % 3]
    parser, labels = Parser(grammar), {grammar.symbols[s].label for s in grammar.lhs}
    for tokens in random_sentences(grammar, seed, 2, 4):
        tree, oracle = parser.parse(tokens).mbr(penalty), Oracle(grammar, tokens)
        assert (tree is None) == (oracle.inside == float("-inf"))
        if tree is None:
            continue
        assert (tree.label, tree.leaves()) == ("S", tokens)
        gains = {
            Constituent(label, *span): oracle.posterior(Constituent(label, *span)) - penalty
            for span in itertools.combinations(range(len(tokens) + 1), 2)
            for label in labels
            if span[1] - span[0] > 1
        }
        by_span = {}
        for node, gain in gains.items():
            by_span[node[1:]] = by_span.get(node[1:], 0) + max(gain, 0)
        found = sum(gains.get(node, 0) for node in tree.constituents())
        assert found == pytest.approx(heaviest_by_trying_all(by_span))


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ('S -> "l" S "r" | "x"', "l l x r r"),
        ('S -> "a"', "a"),
        ('S -> Z\nZ -> A\nA -> M\nM -> B "b"\nB -> Y\nY -> C\nC -> "a"', "a b"),
        ('S -> NP "go"\nNP -> N | "we"\nN -> "dogs"', "dogs go"),
        ('S -> NP "go"\nNP -> N | "we"\nN -> "dogs"', "we go"),
        ('S -> "in" "New York" P\nP -> "at last"', "in New York at last"),
        ('S -> (A | "b")+\nA -> ("a" | "c")', "a b c"),
        ('%hide S\nS -> A\nA -> B B\nB -> "b"', "b b"),
        ('%hide S\nS -> B B\nB -> "b"', "b b"),
        ('S -> "a"*', ""),
        ('S -> "a" S | "b"', "a " * 3000 + "b"),
    ],
    ids=lambda value: value[:20],
)
def test_an_only_tree_is_the_answer(text, sentence):
    result = Parser(pcfgc.loads(text)).parse(sentence)
    assert result.mbr() == result.best.tree


def test_brackets_that_most_trees_share_beat_the_best_tree():
    text = """
    S -> L "c" [0.4] | "a" R [0.3] | A R [0.3]
    L -> "a" "b"
    R -> "b" "c"
    A -> "a"
    """
    result = Parser(pcfgc.loads(text)).parse("a b c")
    assert str(result.best.tree) == "(S (L a b) c)"
    assert str(result.mbr(0.1)) == "(S a (R b c))"
    assert str(result.mbr(0.7)) == "(S a b c)"
    with pytest.raises(PcfgcError, match="penalty"):
        result.mbr(-1)


def test_a_word_gets_one_tag_however_unsure():
    text = 'S -> A [0.35] | B [0.33] | C [0.32]\nA -> "x"\nB -> "x"\nC -> "x"'
    parser = Parser(pcfgc.loads(text))
    assert {str(parser.parse("x").mbr(penalty)) for penalty in (0, 0.4, 1)} == {"(S (A x))"}
    assert str(parser.parse([Tagged("y", {"A": 0.1, "C": 0.9})]).mbr()) == "(S (C y))"


def test_a_cycle_is_ordered_by_its_likelier_direction():
    text = 'S -> Z\nZ -> A [0.9] | "a" "b"\nA -> Z [0.01] | "a" "b"'
    assert str(Parser(pcfgc.loads(text)).parse("a b").mbr()) == "(S (Z (A a b)))"


def test_a_long_unit_chain_keeps_its_order():
    rules = [f"A{n} -> A{n + 1}" for n in range(5000)]
    grammar = pcfgc.loads("\n".join(["%start A0", 'A5000 -> "x"', *reversed(rules)]))
    result = pcfgc.Parser(grammar).parse("x")
    assert str(result.mbr()) == str(result.best.tree)


def test_a_hidden_start_stays_hidden_in_the_empty_sentence():
    result = pcfgc.Parser(pcfgc.loads('%hide S\nS -> A\nA -> "x" | ε')).parse("")
    assert str(result.mbr()) == "(A)"
