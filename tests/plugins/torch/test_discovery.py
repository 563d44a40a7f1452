import math
from pathlib import Path

import pytest

import pcfgc

torch = pytest.importorskip("torch")

from pcfgc_torch import CompoundPCFG, Discovery, NeuralPCFG, discover  # noqa: E402
from pcfgc_torch.discovery.export import to_grammar  # noqa: E402

KNOWN = pcfgc.loads(
    'S -> NP V NP [0.7] | NP "sleep" [0.2] | "hello" [0.1]\n'
    'NP -> "the" N [0.6] | "they" [0.4]\nN -> "dogs" | "cats"\nV -> "chase" | "see"'
)
SMALL = ["--nonterminals", 2, "--tags", 3, "--starts", 2]


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("c.txt").write_text("the dogs sleep\nthey sleep\n\nthey see the dogs\nthe yaks sleep\n")


def test_the_neural_pcfg_is_the_grammar_that_it_writes():
    model, words = NeuralPCFG(3, 2, 3, 16).double(), ["a", "b", None]
    parser = pcfgc.Parser(to_grammar(model.rules(), torch.full((6,), 1e9), words))
    found = model(torch.tensor([[0, 1, 2, 0], [1, -1, -1, -1], [2, 2, 9, 9]]), [4, 1, 2])
    expected = [parser.parse(text).inside for text in ("a b other a", "b", "x y")]
    assert found.tolist() == pytest.approx(expected)


def test_rare_rules_and_the_symbols_that_need_them_are_left_out():
    rules = NeuralPCFG(2, 2, 2, 16).rules()
    grammar = to_grammar(rules, torch.tensor([1e9, 1e9, 0, 1e9, 1e9]), ["a", "b"])
    assert list(grammar.names()) == ["S", "N1", "T1", "T2"]
    assert grammar.analysis.rule_sums[[*grammar.names().values()]] == pytest.approx(0)


def test_the_compound_pcfg_gives_a_lower_bound_that_padding_does_not_change():
    model, words = CompoundPCFG(4, 2, 3, 8, 2, 8), torch.tensor([[0, 1, 2], [3, 1, -1]])
    alone, padded = model.posterior(words[1:, :2]), model.posterior(words, [3, 2])
    torch.testing.assert_close([x[0] for x in alone], [x[1] for x in padded])
    copies = words[:1].expand(300, -1)
    evidence = model.rules(torch.randn(300, 2)).inside(copies).logsumexp(0) - math.log(300)
    bound = model(copies).mean()
    assert evidence - 3 < bound < evidence
    bound.backward()
    assert all(own.grad.isfinite().all() and own.grad.any() for own in model.parameters())


def test_it_comes_near_the_grammar_that_the_sentences_came_from():
    sentences = list(pcfgc.Sampler(KNOWN).sentences(900, seed=1))
    found = discover(sentences[:800], nonterminals=16, tags=24, starts=3, epochs=6)
    known, own = (
        sum(result.inside for result in pcfgc.Parser(grammar).parse_many(sentences[800:]))
        for grammar in (KNOWN, found)
    )
    assert own == pytest.approx(known, rel=0.03)


def test_the_command_writes_a_grammar_that_others_take(run, corpus):
    done = run("discover", "-i", "c.txt", "-o", "g.pcfg", "--epochs", 2, *SMALL)
    assert "4 sentences to train on" in done.stderr and "epoch 2: perplexity" in done.stderr
    assert run("parse", "g.pcfg", "the gnus sleep").exit_code == 0
    assert run("check", "g.pcfg").exit_code == 0
    piped = run("discover", "--epochs", 2, *SMALL, input=Path("c.txt").read_text())
    assert piped.stdout == Path("g.pcfg").read_text()


def test_a_run_goes_on_from_its_checkpoint_as_if_never_stopped(run, corpus):
    options = ["discover", "-i", "c.txt", *SMALL, "--epochs"]
    run(*options, 2, "--checkpoint", "state")
    resumed = run(*options, 4, "--checkpoint", "state")
    assert "epoch 3" in resumed.stderr and resumed.stdout == run(*options, 4).stdout
    assert (
        "other sentences or options"
        in run(*options, 4, "--checkpoint", "state", "--seed", 1).stderr
    )
    Path("notes").write_text("mine")
    assert "not a checkpoint" in run(*options, 1, "--checkpoint", "notes").stderr
    assert Path("notes").read_text() == "mine"


def test_it_stops_when_the_held_out_sentences_gain_nothing():
    discovery = Discovery(nonterminals=2, tags=2, patience=2, min_count=1)
    epochs = list(discovery.steps(discovery.read(["a b"] * 5, ["b a", "b b"])))
    assert len(epochs) < 20 and [epoch.grammar for epoch in epochs[-2:]] == [None, None]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--max-length 1", "no sentence to train on of 1 to 1 tokens"),
        ("--dev absent.txt", "cannot read absent.txt"),
        ("--device nowhere", "cannot use the device nowhere"),
        ("--tokenizer grammar", "needs a grammar"),
        ("-o c.txt", "is the input"),
        ("--checkpoint c.txt", "is the input"),
        ("-o g.pcfg --checkpoint g.pcfg", "same file"),
    ],
)
def test_what_cannot_work_is_refused_before_training(run, corpus, options, message):
    done = run("discover", "-i", "c.txt", *SMALL, *options.split())
    assert (done.exit_code, "epoch" in done.stderr) == (2, False) and message in done.stderr
