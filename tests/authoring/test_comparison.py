import itertools
import math

import numpy as np
import pytest

import pcfgc
from pcfgc.authoring.comparison import compare
from pcfgc.testing import random_grammar

NEST = 'S -> "l" S "r" [0.4] | ε [0.6]'


def first_difference(one, other, longest, differ):
    parsers = [pcfgc.Parser(one), pcfgc.Parser(other)]
    for length in range(longest + 1):
        for tokens in itertools.product("abc", repeat=length):
            if differ(*(parser.parse(tokens).inside for parser in parsers), length):
                return length
    return None


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("unweighted", [False, True])
def test_it_agrees_with_listing_every_sentence(seed, unweighted):
    grammar = random_grammar(seed)
    weights = grammar.weights.copy()
    weights[np.argmax(grammar.arity)] -= math.inf if unweighted else 0.5
    other = grammar.with_weights(weights)
    if not other.analysis.productive[other.start]:
        other = random_grammar(seed + 1)

    def differ(a, b, length):
        return a != b and abs(a - b) > (1e300 if unweighted else 0.01 * (length + 1))

    length = first_difference(grammar, other, 4, differ)
    found = compare(grammar, other, 4, unweighted=unweighted)
    assert (found.tokens and len(found.tokens)) in ([None] if length is None else [length, []])
    assert found.searched == (4 if length is None else length - 1)


@pytest.mark.parametrize("seed", range(8))
def test_a_grammar_equals_its_normal_form(seed):
    grammar = random_grammar(seed)
    printed = pcfgc.loads(str(pcfgc.compile(grammar)))
    found = compare(grammar, printed, 5, tolerance=0, require="cnf")
    assert (bool(found), found.searched) == (False, 5)


@pytest.mark.parametrize(
    ("one", "other", "sentence"),
    [
        ('S -> S S [1/3] | "a" [2/3]', 'S -> S S [0.33] | "a" [0.67]', None),
        ('S -> S S [1/3] | "a" [2/3]', 'S -> S S [0.3] | "a" [0.7]', "a"),
        (NEST, '%weights raw\nS -> T [1] | ε [.6]\nT -> "l" T "r" [.4] | "l" "r" [.4]', "l r"),
        ('S -> re"[0-9]+"', r'S -> re"[0-9][0-9]*"', None),
        ('S -> re"[0-9]+"', 'S -> re"0|[1-9][0-9]*"', "01"),
        ('S -> "a"', 'S -> re"a+"', "aa"),
        ('S -> "New York"', 'S -> "New" "York"', None),
        ('%tokenizer characters\nS -> "ab"', 'S -> "a" "b"', None),
        ('%ignore-case\nS -> "go"', 'S -> "go"', "GO"),
        ("S -> <n> <v>", "S -> <n> V\nV -> <v>", None),
        ('%weights raw\nS -> "a" [1e-400]', '%weights raw\nS -> "a" [2e-400]', "a"),
        ('%scale 0.5\nS -> "a"', '%weights raw\nS -> "a" [0.5]', None),
    ],
)
def test_a_shortest_difference(one, other, sentence):
    found = compare(pcfgc.loads(one), pcfgc.loads(other), 8)
    assert found.tokens == (sentence and sentence.split())


def test_it_finds_one_long_sentence_among_too_many_to_list():
    letters = " | ".join(f'"{letter}"' for letter in "abcdefgh")
    anything = f"S -> L S | ε\nL -> {letters}"
    few = f"S -> {'L? ' * 6} T\nT -> {'L? ' * 6} U\nU -> {'L? ' * 6}\nL -> {letters}"
    found = compare(pcfgc.loads(anything), pcfgc.loads(few), 25, unweighted=True)
    assert (len(found.tokens), found.logprobs) == (19, (0, -math.inf))


def test_a_text_that_two_lexers_cut_apart_differently_is_no_difference():
    letters = pcfgc.loads('%tokenizer grammar\nS -> "a" "b"')
    whole = pcfgc.loads('%tokenizer grammar\nS -> "ab"')
    assert compare(letters, whole, 3).text == "a b"
    assert [bool(pcfgc.Parser(g).parse("a b").best) for g in (letters, whole)] == [True, False]
