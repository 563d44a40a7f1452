import math
from collections import Counter
from itertools import islice

import pytest

import pcfgc
from pcfgc.lm import Sampler
from pcfgc.lm.sampling import sampler, shortest
from pcfgc.testing import random_grammar
from tests.lm.oracle import assert_frequencies, strings, weight

CRITICAL = 'S -> S S | "x"'


def sampler_of(text, **options):
    return Sampler(pcfgc.loads(text), **options)


def lines(sentences):
    return [" ".join(tokens) for tokens in sentences]


@pytest.mark.parametrize("seed", range(25))
def test_frequencies_match_exact_probabilities(seed):
    grammar = random_grammar(seed)
    parser, draw = pcfgc.Parser(grammar), Sampler(grammar).sentences
    weights = {tokens: math.exp(parser.parse(tokens).inside) for tokens in strings(grammar, 3)}
    for limits, lengths in [({}, None), ({"length": 3}, [3]), ({"max_length": 3}, range(4))]:
        kept = {s: w * (lengths is None or len(s) in lengths) for s, w in weights.items()}
        if total := sum(kept.values()) if lengths else weight(grammar, [], as_prefix=True):
            counts = Counter(map(tuple, draw(5000, seed=seed, **limits)))
            assert_frequencies(counts, {tokens: own / total for tokens, own in kept.items()})
            assert lengths is None or set(map(len, counts)) <= set(lengths)
        else:
            with pytest.raises(pcfgc.PcfgcError, match="no sentence of"):
                draw(1, **limits)


@pytest.mark.parametrize("seed", range(25, 45))
def test_trees_are_source_derivations_at_their_own_frequency(seed):
    grammar = random_grammar(seed)
    draws = Sampler(grammar)
    tokens = Counter(map(tuple, draws.sentences(200, seed=0))).most_common(2)[-1][0]
    result, chances = pcfgc.Parser(grammar).parse(tokens), Counter()
    for parse in result.k_best(8):
        chances[str(parse.tree.with_symbols())] += math.exp(parse.logprob - result.inside)
    for limits in ({}, {"length": len(tokens)}):
        trees = list(draws.trees(1500, seed=1, **limits))
        assert [t.leaves() for t in trees] == list(draws.sentences(1500, seed=1, **limits))
        matching = (tree for tree in trees if tuple(tree.leaves()) == tokens)
        assert_frequencies(Counter(str(tree.with_symbols()) for tree in matching), chances)


def test_derivations_that_may_not_end_are_conditioned_on_ending():
    counts = Counter(map(len, sampler_of('S -> S S [.6] | "x" [.4]').sentences(5000, seed=0)))
    assert_frequencies(counts, {1: 0.6, 2: 0.4 * 0.6**2, 3: 2 * 0.4**2 * 0.6**3})


def test_infinite_mass_needs_a_length():
    draws = sampler_of('%weights raw\nL -> L "a" [3] | L "b" [1] | ε')
    with pytest.raises(pcfgc.GrammarError, match=r"L is infinite.*--max-length"):
        draws.sentences(1)
    assert_frequencies(Counter(next(draws.sentences(seed=0, length=2000))), {"a": 0.75})
    counts = Counter(map(len, draws.sentences(3000, seed=0, max_length=2)))
    assert_frequencies(counts, {0: 1 / 21, 1: 4 / 21, 2: 16 / 21})


def test_a_length_of_tiny_weight():
    draws = sampler_of('S -> "a" S [1e-400] | "b" S [3e-400] | "."')
    assert_frequencies(Counter(next(draws.sentences(seed=0, length=1000))), {"b": 0.75})


def test_trees_of_one_length_are_uniform_over_bracketings():
    counts = Counter(map(str, sampler_of(CRITICAL).trees(3000, seed=0, length=5)))
    assert len(counts) == 14
    assert_frequencies(counts, dict.fromkeys(counts, 1 / 14))


def test_a_generous_maximum_costs_nothing():
    draws = sampler_of('S -> S S [.2] | "x" [.8]')
    counts = Counter(map(len, draws.sentences(3000, seed=0, max_length=10**12)))
    assert_frequencies(counts, {1: 0.8, 2: 0.2 * 0.8**2})


@pytest.mark.parametrize("limits", [{"length": 10**7}, {"max_length": 10**7}])
def test_a_length_out_of_reach_is_refused(limits):
    with pytest.raises(pcfgc.LimitError, match="10,000,000 tokens"):
        sampler_of('%weights raw\nS -> S S | "x"').sentences(1, **limits)


def test_an_enormous_sample_stops_the_run_and_is_not_skipped(monkeypatch):
    expected = list(map(len, sampler_of(CRITICAL).sentences(60, seed=0)))
    monkeypatch.setattr(sampler, "SENTENCE_STEPS", 300)
    found = []
    with pytest.raises(pcfgc.LimitError, match="--max-length"):
        found.extend(map(len, sampler_of(CRITICAL).sentences(seed=0)))
    assert found == expected[: len(found)]
    assert 3 * expected[len(found)] - 1 > 300


def test_sentences_do_not_pay_for_critical_empty_cycles(monkeypatch):
    draws = sampler_of('S -> E "x"\nE -> E E | ε')
    monkeypatch.setattr(sampler, "TREE_STEPS", 100)
    assert list(draws.sentences(2000, seed=0)) == [["x"]] * 2000
    with pytest.raises(pcfgc.LimitError, match="sample sentences instead"):
        list(draws.trees(2000, seed=0))


@pytest.mark.parametrize("limits", [{}, {"length": 6}, {"max_length": 40}])
def test_a_seed_fixes_the_first_samples(limits):
    draws = Sampler(pcfgc.load("cycles"))
    many = list(draws.trees(5000, seed=5, **limits))
    assert list(draws.trees(7, seed=5, **limits)) == many[:7]
    assert list(islice(draws.trees(seed=5, **limits), 4900, 5000)) == many[4900:]
    assert list(draws.trees(50, seed=6, **limits)) != many[:50]


def test_a_phrase_counts_as_its_tokens():
    draws = sampler_of('S -> "New York" | "New" "York" | "a" "b" "c" | "Rome"')
    assert list(draws.sentences(5, length=2)) == [["New", "York"]] * 5
    assert lines(draws.shortest()) == ["Rome", "New York", "a b c"]
    assert [str(tree) for tree in draws.shortest_trees(2)] == ["(S Rome)", "(S New York)"]


def test_classes_may_stand_as_their_names():
    draws = sampler_of('%unknown 0.5\nS -> N "barks"\nN -> "Rex"', placeholders=True)
    counts = Counter(tokens[0][:4] for tokens in draws.sentences(1000, seed=0))
    assert_frequencies(counts, {"Rex": 0.5, "<unk": 0.5})
    assert [tree.leaves() for tree in draws.shortest_trees()] == list(draws.shortest())


def test_patterns_may_stand_as_written_and_unused_ones_need_no_token():
    assert next(sampler_of('S -> re"a+"', placeholders=True).sentences()) == ['re"a+"']
    assert next(sampler_of('S -> "a" [1] | re"b b" [0]').sentences()) == ["a"]


@pytest.mark.parametrize(
    "call", [{"n": -1}, {"seed": -1}, {"length": 1.5}, {"length": 3, "max_length": 2}]
)
def test_bad_arguments(call):
    with pytest.raises(pcfgc.PcfgcError, match=r"must be|above"):
        sampler_of(CRITICAL).sentences(**call)


def test_only_the_empty_sentence():
    draws = sampler_of("S -> A A\nA -> ε")
    assert list(draws.sentences(2)) == list(draws.sentences(2, max_length=9)) == [[], []]
    assert (list(draws.shortest()), str(next(draws.trees()))) == ([[]], "(S (A) (A))")


@pytest.mark.parametrize("seed", range(30))
def test_shortest_lists_each_sentence_once(seed, monkeypatch):
    monkeypatch.setattr(shortest, "_CHUNK", 3)
    grammar = random_grammar(seed)
    parser, listed = pcfgc.Parser(grammar), list(Sampler(grammar).shortest(max_length=4))
    language = [tokens for tokens in strings(grammar, 4) if parser.parse(tokens).best]
    assert sorted(map(tuple, listed)) == sorted(language)
    assert list(map(len, listed)) == list(map(len, language))


def test_shortest_is_lazy_and_crosses_gaps():
    doubling = "\n".join(f"A{n} -> A{n + 1} A{n + 1}" for n in range(8))
    draws = sampler_of(f'S -> "x" | A0\n{doubling}\nA8 -> "a" | "b"')
    assert list(map(len, draws.shortest(4))) == [1, 256, 256, 256]
    assert list(map(len, sampler_of(f'{doubling}\nA8 -> "a"').shortest())) == [256]


def test_shortest_does_not_recurse():
    assert list(sampler_of('S -> "a" S | ε').shortest(length=3000)) == [["a"] * 3000]


def test_a_listing_stops_at_its_limit(monkeypatch):
    monkeypatch.setattr(shortest, "LISTING_BYTES", 10**6)
    with pytest.raises(pcfgc.LimitError, match="listed so far"):
        list(sampler_of('S -> "a" S | "b" S | ε').shortest())
