from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

import pcfgc
from pcfgc import Grammar
from tests.formats.samples import errors_of, rules_of, start_of


@pytest.mark.parametrize(
    "alternatives",
    [
        {"A A": 0.75, "x": 0.25},
        {("A", "A"): Fraction(3, 4), ("x",): np.float64(0.25)},
        {"A A": "3/4", "x": None},
        [(["A", "A"], 0.75), ("x", 0.25)],
        [("A A", 0.75), ["x"]],
    ],
)
def test_spellings_of_weighted_rules(alternatives):
    grammar = Grammar.from_dict({"S": alternatives, "A": ["a", []]})
    assert rules_of(grammar) == approx(
        {"S -> A A": 0.75, 'S -> "x"': 0.25, 'A -> "a"': 0.5, "A -> ε": 0.5}
    )


def test_start_and_explicit_kinds():
    rules = {"A": [[{"word": "S"}, {"pattern": "a+"}, "New York"]], "S": [["A"]]}
    grammar = Grammar.from_dict(rules, "S")
    assert start_of(grammar) == "S"
    assert list(rules_of(grammar)) == ['A -> "S" re"a+" "New York"', "S -> A"]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ([], "expected a mapping"),
        ({}, "no rules"),
        ({"S": "a | b"}, "a list or a mapping of alternatives"),
        ({"S": [[1]]}, "a name or a word"),
        ({1: ["a"]}, "a name or a word"),
        ({"S": {"a": -1}}, "negative"),
        ({"S": {"a": float("nan")}}, "not a weight"),
        ({"S": {"a": [1]}}, "expected a weight"),
        ({"S": [["S", "S"]]}, "derives no sentence"),
        ({"S": ["a"], "%start": "T"}, "T has no rules"),
        ({"S": ["a"], "%weights": "logs"}, "counts or raw"),
    ],
)
def test_mistakes(rules, message):
    with pytest.raises(pcfgc.PcfgcError, match=message):
        Grammar.from_dict(rules)


def test_json_keeps_tiny_weights_and_repeated_keys():
    grammar = pcfgc.loads('{"S": {"a": 1e-400, "b": 0.25, "b": 0.25},\n "S": {"c": 0.5}}')
    assert grammar.weights == approx([-400 * np.log(10), np.log(0.5), np.log(0.5)])
    assert [grammar.written.rule_span(2).line, grammar.written.notes[0].code] == [
        2,
        "repeated-rule",
    ]


def test_json_errors_have_places():
    assert errors_of('{"S": ["a"],\n "A": [}', "json") == [("syntax", 2)]
    assert errors_of('{"S": 3,\n"A": {"a": 1,\n"b": -1}, "B": ["\\ud800"]}', "json") == [
        ("bad-mapping", 1),
        ("bad-weight", 3),
        ("bad-mapping", 3),
    ]
    assert errors_of("[" * 100_000, "json") == [("limit", 1)]
