"""What the DSL's tests ask of a text."""

import math

import pytest

import pcfgc
from pcfgc.dsl.reader import read_grammar


def read(text):
    return read_grammar(text, "g.pcfg")


def rules(text):
    """Each rule's weight, by the rule as the DSL writes it."""
    grammar = read(text) if isinstance(text, str) else text
    weights = {grammar.show(rule): math.exp(grammar.weights[rule.id]) for rule in grammar.rules}
    assert len(weights) == len(grammar)
    return pytest.approx(weights, rel=1e-12, abs=0)


def errors(text):
    with pytest.raises(pcfgc.GrammarError) as raised:
        read(text)
    return raised.value.diagnostics


def parse(text, sentence):
    return pcfgc.Parser(pcfgc.loads(text, "pcfg")).parse(sentence)


def weight(text, sentence):
    result = parse(text, sentence)
    return pytest.approx(math.exp(result.inside) if result.best else 0, rel=1e-12, abs=0)
