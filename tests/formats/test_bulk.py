"""Reading by shape agrees with asking the dialect about every line."""

import random

import pytest

import pcfgc
from pcfgc.formats.lines import bulk as shapes

NAMES = ["S", "A", "B", "a", "b", "ε", "é", "-LRB-", "x-", "3", "2:", ">", ",", "a:b"]
ODD = ["#", ";", ":", "->", "-->", "→", "A->B", "#x", "-1", "0,5", "1/0", "a\xa0b", "\x0c", "0.5:"]
LAYOUTS = {
    "hash": "{left} -> {right} # {weight}",
    "semicolon": "{left} → {right} ; {weight}",
    "weight-first": "{weight}: {left} -> {right}",
    "gr": "{weight}\t{left}\t{right}",
}


def random_line(draw, layout):
    right = " ".join(draw.choices(NAMES, k=draw.choice([1, 1, 2, 3, 17, 25])))
    weight = draw.choice(["0.1", "1/8", "0", "2e-2"])
    tokens = layout.format(left=draw.choice("SAB"), right=right, weight=weight).split(" ")
    if draw.random() < 0.15:
        tokens[draw.randrange(len(tokens))] = draw.choice([*ODD, ""])
    return draw.choice(["", "", " ", "\t"]) + draw.choice([" ", " ", "  ", "\t"]).join(tokens)


def outcome(text, format):
    try:
        grammar = pcfgc.loads(text, format)
    except pcfgc.GrammarError as error:
        return [(found.code, found.span and found.span.line) for found in error.diagnostics]
    return str(grammar), grammar.written.rule_places.tolist(), grammar.symbols


@pytest.mark.parametrize("format", LAYOUTS)
def test_both_ways_of_reading_agree(monkeypatch, format):
    draw = random.Random(0)
    texts = [
        "\n".join(random_line(draw, LAYOUTS[format]) for _ in range(draw.randint(0, 8)))
        for _ in range(300)
    ]
    in_bulk = [outcome(text, format) for text in texts]
    monkeypatch.setattr(shapes, "_reading", lambda shape, dialect: (0, -1))
    assert in_bulk == [outcome(text, format) for text in texts]
    assert sum(isinstance(found, tuple) for found in in_bulk) > 50


def test_a_symbol_is_placed_at_its_first_mention():
    grammar = pcfgc.loads("\n0.5:  S -> a\tS  bb\n0.5: S->bb cc", "weight-first")
    spans = map(grammar.written.symbol_span, range(3))
    assert [(span.line, span.column, span.length) for span in spans] == [
        (2, 7, 1),
        (2, 12, 1),
        (2, 17, 2),
    ]
