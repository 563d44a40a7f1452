"""What a notebook shows for a grammar, a chart and a result."""

from pcfgc.backend import Chart
from pcfgc.diagnostics import LimitError
from pcfgc.grammar import Grammar
from pcfgc.parser import Parser
from pcfgc.render.answers import Query
from pcfgc.render.chart import CykChart
from pcfgc.render.escaping import escape_markup
from pcfgc.render.page import asset, trees_html
from pcfgc.render.tables import chart_table, rules_table
from pcfgc.render.terminal import is_too_large
from pcfgc.result import Result


def grammar_html(grammar: Grammar) -> str:
    start = escape_markup(grammar.symbols[grammar.start].name)
    return _styled(
        f'<p class="key">{len(grammar):,} rules, start {start}</p>{rules_table(grammar)}'
    )


def triangle_html(chart: CykChart) -> str:
    return _styled(f'<div class="scroll">{chart_table(chart)}</div>')


def chart_html(chart: Chart) -> str:
    """Any backend's chart, shown as CYK's would be."""
    try:
        result = Parser(chart.grammar.source).parse_lattice(chart.lattice)
        return triangle_html(CykChart(result))
    except LimitError as error:
        return escape_markup(f"Not shown: {error}.")


def result_html(result: Result) -> str | None:
    """The three best trees, or the reason that there is none."""
    if result.best and is_too_large(result.best.tree):
        return None
    return _styled("".join(trees_html(Query(k=3).answer(result))))


def _styled(content: str) -> str:
    return f'<div class="pcfgc"><style>{asset("tables.css")}</style>{content}</div>'
