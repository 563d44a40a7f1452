import json
import random
from collections import Counter

import pytest

from pcfgc import PcfgcError
from pcfgc.treebank import Scores, evaluate, read_trees
from tests.treebank.samples import CLEANED, SHIPPED


def score(gold, parsed, **options):
    return evaluate(read_trees(gold), read_trees(parsed), **options)


def test_counts_and_shares():
    scores = score(
        "(TOP (S (NP (N I)) (VP (V saw) (NP (NP (N it)) (PP (P in) (NP (N May)))))))",
        "(TOP (S (NP (N I)) (VP (N saw) (NP (N it)) (PP (P in) (NP (N May))))))",
    )
    assert scores == Scores(1, 0, 0, 7, 6, 6, 5, 4)
    assert (scores.precision, scores.recall, scores.f1) == (1, 6 / 7, 12 / 13)
    assert (scores.exact_match, scores.tagging_accuracy) == (0, 0.8)


@pytest.mark.parametrize(
    ("gold", "parsed"),
    [
        (SHIPPED, "\n".join(CLEANED)),
        ("(S (NP (N a) (, ,)) (V b) (. .))", "(S (NP (N a)) (N ,) (V b) (X (. .)))"),
        ("(S (V go) (PRT (R up)))", "(S (V go) (ADVP (R up)))"),
        ("( (S (N a) (V b)))", "(S (N a) (V b))"),
        ("(S (L -LSB-) (V b))", "(S (L [) (V b))"),
        ("(S (NP (N a)) (V b) (. .))", "(S (NP (N a)) (V b))"),
        ("(S (`` ``) (N a) ('' ''))", "(S (`` \") (N a) ('' \"))"),
        ("( (TOP (S (N a) (TOP (V b)))))", "(TOP (S (N a) (V b)))"),
        (r"(NP (CD 1\/2) (N cup))", "(NP (CD 1/2) (N cup))"),
    ],
)
def test_what_does_not_count(gold, parsed):
    scores = score(gold, parsed)
    assert scores.f1 == scores.exact_match == scores.tagging_accuracy == 1


def test_a_repeated_bracket_counts_each_time():
    once, twice = "(NP (D a) (N b))", "(NP (NP (D a) (N b)))"
    assert (score(once, twice).precision, score(twice, once).recall) == (0.5, 0.5)


def test_options():
    gold, parsed = "(S (A (N a) (PU !))) (S (A a) (A a) (A a))", "(S (A (N a)) (PU !))"
    parsed += "(X (A a) (A a) (A a))"
    assert score(gold, parsed, max_length=2).f1 == 0.5
    assert score(gold, parsed, max_length=2, punctuation=["PU"]).f1 == 1


A, B, C = (f"(S (N {word}) (V x))" for word in "abc")


@pytest.mark.parametrize(
    ("parsed", "unparsed"),
    [
        (f"{A}\n\n{C}\n", 1),
        (f"\n{B}\n\n", 2),
        (f"{A}\r\n{B}\r\n\r\n\r\n", 1),
        (f"{A}\n(())\n{C}", 1),
        ("\n\n\n", 3),
        (f"\n{A}\n\n{B}\n\n{C}\n\n".replace(" (", "\n\n  ("), 0),
    ],
)
def test_a_sentence_without_a_parse_counts_against_recall(tmp_path, run, parsed, unparsed):
    (tmp_path / "gold").write_text(f"{A}\n\n{B}\n\n{C}\n")
    (tmp_path / "parsed").write_text(parsed, newline="")
    done = run("eval", tmp_path / "gold", tmp_path / "parsed", "--format", "jsonl")
    scores = json.loads(done.stdout)
    assert (scores["sentences"], scores["unparsed"]) == (3, unparsed)
    assert scores["recall"] == scores["exact_match"] == (3 - unparsed) / 3
    assert scores["precision"] == (unparsed < 3)


@pytest.mark.parametrize(
    ("parsed", "message"),
    [
        (f"{A}\n{C}\n", r"sentence 2 differ \(.*gold:3 and .*parsed:2\): word 1 is 'b' .* 'c'"),
        ("(S (N a))\n" * 3, "no sentence is left .* word 2 is 'x' in the gold tree and missing"),
        (f"{A}\n{B}\n", "3 gold trees but 2 parsed"),
        (f"{A}\n{B}\n{C}\n{C}", "3 gold trees but 4 parsed"),
    ],
)
def test_files_that_do_not_match(tmp_path, parsed, message):
    (tmp_path / "gold").write_text(f"{A}\n\n{B}\n\n{C}\n")
    (tmp_path / "parsed").write_text(parsed)
    with pytest.raises(PcfgcError, match=message):
        evaluate(tmp_path / "gold", tmp_path / "parsed")


def test_a_sentence_with_other_words_is_named_and_skipped(caplog):
    scores = score(A + B + C, A + C + C)
    assert (scores.sentences, scores.errors, scores.f1) == (2, 1, 1)
    assert "error sentences        1" in str(scores)
    assert ["sentence 2 differ" in message for message in caplog.messages] == [True]


def random_tree(draw, size):
    nodes = [f"(T w{number})" for number in range(size)]
    while len(nodes) > 1:
        at = draw.randrange(len(nodes) - 1)
        end = at + draw.randint(1, 3)
        nodes[at:end] = [f"({draw.choice('XYZ')} {' '.join(nodes[at:end])})"]
    return read_trees(nodes[0])[0]


def test_crossing_brackets_and_labels_are_those_of_the_definition():
    draw = random.Random(0)
    for size in [*range(2, 12)] * 10:
        trees = [random_tree(draw, size) for _ in "gp"]
        gold, parsed = ([c for c in tree.constituents() if c.label != "T"] for tree in trees)
        crossing = sum(
            any(low < start < high < end or start < low < end < high for _, low, high in gold)
            for _, start, end in parsed
        )
        scores = evaluate(trees[:1], trees[1:])
        assert (scores.crossing_brackets, scores.crossed_sentences) == (crossing, crossing > 0)
        right = Counter(bracket.label for bracket in (Counter(gold) & Counter(parsed)).elements())
        assert Counter({k: own.right_brackets for k, own in scores.labels.items()}) == right
        assert (scores + scores).labels.keys() == {bracket.label for bracket in gold + parsed}
