import random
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


SPACED = "\n%import common.WS\n%ignore WS"
PROGRAM = r"""
start: statement+
?statement: NAME "=" sum ";" -> assign | "if" sum "{" statement* "}" -> branch | sum ";"
?sum: product | sum "+" product -> add
?product: atom ("*" atom)*
?atom: NAME | NUMBER -> number | list
?list: ESCAPED_STRING+
%import common.CNAME -> NAME
%import common (NUMBER, ESCAPED_STRING, WS, CPP_COMMENT)
%ignore WS
%ignore CPP_COMMENT
"""
RAW = {
    PROGRAM: ['x=1.5e3+y*2;// "c\nif iffy{"a\\"" "b";}', "if x {y;}"],
    "start: line+\nline: WORD+ _NL\n%import common (WORD, WS_INLINE)\n"
    "%import common.NEWLINE -> _NL\n%ignore WS_INLINE": ["a b\n c\r\n\nd \n"],
    'start: (WORD "\\n")+\n%import common.WORD' + SPACED: ["a\n\nb\n "],
    'start: ("a" "\\n")*' + SPACED: ["\n", "a\n"],
    'start: CITY\nCITY: "New York" | "Boston"' + SPACED: [" New York"],
    'start: "order by"i NAME\nNAME: /[a-z]+/' + SPACED: ["ORDER by x"],
    "start: NUM\nNUM: /\n [0-9]+  # digits (\n ([. ][0-9]+)? \\#?\n/x" + SPACED: ["12.5#", "1 2"],
    'start: ("a"|"b")~1..100 "c"~2..3 ("d"|"e")~5': ["ab" * 50 + "cc" + "deded"],
    "start: H\nH: HEXDIGIT~32 | HEXDIGIT~40 | HEXDIGIT~128\n%import common.HEXDIGIT": ["a0" * 20],
    'start: "[" ESCAPED_STRING ("," ESCAPED_STRING)* "]"\n%import common.ESCAPED_STRING' + SPACED: [
        '[ "a","b" ]'
    ],
    "start: /a{e}/ /[[:x]+/ /<.*?>/s": ["a{e}[:x<\n>"],
    'start: _list{/[^,;]+/, ","} ";"\n_list{x, by}: x (by x)*\n%ignore " "': ["a b, c ,d ; "],
}


@pytest.mark.filterwarnings("ignore:Possible nested set")
@pytest.mark.parametrize("grammar", RAW, ids=range(len(RAW)))
def test_it_accepts_the_raw_text_that_lark_accepts(grammar):
    loaded, rng = pcfgc.loads(grammar, "lark"), random.Random(7)
    ours, theirs = pcfgc.Parser(pcfgc.loads(str(loaded))), lark.Lark(grammar)
    texts = RAW[grammar] + [
        own.text for own in pcfgc.Sampler(loaded).samples(4, seed=1, max_length=30)
    ]
    for text in texts * 6:
        place = rng.randrange(len(text) + 1)
        texts.append(text[:place] + rng.choice(["", " ", *text]) + text[place + rng.randrange(2) :])
    assert all(ours.parse(text).best for text in RAW[grammar])
    for text in texts:
        try:
            expected = bool(theirs.parse(text))
        except lark.LarkError:
            expected = False
        assert bool(ours.parse(text).best) == expected, text


def test_aliases_and_inlined_rules_give_larks_tree():
    def shape(tree):
        if isinstance(tree, str):
            return str(tree)
        name = tree.data if isinstance(tree, lark.Tree) else tree.name or tree.label
        return [name, *map(shape, tree.children)]

    text = 'x = 1 + y * 2 * "s"; if "a" "b" { z; }'
    ours = pcfgc.Parser(pcfgc.loads(PROGRAM, "lark")).parse(text).best.tree
    assert shape(ours) == shape(lark.Lark(PROGRAM, keep_all_tokens=True).parse(text))


@pytest.mark.parametrize(
    "ranks", [(".2", "", "", ""), ("", ".2", "", ""), ("", "", ".2", ""), ("", "", "", ".2")]
)
def test_priorities_choose_as_in_lark(ranks):
    grammar = "start: a | b\na{}: A\nb{}: B\nA{}: /[a-z]+/\nB{}: /[x-z]+/".format(*ranks)
    ours = pcfgc.Parser(pcfgc.loads(grammar, "lark")).parse("xy").best.tree
    assert ours[0].label == lark.Lark(grammar).parse("xy").children[0].data


def test_any_rule_can_be_the_start():
    grammar = pcfgc.loads('value: "a" | "b"\nother: "c"', "lark")
    assert tree_of(grammar, "a") == "(value a)"
    assert str(pcfgc.Parser(grammar, start="other").parse("c").best.tree) == "(other c)"


def test_errors():
    assert errors_of('start: a\na: ("x"\n', "lark") == [("syntax", 2)]
    for text, message in [
        ("start: nope", "'nope' used but not defined"),
        ("start: X\n%import os.X", "cannot import os.lark"),
    ]:
        with pytest.raises(pcfgc.GrammarError, match=message):
            pcfgc.loads(text, "lark")


@pytest.mark.parametrize(
    "text",
    [
        "start: " + " ".join(f'"w{number}"?' for number in range(40)),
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
