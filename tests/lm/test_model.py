import json
import math
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import pcfgc
from pcfgc.lm import END, LanguageModel
from pcfgc.plugin import Tag, Tagger, hookimpl
from pcfgc.testing import random_grammar, random_sentences
from tests.lm.oracle import weight

CASES = (Path(__file__).parents[1] / "cases.jsonl").read_text(encoding="utf-8").splitlines()
SENTENCES = [case for case in map(json.loads, CASES) if "sentence" in case]


def model_of(text, **options):
    return LanguageModel(pcfgc.loads(text), **options)


def chances(model, sentence):
    return np.exp(model.score(sentence).prefix).tolist()


@pytest.mark.parametrize("case", SENTENCES, ids=lambda case: case["name"])
def test_cases(case):
    if "total diverges" in case["name"]:
        with pytest.raises(pcfgc.GrammarError, match="trees of L is infinite"):
            model_of(case["grammar"])
    else:
        scores = model_of(case["grammar"]).score(case["sentence"])
        assert scores.inside == approx(case.get("inside", -math.inf), abs=1e-9)
        assert (scores.error is None) == ("inside" in case)


@pytest.mark.parametrize("seed", range(40))
def test_random_grammars_match_the_oracle(seed):
    grammar = random_grammar(seed)
    model = LanguageModel(grammar)
    assert math.exp(model.total) == approx(weight(grammar, [], as_prefix=True), rel=1e-9)
    for tokens in random_sentences(grammar, seed, count=2):
        expected = [weight(grammar, tokens[: n + 1], as_prefix=True) for n in range(len(tokens))]
        assert chances(model, tokens) == approx(expected, rel=1e-9, abs=0)
        assert math.exp(model.score(tokens).inside) == approx(weight(grammar, tokens), rel=1e-9)


@pytest.mark.parametrize("seed", range(40, 80))
def test_a_prefix_weighs_itself_and_its_continuations(seed):
    grammar = random_grammar(seed)
    model, parser = LanguageModel(grammar), pcfgc.Parser(grammar)
    words = [word for word in model.vocabulary if word != END]
    for tokens in random_sentences(grammar, seed, longest=9):
        longer = sum(chances(model, [*tokens, word])[-1] for word in words)
        prefix = chances(model, tokens)[-1] if tokens else math.exp(model.total)
        assert prefix == approx(math.exp(parser.parse(tokens).inside) + longer, rel=1e-9, abs=0)


@pytest.mark.parametrize("rules", ['S "a"', '"a" S', '"a" R'])
def test_long_lists_fit_in_linear_space(rules):
    model = model_of(f'S -> {rules} [.9] | "a" [.1]\nR -> S', memory_limit=4 << 20)
    scores = model.score(["a"] * 5000)
    assert scores.prefix == approx(np.arange(5000) * math.log(0.9))
    assert scores.end_surprisal == approx(-math.log2(0.1))


def test_an_ambiguous_automaton_with_two_endings():
    model = model_of("""
        T -> A "x" [.5] | B "y" [.5]
        A -> "a" A [.5] | "a" B [.3] | "a" [.2]
        B -> "a" A [.1] | "a" B [.8] | "a" [.1]
    """)
    expected = np.linalg.matrix_power([[0.5, 0.3], [0.1, 0.8]], 299) @ [0.2, 0.1] / 2
    insides = [model.score(["a"] * 300 + [last]).inside for last in "xy"]
    assert insides == approx(np.log(expected), abs=1e-10)


@pytest.mark.parametrize("split", [0.2, 0.5, 0.6])
def test_catalan_prefixes_below_at_and_above_critical(split):
    model = model_of(f'S -> S S [{split}] | "x" [{1 - split}]')
    mass = min(1, (1 - split) / split)
    exact = [math.comb(2 * n, n) / (n + 1) * split**n * (1 - split) ** (n + 1) for n in range(11)]
    assert math.exp(model.total) == approx(mass, rel=1e-12)
    assert chances(model, ["x"] * 12) == approx(mass - np.cumsum([0, *exact]), rel=1e-9)


def test_a_critical_grammar_with_empty_rules_keeps_its_digits():
    model = model_of('S -> S S [.5] | "x" [.25] | ε [.25]')
    assert (model.total, chances(model, "x")) == (0, approx([math.sqrt(0.5)], rel=1e-13))


def test_surprisal_is_relative_to_the_total_mass():
    scores = model_of('%weights raw\n%scale 10\nS -> "a" [3] | "b" "c" [1]').score("b c")
    assert scores.prefix == approx([math.log(10)] * 2)
    assert [*scores.surprisal, scores.end_surprisal] == approx([2, 0, 0])


def test_weights_far_below_the_range_of_floats():
    model = model_of('S -> A "x" [1e-900] | "s" [1]\nA -> S "y" [1] | "a" [1e-700]')
    assert model.score("a x y x").prefix == approx(np.array([16, 16, 25, 25]) * -100 * math.log(10))


def test_left_recursion_that_almost_never_ends():
    scores = model_of('S -> S "a" [0.9999999999999] | "b" [1e-13]').score("b a")
    assert scores.prefix == approx([0, 0], abs=1e-9)
    with pytest.raises(pcfgc.GrammarError, match="infinite"):  # 1e-13 times 1 + 1 + 1 + ...
        model_of('S -> S "a" [1] | "b" [1e-13]')


def test_a_dead_end_that_outweighs_the_parse_by_1e900():
    model = model_of("""
        S -> A "x" [.5] | B "y" [.5]
        A -> "a" A [.999] | "a" [.001]
        B -> "a" B [.001] | "a" [.999]
    """)
    expected = math.log(0.5 * 0.999) + 300 * math.log(0.001)
    assert model.score(["a"] * 301 + ["y"]).prefix[-1] == approx(expected, abs=1e-9)
    assert model.score("a x").inside == approx(math.log(0.0005))


def test_a_large_left_corner_cycle_matches_a_linear_solve():
    rng, size = random.Random(0), 40
    steps, lines = np.zeros((size, size)), []
    for symbol in range(size):
        children = [(symbol + 1) % size, *rng.sample(range(size), 3)]
        np.add.at(steps[symbol], children, 0.2)
        sides = [f'N{child} "x" [.2]' for child in children]
        lines.append(f'N{symbol} -> "w{symbol}" [.2] | {" | ".join(sides)}')
    first = model_of("\n".join(lines)).start().next_tokens()
    expected = 0.2 * np.linalg.inv(np.eye(size) - steps)[0]
    assert [first[f"w{symbol}"] for symbol in range(size)] == approx(expected, rel=1e-11)


def test_nothing_has_weight_after_an_impossible_token():
    scores = model_of('S -> "a" "b" | "c"').score("a c b")
    assert scores.prefix == [approx(math.log(0.5)), -math.inf, -math.inf]
    assert scores.surprisal == [approx(1), math.inf, math.inf]
    assert 'unexpected "c" at token 2; expected "b"' in scores.error


def test_infinite_weights_name_the_symbols_where_they_start():
    with pytest.raises(pcfgc.GrammarError, match=r":3:1: .* trees of Grow is infinite"):
        model_of('%weights raw\nS -> Grow Fine\nGrow -> Grow Grow | "x"\nFine -> "y"')


def test_infinite_weight_that_no_sentence_uses_is_harmless():
    model = model_of('%weights raw\nS -> "y" [.5] | U Dead\nU -> U U | "x"\nDead -> Dead "z"')
    assert chances(model, "y") == approx([0.5])


def test_a_token_may_match_several_terminals():
    model = model_of('%ignore-case\nS -> "a1" [.5] | "A1" "x" [.1] | re"a[0-9]" [.3] | "b" [.1]')
    assert chances(model, "A1") == approx([0.9])
    assert chances(model, "a2") == approx([0.3])
    assert math.exp(model.score("a1").inside) == approx(0.8)


@pytest.mark.parametrize("compiled", [False, True])
def test_a_phrase_is_its_tokens(compiled):
    grammar = pcfgc.loads('S -> "to" ("New York" [.5] | "New" "Delhi" [.3] | "Rome" [.2])')
    model = LanguageModel(pcfgc.compile(grammar) if compiled else grammar)
    assert chances(model, "to New York") == approx([1, 0.8, 0.5])
    assert model.score(["to", "New York"]) == model.score("to New York")
    assert model.start().feed("to").feed("New York").surprisal == approx(1)


def test_unknown_words_beside_phrases_agree_with_the_parser():
    grammar = pcfgc.loads('%unknown 0.1\nS -> N "barks" | "New York" "sleeps"\nN -> "Rex" | "Fido"')
    model, parser = LanguageModel(grammar), pcfgc.Parser(grammar)
    for sentence in ("Spot barks", "New barks", "New York sleeps"):
        assert -math.inf < model.score(sentence).inside == approx(parser.parse(sentence).inside)


class Names(Tagger):
    def prepare(self, grammar):
        def tag(tokens):
            yield from (Tag(at, at + 1, "name", 0.5) for at in range(1, len(tokens)))
            yield from (
                Tag(at - 1, at + 1, "name") for at in range(len(tokens)) if tokens[at] == "Jr"
            )

        return tag

    @staticmethod
    @hookimpl
    def pcfgc_taggers():
        return [Names]


def test_taggers_weigh_classes_and_join_tokens():
    plugins = pcfgc.Plugins([Names])
    grammar = pcfgc.loads('%tagger names\nS -> "hi" <name> [.4] | "bye" [.6]', plugins=plugins)
    model = LanguageModel(grammar, plugins=plugins)
    assert chances(model, "hi Al") == approx([0.4, 0.2])
    assert model.start().feed("hi").feed("Al").inside == approx(math.log(0.2))
    assert chances(model, "hi Al Jr") == approx([0.4, 0.4 * 1.5, 0.4])
    with pytest.raises(pcfgc.PcfgcError, match='<name> covers several tokens, "Al Jr"'):
        model.start().feed("hi").feed("Al").feed("Jr")


@pytest.mark.parametrize("rare", ["0.1", "1e-60", "1e-400"])
def test_classes_of_several_tokens_agree_with_the_parser(rare):
    plugins = pcfgc.Plugins([Names])
    text = (
        f'%tagger names\nS -> S S [.2] | W S [.2] | W\nW -> <name> [{rare}] | "Al" [{rare}] | "Jr"'
    )
    grammar = pcfgc.loads(text, plugins=plugins)
    model, parser = LanguageModel(grammar, plugins=plugins), pcfgc.Parser(grammar, plugins=plugins)
    for sentence in ("Bo Jr", "Bo Jr Jr Al Jr Bo", "Al Bo Bo Jr Al Al Jr Jr"):
        assert -math.inf < model.score(sentence).inside == approx(parser.parse(sentence).inside)


def test_a_chart_past_the_limit_is_refused_and_does_no_harm():
    model = model_of('S -> S S [.4] | "x" [.6]', memory_limit=60_000)
    with pytest.raises(pcfgc.LimitError, match="limit"):
        model.score(["x"] * 200)
    assert model.score("x").inside == approx(math.log(0.6))


def test_tokens_must_be_strings():
    with pytest.raises(pcfgc.PcfgcError, match="strings"):
        model_of('S -> "x"').score([1])


def test_pickle():
    model = LanguageModel(pcfgc.load("cycles"))
    assert pickle.loads(pickle.dumps(model)).score("well no") == model.score("well no")


def test_published_inside_weights(data):
    model = LanguageModel(pcfgc.load(data / "wsj" / "markov2.pcfg"))
    sentences = (data / "wsj" / "sentences.txt").read_text(encoding="utf-8").splitlines()[:10]
    expected = np.loadtxt(data / "wsj" / "expected.tsv")[:10, 1]
    assert [model.score(line).inside for line in sentences] == approx(expected, abs=1e-4)
    state = model.start()
    for token in sentences[0].split():
        assert np.exp(state.next_tokens().logprobs).sum() == approx(1, abs=1e-9)
        state = state.feed(token)


def test_a_compiled_critical_grammar_is_the_same_model_as_its_source():
    grammar = pcfgc.loads(
        "A -> A A [.5] | B [.4] | ε [.1]\n"
        "B -> B B [.5] | C [.3] | ε [.2]\n"
        'C -> C C [.5] | "x" [.3] | ε [.2]'
    )
    compiled = pcfgc.compile(grammar, "epsilon,unit,normalize")
    model = LanguageModel(compiled)
    assert model.total == 0
    assert math.exp(model.score("x").prefix[0]) + math.exp(model.score("").inside) == approx(1)
    samples = [list(pcfgc.Sampler(g).trees(5, seed=1, max_length=9)) for g in (grammar, compiled)]
    assert samples[0] == samples[1]
