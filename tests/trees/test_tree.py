import pickle

import nltk
import pytest

from pcfgc import Tree

TEXT = "(S (NP I) (VP (V saw) (NP) it))"
TREE = Tree("S", (Tree("NP", ("I",)), Tree("VP", (Tree("V", ("saw",)), Tree("NP"), "it"))))


@pytest.mark.parametrize(
    ("tree", "text"),
    [
        (TREE, TEXT),
        (Tree("S"), "(S)"),
        (Tree("S", ("(", Tree("A", ("x",)), ")")), "(S -LRB- (A x) -RRB-)"),
        (Tree("S", (Tree("f(x)", (":)",)),)), "(S (f-LRB-x-RRB- :-RRB-))"),
        (Tree("S", ("a\nb", "in front")), "(S a b in front)"),
    ],
)
def test_brackets(tree, text):
    assert str(tree) == text


def test_to_and_from_nltk():
    assert TREE.to_nltk() == nltk.Tree.fromstring(TEXT)
    assert Tree.from_nltk(nltk.Tree.fromstring(TEXT)) == TREE
    assert Tree.from_nltk(nltk.ImmutableTree(nltk.Nonterminal("S"), [1])) == Tree("S", ("1",))


def test_nothing_recurses():
    tree = Tree("S", ("a",))
    for _ in range(9_999):
        tree = Tree("S", ("a", tree))
    assert str(tree) == "(S a " * 9_999 + "(S a" + ")" * 10_000
    assert Tree.from_nltk(tree.to_nltk()) == pickle.loads(pickle.dumps(tree)) == tree
    assert tree._repr_svg_() is None
