"""Grammars with a rule a line, however their authors spell them."""

import gzip
from itertools import product

import pytest
from pytest import approx

import pcfgc
from tests.formats.samples import (
    codes_of,
    errors_of,
    rules_of,
    spelled_rules,
    start_of,
    tree_of,
    weight_of,
)

RULES = [("S", "N V", "1.0"), ("N", "owls", "0.7"), ("N", "bats", "0.3"), ("V", "fly", "1.0")]
MEANT = {"S -> N V": 1, 'N -> "owls"': 0.7, 'N -> "bats"': 0.3, 'V -> "fly"': 1}
AFTER = ["{r} {w}", "{r}\t{w}", "{r} [{w}]", "{r}[{w}]", "{r} ({w})", "{r} : {w}", "{r}:{w}"]
AFTER += ["{r} ; {w}", "{r}, {w}", "{r} = {w}", "{r} {{{w}}}"]
BEFORE = ["{w} ", "[{w}] ", "{w}: ", "{w}\t"]


def quoted(right, quote):
    return " ".join(quote + name + quote if name.islower() else name for name in right.split())


@pytest.mark.parametrize(
    ("arrow", "quote"),
    [(" -> ", ""), ("->", "'"), (" --> ", '"'), ("→", ""), (" ::= ", ""), (" => ", "'")],
)
def test_every_layout_gives_the_same_grammar(arrow, quote):
    rules = [(left + arrow, quoted(right, quote), weight) for left, right, weight in RULES]
    texts = ["\n".join(form.format(w=w) + a + r for a, r, w in rules) for form in BEFORE]
    for form, bar in product(AFTER, [None, " | ", "|", "\n   | ", " |\n   "]):
        lines = [a + form.format(r=r, w=w) for a, r, w in rules]
        if bar:
            lines[1:3] = [lines[1] + bar + lines[2].removeprefix(rules[2][0])]
        texts += ["\n".join(lines)] * (not (quote and "[" in form and bar == " |\n   "))
    for text in texts:
        grammar = pcfgc.loads(f"# Owls\n\n{text}\n")
        assert (rules_of(grammar), codes_of(grammar)) == (approx(MEANT), []), text


@pytest.mark.parametrize(
    "text",
    [
        "S -> N V 1\nN -> owls 0,7\nN -> bats 0,3\nV -> fly 1",
        "S -> N V 5\nN -> owls 7\nN -> bats 3\nV -> fly 2",
        "S -> N V 1 # all\nN -> owls 7/10 // 0.5 before\nN -> bats 3e-1\nV -> fly 1",
        "[1.0] S -> N V\n[1.0] V -> fly\nN -> owls [0.7] | bats [0.3]",
        "S N V 1.0\nN owls 0.7\nN bats 0.3\nV fly 1.0",
        "1. S -> N V [1]\n2. N -> owls [.7]\n3. N -> bats\n4. V -> fly",
        "%start S\nV -> fly\nN -> owls [0.7] | bats  # the rest\nS -> N V",
        "S -> N V p=1\nN -> owls p=0.7\nN -> bats p=0.3\nV -> fly p=1",
        "S: N V 1.0\nN: owls 0.7\nN: bats 0.3\nV: fly 1.0",
        "S -> N V | 1.0\nN -> owls | 0.7\nN -> bats | 0.3\nV -> fly | 1.0",
    ],
)
def test_other_spellings(text):
    grammar = pcfgc.loads(text)
    assert (rules_of(grammar), start_of(grammar), codes_of(grammar)) == (approx(MEANT), "S", [])


@pytest.mark.parametrize(
    ("text", "sentence", "weight"),
    [
        ("S -> N V\nN -> owls | bats\nV -> fly", "owls fly", 0.5),
        ("S -> N V;\nN -> owls|bats;\nV -> fly;", "owls fly", 0.5),
        ("1 S -> N V\n1 N -> owls | bats\n1 V -> fly", "owls fly", 0.5),
        ("S -> N V\nN -> Sam | Nina | I\nV -> runs | isn't", "Sam isn't", 1 / 6),
        ("S -> N V .\nN -> U.S. | T-shirt\nT -> a\nV -> T fit", "U.S. a fit .", 0.5),
        ("S\tN\tV\nN\towls\nV\tfly", "owls fly", 1),
        ("<s> -> <n> fly [1.0]\n<n> -> owls [0.7] | bats [0.3]", "owls fly", 0.7),
        ("D -> 0\nD -> 1", "1", 0.5),
        ("S -> 0 S 1\nS -> 1 0", "0 1 0 1", 0.25),
        ("S -> 0 S 1 | 0 1", "0011", 0.25),
        ("S -> 0 S 1\nS -> 0 1", "0011", 0.25),
        ("S -> if C then S | (S) | halt\nC -> true", "(halt)", 1 / 9),
        ("S -> N V .\nN -> owls | bats .\nV -> fly .", "owls fly", 0.5),
        ("S -> N P .\nN -> owls .\nP -> .", "owls . . .", 1),
        ("N -> D | DN\nD -> 0 | 1 | ... | 9", "15", 1 / 400),
        ("N -> D | D N\nD -> [0-9] | a-z", "x", 1 / 72),
        ("P -> ? | ... | !", "...", 1 / 3),
        ("S -> CD P 1.0\nCD -> 3.5 0.5\nCD -> 7 0.5\nP -> | 0.5\nP -> : 0.5", "3.5 |", 0.25),
        (
            "S -> A S|<B> 1.0\nS|<B> -> # A 1.0\n# -> # 1.0\nA -> 'n' 0.5\nA -> rock 0.5",
            "'n' # rock",
            0.25,
        ),
        ("S -> 'New York' 0.5 | '|' \"it's\" 0.5", "| it's", 0.5),
        ("S -> very S 0.5 | eps 0.5", "very", 0.25),
    ],
)
def test_what_is_a_word(text, sentence, weight):
    grammar = pcfgc.loads(text)
    assert (weight_of(grammar, sentence), codes_of(grammar)) == (approx(weight), [])


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("S -> N V\nN -> owls 0.7\nN -> bats 0.3\nV -> fly 1.0", [1]),
        ("S -> N V 1.0\nN -> owls | bats 0.3\nV -> fly 1.0", [2]),
        ("S -> N V\nN -> owls\nthese are verbs\nV -> fly", [3]),
        ("S -> N V : 1.0\nN -> owls : 0.7\nN -> bats 0.3\nV -> fly : 1.0", [3]),
    ],
)
def test_every_line_must_fit(text, lines):
    assert errors_of(text, None) == [("bad-line", line) for line in lines]


@pytest.mark.parametrize(
    ("text", "both"),
    [
        ("S -> a S | #", "word, but could be the empty string"),
        ("S -> N V\nN -> NV | owls\nV -> fly", "NV is read as N V, but could be one word"),
        ("S -> A 2\nA -> x 1\nA -> y 3", "numbers are read as weights"),
        ("S -> N\nN -> owls, bats", "word, but could be part of a list"),
        ("S -> N [1.0]\nN -> owls (0.7)\nN -> bats [0.3]", "word, but could be a weight"),
        ("S -> N\nN -> owls (70%)\nN -> bats (30%)", "word, but could be a weight"),
        ("S -> N\nN -> {owls, bats}", "word, but could be part of a list"),
        ("S -> N V PP\nN -> owls\nV -> fly", "PP is read as a word, but could be a symbol"),
        ("S -> a ∣ b", "word, but could be a bar"),
        ("S -> N V (N)\nN -> owls\nV -> eat", "in (N) are read as words, but could mark an option"),
        (
            "S -> Adj* N\nN -> owls\nAdj -> old",
            "in Adj* are read as words, but could mark a repeat",
        ),
        ("S -> Det N\nN -> owls\nDet -> the / some", "could make a list"),
        ("S -> N\nN -> owls 70%\nN -> bats 30%", "word, but could be a weight"),
        (
            "1 S -> N V\n2 N -> owls\n3 N -> bats\n4 V -> fly",
            "weights, not as the numbers of rules",
        ),
    ],
)
def test_a_message_names_both_readings(text, both):
    assert [both in note.message for note in pcfgc.loads(text).written.notes] == [True]


def test_check_says_how_a_file_was_read(tmp_path, run):
    (tmp_path / "g").write_text("Grammar\nS -> owls 0.7 | bats 0.3\n")
    printed = run("check", tmp_path / "g").output
    assert "read as rules (weights last, bare words), 2 rules" in printed
    assert "Grammar is skipped" in printed
    assert weight_of(pcfgc.loads("S -> x 0.5\nS -> y", "rules(weights=none)"), "x 0.5") > 0


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("S -> xSy | ε", "S: x S y; S:"),
        ("S → aaSb | ab | λ", "S: a a S b; S: a b; S:"),
        ("S->0S1|SS|eps", "S: 0 S 1; S: S S; S:"),
        ("E -> E + T | T\nT -> ( E ) | id", "E: E + T; E: T; T: ( E ); T: id"),
        ("E -> TE'\nE' -> +TE' | ϵ\nT -> (E) | id", "E: T E'; E': + T E'; E':; T: ( E ); T: id"),
        ("S -> A1B | ()\nA1 -> a\nB -> num", "S: A1 B; S: ( ); A1: a; B: num"),
        (
            "stmt -> if (e) stmt | id=e;\ne -> e<=e | n",
            "stmt: if ( e ) stmt; stmt: id = e ;; e: e <= e; e: n",
        ),
        ("S -> aSb [0.3] | epsilon [0.7]", "S: a S b; S:"),
        ("S>aA|b\nA>SS", "S: a A; S: b; A: S S"),
        ("S -> aSd | de | xy", "S: a S d; S: d e; S: x y"),
        ("S -> SS | yxx | bd | id", "S: S S; S: y x x; S: b d; S: id"),
        ("S -> (S) | aa | a#01", "S: ( S ); S: a a; S: a # 0 1"),
        ("S: aSb | ab", "S: a S b; S: a b"),
        ("E ::= E * E | n", "E: E * E; E: n"),
    ],
)
def test_textbook_symbols(text, rules):
    grammar = pcfgc.loads(text)
    assert (grammar.written.format, spelled_rules(grammar)) == ("textbook", rules)


def test_textbook_input_needs_no_spaces():
    grammar = pcfgc.loads("E -> E + T | T\nT -> ( E ) | id")
    assert tree_of(grammar, "id+id") == tree_of(grammar, "id + id") == "(E (E (T id)) + (T id))"
    assert [d.code for d in pcfgc.check(pcfgc.loads("S -> aS | bC | c"))] == ["undefined-symbol"]


@pytest.mark.parametrize(
    "text", ["S -> aSb | ε", "E -> E + T | T\nT -> ( E ) | id", "S -> aSb [0.3] | c [0.7]"]
)
def test_cnf_comes_back_in_the_notation_of_the_question(text, tmp_path, run):
    (tmp_path / "question").write_text(text)
    printed = run("compile", tmp_path / "question").stdout
    question, answer = pcfgc.loads(text), pcfgc.loads(printed)
    assert (answer.written.format, answer.properties.cnf) == ("textbook", True)
    assert ("[" in printed, '"' in printed) == ("[" in text, False)
    for sentence in ["", "ab", "aabb", "aab", "id+(id)", "id+", "acb", "c"]:
        weights = [weight_of(grammar, sentence) for grammar in (question, answer)]
        assert weights[0] == approx(weights[1]) if "[" in text else all(weights) == any(weights)


def test_textbook_quotes_only_what_it_must():
    grammar = pcfgc.loads('A -> "S" S "|"\nS -> A A | "New York"')
    assert spelled_rules(pcfgc.loads(pcfgc.dumps(grammar, "textbook"), "textbook")) == (
        spelled_rules(grammar)
    )


def test_other_signs_for_the_empty_string_in_the_dsl():
    assert weight_of(pcfgc.loads('S -> X Y "q"\nX -> "p" | ϵ\nY -> "λ" | λ'), "q") == 0.25
    assert weight_of(pcfgc.loads('S -> λ "x"\nλ -> "fun"'), "fun x") == 1


def test_bare_operators_in_the_dsl_draw_a_warning():
    (note,) = pcfgc.loads('E -> E + T | T\nT -> ( E ) | "n"').written.notes
    assert ("+ and ( )" in note.message, "quote" in note.hint) == (True, True)
    assert codes_of(pcfgc.loads('E -> T+ T * | (T)? (T T) "a + b"\nT -> "n"')) == []


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("pcfg.rules", "pcfg.lex"),
        ("pcfg.rules.gz", "pcfg.lex.gz"),
        ("grammar", "lexicon"),
        ("g.gram", "g.gram.lex"),
    ],
)
def test_a_lexicon_is_found_where_its_tool_puts_it(tmp_path, rules, words):
    pack = gzip.compress if rules.endswith(".gz") else bytes
    (tmp_path / rules).write_bytes(pack(b"1\tROOT\tS\n1\tS\tN\tS|<V>\n1\tS|<V>\tV\t#\n"))
    (tmp_path / words).write_bytes(pack(b"owls\tN 2\nfly\tV 1\n#\t# 1\n"))
    assert weight_of(pcfgc.load(tmp_path / rules), "owls fly #") == 1


def test_berkeley_classes_read_unknown_words(tmp_path):
    (tmp_path / "eng.grammar").write_text("ROOT_0 -> N_0 V_0 1.0\n")
    classes = "N UNK-LC [0.1]\nN UNK-LC-s [0.2]\nN UNK-INITC [0.3]\nN UNK-LC-ing [0.05]\n"
    (tmp_path / "eng.lexicon").write_text(f"N dog [0.35]\n{classes}V barks [1.0]\n")
    grammar, words = pcfgc.load(tmp_path / "eng.grammar"), "dog cat cats Tom walking UNK-LC-s bus"
    weights = [weight_of(grammar, f"{word} barks") for word in words.split()]
    assert weights == approx([0.35, 0.1, 0.2, 0.3, 0.05, 0.2, 0.1])


def test_a_lexicon_on_a_few_long_lines():
    lines = [f"{tag} -> " + " | ".join(f"{tag.lower()}w{n}" for n in range(400)) for tag in "NVAB"]
    assert weight_of(pcfgc.loads("\n".join(["S -> N V", *lines])), "nw1 vw2") == approx(400**-2)


def test_a_stray_weight_in_a_large_lexicon_is_no_silent_word():
    lines = [f"1 N -> w{number}" for number in range(300)]
    assert codes_of(pcfgc.loads("\n".join([*lines, "N -> owls [0.5]"]))) == ["two-readings"]
