import json
import math

import pytest
from pytest import approx

import pcfgc
from pcfgc.loading import dumps, save
from tests.formats.samples import rules_of, tree_of, weight_of

FORMATS = ["pcfg", "nltk", "json", "bitpar", "jsgf", "pcfgc"]
WORDS = [
    "</script>",
    '"',
    "\\",
    "&",
    "%",
    "#",
    "S",
    "a;b",
    "ε",
    "[1]",
    "New York",
    "<S>",
    "//",
    "é",
]


def reloaded(grammar, format, folder):
    save(grammar, folder / "written", format)
    again = pcfgc.load(folder / "written")
    assert again.written.format == format
    return again


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("text", "passes", "sentence", "weight"),
    [
        ('S -> A A\nA -> "a" [0.25] | "b"', "", "a b", 0.25 * 0.75),
        ('S -> "x" A "y"\nA -> "a" A [0.5] | ε', None, "x a a y", 1 / 8),
        ('S -> A A [0.5]\nA -> "a" [0.2]', "", "a a", 0.02),
        ('S -> A A [0.5]\nA -> "a" [0.2]', "normalize", "a a", 0.02),
        ('%weights raw\nS -> A A [4]\nA -> "a" [0.25]', "", "a a", 0.25),
        ('%weights raw\nS -> A A [4]\nA -> "a" [0.5]', "", "a a", 1),
        ('S -> S S [0.6] | "x" [0.4]', None, "x x x", 2 * 0.6**2 * 0.4**3),
        ('S -> "a" [1e-300] | Gone [0.5] | "b" [0.5] | "c" [0]', "", "a", 1e-300),
        ('%start `a b`\nX -> "x"\n`a b` -> X VOID\nVOID -> "v"', "", "x v", 1),
    ],
)
def test_sentences_keep_their_weights(format, text, passes, sentence, weight, tmp_path):
    again = reloaded(pcfgc.compile(pcfgc.loads(text), passes), format, tmp_path)
    assert weight_of(again, sentence) == approx(weight, rel=1e-9, abs=0)


@pytest.mark.parametrize("format", FORMATS)
def test_words_stay_words(format, tmp_path):
    rules = {"S": [["W", "W"]], "W": [[{"word": word}] for word in WORDS]}
    grammar = pcfgc.Grammar.from_dict(rules)
    assert rules_of(reloaded(grammar, format, tmp_path)) == approx(rules_of(grammar))


@pytest.mark.parametrize("format", ["nltk", "bitpar", "jsgf"])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('S -> re"a+"', "the pattern a"),
        ("S -> <noun>", "the class noun"),
        ('%tokenizer characters\nS -> "a"', "%tokenizer"),
        ('S -> "a" [1e-400] | "b"', "the weight 1e-400"),
        ('%weights raw\nS -> "a" [2]', "all the trees weigh 2"),
        ('%weights raw\nS -> S S | "a"', "all the trees weigh inf"),
    ],
)
def test_what_a_format_cannot_express_is_an_error(format, text, message, tmp_path):
    with pytest.raises(pcfgc.GrammarError, match=f"{format} cannot express .*{message}"):
        save(pcfgc.loads(text), tmp_path / "out", format)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("nltk", 'S -> "it\'s \\""', "no escapes"),
        ("bitpar", 'S -> "a" "b"', "a word beside"),
        ("bitpar", 'S -> "a" | ε', "an empty rule"),
        ("bitpar", 'S -> "a"\nT -> S S', "the start symbol S"),
        ("json", '`%start` -> "a"', "a symbol named %start"),
    ],
)
def test_each_format_has_limits_of_its_own(format, text, message, tmp_path):
    with pytest.raises(pcfgc.GrammarError, match=message):
        save(pcfgc.loads(text), tmp_path / "out", format)


def test_json_is_the_plain_mapping_where_that_is_enough():
    text = dumps(pcfgc.loads('S -> A "b" [0.9] | ε\nA -> "a"'), "json")
    assert json.loads(text) == {"S": {"A b": 0.9, "": 0.1}, "A": {"a": 1}}


def test_json_holds_everything_that_the_dsl_does():
    grammar = pcfgc.loads(
        "%weights raw\n%scale 1e-500\n%ignore-case\n%tokenizer characters\n%label L A\n"
        'S -> A+ re"[0-9]" [1e-400] | <class> Gone\nA -> "a" [3]'
    )
    text = dumps(grammar, "json")
    for again in (pcfgc.loads(text), pcfgc.Grammar.from_dict(json.loads(text))):
        assert tree_of(again, "aA7") == "(S (L a) (L A) 7)"
        logprob = pcfgc.Parser(again, "cyk").parse("a7").inside
        assert logprob == approx(math.log(1.5) - 900 * math.log(10))


def test_bitpar_files(tmp_path):
    save(pcfgc.loads('S -> A B\nA -> "x" [0.25] | "y"\nB -> "x"'), tmp_path / "g.bitpar")
    assert (tmp_path / "g.bitpar").read_text() == "1 S A B\n"
    assert (tmp_path / "g.bitpar.lex").read_text() == "x\tA 0.25\tB 1\ny\tA 0.75\n"


@pytest.mark.parametrize("format", ["bitpar", "pcfgc"])
def test_dumps_needs_one_text(format):
    with pytest.raises(pcfgc.PcfgcError, match="save it to a file"):
        dumps(pcfgc.loads('S -> "a"'), format)
