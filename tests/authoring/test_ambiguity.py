import itertools
import random

import pytest

import pcfgc
from pcfgc.authoring import ambiguity
from pcfgc.authoring.ambiguity import find_ambiguity
from pcfgc.testing import Oracle
from tests.authoring import c_like


def sparse_grammar(seed):
    """Sparser than the conformance suite's, whose grammars are nearly all ambiguous at once."""
    rng = random.Random(seed)
    while True:
        symbols = [*"SAB", *['"a"', '"b"'] * 2]
        rules = [
            f"{lhs} -> {' '.join(rng.choices(symbols, k=rng.choice([0, 1, 2, 2, 3, 3, 3])))}"
            for lhs in "SSAABB"
        ]
        try:
            return pcfgc.loads("\n".join(rules))
        except pcfgc.GrammarError:
            continue


def shortest_by_listing(grammar, longest):
    parser = pcfgc.Parser(grammar)
    for length in range(longest + 1):
        if any(parser.parse(s).count > 1 for s in itertools.product("ab", repeat=length)):
            return length
    return None


@pytest.mark.parametrize("seed", range(24))
def test_each_search_agrees_with_listing_every_sentence(seed, monkeypatch):
    grammar = sparse_grammar(seed)
    length = shortest_by_listing(grammar, 6)
    for share in (0, 10**9):  # one search alone, then the other
        monkeypatch.setattr(ambiguity, "_LESSER_SHARE", share)
        found = find_ambiguity(grammar, 6)
        if length is None:
            assert (found.tokens, found.searched) == (None, 6)
        else:
            assert (len(found.tokens), found.searched) == (length, length - 1)
            assert Oracle(grammar, found.tokens).count > 1


def test_parsers_that_part_twice_may_swap_roles(monkeypatch):
    monkeypatch.setattr(ambiguity, "_LESSER_SHARE", 10**9)
    assert find_ambiguity(pcfgc.loads('S -> A A\nA -> "b" A | "b"')).tokens == ["b"] * 3


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        (c_like.DANGLING_ELSE, "void x ( ) { if ( x ) if ( x ) ; else ; }"),
        (c_like.NOT_LR, "void x ( ) { if ( x ) if ( x ) ; else ; }"),
        (c_like.NO_PRECEDENCE, "void x = true << true << true ;"),
        ('S -> "a"? "a"?', "a"),
        ('S -> S | "x" "y"', "x y"),
        ("S -> A | B\nA -> ε\nB -> ε", ""),
        ('S -> "if" "x" | re"[a-z]+" "x"', "if x"),
        ('S -> re"[a-m]+[0-9]" | re"[k-z]{3}.*" | "kkk1"', "kkk1"),
        ('S -> re"[a-m]+[0-9]" | re"[k-z]{3}.*"', "kkk1"),
        (r'S -> re"\w+" | re"\p{Greek}x"', "Ͱx"),
        ('S -> "New York" | "New" re"Y.*"', "New York"),
        ('%ignore-case\nS -> "Go" | re"GO+"', "Go"),
        ("S -> <n> | S S", "<n> <n> <n>"),
        ('%tokenizer characters\nS -> "ab" "c" | "a" "bc"', "a b c"),
    ],
)
def test_a_shortest_sentence(text, sentence):
    found = find_ambiguity(pcfgc.loads(text), 20)
    assert found.tokens == sentence.split()
    assert found.searched == len(found.tokens) - 1


@pytest.mark.parametrize(
    "text",
    [
        c_like.SOUND,
        r'S -> re"[0-9]+" | re"[0-9]+\.[0-9]+" | re"[a-z]+1" | re"[a-z]+2"',
        'S -> "a" S "a" | "b" S "b" | ε',
        'S -> "x" | "x" A [0]\nA -> ε',
    ],
)
def test_it_says_how_far_there_is_none(text):
    found = find_ambiguity(pcfgc.loads(text), 14)
    assert not found
    assert str(found) == "no ambiguous sentence of up to 14 tokens"


def test_a_sentence_past_the_length_is_not_reported():
    found = find_ambiguity(pcfgc.loads('E -> E "+" E | "n"'), 4)
    assert (found.tokens, found.searched) == (None, 4)


def test_it_stops_in_time_and_claims_no_more_than_it_searched():
    palindromes = "S -> ε" + "".join(f' | "{n}" S "{n}"' for n in range(9))
    lengths = []
    found = find_ambiguity(pcfgc.loads(palindromes), 100, seconds=0.2, progress=lengths.append)
    assert found.timed_out
    assert lengths[-1] <= max(found.searched, 0) < 100


def test_a_pattern_that_it_cannot_see_through_is_named():
    found = find_ambiguity(pcfgc.loads(r'S -> re"(a)\1b" | re"x+"'))
    assert r'assuming that re"(a)\1b"' in str(found)


def test_it_points_at_the_rules_where_the_trees_part():
    text = 'P -> "{" S "}"\nS -> "if" S\n | "if" S "else" S\n | "x"'
    found = find_ambiguity(pcfgc.loads(text))
    assert {(fork.span.line, fork.start, fork.end) for fork in found.forks} == {
        (2, 1, 6),
        (3, 1, 6),
    }


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ('%left "+"\n%left "*"\nE -> E "+" E | E "*" E | "n"', None),
        ('%left "+"\nE -> E "+" E | E "*" E | "n"', "n * n * n"),
        ('%tokenizer grammar\nS -> "if" "x" | re"[a-z]+" "x"', None),
        ('%tokenizer grammar\nS -> "<" "=" | "<="', None),
        ('%tokenizer grammar\nS -> re"[a-k]+" | re"[k-z]+"', "k"),
        ('%tokenizer grammar\n%skip\nS -> N N | N N N?\nN -> re"[0-9]+"', None),
        ('%tokenizer scannerless\nS -> "if" "x" | re"[a-z]+" "x"', "if x"),
        ('%tokenizer scannerless\nS -> "go" S | "<" "=" | "<="', "<="),
        ('%tokenizer scannerless\nS -> "go" "to" "1" | re"[a-z]{4}" "1"', "go to 1"),
    ],
)
def test_precedences_and_lexers_count(text, sentence):
    grammar = pcfgc.loads(text)
    found = find_ambiguity(grammar, 9)
    if sentence is None:
        assert not found
    else:
        assert len("".join(found.tokens)) == len(sentence.replace(" ", ""))
        assert pcfgc.Parser(grammar).parse(found.text).count > 1
