import html
import json
import os
import re
import shutil
import subprocess

import pytest

import pcfgc
from pcfgc import Tree
from pcfgc.render import render
from pcfgc.render.differences import differing_nodes
from pcfgc.render.tables import MOST_RULES

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --window-size=1200,900 --dump-dom""".split()  # noqa: SIM905

VISIT = """<script>
const all = (selector) => [...document.querySelectorAll(`#sentence-1 ${selector}`)];
const state = () => ({
  chosen: all(".chosen").map((cell) => cell.dataset.span),
  parts: all(".part").map((cell) => cell.dataset.span),
  ways: all(".panel li").filter((way) => way.offsetParent).map((way) => way.innerText),
});
const seen = { opened: state() };
all('td[data-span="1,7"]')[0].click();
seen.clicked = state();
all(".panel:not([hidden]) li")[1].dispatchEvent(new Event("mouseover", { bubbles: true }));
seen.pointed = state();
all(".panel:not([hidden]) button")[0].click();
seen.followed = state();
seen.tops = all(".trees figure").map((figure) => figure.offsetTop);
seen.marked = all(".differs rect").map((pill) => {
  const box = pill.getBoundingClientRect();
  return document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2).textContent;
});
seen.heading = document.querySelector("#sentence-2 h2").innerText;
seen.fetched = performance.getEntriesByType("resource").length;
document.title = JSON.stringify(seen);
</script>"""


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_in_a_browser(tmp_path):
    parser, odd = pcfgc.Parser(pcfgc.load("telescope")), '</script> <img src="x"> &amp;'
    page = render(parser.parse_many(["I saw the man with the telescope", odd]), "html", k=3)
    (path := tmp_path / "page.html").write_text(page + VISIT, encoding="utf-8")
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [CHROMIUM, *FLAGS, *as_root, f"--user-data-dir={tmp_path / 'user'}", path.as_uri()]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout
    seen = json.loads(html.unescape(re.search("<title>(.*?)</title>", shown)[1]))

    assert seen["opened"]["chosen"] == ["0,7"]
    assert seen["clicked"] == {
        "chosen": ["1,7"],
        "parts": ["1,4", "4,7"],
        "ways": [
            "VP → VP1,4 PP4,7\n0.3 × 0.0784 × 0.063 = 0.00148",
            "VP → V1,2 NP2,7\n0.7 × 0.8 × 0.00176 = 0.000988",
        ],
    }
    assert seen["pointed"]["parts"] == ["1,2", "2,7"]
    assert seen["followed"]["chosen"] == ["1,4"]
    assert seen["tops"] == seen["tops"][:1] * 2
    assert (seen["marked"], seen["heading"], seen["fetched"]) == (["VP", "NP"], odd, 0)


def test_differences_count_repeated_nodes_and_ignore_how_phrases_are_split():
    phrase, words = Tree("P", ("in front",)), Tree("P", ("in", "front"))
    first = Tree("S", (Tree("E"), phrase, Tree("N", ("x",))))
    second = Tree("S", (Tree("E"), words, Tree("N", (Tree("N", ("x",)),))))
    assert (differing_nodes(first, second), differing_nodes(second, first)) == (set(), {6})


def test_each_pass_shows_what_it_added_and_removed():
    parser = pcfgc.Parser(pcfgc.loads('S -> A A A\nA -> "a"'))
    passes = render(parser.parse("a a a"), "html").split('<section id="passes">')[1]
    rows = re.findall(r'<tr class="(\w+)">(.*?)</tr>', passes.split("binarize")[1])
    assert [(change, re.sub("<.*?>", "", row)) for change, row in rows] == [
        ("removed", "S→ A A A1"),
        ("added", "A^A→ A A1"),
        ("added", "S→ A^A A1"),
        ("kept", "A→ &quot;a&quot;1"),
    ]


def test_later_sentences_have_a_chart_only_on_request():
    results = list(pcfgc.Parser(pcfgc.load("telescope")).parse_many(["I"] * 12))
    assert render(results, "html").count('<table class="chart">') == 10
    assert render(results, "html", chart=True).count('<table class="chart">') == 12


def test_a_large_grammar_is_cut_short():
    rules = " | ".join(f'"w{n}" "x"' for n in range(MOST_RULES + 50))
    grammar = pcfgc.loads(f"S -> {rules}")
    assert grammar._repr_html_().count("<tr") == MOST_RULES
    assert "+50 more rules" in grammar._repr_html_()
    passes = render(pcfgc.Parser(grammar).parse("w1 x"), "html").split('id="passes"')[1]
    assert passes.count("<tr") == 2 * MOST_RULES and '"added"><td>' in passes
