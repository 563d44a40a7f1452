"""What holds for every model."""

import json
import pickle

import numpy as np
import pytest
from attrs import evolve
from pcfgc_models.search import Pruner

import pcfgc
from pcfgc import PcfgcError
from pcfgc.plugin import CHART_NEEDS, LimitError, supply
from pcfgc.treebank import induce
from tests.plugins.models.samples import MIXED, SENTENCES, trees

KINDS = ["latent(cycles=3)", "lexicalized"]


@pytest.fixture(scope="module", params=KINDS)
def model(request):
    return induce(trees(MIXED), model=request.param)


def changed(model, settings=(), **arrays):
    data = model.model
    data = evolve(data, settings={**data.settings, **dict(settings)}, arrays=data.arrays | arrays)
    return evolve(model, model=data)


def test_the_pruner_keeps_just_the_likely_ways_of_any_grammar():
    grammar = supply(pcfgc.load("telescope"), CHART_NEEDS)
    result = pcfgc.Parser(grammar).parse("I saw the man with the telescope with the telescope")
    lattice, pruner = result.chart.lattice, Pruner(grammar)
    whole = pruner.prune(lattice, 0, 2**30)
    total, posteriors = whole.sums(weights := whole.weights(grammar, lattice))
    assert total == pytest.approx(result.inside)
    assert weights[whole.best(weights)].sum() == pytest.approx(result.best.logprob)
    assert whole.forest(grammar, lattice, weights).count() == result.count == 5
    threshold = posteriors.min() * 1.01
    expected = whole.keep(posteriors > threshold)[0]
    assert len(pruner.prune(lattice, threshold, 2**30)) == len(expected) < len(whole)


def test_no_threshold_loses_a_sentence(model):
    parser, random = pcfgc.Parser(changed(model, {"prune": 0.999})), np.random.default_rng(0)
    words = [
        "we",
        "ate",
        "the",
        "old",
        "fork",
        "with",
        "beans",
        "and",
        "wombats",
        "fell",
        ".",
        "after",
        "☃",
    ]
    for length in [1, 2, 3, 5, 8, 8, 12]:
        tokens = random.choice(words, length).tolist()
        result = parser.parse(tokens)
        assert result.best.tree.leaves() == result.mbr().leaves() == tokens
    assert parser.parse([]).best is None


def test_a_stored_model_answers_as_it_did_and_says_that_it_prunes(model, run, tmp_path):
    pcfgc.save(model, tmp_path / "m.pcfgc")
    options = "-k", 3, "--posteriors", "--inside", "--format", "jsonl", "--jobs", 2
    lines = run("parse", tmp_path / "m.pcfgc", *SENTENCES, *options).stdout.splitlines()
    parser = pickle.loads(pickle.dumps(pcfgc.Parser(model)))
    for sentence, record in zip(SENTENCES, map(json.loads, lines), strict=True):
        result = parser.parse(sentence)
        assert record["exact"] is False and record["inside"] == result.inside
        assert [p["tree"] for p in record["parses"]] == [str(p.tree) for p in result.k_best(3)]


def test_raw_text_is_split_as_the_treebank_was(model):
    assert pcfgc.Parser(model).parse("the fork fell.").tokens == ["the", "fork", "fell", "."]


def test_damaged_data_is_refused_before_any_kernel_reads_it(model):
    for name, array in model.model.arrays.items():
        wrong = [array[:0], array.reshape(-1)[:-1], -array - 1, np.full(array.shape, np.nan)]
        for damaged in [*wrong, np.full(array.shape, 2**63 - 1), array.astype(bool)]:
            with pytest.raises(PcfgcError, match="model is damaged"):
                pcfgc.Parser(changed(model, **{name: damaged}))
    with pytest.raises(PcfgcError, match="model is damaged"):
        pcfgc.Parser(changed(model, {"prune": "all"}))
    with pytest.raises(PcfgcError, match="model is damaged"):
        pcfgc.Parser(evolve(pcfgc.load("telescope"), model=model.model))
    with pytest.raises(PcfgcError, match="from a newer pcfgc"):
        pcfgc.Parser(changed(model, {"version": 2}))


def test_a_chart_past_the_memory_limit_is_refused(model):
    parser = pcfgc.Parser(changed(model, {"prune": 0}), memory_limit=2**20)
    with pytest.raises(LimitError, match="memory limit"):
        parser.parse("we ate beans" + " with beans" * 20).k_best(1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "text",
    [
        "(N word)",
        "(A (A (A (B (A (N x))))))\n(B (A (N y)) (N x))",
        "(E (E 1) + (E (E 2) * (E 3)))\n(E - (E 1))",
        "( (IP (NP-SBJ (NN 猫)) (VP (VV 睡) (NP (-NONE- *T*))) (PU 。)) (PU ！))",
    ],
)
def test_odd_treebanks_give_their_own_trees_back(kind, text):
    model, plain = induce(trees(text), model=kind), pcfgc.Parser(induce(trees(text), plain=True))
    tokens = [word for word in trees(text)[0].leaves() if word != "*T*"]
    found = {str(parse.tree) for parse in pcfgc.Parser(model).parse(tokens).k_best(50)}
    assert not found.isdisjoint(str(parse.tree) for parse in plain.parse(tokens).k_best(50))


@pytest.mark.parametrize("kind", KINDS)
def test_function_tags_can_stay_and_markovization_is_refused(kind):
    treebank = trees("(S (NP-SBJ (N dogs)) (V bark))")
    model = induce(treebank, model=kind, function_tags=True)
    assert pcfgc.Parser(model).parse("dogs bark").best.tree == treebank[0]
    with pytest.raises(PcfgcError, match="learns its own contexts"):
        induce(treebank, model=kind, vertical=3)
