import pytest

from pcfgc.dsl.lexemes import lex
from pcfgc.dsl.syntax import lark_parser
from tests.dsl.texts import random_text


def roles(text):
    return [[(role, piece) for role, piece, _ in line.lexemes] for line in lex(text)]


def test_it_cuts_where_the_parser_does():
    for seed in range(100):
        text = random_text(seed)
        tokens = lark_parser().parse_interactive(text + "\n\n").iter_parse()
        expected = [(t.line - 1, t.column - 1, str(t)) for t in tokens if t.type != "_NEWLINE"]
        found = [
            (number, column, piece)
            for number, line in enumerate(lex(text))
            for role, piece, column in line.lexemes
            if role not in ("COMMENT", "JOIN")
        ]
        assert found == expected, text


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("A->B-C ε", "LEFT_NAME ARROW NAME WORD"),
        ("`a`{n} → `b` <c> # d", "LEFT_NAME PARAMETERS ARROW NAME CLASS COMMENT"),
        ('%start "S"', "DIRECTIVE NAME"),
        ('%left minus "-" <op>', "DIRECTIVE NAME WORD CLASS"),
        ("%tokenizer S", "DIRECTIVE ARGUMENT"),
        ('A -> B ; C "d E', "LEFT_NAME ARROW NAME ERROR NAME ERROR"),
        ("A B", "NAME NAME"),
    ],
)
def test_roles(line, expected):
    assert [role for role, _ in roles(line)[0]] == expected.split()


def test_a_group_that_is_never_closed_ends_at_the_next_rule():
    lines = lex("A -> ( B\n  C\nD -> E\nF -> G")
    assert [line.is_tied for line in lines] == [False, True, False, False]
    assert lines[2].lexemes[0].role == "LEFT_NAME"
