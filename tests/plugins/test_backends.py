"""What the built-in backends must do beyond the oracle's short sentences."""

import math
import random

import numpy as np
import pytest

import pcfgc
from pcfgc.parsing.parser import engine_of
from pcfgc.plugin import Arc, Item, Kind, Lattice
from pcfgc.testing import check_backend, random_grammar

exact_backends = pytest.mark.parametrize("backend", ["cyk", "earley"])


@pytest.mark.parametrize("backend", ["auto", "cyk", "earley", "pruned-cyk(beam=1,threshold=0.1)"])
def test_conformance(backend):
    check_backend(backend, range(300, 315))


@pytest.mark.parametrize("seed", range(40))
def test_backends_agree_on_long_weighted_lattices(seed):
    grammar, rng = random_grammar(seed), random.Random(seed)
    length, words = rng.randint(9, 26), grammar.names(Kind.WORD)
    arcs = [
        Arc(start, end, terminal, -rng.random(), word)
        for start in range(length)
        for end in range(start + 1, min(start + 3, length) + 1)
        for word, terminal in words.items()
        if rng.random() < 0.8 / (end - start) ** 2
    ]
    passes = rng.choice(["", "binarize(direction=right)"])
    cyk, earley = (
        pcfgc.Parser(grammar, name, passes).parse_lattice(Lattice.of_arcs(length, arcs))
        for name in ("cyk", "earley")
    )
    assert cyk.inside == pytest.approx(earley.inside)
    assert cyk.count == earley.count
    assert [p.logprob for p in cyk.k_best(30)] == pytest.approx(
        [p.logprob for p in earley.k_best(30)]
    )
    assert np.allclose(cyk.expected_counts, earley.expected_counts)
    assert cyk.posteriors == pytest.approx(earley.posteriors)


@exact_backends
@pytest.mark.parametrize("length", [7, 8, 9, 17, 130])
def test_catalan_numbers(backend, length):
    result = pcfgc.Parser(pcfgc.loads('S -> S S [.4] | "x" [.6]'), backend).parse(["x"] * length)
    trees = math.comb(2 * length - 2, length - 1) // length
    each = (length - 1) * math.log(0.4) + length * math.log(0.6)
    assert result.count == trees
    assert (result.best.logprob, result.inside) == pytest.approx((each, each + math.log(trees)))
    assert result.expected_counts == pytest.approx([length - 1, length])


@exact_backends
def test_expected_counts_where_plain_numbers_would_underflow(backend):
    grammar = pcfgc.loads(
        '%weights raw\nS -> A S [1e-300] | B S [3e-300] | "e"\nA -> "x"\nB -> "x"'
    )
    result = pcfgc.Parser(grammar, backend).parse("x x x x e")
    assert result.inside == pytest.approx(4 * (math.log(4) - 300 * math.log(10)))
    assert result.expected_counts == pytest.approx([1, 3, 1, 1, 3])


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ('S -> "a" S | "a"', "a" * 20_000),
        ('S -> S "a" | "a"', "a" * 20_000),
        ('S -> "(" S ")" | ε', "(" * 10_000 + ")" * 10_000),
        ('R -> L "a" "b"\nL -> "a" M | "a"\nM -> L', "a" * 20_000 + "b"),
        ('S -> L ";" S | ε\nL -> "a" L | ε', ("a" * 99 + ";") * 200),
    ],
    ids=["right", "left", "nested", "beyond lookahead", "lists of lists"],
)
def test_lists_and_nesting_fit_in_linear_memory(text, tokens):
    grammar = pcfgc.loads(text)
    result = pcfgc.Parser(grammar, memory_limit=100 << 20).parse(
        tokens[:0].join(f"{t} " for t in tokens)
    )
    assert (result.backend, result.count) == ("earley", 1)
    assert "".join(result.best.tree.leaves()) == tokens
    assert result.best.logprob == pytest.approx(grammar.weights[result.best.rules].sum())
    assert result.inside == pytest.approx(result.best.logprob)


@pytest.mark.parametrize("backend", ["auto", "earley"])
@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("I saw saw", 'unexpected "saw" at token 3; expected "the", "I" or "a"'),
        ("I saw the", 'ends too soon; expected "man", "telescope", "dog" or "park"'),
        (
            "I saw I I",
            'unexpected "I" at token 4; expected "with", "in" or the end of the sentence',
        ),
        ("", "ends too soon"),
    ],
)
def test_earley_says_where_a_sentence_went_wrong(backend, sentence, message):
    assert message in pcfgc.Parser(pcfgc.load("telescope"), backend).parse(sentence).error


@exact_backends
def test_a_sentence_past_the_memory_limit_is_refused_and_the_next_is_not(backend):
    parser = pcfgc.Parser(pcfgc.loads('S -> S S | "x"'), backend, memory_limit=1 << 20)
    refused, parsed = parser.parse_many([["x"] * 3000, ["x"] * 3])
    assert refused.best is None
    assert "memory limit of 1 MiB" in refused.error
    with pytest.raises(pcfgc.LimitError):
        _ = refused.inside
    assert parsed.count == 2


@exact_backends
def test_a_result_outlives_later_sentences(backend):
    parser = pcfgc.Parser(pcfgc.loads('S -> S S | "x"'), backend)
    results = list(parser.parse_many(["x"] * n for n in (4, 12, 3)))
    assert [len(result.k_best(9)) for result in results] == [5, 9, 2]


@exact_backends
def test_a_chart_lists_ways(backend):
    parser = pcfgc.Parser(pcfgc.loads('S -> S S | "x"'), backend)
    chart, start = parser.parse("x x x").chart, engine_of(parser).compiled.start
    assert {way.children for way in chart.ways(Item(start, 0, 3))} == {
        (Item(start, 0, split), Item(start, split, 3)) for split in (1, 2)
    }
    assert dict(chart.items())[Item(start, 1, 3)] == pytest.approx(math.log(1 / 8))


def test_threads_share_one_long_sentence():
    text = "".join(
        f"{a} -> " + " | ".join(f"{b} {c}" for b in "ABCDEF" for c in "ABCDEF") + ' | "x"\n'
        for a in "ABCDEF"
    )
    parser = pcfgc.Parser(pcfgc.loads(text), "cyk")
    alone, shared = (parser.parse(["x"] * 300, jobs) for jobs in (1, 3))
    assert (alone.best, alone.inside) == (shared.best, shared.inside)
    assert alone.inside == pytest.approx(
        math.log(math.comb(598, 299) // 300 * 36**299) - 599 * math.log(37)
    )


def test_pruned_results_say_that_they_are_not_exact():
    grammar = pcfgc.load("telescope")
    assert [
        pcfgc.Parser(grammar, name).parse("I saw I").exact for name in ("cyk", "pruned-cyk")
    ] == [True, False]


def test_tiny_useless_numbers_do_not_send_cyk_to_the_whole_forest():
    text = '%weights raw\nS -> S S [.4] | "x" [.6] | T "y" [1e-200]\nT -> T T [1e-30] | "x"'
    result = pcfgc.Parser(pcfgc.loads(text), "cyk", memory_limit=4 << 20).parse(["x"] * 100)
    assert result.expected_counts == pytest.approx([99, 100, 0, 0, 0])
    trees = math.comb(198, 99) // 100
    assert result.inside == pytest.approx(math.log(trees * 0.4**99 * 0.6**100), rel=1e-12)


def test_a_huge_ambiguous_sentence_is_refused_long_before_its_chart_fills():
    result = pcfgc.Parser(pcfgc.loads('S -> S S | "x"')).parse(["x"] * 100_000)
    assert result.best is None
    assert "memory limit" in result.error


def test_a_pruned_tree_has_the_weight_claimed():
    rng, names = random.Random(0), "ABCDEFGH"
    sides = [*names, *(f"{b} {c}" for b in names for c in names), '"x"', '"y"', '"z"']
    rules = [f"{a} -> {side} [{rng.random() ** 8}]" for a in names for side in sides]
    grammar = pcfgc.loads("%weights counts\n" + "\n".join(rules))
    parser = pcfgc.Parser(grammar, "pruned-cyk", threshold=1.5)
    for _ in range(60):
        for parse in parser.parse(rng.choices("xyz", k=rng.randint(5, 20))).k_best(3):
            assert parse.logprob == pytest.approx(grammar.weights[parse.rules].sum())


@pytest.mark.parametrize("length", [30, 31, 32, 33])
def test_counts_on_both_sides_of_float64s_whole_numbers(length):
    result = pcfgc.Parser(pcfgc.loads('S -> S S | "x"'), "cyk").parse(["x"] * length)
    assert result.count == math.comb(2 * length - 2, length - 1) // length


def test_endless_counts_outside_every_tree_do_not_hide_a_small_one():
    grammar = pcfgc.loads('S -> "x" S | "x" | "y" A\nA -> A A [0.3] | A [0.2] | "x" [0.5]')
    parser = pcfgc.Parser(grammar, "cyk")
    assert parser.parse(["x"] * 3 + ["y"]).count == 0
    assert parser.parse(["x"] * 60).count == 1
    assert parser.parse(["x"] * 3 + ["y"] + ["x"] * 40).count == math.inf


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("length", [20, 100])
def test_pruned_lists_are_true_and_in_order(seed, length):
    rng = np.random.default_rng(seed)
    grammar = pcfgc.loads('S -> S S | S A | A S | "x"\nA -> A A | S "x" | "x"')
    grammar = grammar.with_weights(-2 - 1e-6 * rng.random(len(grammar)))
    parses = pcfgc.Parser(grammar, "pruned-cyk").parse(["x"] * length, jobs=2).k_best(20)
    scores = [parse.logprob for parse in parses]
    assert scores == sorted(scores, reverse=True)
    assert scores == pytest.approx([grammar.weights[p.rules].sum() for p in parses], abs=1e-10)
