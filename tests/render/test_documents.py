"""Every format is one valid file, in which words come out as text."""

import json
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import nltk
import pytest

import pcfgc
from pcfgc.parsing.result import sentence_of
from pcfgc.render import CykChart, render

GRAMMAR = 'S -> `<b>&amp;%` S | ε\n`<b>&amp;%` -> re".+" | "</style><img>"'
LABEL = "<b>&amp;%"
PLAIN = ["</script>", '"', "\\", "&", "%", "&lt;", "\\N", "{", "}", "]", "#", "$_^~", "a,b=c"]
STEERING = {"\x1b[2J": r"\x1b[2J", "\x9b0m": r"\x9b0m", "\u202eab": r"\u202eab", "\x00": r"\x00"}
SHOWN = [*PLAIN, *STEERING.values()]


def results():
    parser = pcfgc.Parser(pcfgc.loads(GRAMMAR))
    failing = pcfgc.Parser(pcfgc.load("telescope")).parse([*STEERING][:1] + PLAIN)
    return [parser.parse([*PLAIN, *STEERING]), failing, parser.parse([])]


def svg_texts(text):
    return [node.text for node in ElementTree.fromstring(text).iterfind(".//{*}text")]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize("format", pcfgc.Plugins().output_formats.classes)
def test_nothing_steers_a_terminal(format):
    views = format in ("text", "html")
    text = render(results(), format, chart=views, trace=views)
    assert text.replace("\n", "").replace("\t", "").isprintable()


def test_text():
    lines = render(results()[0], width=1000).splitlines()
    assert lines[-2].split() == [*SHOWN, "ε"]


def test_brackets():
    line = render(results(), "brackets").splitlines()[0]
    tree = nltk.Tree.fromstring(line, leaf_pattern=r"[^\s()]+")
    assert tree.pos() == [(word, LABEL) for word in SHOWN]


def test_jsonl():
    first, failed, empty = map(json.loads, render(results(), "jsonl").splitlines())
    assert first["tokens"] == [*PLAIN, *STEERING]
    assert "</script>" in failed["error"] and empty["parses"][0]["tree"] == "(S)"


def test_svg():
    picture = render(results(), "svg")
    assert {LABEL, "ε", *SHOWN} <= set(svg_texts(picture))
    root, bottom = ElementTree.fromstring(picture), 0
    for group in root.iterfind("{*}g"):
        top = int(re.fullmatch(r"translate\(0 (\d+)\)", group.get("transform"))[1])
        assert top >= bottom and int(group[0].get("width")) <= int(root.get("width"))
        bottom = top + int(group[0].get("height"))
    assert 0 < bottom <= int(root.get("height"))


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_dot():
    source = render(results(), "dot")
    done = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    assert {LABEL, "ε", *SHOWN} <= set(svg_texts(done.stdout))


def test_latex():
    text = render(results(), "latex")
    assert text.count(r"\begin{document}") == 1 and text.count(r"\begin{parse}") == 3
    for word in [r"\textless{}/script\textgreater{}", r"\textbackslash{}", r"\&", r"\%", r"\}"]:
        assert f"[{{{word}}}]" in text


def test_latex_compiles(tmp_path):
    if not shutil.which("pdflatex") or subprocess.run(["kpsewhich", "forest.sty"]).returncode:
        pytest.skip("LaTeX with the forest package is not installed")
    (tmp_path / "trees.tex").write_text(render(results(), "latex"), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "trees.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0 and b"(3 pages" in done.stdout


def test_html():
    page = Page(render(results(), "html", trace=True))
    assert page.tags.count("script") == page.tags.count("style") == page.tags.count("html") == 1
    assert "img" not in page.tags
    assert {LABEL, '"</style><img>"', *SHOWN} <= set(page.texts)


def test_notebooks():
    result = results()[0]
    assert {LABEL, *SHOWN} <= set(svg_texts(result.best.tree._repr_svg_()))
    for shown in (result, result.chart, CykChart(result)):
        assert {LABEL, *SHOWN} <= set(Page(shown._repr_html_()).texts)
    assert {LABEL, '"</style><img>"'} <= set(
        Page(sentence_of(result).engine.grammar._repr_html_()).texts
    )
