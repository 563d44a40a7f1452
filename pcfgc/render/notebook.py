"""What a notebook shows for the values that pcfgc returns."""

from collections.abc import Iterable, Sequence

from pcfgc.extension.backend import Chart
from pcfgc.ir.grammar import Grammar
from pcfgc.parsing.parser import Parser
from pcfgc.parsing.result import Result
from pcfgc.pipeline import Step
from pcfgc.render.answers import Query
from pcfgc.render.chart import CykChart
from pcfgc.render.page import asset, figures_html, trees_html
from pcfgc.render.passes import step_summary
from pcfgc.render.svg import tree_svg
from pcfgc.render.tables import chart_table, plain_table, rules_table
from pcfgc.render.terminal import is_too_large
from pcfgc.support.diagnostics import LimitError
from pcfgc.support.escaping import escape_markup
from pcfgc.trees.tree import Tree


def grammar_html(grammar: Grammar) -> str:
    start = escape_markup(grammar.symbols[grammar.start].name)
    return _styled(
        f'<p class="key">{len(grammar):,} rules, start {start}</p>{rules_table(grammar)}'
    )


def step_html(step: Step) -> str:
    table = rules_table(step.after, step.before)
    return _styled(f'<p class="key">{escape_markup(step_summary(step))}</p>{table}')


def table_html(rows: Iterable[Sequence[str]]) -> str:
    return _styled(f'<div class="scroll">{plain_table(rows)}</div>')


def rivals_html(heading: str, trees: Sequence[Tree], remarks: Iterable[str]) -> str:
    """Two trees of a sentence, with their differences marked."""
    figures = "".join(figures_html((tree, f"#{n}") for n, tree in enumerate(trees, 1)))
    notes = plain_table([remark, ""] for remark in remarks)
    return _styled(f"<h2>{escape_markup(heading)}</h2>{figures}{notes}")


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


def tree_picture(tree: Tree) -> str | None:
    return None if is_too_large(tree) else tree_svg(tree)
