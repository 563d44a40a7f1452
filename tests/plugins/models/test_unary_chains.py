import math
from collections import Counter

import pytest

import pcfgc
from pcfgc.treebank import read_trees

TREES = """
(R (NP (S (NP (N dogs)))) (V bark))
(R (NP (N dogs)) (V bark))
(R (S (NP (N cats))) (V bark))
(R (VP (N dogs) (V bark)))
"""


def test_a_label_that_returns_in_a_chain_counts_once():
    model = pcfgc.induce(read_trees(TREES * 3), model="lexicalized(prune=0)")
    result, right = pcfgc.Parser(model).parse("dogs bark"), Counter()
    for tree, logprob, _ in result.parses():
        for node in set(tree.constituents()):
            right[node] += math.exp(logprob - result.inside)
    assert right["NP", 0, 1] < 0.9
    assert result.posteriors == pytest.approx(dict(right))
