import math

import pytest

from tests.dsl.reading import errors, parse, read, rules, weight


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("", [0.25, 0.375, 0.375]),
        ("%weights raw", [0.25, 1, 1]),
        ("%weights counts", [1 / 9, 4 / 9, 4 / 9]),
    ],
)
def test_all_statements_for_a_left_side_count_together(header, expected):
    found = rules(f"S -> A [1/4] | B\nT -> S\nS -> C\n{header}")
    assert found == {
        **dict(zip(["S -> A", "S -> B", "S -> C"], expected, strict=True)),
        "T -> S": 1,
    }


def test_weights_stay_as_written():
    assert rules("S -> A [3] | B [ 2.5E-1 ] | C [0]") == {"S -> A": 3, "S -> B": 0.25, "S -> C": 0}


def test_weights_beyond_floats():
    logs = read("S -> A [1e-400] | B [1e999]\nA -> B [0.99999999999999999999] | C").weights
    assert (logs / math.log(10)).tolist() == pytest.approx([-400, 999, 0, -20])


@pytest.mark.parametrize("others", ["[1/3] | B [1/3] | C [1/3]", "[.7] | B [.2] | C [.1]", "[2]"])
def test_rounding_leaves_nothing_to_share(others):
    assert [error.code for error in errors(f"S -> A {others} | D")] == ["no-weight-left"]


def test_a_repeated_rule_adds_up():
    text = "S -> A | B\nS -> A"
    assert rules(text) == {"S -> A": 2 / 3, "S -> B": 1 / 3}
    (note,) = read(text).written.notes
    assert (note.code, note.span.line, note.hint) == (
        "repeated-rule",
        2,
        "it first stands at g.pcfg:1:1",
    )


@pytest.mark.parametrize("header", ["", "%weights raw", "%weights counts"])
@pytest.mark.parametrize(
    ("item", "weights"),
    [
        ('"a"?', [1 / 2, 1 / 2, 0]),
        ('"a"?:0.1', [0.9, 0.1, 0]),
        ('"a"?:1', [0, 1, 0]),
        ('"a"*', [1 / 2, 1 / 4, 1 / 8]),
        ('"a"*:1/4', [3 / 4, 3 / 16, 3 / 64]),
        ('"a"*:0', [1, 0, 0]),
        ('"a"+:0.25', [0, 3 / 4, 3 / 16]),
        ('("a" "a")?', [1 / 2, 0, 1 / 2]),
        ('("a" [0.2] | ε [0.8])', [0.8, 0.2, 0]),
        ('("a"?)*', [2 / 3, 2 / 9, 2 / 27]),
    ],
)
def test_repetition_and_groups(header, item, weights):
    for count, expected in enumerate(weights):
        assert weight(f'{header}\nS -> {item} "z"', "a " * count + "z") == expected


def test_groups_leave_no_node():
    tree = parse('S -> (A | "b" A+)* "z"\nA -> "a"', "a b a z").best.tree
    assert str(tree) == "(S (A a) b (A a) z)"


def test_generated_names_avoid_the_authors():
    grammar = read('S -> A* A*:0.1 A*:0.2 A* `A*` `A*^2`\n`A*` -> "x"')
    names = [symbol.name for symbol in grammar.symbols]
    assert len(set(names)) == len(names) == 8
    assert [symbol.name for symbol in grammar.symbols if not symbol.hidden] == [
        "S",
        "A",
        "A*",
        "A*^2",
        "x",
    ]


def test_patterns_match_in_full():
    text = r'S -> re"[0-9]+|\"x"'
    assert [bool(parse(text, word).best) for word in ["12", "12a", '"x']] == [True, False, True]


AGREEMENT = """%values num sg pl
S -> NP{num} VP{num}
NP{num} -> N{num} [0.8] | "a" N{num} [0.2]
N{sg} -> "dog"
N{pl} -> "dogs"
VP{sg} -> "barks" | "bites" NP{num}
VP{pl} -> "bark" | "bite" NP{num}
"""


def test_parameters_agree_and_share_their_alternatives_weight():
    assert weight(AGREEMENT, "dog barks") == 1 / 2 * 0.8 * 1 / 2
    assert weight(AGREEMENT, "dogs bite dog") == 1 / 2 * 0.8 * 1 / 4 * 0.8
    assert weight(AGREEMENT, "dogs barks") == 0
    assert str(parse(AGREEMENT, "dog barks").best.tree) == "(S (NP (N dog)) (VP barks))"


def test_numbered_variables_are_independent():
    text = "%values n a b\nS -> X{n, n2}\nX{a,a} -> 'x'\nX{n,b} -> 'y'"
    expected = {f"S -> `X{{{values}}}`": 1 / 3 for values in ("a,a", "a,b", "b,b")}
    expected |= {'`X{a,a}` -> "x"': 1, '`X{a,b}` -> "y"': 1, '`X{b,b}` -> "y"': 1}
    assert rules(text) == expected


@pytest.mark.parametrize(
    ("right", "sentence", "expected", "count"),
    [
        ("N{n}*", "a b", 1 / 8 * 1 / 4, 1),
        ("N{n}?", "", 1 / 2, 1),
        ("(N{n} N{n})+", "a a b b", 1 / 4 * 1 / 4, 1),
        ("(N{n} N{n})+", "a b", 0, 0),
        ("N{n} N{n}*", "a a", 1 / 2 * 1 / 4, 1),
        ("N{n} N{n}*", "a b", 0, 0),
        ("(N{n}) (N{n})", "a b", 0, 0),
        ('(N{n} | "z")', "z", 1 / 2, 1),
    ],
)
def test_a_variable_belongs_to_the_smallest_group_around_it(right, sentence, expected, count):
    text = f'%values n a b\nS -> {right}\nN{{a}} -> "a"\nN{{b}} -> "b"'
    assert weight(text, sentence) == expected
    assert parse(text, sentence).count == count


@pytest.mark.parametrize(
    ("line", "column", "said"),
    [
        ("X -> N{nmu}", 6, "did you mean num?"),
        ("X -> (N{sg,pl})", 7, "1 parameter elsewhere"),
        ("X{dual} -> N{sg}", 1, "'dual'"),
        ("X -> N{}", 6, "''"),
        ("%values num one two", 1, "other values"),
        ("%values sg x", 1, "both"),
        ("%values case nom, acc", 1, "only spaces"),
        ("X -> N{tense}\n%values tense past", 1, "for no values"),
    ],
)
def test_mistakes_with_parameters_are_reported_once_at_the_line_as_written(line, column, said):
    (error,) = errors(AGREEMENT + line)
    assert (error.code, error.span.line, error.span.column) == ("bad-parameter", 8, column)
    assert said in f"{error.message} {error.hint}"


def test_the_start_symbol_has_no_parameters():
    (error,) = errors("%values n a b\nS{n} -> 'x'")
    assert "start" in error.message


@pytest.mark.parametrize("rule", ["S -> X{%s}", "S -> (X{%s})", "S -> A\nX{%s} -> A"])
def test_expansion_past_the_limit_is_refused_before_it_starts(rule):
    variables = ",".join(f"n{number}" for number in range(30))
    assert [error.code for error in errors("%values n a b c\n" + rule % variables)] == ["limit"]
