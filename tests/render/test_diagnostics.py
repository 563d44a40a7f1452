import click
import pytest

from pcfgc.render.diagnostics import render_diagnostics
from pcfgc.support.diagnostics import Diagnostic, Span


def shown(before, marked, after="", message="m"):
    span = Span("g", 12, len(before) + 1, len(marked), before + marked + after)
    return render_diagnostics([Diagnostic("error", "c", message, span, "h")]).split("\n")


def test_layout():
    assert shown("S -> ", "Nuon", " B") == [
        "g:12:6: error[c]: m",
        " 12 | S -> Nuon B",
        "    |      ^^^^",
        "    = hint: h",
    ]


@pytest.mark.parametrize(
    ("before", "marked", "spaces", "carets"),
    [
        ("\tS\t", "x", 9, 1),
        ("句子 ", "名词", 5, 4),
        ("q\u0301 ", "x", 2, 1),
        ("\x1b", "\x07", 4, 4),
        ("A", "", 1, 1),
    ],
)
def test_the_caret_lines_up(before, marked, spaces, carets):
    assert shown(before, marked)[2] == "    | " + " " * spaces + "^" * carets


def test_long_lines_are_clipped_around_the_span():
    _, line, carets, _ = lines = shown("a" * 9000, "XYZ", "b" * 9000, "m" * 9000)
    assert max(map(len, lines)) < 700
    assert line.index("XYZ") == carets.index("^^^")


def test_control_characters_are_spelled_out():
    text = "".join(shown("\x1b[2J", "\u202e", "\r", "a\nb\x1b[31m"))
    assert text.isprintable()
    assert r"a\nb\x1b[31m" in text


def test_colour_adds_only_colour():
    diagnostics = [Diagnostic("warning", "c", "m", Span("g", 1, 1, 1, "S"))]
    coloured = render_diagnostics(diagnostics, colour=True)
    assert click.unstyle(coloured) == render_diagnostics(diagnostics) != coloured
