import math
import random

import numpy as np
import pytest

import pcfgc
from pcfgc import limits
from pcfgc.ir.builder import GrammarBuilder


def test_repeats_add_up_in_the_order_of_their_first_mention():
    draw, builder, expected = random.Random(0), GrammarBuilder(), {}
    symbols = [builder.symbol(name) for name in "ABC"]
    for _ in range(300):
        row, weight = tuple(draw.choices(symbols, k=draw.randint(1, 4))), draw.random()
        builder.add(row[0], row[1:], math.log(weight))
        expected[row] = expected.get(row, 0) + weight
    grammar = builder.finish()
    assert [(rule.lhs, *rule.rhs) for rule in grammar.rules] == list(expected)
    assert np.exp(grammar.weights).tolist() == pytest.approx(list(expected.values()))


@pytest.mark.parametrize("text", ["S -> A | B | C | D", "S->A|B|C|D"])
def test_the_number_of_rules_is_limited(text, monkeypatch):
    monkeypatch.setattr(limits, "RULES", 3)
    with pytest.raises(pcfgc.LimitError, match="3 rules"):
        pcfgc.loads(text, "pcfg")
