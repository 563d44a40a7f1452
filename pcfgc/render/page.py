"""`--format html`: one page that needs no other file, with trees, charts and the passes."""

from collections.abc import Iterator
from importlib.resources import files
from itertools import chain, islice

from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import Derived
from pcfgc.parsing.result import Result
from pcfgc.render.answers import Answer
from pcfgc.render.chart import CykChart
from pcfgc.render.differences import differing_nodes
from pcfgc.render.svg import size_of, tree_svg
from pcfgc.render.tables import chart_panels, chart_table, rules_table
from pcfgc.support.diagnostics import LimitError
from pcfgc.support.escaping import escape_markup
from pcfgc.trees.tree import Tree

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
_CHARTS_UNASKED = 10  # a treebank grammar's chart adds a megabyte
_CHART_KEY = (
    '<b>Bold</b>: in the best tree. <span class="helper">Grey'
    "</span>: leaves no node in trees. Choose a cell to see how it was built."
)


def asset(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


def header(grammar: Grammar) -> str:
    sources = grammar.written.files
    name = escape_markup(
        sources[0].name.replace("\\", "/").split("/")[-1] if sources else "grammar"
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{name} · pcfgc</title>
<style>{asset("tables.css")}{asset("page.css")}</style>
</head>
<body class="pcfgc">
<header><b>pcfgc</b> <span>{name}</span> <a href="#passes">The grammar after each pass</a></header>
"""


def write_html(answer: Answer) -> Iterator[str]:
    yield f'<section class="sentence" id="sentence-{answer.number}">\n'
    yield from trees_html(answer)
    is_wanted = answer.query.chart or answer.number <= _CHARTS_UNASKED
    if is_wanted and answer.result and answer.tokens:
        yield from _chart(answer, answer.result)
    if answer.trace:
        yield f"<h3>Earley’s sets</h3><pre>{escape_markup(str(answer.trace))}</pre>\n"
    yield "</section>\n"


def _chart(answer: Answer, result: Result) -> Iterator[str]:
    try:
        chart = answer.chart or CykChart(result, answer.query.symbols, answer.query.inside)
    except LimitError as error:
        yield f'<h3>Chart</h3><p class="key">Not shown: {escape_markup(str(error))}.</p>\n'
        return
    weights = f"Each symbol has its {'inside' if chart.inside else 'best'} weight. "
    key = weights * chart.grammar.is_weighted + _CHART_KEY
    yield f'<h3>Chart</h3><p class="key">{key}</p>\n<div class="bench">'
    yield f'<div class="scroll">{chart_table(chart)}</div>\n<aside aria-live="polite">'
    yield from chart_panels(chart)
    yield "</aside></div>\n"


def trees_html(answer: Answer) -> Iterator[str]:
    """Each tree is compared with the best one, and the best one with the runner-up."""
    yield f"<h2>{escape_markup(answer.sentence)}</h2>\n"
    for remark in answer.remarks():
        kind = "error" if (answer.error or "").startswith(remark) else "remark"
        yield f'<p class="{kind}">{escape_markup(remark)}</p>\n'
    yield from figures_html(answer.captioned())


def figures_html(captioned: Iterator[tuple[Tree, str]]) -> Iterator[str]:
    first = list(islice(captioned, 2))
    if len(first) > 1:
        yield (
            '<p class="key"><mark>Marked</mark> constituents are where a tree differs from #1, '
            "and #1 from #2.</p>\n"
        )
    yield '<div class="trees">'
    for index, (tree, caption) in enumerate(chain(first, captioned)):
        marked = differing_nodes(tree, first[index == 0][0]) if len(first) > 1 else ()
        name, _, weight = caption.partition("  ")
        picture = tree_svg(tree, marked)
        yield (
            f'<figure style="--width: {size_of(picture)[0]}px">'
            f"<figcaption><b>{name}</b> {weight}</figcaption>{picture}</figure>\n"
        )
    yield "</div>\n"


def footer(compiled: Grammar) -> str:
    stages = [_stage(stage) for stage in compiled.stages]
    key = (
        "The passes that this backend ran, with the rules that each "
        '<span class="added">added</span> and <span class="removed">removed</span>.'
        if len(stages) > 1
        else "No pass had to change this grammar."
    )
    return f"""<section id="passes">
<h2>The grammar after each pass</h2>
<p class="key">{key}</p>
<div class="stages">{"".join(stages)}</div>
</section>
<script>{asset("page.js")}</script>
</body>
</html>
"""


def _stage(grammar: Grammar) -> str:
    origin = grammar.origin
    name, before = (origin.made_by, origin.parent) if isinstance(origin, Derived) else ("", None)
    return (
        f"<figure><figcaption><b>{escape_markup(name or 'source')}</b> {len(grammar):,} rules"
        f'</figcaption><div class="scroll">{rules_table(grammar, before)}</div></figure>\n'
    )
