import re

import click
import pytest

import pcfgc
from pcfgc.render.passes import render_step
from pcfgc.testing import random_grammar
from tests.dsl.reading import read, rules


def steps(grammar, passes):
    seen = []
    pcfgc.compile(grammar, passes, on_step=seen.append)
    return seen


def test_a_small_grammar_is_shown_whole():
    (step,) = steps(read('S -> A [.5] | "a" [.25]\nA -> "a" | "b"\nB -> "c"'), "unit")
    header, *lines = render_step(step, False).split("\n")
    assert re.fullmatch(r"# unit: 5 -> 3 rules, 3 -> 2 symbols, [\d.,]+ ms", header)
    assert lines == [
        "  %start S",
        "- S -> A [0.5]",
        '~ S -> "a" [0.5]   # was 0.25',
        '+ S -> "b" [0.25]',
        '- A -> "a" [0.5]',
        '- A -> "b" [0.5]',
        '  B -> "c" [1]',
    ]
    coloured = render_step(step, True)
    assert click.style(lines[1], "red") in coloured
    assert click.unstyle(coloured) == render_step(step, False)


@pytest.mark.parametrize("seed", range(8))
def test_the_lines_that_stay_are_the_grammar_after_the_pass(seed):
    for step in steps(random_grammar(seed), "terminals,binarize,epsilon,unit,trim"):
        lines = render_step(step, False).split("\n")[1:]
        shown = read("\n".join(line[2:] for line in lines if line[0] != "-"))
        assert rules(shown).expected == pytest.approx(rules(step.after).expected, rel=1e-5)


def test_a_large_grammar_is_summarised():
    grammar = read("S -> 'a'\n" + "".join(f"S -> A A X{n}\n" for n in range(1000)))
    unchanged, changed = (render_step(step, False) for step in steps(grammar, "terminals,binarize"))
    assert unchanged.endswith("\n  (unchanged)")
    assert len(changed.split("\n")) < 30
    for said in "992 more removed", "993 more added", "... 1 unchanged":
        assert said in changed
