"""The checks must catch wrong plugins, and the oracle must be right itself."""

import math

import nltk
import numpy as np
import pytest
from pcfgc_example.textbook_cyk import TextbookChart, TextbookCyk

import pcfgc
from pcfgc.plugin import Pass, Rewrite
from pcfgc.testing import Oracle, check_backend, check_pass
from pcfgc.trees.tree import Constituent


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


@pytest.mark.parametrize("fault", ["one arc a position", "no wide arc"])
def test_a_backend_that_takes_a_lattice_for_a_sentence_fails(fault):
    class Narrow(TextbookCyk):
        def chart(self, grammar, lattice):
            kept = {arc.start: arc for arc in lattice.arcs}.values()
            if fault == "no wide arc":
                kept = [arc for arc in lattice.arcs if arc.end == arc.start + 1]
            chart = super().chart(grammar, pcfgc.Lattice.of_arcs(lattice.length, kept))
            chart.lattice = lattice
            return chart

    with pytest.raises(AssertionError, match="lattice"):
        check_backend(Narrow)


class DropZ(Pass):
    def apply(self, grammar):
        (new := Rewrite(grammar)).drop(grammar.lhs == grammar.names().get("Z"))
        return new.finish()


def test_a_pass_is_tested_on_grammars_that_it_changes():
    with pytest.raises(AssertionError, match="changed no grammar"):
        check_pass(DropZ, seeds=range(3))
    check_pass(DropZ, range(3), grammars=[pcfgc.loads('S -> ("a" | re"b+")+ "c d"\nZ -> "z"')])
    with pytest.raises(AssertionError, match="the oracle says"):
        check_pass(DropZ, range(3), grammars=[pcfgc.loads('S -> "a" | Z\nZ -> "z"')])


def test_an_unknown_property_is_named():
    class Boastful(DropZ):
        ensures = ("binarized",)

    with pytest.raises(AssertionError, match="ensures 'binarized', which is no property"):
        check_pass(Boastful)


class NeedsProper(TextbookCyk):
    needs = ("cnf", "proper")


def test_a_backend_that_needs_a_proper_grammar_takes_tags_and_infinite_masses():
    result = pcfgc.Parser(pcfgc.load("telescope"), NeedsProper).parse_tagged("I/NP saw/V I/NP")
    assert (result.backend, result.best.logprob) == ("needs-proper", pytest.approx(math.log(0.7)))
    heavy = pcfgc.loads('%weights raw\nS -> S S [30] | "x" [2]')
    check_backend(NeedsProper, range(2), grammars=[heavy])
