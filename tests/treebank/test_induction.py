import math
import random

import nltk
import pytest

import pcfgc
from pcfgc import Parser, PcfgcError, Tree
from pcfgc.treebank import Induction, evaluate, induce, read_treebank, read_trees
from tests.treebank.samples import CLEANED, SHIPPED, random_trees

SETTINGS = [
    {},
    {"horizontal": 0},
    {"horizontal": 2, "vertical": 3},
    {"horizontal": math.inf, "vertical": 1},
    {"plain": True},
    {"plain": True, "horizontal": 0, "vertical": 2},
    {"plain": True, "horizontal": 1, "vertical": 3},
]


def chance_of(parser, tree):
    """The weights of the derivations that show as this tree."""
    parses = parser.parse(tree.leaves()).k_best(200)
    return [math.exp(parse.logprob) for parse in parses if parse.tree == tree]


@pytest.mark.parametrize("seed", range(8))
def test_the_plain_grammar_is_nltks(seed):
    trees = [Tree("TOP", (tree,)) for tree in random_trees(seed)]
    productions = [rule for tree in trees for rule in tree.to_nltk().productions()]
    expected = nltk.induce_pcfg(nltk.Nonterminal("TOP"), productions).productions()
    grammar = induce(trees, plain=True)
    spelled = [
        symbol.label if symbol.kind else nltk.Nonterminal(symbol.label)
        for symbol in grammar.symbols
    ]
    found = {
        (spelled[lhs], *(spelled[symbol] for symbol in rhs)): math.exp(grammar.weights[number])
        for number, lhs, rhs in grammar.rules
    }
    assert found == pytest.approx({(rule.lhs(), *rule.rhs()): rule.prob() for rule in expected})


@pytest.mark.parametrize(
    ("horizontal", "seen", "crossed"),
    [(0, 1 / 2**4, 1 / 2**4), (1, 1 / 4, 1 / 4), (2, 1 / 2, 0), (math.inf, 1 / 2, 0)],
)
def test_horizontal_order(horizontal, seen, crossed):
    trees = read_trees("(S (A a) (X x) (B b) (E e)) (S (C c) (X x) (D d) (E e))")
    parser = Parser(induce(trees, plain=True, horizontal=horizontal))
    assert math.exp(parser.parse("a x b e").inside) == pytest.approx(seen)
    assert math.exp(parser.parse("a x d e").inside) == pytest.approx(crossed)


def test_parents():
    trees = read_trees("(S (NP (N a)) (VP (NP (N a) (N a))))" * 3 + "(S (NP (N a) (N a)))")
    for vertical, expected in [(1, 3 / 4 * 3 / 7 * 4 / 7), (2, 3 / 4 * 3 / 4)]:
        parser = Parser(induce(trees, plain=True, vertical=vertical))
        assert chance_of(parser, trees[0]) == [pytest.approx(expected)]


@pytest.mark.parametrize("options", SETTINGS, ids=str)
def test_trees_come_back_with_their_own_labels_and_shape(options):
    parser = Parser(induce(read_trees(SHIPPED), **options))
    for tree in read_trees("\n".join(CLEANED)):
        assert parser.parse(tree.leaves()).best.tree == tree == parser.parse(tree.leaves()).mbr()


@pytest.mark.parametrize("options", SETTINGS, ids=str)
@pytest.mark.parametrize("seed", range(5))
def test_awkward_treebanks(seed, options):
    trees = random_trees(seed, 1 + 2 * seed)
    grammar = induce(trees, **options)
    assert grammar.analysis.mass[grammar.start] == pytest.approx(0, abs=1e-6)
    assert grammar.analysis.useful.all()
    parser, rng = Parser(grammar), random.Random(seed)
    labels = {node.label for tree in trees for node in tree.subtrees()}
    for tree in trees:
        assert set(tree.constituents()) <= set(parser.parse(tree.leaves()).posteriors)
    if not options.get("plain"):
        words = [*trees[0].leaves(), "New", "12", "(", "語"]
        for length in range(1, 5):
            result = parser.parse(rng.choices(words, k=length))
            assert {node.label for node in result.best.tree.subtrees()} <= labels


def test_smoothing_allows_a_new_rule_by_one_derivation():
    text = "(TOP (S (NP (D the) (A big) (N dog)) (V ran))) (TOP (S (NP (Q all) (P we)) (V ran)))"
    (new,) = read_trees("(TOP (S (NP (Q all) (A big) (N dog)) (V ran)))")
    likely, *by_pieces = chance_of(Parser(induce(read_trees(text))), new)
    assert likely > 1e-4
    assert sum(by_pieces) < 1e-6 * likely


def test_function_tags_stay_on_request():
    tree = Parser(induce(read_trees(SHIPPED), function_tags=True)).parse("cats saw a bird .").mbr()
    assert ("NP-SBJ", 0, 1) in tree.constituents()


def test_brackets_match_either_spelling():
    parser = Parser(induce(read_trees(SHIPPED)))
    raw = parser.parse("cats saw a big old bird ( twice ) .").best.tree
    assert str(raw) == CLEANED[1]


def test_unknown_words_by_suffix_and_case_in_any_script():
    stems = [first + second for first in "бвгдк" for second in "аоу"]
    tagged = [("V", "ть"), ("A", "ный")]
    text = "".join(f"(S ({tag} {stem}{end}))" for stem in stems for tag, end in tagged)
    text += "".join(f"(S (N {stem.title()}н))" for stem in stems) + "(S (P мы))" * 3
    parser = Parser(induce(read_trees(text)))
    for word, tag in [("читать", "V"), ("умный", "A"), ("Москва", "N"), ("Мы", "P")]:
        assert parser.parse([word]).best.tree.children[0].label == tag


def test_a_word_that_decides_attachment_gets_a_split():
    low = "(S (V v) (NP (N n) (PP (P {}) (N n))))"
    high = "(S (V v) (NP (N n)) (PP (P {}) (N n)))"
    trees = read_trees(low.format("of") + high.format("on"))
    assert "P_of" in Induction().text(trees * 300)
    assert "P_of" not in Induction(splits=False).text(trees * 300) + Induction().text(trees * 3)
    parser = Parser(induce(trees * 300))
    assert [parser.parse(tree.leaves()).best.tree for tree in trees] == trees
    assert parser.parse(["unheard"]).best


def test_deep_and_wide_trees():
    text = "(A " * 5000 + "(T x)" + ")" * 5000 + "(A" + " (T x)" * 5000 + ")"
    assert Parser(induce(read_trees(text))).parse("x x x").best.tree.leaves() == ["x"] * 3


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("( (-NONE- *))", {}, "no tree with a word"),
        ("(A a)", {"horizontal": -1}, "horizontal order"),
        ("(A a)", {"horizontal": 1.5}, "horizontal order"),
        ("(A a)", {"vertical": 0}, "vertical order"),
        ("(A a)", {"vertical": 21}, "limit of 20"),
    ],
)
def test_bad_calls(text, options, message):
    with pytest.raises(PcfgcError, match=message):
        induce(read_trees(text), **options)


@pytest.mark.parametrize("name", ["g.pcfg", "g.json"])
def test_the_command(tmp_path, run, name):
    (tmp_path / "a.mrg").write_text(SHIPPED)
    assert run("induce", tmp_path, "-o", tmp_path / name).exit_code == 0
    assert run("check", tmp_path / name, "--strict").exit_code == 0
    assert len(pcfgc.load(tmp_path / name)) == len(induce(tmp_path / "a.mrg"))
    assert run("induce", tmp_path / "a.mrg", "-o", tmp_path / "a.mrg").exit_code == 2
    assert (tmp_path / "a.mrg").read_text() == SHIPPED


def test_the_text_is_the_same_in_every_process(tmp_path, spawn):
    (tmp_path / "a.mrg").write_text(SHIPPED)
    assert spawn("induce", tmp_path).stdout == Induction().text(tmp_path)


def test_gum(data):
    parser = Parser(induce(data / "gum" / "train.mrg"), "cyk")
    gold = read_treebank(data / "gum" / "dev.mrg")[::10]
    scores = evaluate(gold, [parser.parse(tree.leaves()).mbr() for tree in gold])
    assert scores.unparsed == 0
    assert scores.f1 > 0.72


@pytest.mark.parametrize("options", [{}, {"splits": False}, {"vertical": 1}, {"horizontal": 2}])
@pytest.mark.parametrize("times", [1, 30])
def test_an_induced_grammar_has_no_cycle(tmp_path, options, times):
    trees = (
        "(S (NP (NP (NP (NP (N a))))) (VP (S (VP (S (VP (V b)))))))\n(S (NP (N a)) (VP (V b)))\n"
    )
    (tmp_path / "t.mrg").write_text(trees * times)
    grammar = pcfgc.induce(tmp_path / "t.mrg", **options)
    assert pcfgc.check(grammar) == []
    assert 0 < pcfgc.Parser(grammar).parse("a b").count < math.inf
