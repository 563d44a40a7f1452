import logging

import pytest

from pcfgc.treebank import read_trees
from pcfgc.treebank.nodes import flatten

PSD = """( (CODE <P_1>))
( (IP-MAT (NP-SBJ *pro*) (CP (WNP-1 0) (NP *T*-1)) (VB sings) (NUM 0) (CODE {x})) (ID demo,1))"""


@pytest.mark.parametrize(
    ("text", "labels", "summary"),
    [
        (
            PSD,
            "VB NUM IP ROOT",
            "2 trees with 2 words; left out 2 CODE nodes, "
            "1 tree without words, 3 traces, 1 ID node",
        ),
        (
            "( (SENT (NP##x## (NC##lem=hibou|n=s## hibou)) (V##lem=voler## vole)))",
            "NC NP V SENT ROOT",
            "1 tree with 2 words; left out 2 lists of features",
        ),
        ("(S (ID x) (CODE *y*) (A))", "ID CODE S", "1 tree with 2 words; left out 1 empty bracket"),
        ("(S (N a))", "N S", "1 tree with 1 word; left out nothing"),
    ],
)
def test_what_is_left_out_is_said(text, labels, summary, caplog):
    caplog.set_level(logging.INFO, "pcfgc")
    assert flatten(read_trees(text), logs=True).labels == labels.split()
    assert caplog.messages == [f"read {summary}"]


def test_induce_says_it_once(tmp_path, run, caplog):
    caplog.set_level(logging.INFO, "pcfgc")
    (tmp_path / "a.mrg").write_text("(S (-NONE- *) (N a))")
    run("induce", tmp_path / "a.mrg", "-o", tmp_path / "g.json")
    assert caplog.messages == ["read 1 tree with 1 word; left out 1 trace"]
