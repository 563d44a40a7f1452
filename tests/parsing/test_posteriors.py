import itertools
import json
import math
import pickle
import random

import attrs
import numpy as np
import pytest

import pcfgc
from pcfgc.parsing.queries import unit_posteriors as blocks
from pcfgc.passes import Binarize
from pcfgc.plugin import Pass, Rewrite
from pcfgc.testing import Oracle, random_grammar, random_sentences


def test_the_root_is_certain_under_a_tiny_unit_rule():
    grammar = pcfgc.loads('S -> A [1e-400] | "y"\nA -> S [0.5] | "x"')
    posteriors = pcfgc.Parser(grammar).parse("x").posteriors
    assert posteriors == pytest.approx({("S", 0, 1): 1, ("A", 0, 1): 1})


@pytest.mark.parametrize("seed", range(40))
def test_moving_weight_between_symbols_changes_no_posterior(seed):
    grammar, rng = random_grammar(seed), random.Random(seed)
    shift = [rng.uniform(-1000, 1000) for _ in grammar.symbols]
    moved = [sum(shift[child] for child in rule.rhs) - shift[rule.lhs] for rule in grammar.rules]
    parser = pcfgc.Parser(grammar)
    changed = parser.with_weights(grammar.weights + moved)
    for tokens in random_sentences(grammar, seed, count=2):
        found, right = changed.parse(tokens).posteriors, parser.parse(tokens).posteriors
        for span in {*found, *right}:
            assert found.get(span, 0) == pytest.approx(right.get(span, 0), abs=1e-8)


def test_constituents_and_posteriors_both_count_tokens():
    grammar = pcfgc.loads('S -> "fly to" City "today"\nCity -> "New York" | "Rome"')
    parser, right = pcfgc.Parser(grammar), [("City", 2, 4), ("S", 0, 5)]
    result, batched = parser.parse_many(["fly to New York today"] * 2)
    sampled = next(pcfgc.Sampler(grammar).trees(length=5))
    copied = pickle.loads(pickle.dumps(batched.best.tree)).with_symbols()
    for tree in (result.best.tree, result.k_best(2)[0].tree, result.mbr(), sampled, copied):
        assert tree.constituents() == right
    assert sorted(result.posteriors) == right
    assert parser.parse(["fly to", "New York", "today"]).best.tree.constituents()[0] == (
        "City",
        1,
        2,
    )


class Halve(Pass):
    keeps_weights = False

    def apply(self, grammar):
        (new := Rewrite(grammar)).reweigh(np.full(len(grammar), math.log(0.5)))
        return new.finish()


class OwnBinarize(Binarize):
    pass


@pytest.mark.parametrize("first", ["normalize", OwnBinarize, "epsilon", "terminals"])
def test_any_pass_that_keeps_nodes_may_run_before_one_that_changes_weights(first):
    grammar = pcfgc.loads(
        '%weights raw\nS -> A "x" E [1] | B "x" E [3]\nA -> "a"\nB -> "a"\nE -> ε'
    )
    result = pcfgc.Parser(grammar, passes=[first, Halve]).parse("a x")
    right = {("A", 0, 1): 0.25, ("B", 0, 1): 0.75, ("S", 0, 2): 1}
    assert result.posteriors == pytest.approx(right)


def test_a_long_ring_of_unit_rules():
    """A derivation passes A_n if it takes n steps or more."""
    grammar = pcfgc.loads("\n".join(f'A{n} -> A{(n + 1) % 1000} | "a"' for n in range(1000)))
    found = pcfgc.Parser(grammar).parse("a").posteriors
    assert found == pytest.approx({(f"A{n}", 0, 1): 0.5**n for n in range(1000)}, rel=1e-9, abs=0)


def test_the_command_leaves_out_unlikely_spans(run, tmp_path):
    (file := tmp_path / "g.pcfg").write_text('S -> A [0.99999] | B\nA -> "x"\nB -> "x"')
    for floor, labels in (((), "SA"), (("--min-posterior", 0), "SAB")):
        done = run("parse", file, "x", "--posteriors", "--format", "jsonl", *floor)
        assert [span["label"] for span in json.loads(done.stdout)["posteriors"]] == list(labels)


@pytest.mark.parametrize("seed", range(25))
def test_a_floor_changes_no_posterior_above_it(seed):
    grammar = random_grammar(seed)
    for tokens in random_sentences(grammar, seed, count=2):
        every = pcfgc.Parser(grammar, "earley").parse(tokens).posteriors
        found = pcfgc.Parser(grammar, "cyk").parse(tokens).posteriors_above(0.2137)
        assert found == pytest.approx({span: p for span, p in every.items() if p >= 0.2137})


def test_symbols_under_the_floor_add_up_to_a_label_above_it():
    names = [f"`A^{n}`" for n in range(10)]
    text = f'S -> {" | ".join(f"{name} X" for name in names)}\nX -> "x"\n'
    grammar = pcfgc.loads(text + "".join(f"{name} -> X X\n" for name in names))
    symbols = tuple(s._replace(alias=s.name[0]) for s in grammar.symbols)
    result = pcfgc.Parser(attrs.evolve(grammar, symbols=symbols), "cyk").parse("x x x")
    assert result.posteriors_above(0.9)["A", 0, 2] == pytest.approx(1)


def test_posteriors_keep_to_the_memory_limit():
    names = [f"A{n}" for n in range(20)]
    rules = [f'{a} -> {a} {b} | "x"' for a, b in zip(names, names[1:] + names[:1], strict=True)]
    result = pcfgc.Parser(pcfgc.loads("\n".join(rules)), "cyk", memory_limit=2**22).parse("x " * 60)
    assert result.best
    with pytest.raises(pcfgc.LimitError, match="memory limit of 4 MiB"):
        _ = result.posteriors


@pytest.mark.parametrize("dense", [0, 300])
@pytest.mark.parametrize("seed", range(25))
def test_every_posterior_against_the_oracle(seed, dense, monkeypatch):
    monkeypatch.setattr(blocks, "_MOST_DENSE", dense)
    grammar = random_grammar(seed)
    tokens = random_sentences(grammar, seed, longest=3)[-1]
    oracle, found = Oracle(grammar, tokens), pcfgc.Parser(grammar).parse(tokens).posteriors
    spans = itertools.combinations(range(len(tokens) + 1), 2) if oracle.count else ()
    for span, label in itertools.product(spans, {grammar.symbols[s].label for s in grammar.lhs}):
        node = (label, *span)
        assert found.get(node, 0) == pytest.approx(oracle.posterior(node), abs=1e-9)
