"""The checks must catch wrong plugins, and the oracle must be right itself."""

import math

import nltk
import numpy as np
import pytest
from pcfgc_example.textbook_cyk import TextbookChart, TextbookCyk

import pcfgc
from pcfgc.plugin import Pass, Rewrite
from pcfgc.testing import Oracle, check_backend, check_pass
from pcfgc.tree import Constituent


class DropLongRules(Pass):
    def apply(self, grammar):
        new = Rewrite(grammar)
        new.take(grammar.arity > 2)
        return new.finish()


class Halve(Pass):
    def apply(self, grammar):
        new = Rewrite(grammar)
        new.reweigh(np.full(len(grammar), math.log(0.5)))
        return new.finish()


class HalveOnPurpose(Halve):
    keeps_weights = False


class ForgetRules(Pass):
    def apply(self, grammar):
        new = Rewrite(grammar)
        for rule in new.take():
            new.add(rule.lhs, rule.rhs, factor=grammar.weights[rule.id])
        return new.finish()


class FirstWayOnly(TextbookCyk):
    def chart(self, prepared, lattice):
        chart = TextbookChart(*prepared, lattice)
        chart.ways = lambda item: TextbookChart.ways(chart, item)[:1]
        return chart


@pytest.mark.parametrize("wrong", [DropLongRules, Halve, ForgetRules])
def test_a_wrong_pass_fails(wrong):
    with pytest.raises(AssertionError, match="seed"):
        check_pass(wrong)


def test_a_pass_that_says_it_changes_weights_passes():
    check_pass(HalveOnPurpose, range(5))


def test_a_wrong_backend_fails():
    with pytest.raises(AssertionError, match="the oracle says"):
        check_backend(FirstWayOnly)


def test_the_oracle_agrees_with_nltk():
    text = "S -> S S [.3] | S 'a' S [.2] | 'a' [.4] | B [.1]\nB -> 'a' 'a' [1.0]"
    tokens = ["a"] * 5
    trees = nltk.InsideChartParser(nltk.PCFG.fromstring(text)).parse(tokens)
    chances, oracle = [tree.prob() for tree in trees], Oracle(pcfgc.loads(text), tokens)
    assert (oracle.count, oracle.inside) == (len(chances), pytest.approx(math.log(sum(chances))))
    assert np.exp(oracle.k_best(20)) == pytest.approx(sorted(chances)[::-1][:20])


def test_the_oracle_agrees_with_a_geometric_series():
    oracle = Oracle(pcfgc.loads('S -> T | "x"\nT -> S | "y"'), ["x"])
    assert (oracle.count, oracle.inside) == (math.inf, pytest.approx(math.log(2 / 3)))
    assert oracle.expected_count(0) == pytest.approx(1 / 3)
    assert oracle.posterior(Constituent("T", 0, 1)) == pytest.approx(1 / 4)
