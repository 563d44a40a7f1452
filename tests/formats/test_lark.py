from itertools import product

import lark
import pytest

import pcfgc
from tests.formats.samples import OTHERS, errors_of, tree_of

TEXT = OTHERS["lark"][1]


def test_it_accepts_what_lark_accepts():
    ours, theirs = pcfgc.Parser(pcfgc.loads(TEXT), "cyk"), lark.Lark(TEXT)
    accepted = 0
    for length in range(1, 5):
        for tokens in product(["a", "B", "(", ")", "1.5"], repeat=length):
            try:
                expected = bool(theirs.parse(" ".join(tokens)))
            except lark.LarkError:
                expected = False
            accepted += expected
            assert bool(ours.parse(tokens).best) == expected, tokens
    assert accepted == 7


def test_underscored_rules_and_repetition_leave_no_node():
    assert tree_of(pcfgc.loads(TEXT), "a b ( 2 )") == "(start a (b b) (b -LRB- (start 2) -RRB-))"


def test_only_ignoring_more_than_space_draws_a_warning():
    text = 'start: "a"\n%import common (WS, WS_INLINE, SH_COMMENT)\n%ignore WS\n%ignore WS_INLINE\n'
    assert pcfgc.loads(text).written.notes == ()
    (note,) = pcfgc.loads(text + "%ignore SH_COMMENT\n").written.notes
    assert "SH_COMMENT" in note.message


def test_errors():
    assert errors_of('start: a\na: ("x"\n', "lark") == [("syntax", 2)]
    for text, message in [
        ("start: nope", "'nope' used but not defined"),
        ('begin: "a"', "no rule named start"),
        ("start: X\n%import os.X", "cannot import os.lark"),
    ]:
        with pytest.raises(pcfgc.GrammarError, match=message):
            pcfgc.loads(text, "lark")


@pytest.mark.parametrize(
    "text",
    [
        "start: " + " ".join(f'"w{number}"?' for number in range(40)),
        'start: ("a" | "b" | "c")~40',
        'start: t{"a"}\nt{x}: x | t{t{x}}',
        "start: A40\nA0: /a/\n" + "".join(f"A{n + 1}: A{n} A{n}\n" for n in range(40)),
    ],
)
def test_a_grammar_that_explodes_is_refused(text):
    with pytest.raises(pcfgc.LimitError):
        pcfgc.loads(text, "lark")


def test_the_private_parts_of_lark_are_as_the_reader_expects():
    """Lark has no public way to load a grammar without building a parser. Only lark.py goes in."""
    from lark.load_grammar import load_grammar

    grammar, _ = load_grammar('start: t{"a"}~2\nt{x}: [x] /b/\n%ignore " "', "g", [], False)
    (name, parameters, tree, _), template = grammar.rule_defs
    assert (name, list(parameters), list(template[1])) == ("start", [], ["x"])
    assert next(tree.find_data("expr")).children[1:] == ["~", "2"]
    assert next(tree.find_data("template_usage")).children[0].name == "t"
    assert next(template[2].find_data("maybe"))
    terminals, rules, ignored = grammar.compile(["start"], set())
    assert {terminal.pattern.to_regexp() for terminal in terminals} == {"a", "b", "\\ "}
    assert (rules[0].origin.name, rules[0].expansion[0].is_term, len(ignored)) == (
        "start",
        False,
        1,
    )
