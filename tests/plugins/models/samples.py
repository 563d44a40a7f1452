"""Small treebanks, written for these tests."""

import math
from collections import defaultdict

from attrs import evolve

import pcfgc
from pcfgc.treebank import read_trees


def _meal(subject, food, extra, is_tool):
    phrase = f"(PP (IN with) {extra})"
    rest = f"(NP (NNS {food})) {phrase}" if is_tool else f"(NP (NP (NNS {food})) {phrase})"
    return f"(ROOT (S (NP (PRP {subject})) (VP (VBD ate) {rest})))\n"


MEALS = "".join(
    _meal(subject, food, extra, is_tool)
    for subject, food in [("I", "noodles"), ("we", "noodles"), ("they", "beans")]
    for extra, is_tool in [
        ("(NP (DT a) (NN fork))", True),
        ("(NP (NNS chopsticks))", True),
        ("(NP (DT a) (NN sauce))", False),
        ("(NP (NNS meatballs))", False),
    ]
)

MIXED = (
    MEALS
    + """
(ROOT (S (NP (DT the) (JJ old) (NN fork)) (VP (VBD fell)) (. .)))
(ROOT (S (PP (IN after) (NP (NNS beans))) (NP (PRP we))
  (VP (VBD fell) (PP (IN with) (NP (PRP they))))))
(ROOT (NP (NP (NNS beans)) (CC and) (NP (JJ old) (NNS noodles))))
"""
)

SENTENCES = ["we fell with noodles", "old sauce fell .", "beans and wombats", "with I ate"]


def trees(text):
    return read_trees(text)


def coarse_parses(model, sentence):
    """Every derivation of the small grammar, by an exact backend."""
    return list(pcfgc.Parser(evolve(model, model=None), "earley").parse(sentence).parses())


def span_posteriors(weighted_trees):
    total, found = sum(weight for _, weight in weighted_trees), defaultdict(float)
    for tree, weight in weighted_trees:
        for span in set(tree.constituents()):
            found[span] += weight / total
    return dict(found)


def log_sum(logs):
    return math.log(sum(map(math.exp, logs)))
