"""CYK on grammars and sentences that span several words of flags and several blocks of lanes."""

import math
import random

import numpy as np
import pytest
from pcfgc_cyk.estimates import NO_ESTIMATES
from pcfgc_cyk.pruning import Beam, outside_between

import pcfgc
from pcfgc.kernels import Kernel
from pcfgc.kernels.simd import SINGLES


def tangled_grammar(rng, size, units):
    names = [f"N{number}" for number in range(size)]
    sides = [
        *(f"{rng.choice(names)} {rng.choice(names)}" for _ in range(3 * size)),
        *(rng.choice(names) for _ in range(units)),
        *(rng.choice(['"a"', '"b"', '"c"', '"a b"']) for _ in range(size // 2)),
    ]
    rules = [*(("N0", side) for side in ["N0 N1", "N1"]), *((name, '"d"') for name in names)]
    rules += [("N1", '"a"'), ("N1", '"b"'), *((rng.choice(names), side) for side in sides)]
    counts = {rule: rng.uniform(0.1, 9) for rule in rules}
    lines = (f"{left} -> {side} [{count:.4f}]\n" for (left, side), count in counts.items())
    return pcfgc.loads("%weights counts\n" + "".join(lines))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("size", "units"), [(70, 10), (70, 70), (150, 100)])
def test_cyk_agrees_with_earley(seed, size, units):
    rng = random.Random(seed)
    grammar = tangled_grammar(rng, size, units)
    sentences = [rng.choices("abc", k=length) for length in (1, 2, 8, 9, 16, 17, 35)]
    cyk, earley = (pcfgc.Parser(grammar, name).parse_many(sentences) for name in ("cyk", "earley"))
    parsed = 0
    for ours, theirs in zip(cyk, earley, strict=True):
        assert ours.inside == pytest.approx(theirs.inside, rel=1e-11)
        assert (ours.best is None) == (theirs.best is None)
        if ours.best:
            parsed += 1
            assert ours.best.logprob == pytest.approx(theirs.best.logprob, rel=1e-13)
            assert ours.best == ours.k_best(2)[0]
        if ours.best and len(ours.tokens) < 20:
            assert np.allclose(ours.expected_counts, theirs.expected_counts, rtol=1e-9, atol=0)
            assert ours.posteriors_above(0.01) == pytest.approx(theirs.posteriors_above(0.01))
            assert ours.count == theirs.count
    assert parsed > 3


@pytest.mark.parametrize("size", [31, 32, 33, 64])
def test_right_children_that_fill_whole_words(size):
    rules = (f'N{n} -> N0 N{(n + 1) % size} [0.4] | "x" [0.6]\n' for n in range(size))
    result = pcfgc.Parser(pcfgc.loads("".join(rules)), "cyk").parse(["x"] * 20)
    trees, weight = math.comb(38, 19) // 20, 0.4**19 * 0.6**20
    assert result.inside == pytest.approx(math.log(trees * weight))
    assert result.count == trees
    assert result.expected_counts.sum() == pytest.approx(39)


@pytest.mark.parametrize("mode", ["always", "never"])
def test_a_right_childs_estimate_is_summed_in_float32(mode, monkeypatch):
    monkeypatch.setenv("PCFGC_JIT", mode)
    outside, context = np.float32([-1.0]), np.full(6, -(2.0**-24), np.float32)
    beam = Beam(1, 1.0, NO_ESTIMATES._replace(outside=outside, stride=1), context)
    assert Kernel(outside_between, **SINGLES)(1, beam, 0, 0, 1) == -1.0
