import unicodedata

import nltk
import pytest

from pcfgc import PcfgcError
from pcfgc.treebank import read_treebank, read_trees
from tests.treebank.samples import SHIPPED, random_trees


def test_trees_are_read_as_nltk_reads_them():
    texts = SHIPPED.split("\n\n")[1:]
    assert [tree.to_nltk() for tree in read_trees(SHIPPED)] == list(
        map(nltk.Tree.fromstring, texts)
    )


@pytest.mark.parametrize("separator", ["", " ", "\n", "\n\n# (a comment\n", "\n</S>\n<S ID=2>\n"])
def test_printed_trees_come_back(separator):
    trees = random_trees(1, 30)
    assert read_trees(separator.join(map(str, trees))) == trees


def test_a_no_break_space_stays_in_its_word():
    assert read_trees("(CD 10\u00a0000)")[0].leaves() == ["10\u00a0000"]


def test_a_deep_tree():
    (tree,) = read_trees("(A " * 50_000 + "x" + ")" * 50_000)
    assert len(tree.constituents()) == 50_000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(S (A a))\n(S (A a)\n(S (A a))\n", ":2: unbalanced brackets: .* never closed"),
        ("( (A a))\n\n( (A a)\n( (A a)))\n", ":3: unbalanced brackets: .* never closed"),
        ("(S\n (A a))\n(S (A a)\n ))\n", r":4: unbalanced brackets: this \) closes nothing"),
        ("(S (A a))\n(S (A a)) b)\n", r":2: unbalanced brackets: 'b\)' stands outside"),
        ("\n1\tThe\tDET\n", ":2: not a bracketed treebank: '1'"),
    ],
)
def test_errors_name_the_file_and_line(tmp_path, text, message):
    (tmp_path / "bad.mrg").write_text(text)
    with pytest.raises(PcfgcError, match=r"bad\.mrg" + message):
        read_treebank(tmp_path / "bad.mrg")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them(tmp_path, encoding):
    text = "(S (N café)\n (V était) (A fermé))\n\n(S (N hôtel) (A préféré))"
    saved = text if encoding == "cp1252" else unicodedata.normalize("NFD", text)
    (tmp_path / "a").write_bytes(saved.replace("\n", "\r\n").encode(encoding))
    assert read_treebank(tmp_path / "a") == read_treebank(tmp_path) == read_trees(text)


def test_a_folder_gives_its_files_of_trees_in_order(tmp_path):
    files = {
        "01/b.mrg": "(B b)",
        "00/a.txt": "# trees\n(A a)",
        "README": "These trees (two of them) ...",
        ".cache/c.mrg": "(C c)",
        "logo.png": "\0\1\2",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert read_treebank([tmp_path, tmp_path / "01/b.mrg"]) == read_trees("(A a) (B b) (B b)")


@pytest.mark.parametrize(
    ("text", "tagged"),
    [
        ("(S (N (owls)) (V (fly)) (N (late night)))", "N/owls V/fly N/late N/night"),
        ("(S (P () (N a) (P )))", "P/( N/a P/)"),
        ("(S (N 1) (P )))", "N/1 P/)"),
        ("(S (N a) (V b))\n<s> (S (N c)) </s><s id=2>(S (V d))</s>", "N/a V/b N/c V/d"),
        (r"(S (W hi) (E :\)))", "W/hi E/:)"),
        (r"(S (L \() (R \)))", "L/( R/)"),
        (r"(S (SYM \) (N a))", "SYM/\\ N/a"),
        ("(VROOT ($( -) ($( () (NN Eulen) ($( )) ($. .))", "$(/- $(/( NN/Eulen $(/) $./."),
        ("1\t(S (N a))\n2. (S (N b))\ns3:\n(S\n(N c))", "N/a N/b N/c"),
        ("/* (a note) */\n/~*\nowls\n*~/\n(S (N a) (A ) (B (C)))", "N/a"),
    ],
)
def test_no_word_is_lost(text, tagged):
    nodes = [node for tree in read_trees(text) for node in tree.subtrees()]
    words = [(n.label, word) for n in nodes for word in n.children if isinstance(word, str)]
    assert " ".join(map("/".join, words)) == tagged


@pytest.mark.parametrize(
    ("text", "called"),
    [
        ("(S (VP (A 0=pick) (C 2=up)) (B 1=it))", "discontinuous"),
        ("(S (VP (A 0) (C 2)) (B 1))\tpick it up", "discontinuous"),
        ("%% word tag\n#BOS 1\nEulen NN -- SB 500", "NEGRA export"),
        ('["S", ["N", "owls"]]', "JSON"),
        ("[.S [.N owls ] ]", "square brackets"),
        ("# text\n1\tOwls\towl\tNOUN\t_\t_\t0\troot\t_\t_", "CoNLL"),
        ("ID=1\n(<T S 0 1> (<L N NN NN owls N>) )", "CCGbank"),
        ('<corpus>\n<s><graph root="1">', "XML"),
    ],
)
def test_other_kinds_of_tree_are_refused_by_name(text, called):
    with pytest.raises(PcfgcError, match=called):
        read_trees(text)
