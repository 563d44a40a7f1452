import re
import shutil

import pytest

import pcfgc
from pcfgc import format_text
from pcfgc.loading import bundled_grammars
from pcfgc.plugin import read_grammar
from tests.dsl.texts import random_text

LAID_OUT = """\
# Heading
%start S

S       -> NP{n} VP [0.9] @plain  # first
         | VP       [1/10]        # second,
                                  # at length
         # about the third
         | ε
Nominal -> Adj*:0.25 (N | "a  b")? X~2..3
句子    → A \\
          B

List -> "[" ( Item
            | Other (A | B)
            )+ "]"
"""
CARELESS = """

   # Heading \t
%  start   S



S->NP { n }\tVP[ 0.9 ]   @plain# first
|VP [1/10] # second,
              # at length
# about the third
   |   ε
 Nominal   ->Adj * :0.25( N|"a  b" ) ? X ~ 2 .. 3
句子→A\\
B

List -> "[" (Item
| Other ( A|B )
) + "]"

"""


def meaning(grammar):
    written = grammar.written
    examples = [(each.text, each.start, each.tree) for each in written.examples]
    facts = (grammar.symbols, grammar.start, grammar.rules, grammar.weights.tolist())
    return (*facts, grammar.reading, written.marks, written.levels, examples)


def test_the_layout():
    assert format_text(CARELESS) == LAID_OUT


def test_one_long_line_does_not_move_its_neighbours():
    text = f'A -> "a" [1]  # a\n{"B" * 70} -> "b" [1]  # b\n'
    assert format_text(text) == text


@pytest.mark.parametrize("first", range(0, 150, 50))
def test_no_grammar_changes_and_twice_is_once(first):
    for seed in range(first, first + 50):
        text = random_text(seed)
        once = format_text(text)
        assert format_text(once) == once, text
        assert re.sub(r"\s", "", once) == re.sub(r"\s", "", text)
        assert meaning(read_grammar(once, "g")) == meaning(read_grammar(text, "g")), text


def test_the_largest_bundled_grammar_keeps_its_meaning(tmp_path):
    shutil.copytree(bundled_grammars()["english"].parent, tmp_path, dirs_exist_ok=True)
    assert any([pcfgc.format_file(path) for path in tmp_path.glob("*.pcfg")])  # noqa: C419
    assert meaning(pcfgc.load(tmp_path / "english.pcfg")) == meaning(pcfgc.load("english"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ""),
        (" \n\n", ""),
        ("A->B", "A -> B\n"),
        ("A->", "A ->\n"),
        ("\ufeffA->B\r\n\r\n\r\n\ufeffC->D\r\n\x1a", "\ufeffA -> B\r\n\r\nC -> D\r\n"),
        ("A->B\rC->D", "A -> B\rC -> D\r"),
        ("A->B \\\n\nC->D", "A -> B \\\n\nC -> D\n"),
        ("A->B # \\\nC->D?", "A -> B  # \\\nC -> D?\n"),
    ],
)
def test_edges(text, expected):
    assert format_text(text) == expected


def test_a_weight_that_is_no_number_is_an_error_too():
    with pytest.raises(pcfgc.GrammarError, match=":1:8: "):
        format_text("S -> NP[NUM=pl] VP")


def test_every_syntax_error_is_reported():
    with pytest.raises(pcfgc.GrammarError) as caught:
        format_text('A -> "a\nB -> C\nD E', "g.pcfg")
    assert [str(each.span) for each in caught.value.diagnostics] == ["g.pcfg:1:6", "g.pcfg:3:3"]
