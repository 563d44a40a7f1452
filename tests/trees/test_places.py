import json
import pickle
import sys
import unicodedata

import pytest

import pcfgc
from pcfgc import Tree
from pcfgc.render import record
from pcfgc.repair import partial_parse

TRIPS = """
S -> "fly" Gap To+ @trip | "stay"
To -> "to" (City @goal)
City -> "New York" | "Orléans" | "New" "York"
Gap ->
"""
TEXT = unicodedata.normalize("NFD", " fly to  Orléans to New   York")


def places(tree):
    return [(n.label, n.name, n.start, n.end, n.span, n.text) for n in tree.subtrees()]


def test_nodes_know_their_names_and_places():
    parser = pcfgc.Parser(pcfgc.loads(TRIPS))
    result = parser.parse(TEXT)
    batched = list(parser.parse_many(["stay", "fly", TEXT]))[2].best
    expected = [
        ("S", "trip", 0, 6, (1, 31), TEXT[1:]),
        ("Gap", None, 1, 1, (4, 4), ""),
        ("To", None, 1, 3, (5, 17), TEXT[5:17]),
        ("goal", "goal", 2, 3, (9, 17), "Orle\u0301ans"),
        ("City", None, 2, 3, (9, 17), "Orle\u0301ans"),
        ("To", None, 3, 6, (18, 31), "to New   York"),
        ("goal", "goal", 4, 6, (21, 31), "New   York"),
        ("City", None, 4, 6, (21, 31), "New   York"),
    ]
    parses = result.k_best(5)
    assert len(parses) == 2
    for parse in [batched, *parses, pickle.loads(pickle.dumps(batched))]:
        assert places(parse.tree) == expected
    assert sorted(places(result.mbr()), key=str) == sorted(expected[:1] + expected[2:], key=str)


def test_empty_nodes_are_not_confused_among_the_k_best():
    result = pcfgc.Parser(pcfgc.loads('S -> E "a" E | E A E\nA -> "a"\nE ->')).parse("a")
    assert [[e.span for e in p.tree.find_all("E")] for p in result.k_best(2)] == [
        [(0, 0), (1, 1)]
    ] * 2


def test_partial_repaired_and_listed_sentences_have_places():
    parser = pcfgc.Parser(pcfgc.loads(TRIPS))
    assert partial_parse(parser.parse("zz  to Orléans")).tree.find("City").span == (7, 14)
    assert pcfgc.Corrector(parser).correct("fly  too Orléans").tree.find("City").span == (8, 15)
    assert parser.parse(["fly", "to", "Orléans"]).best.tree.find("goal").span == (7, 14)


def test_finding_indexing_and_matching():
    tree = pcfgc.Parser(pcfgc.load("arithmetic")).parse("1 + 2*3").best.tree
    assert [node.text for node in tree.find_all("Number")] == ["1", "2", "3"]
    assert (tree.find("Sum") is tree, tree.find("Verb")) == (True, None)
    assert (len(tree), tree[1], tree[-1].text) == (3, "+", "2*3")
    match tree:
        case Tree("Sum", [left, "+", Tree("Product", [_, "*", right])]):
            assert (left.text, right.text) == ("1", "3")
        case _:
            pytest.fail("no match")
    made = Tree("A", (Tree("B"), "b", "c"))
    assert (made.span, made.text, bool(made[0])) == (None, "b c", True)


def test_a_transformer_prefers_the_name_and_keeps_other_nodes():
    class Goals(pcfgc.Transformer):
        def City(self, words):
            return len(words[0])

        def goal(self, children):
            return children[0] + 1

    tree = Goals().transform(pcfgc.Parser(pcfgc.loads(TRIPS)).parse("fly to Orléans").best.tree)
    assert (str(tree), tree.name, tree[2].text) == ("(S fly (Gap) (To to 8))", "trip", "to Orléans")


def test_any_depth_is_safe(run):
    class Depth(pcfgc.Transformer):
        def Array(self, children):
            return 1 + sum(children[1:-1])

    depth = 2 * sys.getrecursionlimit()
    text = "[" * depth + "]" * depth
    tree = pcfgc.Parser(pcfgc.load("json")).parse(text).best.tree
    assert Depth().transform(tree) == depth
    assert tree.find_all("Array")[-1].span == (depth - 1, depth + 1)
    written = run("parse", "json", text, "--format", "jsonl", "--nested").stdout
    assert written.count('"label": "Array"') == depth


def test_nested_json(run):
    word = {"text": "7", "start": 0, "end": 1, "span": [1, 2]}
    tree = {
        "label": "Number",
        "name": None,
        "start": 0,
        "end": 1,
        "span": [1, 2],
        "children": [word],
    }
    written = json.loads(run("parse", "json", " 7", "--format", "jsonl", "--nested").stdout)
    assert written["parses"][0]["tree"] == tree
    assert record(pcfgc.Parser(pcfgc.load("json")).parse(" 7"), nested=True) == written
    assert "--format jsonl" in run("parse", "json", "7", "--nested").stderr
