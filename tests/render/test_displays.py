"""Charts and traces in LaTeX, and what notebooks show. A user's text must stay text in both."""

import shutil
import subprocess
from html.parser import HTMLParser

import pytest

import pcfgc
from pcfgc.render import earley_trace, render

GRAMMAR = pcfgc.loads('`<b>&_` -> `<b>&_` `<b>&_` [.3] | "<b>" | "[%\\\\"')
RESULT = pcfgc.Parser(GRAMMAR).parse("<b> [%\\")


def shown(value):
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.handle_data = texts.append
    parser.feed(value._repr_html_())
    return tags, " ".join(texts)


def test_notebook_displays():
    steps = []
    pcfgc.compile(GRAMMAR, "greibach", on_step=steps.append)
    for value, expected in [
        (RESULT.best, "logprob -3.303617"),  # 0.3 × 0.35²
        (earley_trace(RESULT), "Completer"),
        (steps[-1], "greibach"),
        (pcfgc.explain(GRAMMAR, "`<b>&_`"), "0.35"),
        (pcfgc.stats(GRAMMAR), "left-recursive"),
    ]:
        tags, text = shown(value)
        assert ("b" in tags, "<b>&_" in text, expected in text) == (False, True, True)
    assert shown(pcfgc.find_ambiguity(GRAMMAR))[0].count("svg") == 2


def test_latex_has_the_chart_and_the_trace():
    text = render(RESULT, "latex", chart=True, trace=True)
    assert r"\textbf{\textless{}b\textgreater{}\&\_} 0.35" in text
    assert r"{S0} & {$\gamma$ $\to$ $\bullet$ \textless{}b" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles(tmp_path):
    (tmp_path / "t.tex").write_text(render(RESULT, "latex", chart=True, trace=True, inside=True))
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, capture_output=True
    )
    assert b"(3 pages" in done.stdout, done.stdout[-600:]
