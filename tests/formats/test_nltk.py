import math

import nltk
import pytest
from pytest import approx

import pcfgc
from pcfgc.loading import dumps
from pcfgc.plugin import Kind
from tests.formats.samples import errors_of, rules_of, weight_of


def productions(grammar):
    items = [
        nltk.Nonterminal(s.name) if s.kind is Kind.NONTERMINAL else s.name for s in grammar.symbols
    ]
    return {
        (items[rule.lhs], tuple(items[child] for child in rule.rhs)): math.exp(weight)
        for rule, weight in zip(grammar.rules, grammar.weights, strict=True)
    }


def nltk_productions(grammar):
    return {(rule.lhs(), rule.rhs()): rule.prob() for rule in grammar.productions()}


@pytest.mark.parametrize(
    "text",
    [
        r"""S -> "\" "\\" [1.0]""",
        "S -> A'b' [1.0]\nA -> 'a' [1]",
        "S -> ε [0.5] | [0.5]\nε -> 'e' [1]",
        'S -> re"a" [1]\nre -> "r" [1]',
        "S -> 'a' [1.0] | 'b'",
        "  # note\n% start T\nS -> 'a' [.5] \\\n  | [0.5] '#' A/B<x>\nT -> S[1]",
    ],
)
def test_from_nltk_reads_what_nltk_reads(text):
    ours, theirs = pcfgc.loads(text, "nltk"), nltk.PCFG.fromstring(text)
    assert productions(ours) == approx(nltk_productions(theirs))
    assert ours.symbols[ours.start].name == theirs.start().symbol()


def test_a_word_without_letters_is_in_no_sentence():
    text = "S -> 'a' '' | 'b'"
    assert not list(nltk.ChartParser(nltk.CFG.fromstring(text)).parse(["a"]))
    for grammar in (pcfgc.loads(text, "nltk"), pcfgc.Grammar.from_nltk(nltk.CFG.fromstring(text))):
        assert [weight_of(grammar, word) for word in "ab"] == approx([0, 0.5])


def test_from_nltk_refuses_what_nltk_refuses():
    lines = ["S->A", "S -> 'a", "S -> a*", "%weights raw", "S -> 'a' # note"]
    for line in lines:
        with pytest.raises(ValueError, match="Unable to parse"):
            nltk.CFG.fromstring(line)
    assert [line for _, line in errors_of("\n".join(lines), "nltk")] == [1, 2, 3, 4, 5]


def test_the_public_grammars_read_as_nltk_reads_them(data):
    for path in [*(data / "small").iterdir(), data / "atis" / "atis.cfg"]:
        reader = nltk.PCFG if path.suffix == ".pcfg" else nltk.CFG
        theirs = reader.fromstring(pcfgc.support.files.read_text(path))
        expected = productions(pcfgc.Grammar.from_nltk(theirs))
        assert set(expected) == {(rule.lhs(), rule.rhs()) for rule in theirs.productions()}
        assert productions(pcfgc.load(path)) == approx(expected)
        assert productions(pcfgc.load(path, "nltk")) == approx(expected)


ODD = """
S -> `-LRB-` PRP$ [0.5] | `,` Opt `ε` [0.5] | "rare" [1e-40]
`-LRB-` -> "(" | '"' | "\\\\"
PRP$ -> "it's"
`,` -> ","
COMMA -> "unused"
`ε` -> "e"
Opt -> "o" [0.25] | ε [0.75]
"""


@pytest.mark.parametrize("passes", ["", None])
@pytest.mark.parametrize(
    ("sentence", "weight"), [("\\ it's", 1 / 6), (", o e", 1 / 8), ("rare", 1e-40)]
)
def test_nltk_loads_and_parses_what_is_written(passes, sentence, weight):
    grammar = pcfgc.compile(pcfgc.loads(ODD), passes)
    text = dumps(grammar, "nltk")
    for theirs in (nltk.PCFG.fromstring(text), grammar.to_nltk()):
        (tree,) = nltk.ViterbiParser(theirs).parse(sentence.split())
        assert tree.prob() == approx(weight, rel=1e-9, abs=0)
    assert weight_of(pcfgc.loads(text), sentence) == approx(weight, rel=1e-9, abs=0)


def test_renamed_symbols_are_listed():
    text = dumps(pcfgc.loads(ODD), "nltk")
    assert "# PRP_DOLLAR_SIGN stands for 'PRP$'\n" in text
    assert len(nltk.PCFG.fromstring(text).productions()) == len(pcfgc.loads(ODD))


def test_without_weights_it_is_a_cfg():
    text = dumps(pcfgc.loads('S -> "a" S [2] | "b" [3] | "c" [0]'), "nltk(weights=false)")
    assert list(map(str, nltk.CFG.fromstring(text).productions())) == ["S -> 'a' S", "S -> 'b'"]


def test_objects_round_trip():
    grammar = pcfgc.load("telescope")
    assert rules_of(pcfgc.Grammar.from_nltk(grammar.to_nltk())) == approx(rules_of(grammar))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("S -> 'a'", "expected an nltk.CFG"),
        (nltk.grammar.FeatureGrammar.fromstring("S[N=1] -> 'a'"), "without features"),
        (nltk.CFG.fromstring("S -> S S"), "derives no sentence"),
    ],
)
def test_objects_without_a_meaning(given, message):
    with pytest.raises(pcfgc.PcfgcError, match=message):
        pcfgc.Grammar.from_nltk(given)
