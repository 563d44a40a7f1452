import pytest

import pcfgc
from pcfgc.reading.treebank import TreebankTokenizer
from pcfgc.treebank import induce

PENN = "He did n't go , he ? . 's `` '' $ % Mr. U.S. well-known -- ( )"


def split(words, text):
    grammar = pcfgc.Grammar.from_dict({"S": [[{"word": word}] for word in words.split()]})
    return " ".join(TreebankTokenizer().prepare(grammar).tokenize(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He didn't go, did he?", "He did n't go , did he ?"),
        ('"Mr. Smith’s dog won’t go."', "`` Mr. Smith 's dog wo n't go . ''"),
        ("It cost $3,000.50 (5%) in the U.S.", "It cost $ 3,000.50 ( 5 % ) in the U.S."),
        ("Dr. J. Doe—a long-lost friend—left.", "Dr. J. Doe -- a long-lost friend -- left ."),
        ("See http://a.org/x,y.", "See http://a.org/x,y ."),
        ("we're here; he left.", "we're here; he left ."),
    ],
)
def test_it_splits_off_what_the_treebank_does(text, expected):
    assert split(PENN, text) == expected


@pytest.mark.parametrize(
    "text", ["Yahoo! , O'Neil and Calif. , the 1990's .", "Fig. 3.1.", "a long-lost e.g."]
)
def test_text_that_is_split_stays(text):
    assert split(PENN, text) == text


def test_hyphens_are_split_if_the_treebank_splits_them():
    words = "- . non-a non-b " + " ".join(map(str, range(100)))
    assert split(words, "A non-stop, well-known trip.").endswith("well - known trip .")
    assert split(words, "A non-stop trip.") == "A non-stop trip ."


def test_respelled_marks_keep_their_places(tmp_path):
    (path := tmp_path / "t.mrg").write_text("(S (`` ``) (NP (N dogs)) (VP (V bark)) (. .) ('' ''))")
    parser = pcfgc.Parser(induce(path))
    tree = parser.parse('"dogs  bark."').best.tree
    assert [node.text for node in tree] == ['"', "dogs", "bark", ".", '"']
    assert parser.parse(["bark."]).tokens == ["bark."]


def test_real_text_that_is_split_stays_token_for_token(data):
    words = {word for tree in pcfgc.read_treebank(data / "gum/train.mrg") for word in tree.leaves()}
    grammar = pcfgc.Grammar.from_dict({"S": [[{"word": word}] for word in words]})
    tokenize = TreebankTokenizer().prepare(grammar).tokenize
    lines = (data / "gum/dev.txt").read_text(encoding="utf-8").splitlines()
    assert [line for line in lines if tokenize(line) != line.split()] == []
