from pathlib import Path

import pytest

import pcfgc
from tests.benchmarks.english_accuracy import blimp_share

LINES = (Path(__file__).parent / "sentences.txt").read_text(encoding="utf-8").splitlines()
SENTENCES = [line for line in LINES if line and not line.startswith("#")]


@pytest.mark.parametrize("line", SENTENCES)
def test_judgements(english, line):
    assert (english.parse(line.removeprefix("* ")).best is None) == line.startswith("* ")


@pytest.mark.parametrize("name", ["english", "english-teaching"])
def test_no_warnings(run, name):
    assert run("check", name, "--strict").exit_code == 0


@pytest.mark.parametrize(
    ("sentence", "tree"),
    [
        ("Book that flight.", "(Command (VP (V Book) (NP (Det that) (N flight))))"),
        (
            "The children ate in front of the house.",
            "(S (NP (Det The) (N children))"
            " (VP (V ate) (PP (P in front of) (NP (Det the) (N house)))))",
        ),
        (
            "Kim’s dog didn’t bark.",
            "(S (NP (Det (NP (Name Kim)) ’s) (N dog)) (VP (Aux did) (Not n’t) (VP (V bark))))",
        ),
        (
            "The book I read was stolen.",
            "(S (NP (Det The) (N book) (S (NP (Pronoun I)) (VP (V read))))"
            " (VP (Aux was) (VP (V stolen))))",
        ),
    ],
)
def test_best_trees(english, sentence, tree):
    assert str(english.parse(sentence).best.tree) == f"(Sentence {tree} .)"


def test_the_two_best_trees_are_the_two_attachments(english):
    parses = english.parse("I saw the man with the telescope.").k_best(2)
    assert {("NP", 2, 7) in parse.tree.constituents() for parse in parses} == {True, False}
    assert all(("PP", 4, 7) in parse.tree.constituents() for parse in parses)


def test_backends_agree(english):
    cyk, earley = (pcfgc.Parser(english.grammar, backend) for backend in ("cyk", "earley"))
    sentence = "Which books didn't the children read in front of the house?"
    assert cyk.parse(sentence).inside == pytest.approx(earley.parse(sentence).inside)


def test_blimp(english, data):
    pairs = (data / "blimp" / "pairs.tsv").read_text(encoding="utf-8").splitlines()
    assert blimp_share(english, pairs) >= 0.95


def test_the_teaching_grammar():
    parser = pcfgc.Parser(pcfgc.load("english-teaching"))
    assert str(parser.parse("He eats an apple").best.tree) == (
        "(Sentence (S (SUB (PP He)) (VTB eats) (OBJ (NP (Det an) (Nominal (Noun apple))))))"
    )
    assert parser.parse("The old dog arrived.").best
    assert parser.parse("He arrived the dog.").best is None
