import random

import nltk
import pytest

import pcfgc
from pcfgc import limits
from pcfgc.checks import check
from pcfgc.dsl.syntax import MOST_SYNTAX_ERRORS
from pcfgc.ir.symbols import Kind
from pcfgc.support.files import read_text
from tests.dsl.reading import errors, read, rules


@pytest.mark.parametrize("arrow", ["->", "-->", "→", "::="])
@pytest.mark.parametrize("space", ["", " ", "\t", "\u00a0"])
def test_arrows(arrow, space):
    assert rules(f"{space}S{space}{arrow}{space}A") == {"S -> A": 1}


@pytest.mark.parametrize(
    "text",
    [
        'S -> A B | "c"',
        'S -> A B\n | "c"',
        'S -> A B  # a comment \\\n\n# another\n|"c"\n',
        'S -> A \\\n B | \\ \n "c"',
        'S -> A B |\\\n"c" \\',
        'S \\\n -> A B\nS -> "c" \\\n\n',
        'S -> A B\n%weights probabilities\n| "c"',
        "S->A B|'c'",
    ],
)
def test_continuation(text):
    assert rules(text) == {"S -> A B": 0.5, 'S -> "c"': 0.5}


@pytest.mark.parametrize("empty", ["ε", '""', "''", "", "ε ε", "[1]"])
def test_empty(empty):
    assert rules(f"S -> {empty}") == {"S -> ε": 1}


@pytest.mark.parametrize(
    "name",
    [
        "PRP$",
        "S'",
        "S/NP",
        "/",
        "NP^S",
        "A<b>",
        "NP-SBJ",
        "_",
        "9",
        "句子",
        "संज्ञा",
        "x²",
        "re",
        "εε",
    ],
)
def test_bare_names(name):
    for text in f"{name} -> {name} {name}", f"{name}→{name} {name}":
        assert [symbol.name for symbol in read(text).symbols] == [name]


@pytest.mark.parametrize(
    ("written", "kind", "name"),
    [
        (r'"a\"b"', Kind.WORD, 'a"b'),
        (r"'it\'s'", Kind.WORD, "it's"),
        (r'"\\"', Kind.WORD, "\\"),
        (r'"1\/2\n\'"', Kind.WORD, r"1\/2\n\'"),
        ('"# | [1] -> ε"', Kind.WORD, "# | [1] -> ε"),
        ('"ε"', Kind.WORD, "ε"),
        ("`ε`", Kind.NONTERMINAL, "ε"),
        (r"`a \` \\ #`", Kind.NONTERMINAL, "a ` \\ #"),
        (r're"\d+\\"', Kind.PATTERN, r"\d+\\"),
        ("<proper-noun>", Kind.CLASS, "proper-noun"),
        (r"<a\>b>", Kind.CLASS, "a>b"),
    ],
)
def test_quoting(written, kind, name):
    for text in f"S -> {written}", f"S->{written}":
        assert read(text).symbols[1][:2] == (name, kind)


@pytest.mark.parametrize(
    ("line", "code", "column", "said"),
    [
        ('A -> "x', "unclosed-quote", 6, "quote"),
        ('A -> "\\"', "unclosed-quote", 6, "backslash"),
        ("A -> `x", "unclosed-quote", 6, "back-quote"),
        ("`A -> x", "unclosed-quote", 1, "back-quote"),
        ("A -> “x”", "curly-quote", 6, "straight"),
        ('A "x"', "missing-arrow", 3, "->"),
        ("A", "missing-arrow", 2, "->"),
        ("A \\", "missing-arrow", 4, "->"),
        ("A => B", "missing-arrow", 3, "the arrows are"),
        ("A B -> C", "missing-arrow", 3, "single symbol"),
        ("NP* -> C", "missing-arrow", 3, "back-quotes"),
        ("-> B", "missing-left-side", 1, "name"),
        ('"a" -> B', "missing-left-side", 1, "word"),
        ("<a> ::= <b>", "missing-left-side", 1, "angle brackets"),
        ("; note", "missing-left-side", 1, "#"),
        ("// note", "missing-arrow", 4, "#"),
        ("ε -> B", "missing-left-side", 1, "`ε`"),
        ("A -> B [0.5", "unclosed-bracket", 8, "["),
        ("A -> B{x", "unclosed-bracket", 7, "{"),
        ("A -> (B | C", "unclosed-bracket", 12, ")"),
        ("A -> B)", "unclosed-bracket", 7, ")"),
        ("A -> B C -> D", "syntax", 10, "arrow"),
        ("A -> * B", "syntax", 6, '"*"'),
        ("A -> B+?", "syntax", 8, "group"),
        ("A -> B:0.5", "syntax", 7, "[0.5]"),
        ("A -> B , C", "syntax", 8, '","'),
        ("A -> ``", "syntax", 6, "empty"),
        ("A -> B [-0.5]", "bad-weight", 8, "negative"),
        ("A -> B [0,5]", "bad-weight", 8, "0.5"),
        ("A -> B [nan]", "bad-weight", 8, "not a weight"),
        ("A -> B [1/0]", "bad-weight", 8, "zero"),
        ("A -> B [.5] C [.5]", "bad-weight", 15, "|"),
        ("A -> B*:1", "bad-weight", 8, "below 1"),
        ("A -> B?:1.5", "bad-weight", 8, "at most 1"),
        ("A -> B [1] | C", "no-weight-left", 14, "sum to 1"),
        ('A -> re"("', "bad-pattern", 6, "regular expression"),
        ("%strat S", "bad-directive", 1, "%start"),
        ("% a remark", "bad-directive", 1, "#"),
        ("%start A B", "bad-directive", 1, "%start S"),
        ("%weights count", "bad-directive", 10, "counts"),
        ("%scale 0", "bad-weight", 1, "above 0"),
        ("%unknown 2", "bad-directive", 10, "between 0 and 1"),
    ],
)
def test_errors_say_where_and_what(line, code, column, said):
    (error,) = errors(f'S -> A | "a"\n\n{line}')
    assert (error.code, error.span.line, error.span.column) == (code, 3, column)
    assert error.span.text == line
    assert said in f"{error.message} {error.hint}"


def test_one_run_finds_every_error_and_no_echo_of_one():
    text = """S -> A [-1]
        A "x" \\
          "y"
          | "z" [0,5]
        B -> "b" [1] | "c"
        C -> "x
        %values
        D -> N{num}"""
    assert [(error.span.line, error.code) for error in errors(text)] == [
        (1, "bad-weight"),
        (2, "missing-arrow"),
        (4, "bad-weight"),
        (5, "no-weight-left"),
        (6, "unclosed-quote"),
        (7, "bad-directive"),
    ]


def test_a_bar_needs_a_rule_to_continue():
    assert [error.code for error in errors('| "a"\nS -> "b"')] == ["missing-left-side"]


def test_prose_is_given_up_on():
    found = errors("this is no grammar\n" * 5000)
    assert [error.code for error in found] == ["missing-arrow"] * MOST_SYNTAX_ERRORS + ["limit"]


@pytest.mark.parametrize("text", ["", "\n\n", "# nothing", "%start S"])
def test_no_rules(text):
    assert [error.code for error in errors(text)] == ["no-rules"]


def test_nesting_is_limited_and_never_overflows_the_stack():
    def nested(depth):
        return "%values n a b\nS -> " + "(" * depth + "A{n}" + ")+" * depth

    assert len(read(nested(limits.NESTING))) > 3 * limits.NESTING
    for depth in limits.NESTING + 1, 5000:
        assert [error.code for error in errors(nested(depth))] == ["limit"]


def test_mutated_grammars_give_a_grammar_or_diagnostics():
    valid = (
        '%values n sg pl\n%start S\n%hide N\nS -> N{n} (V | re"a+" [1/4])*:0.2 <c>? [.5] | ε\n'
        "N{sg} -> 'a' \\\n `b c`\nN{pl} -> \"b\" # c\nV -> S | 'v' [1e-3]\n | V V\n"
    )
    draw, outcomes = random.Random(1), set()
    for _ in range(300):
        text = list(valid)
        for _ in range(draw.randint(1, 4)):
            place = draw.randrange(len(text))
            text[place : place + draw.randint(0, 2)] = draw.choices(
                valid + "\0\t\r", k=draw.randint(0, 2)
            )
        try:
            check(read("".join(text)))
            outcomes.add("read")
        except pcfgc.GrammarError as error:
            assert all(diagnostic.span for diagnostic in error.diagnostics)
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def nltk_rules(grammar):
    def spelt(item):
        return (item, Kind.WORD) if isinstance(item, str) else (item.symbol(), Kind.NONTERMINAL)

    return {tuple(map(spelt, (rule.lhs(), *rule.rhs()))) for rule in grammar.productions()}


def own_rules(grammar):
    return {tuple(grammar.symbols[s][:2] for s in (rule.lhs, *rule.rhs)) for rule in grammar.rules}


def test_random_texts_mean_what_they_mean_to_nltk():
    names = ["S", "NP/VP", "a-b", "X^<y>", "é", "1", "re"]
    words = ["'a'", '"it\'s"', "'\"'", "'#'", '"a b"', "'|'", "'->'", r"'1\/2'", '"[1]"']
    draw = random.Random(2)
    for _ in range(150):
        lines = [draw.choice(["", "# note \\", "% start  NP/VP", "%start NP/VP"])]
        for _ in range(draw.randint(1, 4)):
            items = draw.choices([*names, *words, "|", "|"], k=draw.randint(0, 6))
            right = "".join(item + draw.choice([" ", " ", "\t", " \\\n "]) for item in items)
            lines.append(f" {draw.choice(names)} ->{draw.choice(['', ' '])}{right}\n")
        theirs, ours = nltk.CFG.fromstring("\n".join(lines)), read("\n".join(lines))
        assert own_rules(ours) == nltk_rules(theirs)
        assert ours.symbols[ours.start].name == theirs.start().symbol()


def test_nltk_files_mean_what_they_mean_to_nltk(data):
    for path in [*data.glob("small/*"), data / "atis" / "atis.cfg"]:
        text, ours = read_text(path), pcfgc.load(path)
        theirs = (nltk.PCFG if path.suffix == ".pcfg" else nltk.CFG).fromstring(text)
        assert own_rules(ours) == nltk_rules(theirs)
        if path.suffix == ".pcfg":
            logs = [rule.logprob() * 0.6931471805599453 for rule in theirs.productions()]
            assert ours.weights.tolist() == pytest.approx(logs)


@pytest.mark.parametrize(
    ("text", "said"), [('S -> "x" 1.0', "square brackets"), ('S -> "x";', "drop the ;")]
)
def test_habits_from_other_notations(text, said):
    with pytest.raises(pcfgc.GrammarError, match=said):
        pcfgc.loads(text, "pcfg")
