"""Batches give what each sentence's own chart gives, to the last bit."""

import math
import random

import numpy as np
import pytest
from attrs import frozen
from pcfgc_cyk import Cyk, viterbi
from pcfgc_cyk.quantizer import SINGLE, Quantizer

import pcfgc
from pcfgc.parsing.parser import engine_of
from pcfgc.parsing.queries.batched import best_in_batches
from pcfgc.parsing.sentence import Sentence
from pcfgc.plugin import Arc, Kind, Lattice
from pcfgc.testing import random_grammar, random_sentences


def by_chart(result):
    return next(iter(result.k_best(2)), None)


@pytest.fixture(params=["float64", "float32", "int16"])
def precision(request, monkeypatch):
    monkeypatch.setattr(viterbi, "_FEW_ENTRIES", math.inf if request.param == "float64" else 0)
    if request.param == "float32":
        monkeypatch.setattr(Quantizer, "first_run", lambda _, lengths: (SINGLE, len(lengths)))


@pytest.fixture
def runs(monkeypatch):
    """The type of number in each call of a batch's kernel, and how many sentences it parsed."""
    calls, parse = [], viterbi._Batch.parse

    def noted(batch, precision, run):
        best = parse(batch, precision, run)
        calls.append((precision.number.__name__, len(best.scores)))
        return best

    monkeypatch.setattr(viterbi, "_FEW_ENTRIES", 0)
    monkeypatch.setattr(viterbi._Batch, "parse", noted)
    return calls


@pytest.mark.parametrize("seed", range(30))
def test_a_batch_agrees_with_single_charts(precision, seed):
    grammar = random_grammar(seed)
    sentences = [*random_sentences(grammar, seed, count=8, longest=20), ["no", "such", "word"]]
    random.Random(seed).shuffle(sentences)
    parser = pcfgc.Parser(grammar, "cyk", ["", "binarize(direction=right)"][seed % 2])
    for sentence, result in zip(sentences, parser.parse_many(sentences), strict=True):
        alone = by_chart(parser.parse(sentence))
        assert result.best == alone
        assert alone is None or result.best.derivation.tolist() == alone.derivation.tolist()


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("spread", [0.3, 1e-2, 1e-4, 1e-7, 1e-11])
def test_trees_that_rounding_cannot_tell_apart(precision, seed, spread):
    rng, names = np.random.default_rng(seed), "ABC"
    sides = [f"{b} {c}" for b in names for c in names] + ['"x"', '"y"']
    rules = [f"{a} -> {side} [1]" for a in names for side in sides if rng.random() < 0.5]
    grammar = pcfgc.loads("\n".join(['%weights raw\nA -> A A | "x" | "y" | B', *rules]))
    grammar = grammar.with_weights(-3 - spread * rng.random(len(grammar)))
    sentence = rng.choice(["x", "y"], rng.integers(2, 20)).tolist()
    found = pcfgc.Parser(grammar, "cyk").parse(sentence).best
    assert found == by_chart(pcfgc.Parser(grammar, "cyk").parse(sentence))
    second_opinion = pcfgc.Parser(grammar, "earley").parse(sentence).best
    assert found.logprob == pytest.approx(second_opinion.logprob, rel=1e-14)


@pytest.mark.parametrize("rule", ["S -> S A", "S -> A S"])
def test_only_a_sentence_past_the_range_is_parsed_again(runs, rule):
    text = f'%weights raw\n{rule} [1e-50] | "a"\nA -> "a"\nS -> B B [0.5]\nB -> "b"'
    lengths = [2, 1, 5, 3, 12, 2]
    found = pcfgc.Parser(pcfgc.loads(text), "cyk").parse_many([["a"] * n for n in lengths])
    expected = [(n - 1) * math.log(1e-50) for n in lengths]
    assert [result.best.logprob for result in found] == pytest.approx(expected, rel=1e-14)
    assert runs == [
        ("int16", 2),
        ("float32", 1),
        ("int16", 1),
        ("float32", 0),
        ("float64", 1),
        ("int16", 1),
    ]


def test_int16_tells_no_parse_from_a_faint_one(runs):
    parser = pcfgc.Parser(pcfgc.loads('%weights raw\nS -> S "b" [1e-99] | "a"'), "cyk")
    assert parser.parse("a b b b a").best is None
    assert runs == [("int16", 1)]
    assert parser.parse("a b b b").best.logprob == pytest.approx(3 * math.log(1e-99))


def test_a_tree_wins_although_rounding_favours_its_rival(precision):
    """Each of the rival's forty rules loses a little less than one unit, which rounds to none."""
    chain = "".join(f"R{n} -> R{n + 1} W [0.9901]\n" for n in range(40))
    plain = "".join(f"P{n} -> P{n + 1} W [1]\n" for n in range(40))
    text = f'%weights raw\nS -> R0 [1] | P0 [0.68]\n{chain}{plain}R40 -> W\nP40 -> W\nW -> "w"'
    found = pcfgc.Parser(pcfgc.loads(text), "cyk").parse(["w"] * 41).best
    assert 0.9901**40 < 0.68
    assert (found.tree[0].label, found.logprob) == ("P0", pytest.approx(math.log(0.68)))


def test_ties_soon_turn_rounding_off(runs):
    parser = pcfgc.Parser(pcfgc.loads('S -> S S | "x"'), "cyk")
    assert len({str(result.best.tree) for result in parser.parse_many([["x"] * 40] * 12)}) == 1
    assert sum(number != "float64" for number, _ in runs) == 6


def test_large_weights_that_cancel(precision):
    grammar = pcfgc.loads(
        '%weights raw\nS -> A B | C B\nA -> "a" [1e-9000000]\nC -> "a" [1.01e-9000000]\n'
        'B -> "b" [1e9000000]'
    )
    assert str(pcfgc.Parser(grammar).parse("a b").best.tree) == "(S (C a) (B b))"


def test_a_lattice_with_arcs_above_one(precision):
    grammar = pcfgc.loads('S -> W W\nW -> "a" | "b"')
    a, b = (grammar.names(Kind.WORD)[word] for word in "ab")
    arcs = [Arc(0, 1, a, -1e7, "a"), Arc(0, 1, b, -1e7 + 0.01, "b"), Arc(1, 2, a, 1e7, "a")]
    found = pcfgc.Parser(grammar).parse_lattice(Lattice.of_arcs(2, arcs)).best
    assert found.tree.leaves() == ["b", "a"]


def test_sentences_whose_trees_all_tie(precision):
    parser = pcfgc.Parser(pcfgc.loads('S -> S S | "x"'), "cyk")
    for length in [3, 90, 40, 90, 90, 5]:
        found = parser.parse(["x"] * length).best
        assert found.logprob == pytest.approx((2 * length - 1) * math.log(0.5))
        assert found == by_chart(parser.parse(["x"] * length))


def test_long_chains_of_unit_rules_find_room(precision):
    chain = "".join(f"N{n} -> N{n + 1}\n" for n in range(300))
    parser = pcfgc.Parser(pcfgc.loads(f'S -> N0 N0\n{chain}N300 -> "x"'))
    assert [len(r.best.rules) for r in parser.parse_many(["x x"] * 3)] == [603] * 3


def test_phrases_tags_and_patterns_stay_within_their_sentences():
    parser = pcfgc.Parser(
        pcfgc.loads('S -> N | N N\nN -> "new york" | "new" | "york" | re"[0-9]+"')
    )
    sentences = ["new", "york", "new york", [("Oslo", "N")], "7 new", "", "york 12"]
    trees = [r.best and str(r.best.tree) for r in parser.parse_many(sentences)]
    assert trees == [
        "(S (N new))",
        "(S (N york))",
        "(S (N new york))",
        "(S (N Oslo))",
        "(S (N 7) (N new))",
        None,
        "(S (N york) (N 12))",
    ]


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    ("bad", "error"), [([1, 2], TypeError), ([("I", {"NP": -1.0})], pcfgc.PcfgcError)]
)
def test_an_error_comes_after_the_results_before_it(jobs, bad, error):
    results = []
    sentences = [*["I saw I"] * 5, bad, "I saw I"]
    with pytest.raises(error):
        results.extend(pcfgc.Parser(pcfgc.load("telescope")).parse_many(sentences, jobs))
    assert [bool(result.best) for result in results] == [True] * 5


def test_an_iterator_is_not_read_ahead():
    sentences = iter(["I saw I", "I saw a dog", "I walked a dog"])
    next(pcfgc.Parser(pcfgc.load("telescope")).parse_many(sentences))
    assert len(list(sentences)) == 2


def test_trees_of_a_batch_share_no_node():
    first, second = pcfgc.Parser(pcfgc.load("telescope")).parse_many(["I saw I"] * 2)
    assert not set(map(id, first.best.tree.subtrees())) & set(map(id, second.best.tree.subtrees()))


@frozen
class Picky(Cyk):
    """It fails on any batch that holds a sentence of four tokens."""

    def best_of_each(self, prepared, lattice, cuts, memory_limit):
        assert 4 not in np.diff(cuts)
        return super().best_of_each(prepared, lattice, cuts, memory_limit)


def test_a_backend_that_fails_on_one_sentence_spoils_only_that():
    parser = pcfgc.Parser(pcfgc.load("telescope"), Picky)
    sentences = (
        Sentence.of(engine_of(parser), t) for t in ["I saw I", "I saw a dog", "I walked I"]
    )
    first, second, third = (pcfgc.Result(*outcome) for outcome in best_in_batches(sentences))
    assert first.best.tree.leaves() + third.best.tree.leaves() == [
        "I",
        "saw",
        "I",
        "I",
        "walked",
        "I",
    ]
    with pytest.raises(pcfgc.PcfgcError, match="failed"):
        _ = second.best
