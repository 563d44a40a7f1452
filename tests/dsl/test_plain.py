"""Plain lines, read in bulk, must mean just what the parser makes of them."""

import random
import re

import pcfgc
from pcfgc.dsl import plain, syntax
from pcfgc.ir.builder import GrammarBuilder
from tests.dsl.reading import read

NAMES = ["S", "A", "B'", "x-y", "句", "`a|b`", r"`\``", "`A`"]
ITEMS = [*NAMES, '"a"', "'a'", '"#"', r'"\\"', r"'\''", '"A"', "ε", '""', "|", "|"]
ODD = ["A?", "(", '"a #b"', "\\", "->", "[x]", "A->B", '"a', "[.1]", "#", "B|", "\u3000", "%hide"]


def random_line(draw):
    words = draw.choice(
        [[draw.choice(NAMES), draw.choice(["->", "→", "::=", "-->"])]] * 3 + [["|"]]
    )
    words += draw.choices(ITEMS, k=draw.randint(0, 5))
    words += draw.choice([[], ["[1e-3]"], ["[1/50]", "|", "A"], ["#", "note", "\\"]])
    if draw.random() < 0.15:
        words.insert(draw.randint(0, len(words)), draw.choice(ODD))
    line = "".join(draw.choice([" ", " ", "  ", "\t"]) + word for word in words)
    return draw.choice([line, line, line.strip(), line + " ", "", "# note", "%hide A B", "%start"])


def meaning(text):
    try:
        grammar = read(text)
    except pcfgc.GrammarError as error:
        return error.diagnostics
    written = grammar.written
    arrays = grammar.weights, written.rule_places, written.symbol_places
    return (
        grammar.symbols,
        grammar.start,
        grammar.rules,
        written.notes,
        [a.tolist() for a in arrays],
    )


def test_both_ways_of_reading_agree(monkeypatch):
    draw = random.Random(0)
    texts = ["\n".join(random_line(draw) for _ in range(draw.randint(1, 6))) for _ in range(600)]
    monkeypatch.setattr("pcfgc.dsl.file_tokens._PIECE", re.compile(r"(?s).{1,20}[^\n]*"))
    in_bulk = list(map(meaning, texts))
    assert 150 < sum(isinstance(found[0], tuple) for found in in_bulk) < 550
    monkeypatch.setattr(plain, "_TOKEN", re.compile("(?!)" + "()" * 7 + r"|(\n)"))
    monkeypatch.setattr(syntax, "_PLAIN_DIRECTIVE", re.compile("(?!)"))
    for text, expected in zip(texts, in_bulk, strict=True):
        assert meaning(text) == expected, text


def test_everyday_lines_need_no_parser():
    builder = GrammarBuilder()
    text = (
        'S -> A "b" [0.5] | ε  # note\n\n\t| `c` "\\"" [1/4]\nS -> A*\n| B\nA → B \\\nB -> C\nB ->'
    )
    assert plain.PlainLines(builder, builder.file("g", text)).others == [4, 5, 6, 7]


def test_a_long_line():
    grammar = read("S -> " + " | ".join(f'"{number}"' for number in range(40_000)))
    assert len(grammar) == 40_000
    span = grammar.written.rule_span(39_999)
    assert span.text[span.column - 1 :] == '"39999"'


def test_a_bar_inside_a_group_adds_no_rule_to_a_plain_left_side():
    grammar = pcfgc.loads('A -> "x"\n | "y" ( "a"\n | "b"\n )\n | "z"', "pcfg")
    shown = [grammar.show(rule) for rule in grammar.rules if rule.lhs == grammar.start]
    assert shown == ['A -> "x"', 'A -> "y" `(a|b)`', 'A -> "z"']
