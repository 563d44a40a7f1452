import itertools
import math

import numpy as np
import pytest

import pcfgc
from pcfgc import Parser, PcfgcError, Tagged
from pcfgc.testing import Oracle, random_grammar, random_sentences
from pcfgc.training.em import train, train_steps


def chances(grammar):
    return {grammar.show(rule): math.exp(grammar.weights[rule.id]) for rule in grammar.rules}


def likelihoods(*arguments, **options):
    return [step.log_likelihood for step in train_steps(*arguments, jobs=1, **options)]


def never_falls(values):
    return all(later >= earlier - 1e-9 for earlier, later in itertools.pairwise(values))


@pytest.mark.parametrize("seed", range(20))
def test_an_iteration_gives_the_shares_of_the_oracles_counts(seed):
    grammar = random_grammar(seed)
    sentences = random_sentences(grammar, seed, 2, 4)
    sentences += sentences[-1:]
    oracles = [Oracle(grammar, tokens) for tokens in sentences]
    oracles = [oracle for oracle in oracles if oracle.inside > -math.inf]
    if not oracles:
        with pytest.raises(PcfgcError, match="no sentence has a parse"):
            train(grammar, sentences)
        return
    counts = np.array(
        [sum(oracle.expected_count(rule) for oracle in oracles) for rule in range(len(grammar))]
    )
    totals = np.bincount(grammar.lhs, counts)[grammar.lhs]
    right = np.divide(counts, totals, out=np.exp(grammar.weights), where=totals > 0)
    backend, passes = (
        ["cyk", "earley"][seed % 2],
        ["", "binarize,epsilon,unit", "normalize"][seed % 3],
    )
    (step,) = train_steps(Parser(grammar, backend, passes), sentences, 1, jobs=1)
    assert np.exp(step.grammar.weights) == pytest.approx(right, abs=1e-9)
    assert step.log_likelihood == pytest.approx(sum(oracle.inside for oracle in oracles))
    assert (step.sentences, step.unparsed) == (len(sentences), len(sentences) - len(oracles))


@pytest.mark.parametrize("seed", range(100, 120))
def test_em_never_lowers_the_likelihood(seed):
    grammar = random_grammar(seed)
    sentences = random_sentences(grammar, seed, longest=9)
    passes = ["", "binarize,epsilon,unit", "normalize"][seed % 3]
    steps = list(train_steps(Parser(grammar, passes=passes), sentences, 5, jobs=1))
    assert never_falls([step.log_likelihood for step in steps])
    assert len({step.unparsed for step in steps}) == 1
    reloaded = Parser(pcfgc.loads(str(steps[-2].grammar)))
    insides = [reloaded.parse(tokens).inside for tokens in sentences]
    assert sum(filter(math.isfinite, insides)) == pytest.approx(steps[-1].log_likelihood)


def test_any_number_of_threads_gives_the_same_bits():
    grammar = pcfgc.load("cycles")
    words = itertools.product(["well", "yes", "no"], repeat=4)
    sentences = [f"well {' '.join(some)} yes" for some in words] + [
        "well " * n + "no" for n in range(20)
    ]
    one, three = (train(grammar, sentences, 2, jobs=jobs).weights for jobs in (1, 3))
    assert one.tobytes() == three.tobytes()


def test_a_file_a_list_and_an_iterator_are_the_same_corpus(tmp_path):
    grammar, sentences = pcfgc.loads('S -> "a" | "é" | ε'), ["a", "é", "", "a", "b"]
    (path := tmp_path / "in").write_text("\n".join(sentences), "utf-16")
    for corpus in (path, str(path), sentences, (iter(text.split()) for text in sentences)):
        *_, last = train_steps(grammar, corpus, 2)
        assert np.exp(last.grammar.weights) == pytest.approx([0.5, 0.25, 0.25])
        assert last.log_likelihood == pytest.approx(math.log(0.5**2 * 0.25**2))
        assert last.first_failure.startswith('sentence 5: unknown word "b"')


def test_an_unused_left_side_keeps_its_weights():
    grammar = pcfgc.loads('S -> "a" | B\nB -> "b" [0.2] | "c" [0.3]')
    assert list(chances(train(grammar, ["a"])).values()) == pytest.approx([1, 0, 0.2, 0.3])


def test_a_pseudo_count_keeps_rules_on_but_turns_none_on():
    grammar = pcfgc.loads('%weights raw\nS -> "a" | B | "z" [0] | Undefined\nB -> "b" | "c" [3]')
    trained = train(grammar, ["a"] * 3, pseudo_count=0.5)
    assert np.exp(trained.weights) == pytest.approx([3.5 / 4, 0.5 / 4, 0, 0, 0.25, 0.75])


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ('%weights raw\nS -> "a" [6] | "b" [2]', math.log(0.75**2 * 0.25)),
        ('%scale 8\nS -> "a" | "b"', math.log(0.5**3)),
        ('%scale 0.5\nS -> "a" | "b"', math.log(0.25**3)),
        ('%weights raw\nS -> "a" | "b" | S S', -math.inf),
    ],
)
def test_weights_that_are_not_probabilities(text, first):
    steps = list(train_steps(pcfgc.loads(text), ["a", "a", "b"], 2))
    assert [step.log_likelihood for step in steps] == pytest.approx([first, math.log(4 / 27)])
    assert Parser(steps[-1].grammar).parse("a").inside == pytest.approx(math.log(2 / 3))


@pytest.mark.parametrize("rules", ["A -> A A | ε", "A -> A A [0.25] | ε [1]"])
def test_a_critical_empty_cycle_stays_as_it_is(rules):
    grammar = pcfgc.loads(f'S -> A "x" | "y"\n{rules}')
    assert np.exp(train(grammar, ["x", "x", "x", "y"], 3).weights) == pytest.approx(
        [0.75, 0.25, 0.5, 0.5], abs=1e-5
    )
    assert never_falls(likelihoods(grammar, ["x", "x", "x", "y"], 3))


def test_tolerance_stops_early():
    assert len(likelihoods(pcfgc.loads('S -> "a" | "b"'), ["a", "a", "b"], 50, tolerance=1e-9)) == 3


def test_given_tags_train_the_rules_above_them():
    grammar = pcfgc.loads('S -> N | V\nN -> "fish" | "cat"\nV -> "fish"')
    trained = chances(train(grammar, [[Tagged("fish", "V")], ["cat"], ["cat"]], 1))
    assert (trained["S -> V"], trained['N -> "cat"']) == pytest.approx((1 / 3, 1))


def test_labels_hidden_symbols_and_directives_survive():
    text = """
    %tokenizer characters
    %ignore-case
    %tagger unknown
    S -> Item+ Tail
    Item -> "a" | re"[0-9]"
    Tail -> "z" | <unk>
    %label Thing Item
    %hide Tail
    """
    grammar, sentences = pcfgc.loads(text), ["A1z", "aa?"]
    trained = pcfgc.loads(str(train(grammar, sentences, 2)))
    assert trained.reading == grammar.reading
    for sentence in sentences:
        assert (
            Parser(trained).parse(sentence).best.tree == Parser(grammar).parse(sentence).best.tree
        )
    assert chances(trained)['Item -> "a"'] == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("sentences", "options", "said"),
    [
        ([], {}, "no sentences"),
        (["b"], {}, 'sentence 1: unknown word "b"'),
        (["a"], {"iterations": 0}, "at least 1"),
        (["a"], {"pseudo_count": math.nan}, "pseudo-count"),
        (["a"], {"tolerance": -1}, "tolerance"),
        ("absent.txt", {}, "cannot read absent.txt"),
    ],
)
def test_bad_calls(sentences, options, said):
    with pytest.raises(PcfgcError, match=said):
        train(pcfgc.loads('S -> "a"'), sentences, **options)
