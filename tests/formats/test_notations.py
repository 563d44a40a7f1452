"""BNF, GBNF and the generators' JSON, and the formats that are refused by name."""

import pytest
from pytest import approx

import pcfgc
from tests.formats.samples import accepted, codes_of, errors_of, load_files, tree_of, weight_of

WIKIPEDIA = (
    '<rule> ::= "<" <name> ">" <space> "."\n<space> ::= " " <space> | ""\n<name> ::= "a" | \'"\''
)
ISO = """(* numbers
   = so *)
number = [ "-" ], digit but zero, { digit } ;
digit but zero = "1" | "2" ; digit = "0" | digit but zero ;"""


@pytest.mark.parametrize(
    ("text", "good", "bad"),
    [
        ('<s> ::= <n> "fly"\n<n> ::= "owls" | "bats"', ["owls fly"], ["fly"]),
        ('list ::= "x" { "," "x" } [ "." ]', ["x , x .", "x,x", "x"], ["x ,", ""]),
        ("<e> ::= <e> + <t> | <t>\n<t> ::= ( <e> ) | id", ["(id+id) + id"], ["id id"]),
        ("<e> ::= sin(<e>)|<e>*<e>|x|1.5\n", ["sin(x)*1.5"], ["sin x"]),
        (
            "<a b> -> if <c> then\n   x = y\n  | <empty>\n<c> -> < | <= | #",
            ["if <= then x = y", ""],
            ["if"],
        ),
        ("<n> ::= <d> | <n><d>\n<d> ::= 0 | ... | 9", ["407"], ["4a", "..."]),
        ("<s> ::= <q>;\n<q> ::= ' <d> ' | a;\n<d> ::= x; // a letter", ["'x'", "a"], ["a;"]),
        ("<e> ::= <e> * 0.5 | <c>\n<c> ::= 0.1 | 0.2\n<d> ::= x", ["0.2*0.5"], ["0.5"]),
        ("lines ::= { 'a' '\\n' }", ["a\n a \n"], ["a a"]),
        (WIKIPEDIA, ["<a>  .", '<">.'], ["< a>."]),
        (ISO, ["-120", "2"], ["012", "1,2"]),
        ('a = 3 * "A", 2*(b | "C") ; b = 2 * ["B"] ;', ["AAACC", "AAABBBB"], ["AACC", "AAACCC"]),
        ('a = 0 * "A", "B", 2 * a b ; a b = "1" ;', ["B11"], ["AB11", "B1"]),
        ("s ::= ('a' .. 'c' | [x-z])+ #x21 .\nt ::= s .", ["ay!"], ["d!", "a"]),
        ('s → t ( \',\' t )* ;\nt → "x"\n     "y"? ;', ["x y, x"], ["y"]),
        ("s : 'a' s\n  |\n  ;", ["", "aa"], ["b"]),
        ("s ::= ‘(‘ s ‘)’ | “”", ["(())"], ["("]),
    ],
)
def test_bnf(text, good, bad):
    grammar = pcfgc.loads(text)
    assert (grammar.written.format, codes_of(grammar)) == ("bnf", [])
    assert accepted(grammar, good + bad) == good


def test_bnf_names_both_readings():
    text = "<list> ::= x { , x }"
    assert "text, but could be an operator" in pcfgc.loads(text).written.notes[0].message
    for option, sentence in [("yes", "x, x, x"), ("no", "x { , x }")]:
        grammar = pcfgc.loads(text, f"bnf(operators={option})")
        assert (accepted(grammar, ["x, x, x", "x { , x }"]), codes_of(grammar)) == ([sentence], [])
    assert codes_of(pcfgc.loads('<e> ::= <e> + <e> | "x" | "y" | ID')) == [
        "two-readings",
        "bare-operator",
    ]


def test_a_count_that_abnf_would_read_otherwise_is_refused():
    assert [line for _, line in errors_of('a = "A" b\nb = 3*"B"', "bnf")] == [2]


def test_every_bad_rule_of_bnf_is_reported():
    text = 'a title\na ::= ( "x"\nb ::= "x" - "y"\nc ::= "x\nd ::= "z" .. "a"\ne ::= "fine"'
    assert [line for _, line in errors_of(text, "bnf")] == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("text", "good", "bad"),
    [
        ('root ::= "b" bit\nbit ::= [01]', ["b0", "b1"], ["b", "b 0"]),
        ('x ::= "x"\nroot ::= [a-z]+ ("," " "? x){0,2}', ["ab, x,x", "x"], ["a,x,x,x", " a"]),
        ('root ::= ( # a list\n  "- " [^\\n]+ "\\n"\n){2,}', ["- a\n- #\n"], ["- a\n"]),
        (
            'root ::= ["\\\\\\]\\x41[] . "\\u00e9\\"" |\n  | "a"{2}',
            ['[xé"', 'A é"', "", "aa"],
            ["a"],
        ),
    ],
)
def test_gbnf(text, good, bad):
    grammar = pcfgc.loads(text)
    assert (grammar.written.format, accepted(grammar, good + bad)) == ("gbnf", good)


def test_mistakes_in_gbnf():
    text = 'root ::= <think> a\na ::= "\\q"\nb ::= "x"\nb ::= "y"\nc ::= (b'
    codes = ["unsupported", "syntax", None, "repeated-rule", "syntax"]
    assert errors_of(text, "gbnf") == [(code, n) for n, code in enumerate(codes, 1) if code]


def test_tracery_joins_text_as_written(tmp_path):
    text = '{"pet": ["owl", "cat"], "origin": "my #pet# is a pet, \\\\#1 of #pet#s"}'
    grammar = load_files(tmp_path, text, name="g.json")
    assert weight_of(grammar, "my owl is a pet, #1 of cats") == approx(0.25)
    assert weight_of(grammar, "my owl is a pet, #1 of cat s") == 0


def test_the_fuzzing_book(tmp_path, run):
    text = '{"<start>": ["<d><d> < 1"], "<d>": [["0", {"prob": 0.8}], "1"]}'
    grammar = load_files(tmp_path, text, name="g.json")
    assert weight_of(grammar, "01 < 1") == approx(0.16)
    assert run("sample", tmp_path / "g.json").stdout.split("\n")[0][2:] == " < 1"
    assert tree_of(pcfgc.loads('{"<start>": ["<d>"], "<d>": ["0"]}'), "0") == "(start (d 0))"


@pytest.mark.parametrize(
    ("name", "text", "called"),
    [
        ("g.json", '{"origin": ["#pet.capitalize#"], "pet": ["owl"]}', "modifiers"),
        ("g.json", '{"origin": ["#[hero:#pet#]story#"], "pet": ["owl"]}', "actions"),
        ("g.fcfg", "% start S\nS -> N[NUM=?n] V[NUM=?n]\nN[NUM=pl] -> 'owls'", "feature.*%values"),
        ("g", "S -> N[+wh]\nN[+wh] -> 'who'", "feature"),
        ("g.bnf", 'date = year "-" 2DIGIT\nyear = 1*4DIGIT', "ABNF"),
        ("g", 'answer = "yes" / "no"', "ABNF"),
        ("g.gram", "#ABNF 1.0;\npublic $a = yes | no;", "SRGS"),
        ("g.xml", '<?xml version="1.0"?>\n<grammar root="a">\n<rule id="a">x</rule>', "SRGS"),
        ("g.pl", "% owls\ns --> n, v.\nn --> [owls].\nv --> [fly].", "DCG"),
        ("g.pl", "s(s(N, V)) -->\n    n(N),\n    v(V).\nn(n) --> [owls].", "DCG"),
        ("g.g4", "// Sums\ngrammar Sum;\nsum : INT ('+' INT)* ;\nINT : [0-9]+ ;", "ANTLR"),
        ("g.y", "%{\n#include <stdio.h>\n%}\n%%\ne : e '+' e { $$ = $1; }\n  | 'n' ;", "yacc"),
        ("g", "Sum <- Value ('+' Value)*\nValue <- [0-9]+", "PEG"),
        ("g", "P(S -> N V) = 1\nP(N -> owls) = 1\nP(V -> fly) = 1", "equations"),
        ("g", "S -> aSBC | aBC\nCB -> BC\naB -> ab\nbC -> bc", "context-sensitive"),
        ("g.csv", "left,right,weight\nS,N V,1.0\nN,owls,1.0", "comma-separated"),
        ("g", "[X] ||| la maison ||| the house ||| 0.5", "cdec"),
        ("g", "2 NONTERMINAL S\n2 UNARYRULE N owls\n2 BINARYRULE S N N", "Collins"),
        ("g.json", '["S", ["N", "owls"], ["V", "fly"]]\n["S", ["N", "a"]]', "trees in JSON"),
        ("g", "1\t(S (N owls) (V fly))", "treebank"),
        ("g", "( (S (N owls) (V fly)))", "treebank"),
    ],
)
def test_what_is_not_read_is_refused_by_name(tmp_path, name, text, called):
    with pytest.raises(pcfgc.PcfgcError, match=called) as error:
        load_files(tmp_path, text, name=name)
    assert "\n" not in str(error.value)
