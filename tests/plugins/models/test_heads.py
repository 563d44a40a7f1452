import pickle

import pytest
from pcfgc_models.heads import HeadRules, dependencies, with_heads

import pcfgc
from pcfgc import PcfgcError, Tree
from tests.plugins.models.samples import MIXED, trees

(SENTENCE,) = trees(
    "(ROOT (S (NP-SBJ (DT The) (NN dog) (NN owner)) (VP (MD will) (VP (VB sit)"
    " (PP (IN on) (NP (NP (NNS mats)) (PP (IN of) (NP (NN wool))))))) (. .)))"
)


def governors(tree, rules=None):
    return [each.governor for each in dependencies(tree, rules)]


def test_penn_rules_give_each_node_its_head_word():
    headed = with_heads(SENTENCE)
    assert headed == SENTENCE
    phrases = [node for node in headed.subtrees() if isinstance(node.children[0], Tree)]
    heads = ["will", "will", "owner", "will", "sit", "on", "mats", "mats", "of", "wool"]
    assert [node.head for node in phrases] == heads
    assert (phrases[1].head_leaf, phrases[1].head_child) == (3, 1)
    assert governors(SENTENCE) == [2, 2, 3, None, 3, 4, 5, 6, 7, 3]


def test_without_rules_a_head_shares_an_initial_or_is_a_verb_and_is_no_mark():
    (tree,) = trees("(IP (PU «) (NP (Adj a) (Noun b)) (VP (Adv c) (Verb d)) (X (, ,) (Y e)))")
    assert governors(tree, HeadRules.load("generic")) == [4, 2, 4, 4, None, 6, 4]


def test_lines_are_tried_in_order_and_alternatives_rank_alike():
    rules = HeadRules("# mine\n\nA|B right x|y\nA left z *\n* right")
    assert rules.head("A", ["x", "z", "y", "q"]) == rules.head("B", ["x", "z", "y", "q"]) == 2
    assert rules.head("A", ["q", "z", "z"]) == 1
    assert rules.head("A", [",", "q", "r"]) == 1
    assert rules.head("C", ["q", "r", "."]) == 1


def test_rules_are_learned_where_penn_does_not_fit():
    other = trees("(Z (K (d a) (m b)) (w c))\n(Z (w c) (K (m b)))\n(Z (w c) (. .))\n" * 2)
    assert governors(other[0], HeadRules.for_treebank(other)) == [1, 2, None]
    assert HeadRules.for_treebank(trees(MIXED)).text == HeadRules.load("penn").text


def test_empty_nodes_bare_words_and_deep_trees():
    tree = Tree("E", (Tree("Empty"), Tree("N", ("1",)), "+", Tree("N", ("2",))))
    assert governors(tree, HeadRules("E left +")) == [1, None, 1]
    assert with_heads(tree).children[0].head is None
    for _ in range(5000):
        tree = Tree("E", (tree, "!"))
    assert with_heads(tree).head == "1"


def test_conllu_for_a_hand_written_grammar(run, tmp_path):
    def column(*options):
        done = run("parse", "telescope", "I saw the man", "--format", "conllu", *options)
        rows = [line.split("\t") for line in done.stdout.splitlines() if line[:1].isdigit()]
        assert done.stdout.endswith("\n\n") and {len(row) for row in rows} == {10}
        return [row[6] for row in rows]

    assert column() == ["2", "0", "4", "2"]
    (tmp_path / "my.heads").write_bytes(b"\xef\xbb\xbfNP left Det\r\nS left VP\r\n")
    assert column("--heads", tmp_path / "my.heads") == ["2", "0", "2", "3"]


def test_conllu_keeps_the_words_of_a_sentence_without_a_parse(run):
    done = run("parse", "telescope", "saw saw", "--format", "conllu")
    assert done.exit_code == 1
    assert done.stdout.splitlines()[2:] == [f"{n}\tsaw" + "\t_" * 8 for n in (1, 2)] + [""]


def test_a_bad_file_is_refused_at_its_line(run, tmp_path):
    (tmp_path / "bad.heads").write_text("S left VP\nVP VBD\n")
    with pytest.raises(PcfgcError, match=r"bad\.heads:2: expected a parent, then left or right"):
        HeadRules.load(tmp_path / "bad.heads")
    done = run("parse", "telescope", "I saw I", "--heads", "penn")
    assert done.exit_code == 2 and "--heads needs --format conllu" in done.stderr


def test_the_format_takes_its_rules_to_another_process(tmp_path):
    (tmp_path / "my.heads").write_text("S left NP\n")
    format = pcfgc.Plugins().output_formats.create("conllu", heads=str(tmp_path / "my.heads"))
    sent = pickle.dumps(format)
    (tmp_path / "my.heads").unlink()
    assert pickle.loads(sent)._rules.text == "S left NP\n"
