import gc
import math
import weakref

import pytest

import pcfgc
from pcfgc.plugin import Pass, Rewrite
from pcfgc.repair import partial_parse


def partial(text, sentence, *settings):
    grammar = pcfgc.loads(text) if "->" in text else pcfgc.load(text)
    tree, logprob = partial_parse(pcfgc.Parser(grammar, *settings).parse(sentence))
    return str(tree), math.exp(logprob)


def test_unknown_words_stand_alone():
    assert partial("telescope", "the dog barked in a park") == (
        "(PARTIAL (NP (Det the) (N dog)) barked (PP (P in) (NP (Det a) (N park))))",
        pytest.approx(0.5 * 0.7 * 0.2 * 0.4 * 0.5 * 0.3 * 0.1),
    )


def test_a_sentence_with_a_parse_keeps_it():
    assert partial('S -> "a" [0.5]', "a") == ("(S a)", pytest.approx(0.5))


def test_the_empty_sentence_and_one_past_a_limit_have_none():
    assert partial_parse(pcfgc.Parser(pcfgc.load("telescope")).parse("")) is None
    small = pcfgc.Parser(pcfgc.load("telescope"), "cyk", memory_limit=1000)
    assert partial_parse(small.parse(["the"] * 50)) is None


def test_hidden_symbols_are_no_pieces():
    grammar = '%hide H\nS -> H "c" B*\nH -> A B\nA -> "a"\nB -> "b"'
    assert partial(grammar, "a b b")[0] == "(PARTIAL (A a) (B b) (B b))"


def test_no_weight_outweighs_a_piece():
    grammar = '%weights raw\nS -> P "x"\nP -> A A [1e-300000]\nA -> "a" [1e300]'
    parser = pcfgc.Parser(pcfgc.loads(grammar))
    assert str(partial_parse(parser.parse("a a")).tree) == "(PARTIAL (P (A a) (A a)))"


def test_given_tags_and_their_weights():
    sentence = ["the", ("wombat", {"N": 0.5}), ("!", "Mark")]
    assert partial("telescope", sentence) == (
        "(PARTIAL (NP (Det the) (N wombat)) !)",
        pytest.approx(0.5 * 0.7 * 0.5),
    )


class DropRare(Pass):
    keeps_weights = False

    def apply(self, grammar):
        new = Rewrite(grammar)
        new.take(grammar.weights < math.log(0.15))
        return new.finish()


def test_a_pass_that_drops_rules_is_obeyed():
    assert partial("telescope", "a dog a park", "auto", [DropRare])[0] == (
        "(PARTIAL (NP (Det a) (N dog)) (Det a) park)"
    )


def test_the_cache_does_not_keep_a_parser_alive():
    parser = pcfgc.Parser(pcfgc.load("telescope"))
    assert partial_parse(parser.parse("the"))
    alive = weakref.ref(parser)
    del parser
    gc.collect()
    assert alive() is None
