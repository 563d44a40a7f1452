import itertools
import math
import pickle

import numpy as np
import pytest

import pcfgc
from pcfgc.parsing.parser import engine_of
from pcfgc.parsing.result import sentence_of
from pcfgc.plugin import Pass, Rewrite, Tag, Tagger, hookimpl
from pcfgc.testing import check_result

TELESCOPE = "I saw the man with the telescope"
backends = pytest.mark.parametrize("backend", ["cyk", "earley", "pruned-cyk"])


def test_the_two_attachments():
    result = pcfgc.Parser(pcfgc.load("telescope")).parse(TELESCOPE)
    shared = 0.3 * 0.7 * 0.8 * (0.5 * 0.7) ** 2 * 0.4 * 0.6 * 0.3
    assert [math.exp(parse.logprob) for parse in result.k_best(5)] == pytest.approx(
        [shared * 0.3, shared * 0.2]
    )
    assert result.posteriors["NP", 2, 7] == pytest.approx(0.4)
    assert result.rerank(lambda parse: -parse.logprob) == result.k_best(2)[::-1]
    assert (result.k_best(0), result.error) == ([], None)


def test_endless_trees_stream_in_order_without_repeats():
    parses = list(
        itertools.islice(pcfgc.Parser(pcfgc.load("cycles")).parse("well yes").parses(), 3000)
    )
    scores = [parse.logprob for parse in parses]
    assert scores == sorted(scores, reverse=True)
    assert len({parse.tree for parse in parses}) == 3000


@backends
def test_ties_give_each_tree_once_and_the_same_first_one(backend):
    parser = pcfgc.Parser(pcfgc.loads('S -> S S | "x"'), backend)
    result = parser.parse(["x"] * 8)
    assert (
        len({parse.tree for parse in result.parses()})
        == len({p.tree for p in result.k_best(500)})
        == 429
    )
    assert parser.parse(["x"] * 8).best == result.k_best(7)[0]


def test_an_unknown_word_is_named_with_the_nearest():
    result = pcfgc.Parser(pcfgc.load("telescope")).parse("I saw the telscope")
    assert result.error == 'unknown word "telscope" at token 4 (nearest: "telescope")'


@backends
def test_given_tags(backend):
    parser = pcfgc.Parser(pcfgc.load("telescope"), backend)
    result = parser.parse_tagged("I zapped/V the/Det a/b/N")
    assert str(result.best.tree) == "(S (NP I) (VP (V zapped) (NP (Det the) (N a/b))))"
    assert math.exp(result.best.logprob) == pytest.approx(0.3 * 0.7 * 0.5)
    assert len(result.expected_counts) == len(parser.grammar)
    weighted = parser.parse(["I", pcfgc.Tagged("duck", {"V": 0.25, "N": 0.75}), "I"])
    assert math.exp(weighted.inside) == pytest.approx(0.3 * 0.7 * 0.25 * 0.3)
    assert 'unknown tag "Vb" at token 2 (nearest: "V")' in parser.parse_tagged("I saw/Vb I").error


@backends
def test_phrases_patterns_case_and_taggers_are_all_arcs(backend):
    class Pairs(Tagger):
        def prepare(self, grammar):
            return lambda tokens: [
                Tag(len(tokens) - 2, len(tokens), "pair", 0.5),
                Tag(0, 1, "other"),
            ]

    class Plugin:
        @hookimpl
        def pcfgc_taggers(self):
            return [Pairs]

    text = (
        '%ignore-case\n%tagger pairs\nS -> P re"n[0-9]" X\nP -> "in front of" | "in"\nX -> <pair>'
    )
    parser = pcfgc.Parser(pcfgc.loads(text), backend, plugins=pcfgc.Plugins([Plugin()]))
    best = parser.parse("In FRONT of N1 any two").best
    assert best.tree.leaves() == ["In FRONT of", "N1", "any two"]
    assert math.exp(best.logprob) == pytest.approx(0.25)


def test_characters_and_decomposed_accents():
    parser = pcfgc.Parser(pcfgc.loads('%tokenizer characters\nS -> "我" V "é"\nV -> "吃饭"'))
    assert str(parser.parse("我吃 饭e\u0301").best.tree) == "(S 我 (V 吃饭) é)"
    assert parser.parse(["我", "吃饭", "e\u0301"]).count == 1


@pytest.mark.parametrize("switched_off", [False, True])
def test_new_weights_give_the_new_grammars_answers(switched_off):
    grammar = pcfgc.load("cycles")
    first = (
        np.where(np.arange(len(grammar)) == 6, -np.inf, grammar.weights)
        if switched_off
        else grammar.weights
    )
    parser = pcfgc.Parser(grammar.with_weights(first), passes="epsilon,unit")
    changed = parser.with_weights(grammar.weights - np.linspace(0, 1, len(grammar)))
    check_result(changed.parse("well yes"))
    assert (engine_of(changed).compiled.lhs is engine_of(parser).compiled.lhs) != switched_off


class Flatten(Pass):
    keeps_weights = False

    def apply(self, grammar):
        new = Rewrite(grammar)
        new.reweigh(-grammar.weights)
        return new.finish()


def test_a_pass_that_changes_weights_shows_in_every_query():
    result = pcfgc.Parser(pcfgc.load("telescope"), passes=[Flatten, "unit"]).parse(TELESCOPE)
    assert (result.best.logprob, result.inside) == pytest.approx((0, math.log(2)))
    assert result.posteriors["NP", 2, 7] == pytest.approx(0.5)
    with pytest.raises(pcfgc.GrammarError, match="infinite"):
        pcfgc.Parser(pcfgc.load("cycles"), passes=Flatten)


def test_a_parser_survives_pickling():
    parser = pcfgc.Parser(pcfgc.load("cycles"), "pruned-cyk", "epsilon", beam=7)
    best = parser.parse("well no").best
    copy = pickle.loads(pickle.dumps(parser))
    assert (copy.parse("well no").best, engine_of(copy).backend.beam) == (best, 7)


def test_a_tree_of_exponential_size_is_refused(monkeypatch):
    monkeypatch.setattr("pcfgc.limits.TREE_NODES", 10_000)
    text = 'S -> A0 "x"\n' + "".join(f"A{n} -> A{n + 1} A{n + 1}\n" for n in range(60)) + "A60 -> ε"
    result = pcfgc.Parser(pcfgc.loads(text)).parse("x")
    assert (result.best, result.inside, result.count) == (None, 0, 1)
    assert "limit" in result.error


def test_tags_are_read_after_normalizing():
    grammar, text = pcfgc.load("telescope"), "I saw a/Det yak/N"
    right = math.log(0.3 * 0.7 * 0.8 * 0.5)
    assert pcfgc.Parser(grammar, passes="normalize").parse_tagged(text).inside == pytest.approx(
        right
    )


class DropRare(Pass):
    keeps_weights = False

    def apply(self, grammar):
        new = Rewrite(grammar)
        new.drop(grammar.weights < math.log(0.2))
        return new.finish()


def test_new_weights_go_through_a_pass_that_left_the_old_ones_alone():
    parser = pcfgc.Parser(pcfgc.loads('S -> "a" | "b"'), passes=DropRare)
    changed = parser.with_weights(np.log([0.9, 0.1]))
    assert (parser.parse("b").count, changed.parse("b").count) == (1, 0)


def test_a_rule_that_passes_left_out_comes_back_only_by_compiling_again():
    compiled = pcfgc.compile(pcfgc.loads('S -> "a" [0] | "b" [1]'))
    with pytest.raises(pcfgc.PcfgcError, match="cannot come back"):
        compiled.with_weights([0, 0])
    assert pcfgc.Parser(compiled).with_weights([0, 0]).parse("a").inside == 0


@pytest.mark.parametrize(
    ("logs", "cause"), [([0.1, 0], "infinite weight"), ([-1, -np.inf], "derives no sentence")]
)
def test_weights_without_a_meaning_are_refused(logs, cause):
    with pytest.raises(pcfgc.GrammarError, match=cause):
        pcfgc.Parser(pcfgc.loads('S -> S | "x"').with_weights(logs))


class HalveTwice(Pass):
    keeps_weights = False

    def apply(self, grammar):
        for _ in range(2):
            new = Rewrite(grammar)
            new.reweigh(np.full(len(grammar), math.log(0.5)))
            grammar = new.finish()
        return grammar


def test_a_grammar_compiled_by_a_pass_object_that_rewrites_twice():
    parser = pcfgc.Parser(pcfgc.compile(pcfgc.loads('S -> N\nN -> "a" | "b"'), HalveTwice))
    assert parser.parse("a").posteriors == pytest.approx({("S", 0, 1): 1, ("N", 0, 1): 1})
    assert parser.parse_tagged("yak/N").inside == pytest.approx(math.log(1 / 16))
    assert parser.with_weights([0, -1, 0]).parse("a").inside == pytest.approx(math.log(1 / 16) - 1)


def test_odd_tokens():
    parser = pcfgc.Parser(pcfgc.load("telescope"))
    assert sentence_of(parser.parse(np.array(["I", "saw", "I"]))).engine is engine_of(parser)
    assert parser.parse(["I", ("saw", {"V": 0})]).error == "no tag has a weight above 0 at token 2"


@pytest.mark.parametrize(
    "call",
    [
        lambda parser: pcfgc.Parser("telescope"),
        lambda parser: pcfgc.compile("telescope"),
        lambda parser: parser.parse_many("I saw I"),
        lambda parser: parser.parse(b"I saw I"),
    ],
)
def test_the_wrong_kind_of_argument(call):
    with pytest.raises(TypeError, match=r"pcfgc\.load|call parse|a token is"):
        call(pcfgc.Parser(pcfgc.load("telescope")))
