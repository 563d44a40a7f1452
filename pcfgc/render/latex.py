"""Trees for LaTeX's forest package, and charts and traces as tables. Each gets its own page."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pcfgc.render.answers import Answer
from pcfgc.support.escaping import one_line
from pcfgc.trees.tree import Tree

if TYPE_CHECKING:
    from pcfgc.render.chart import CykChart
    from pcfgc.render.trace import Trace

HEADER = r"""\documentclass[multi=parse, border=8pt]{standalone}
\usepackage{iftex}
\iftutex\usepackage{fontspec}\else\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\usepackage[linguistics]{forest}
\newenvironment{parse}{}{}
\begin{document}
"""
FOOTER = "\\end{document}\n"

_DEEPEST_INDENT = 30
_ROWS_A_PAGE = 60
_NAMED = {
    "\\": "textbackslash",
    "^": "textasciicircum",
    "~": "textasciitilde",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
    '"': "textquotedbl",
    "'": "textquotesingle",
    "`": "textasciigrave",
}
_ESCAPES = str.maketrans(
    {char: "\\" + char for char in "{}$&#_%"}
    | {char: f"\\{name}{{}}" for char, name in _NAMED.items()}
    | {"ε": r"$\varepsilon$", "γ": r"$\gamma$", "→": r"$\to$", "•": r"$\bullet$"}
)
_LIGATURE = re.compile(r"([-,])(?=\1)")  # two would make a dash, or a quotation mark


def tree_latex(tree: Tree) -> str:
    """A `forest` environment, with a line for each node that is not a word."""
    pieces, depth = ["\\begin{forest}"], 0
    for event in tree.events():
        if event is None:
            pieces.append("]")
            depth -= 1
        elif isinstance(event, str):
            pieces.append(f" [{{{_escape(event)}}}]")
        else:
            indent = " " * (depth if depth < _DEEPEST_INDENT else _DEEPEST_INDENT)
            pieces.append(f"\n{indent}[{{{_escape(event.label)}}}")
            if not event.children:
                pieces.append(f" [{{{_escape('ε')}}}]")
            depth += 1
    return "".join(pieces) + "\n\\end{forest}"


def write_latex(answer: Answer) -> Iterator[str]:
    sentence, remarks = _text(answer.sentence), list(map(_text, answer.remarks()))
    tree = None
    for tree, caption in answer.captioned():
        yield _page(sentence, tree_latex(tree), _text(caption), *remarks)
    if tree is None:
        yield _page(sentence, *remarks)
    if answer.chart and answer.tokens:
        yield _page(chart_latex(answer.chart))
    rows = list(answer.trace.rows()) if answer.trace else []
    for first in range(0, len(rows), _ROWS_A_PAGE):
        yield _page(_states(rows[first : first + _ROWS_A_PAGE]))


def chart_latex(chart: "CykChart") -> str:
    """A `tabular` that needs no package. The best tree's constituents are bold."""
    size = len(chart.tokens)
    lines = [" & ".join(f"\\multicolumn{{1}}{{c}}{_text(word)}" for word in chart.tokens)]
    lines[0] += " \\\\ \\hline"
    for start in range(size):
        gap = [f"\\multicolumn{{{start}}}{{c|}}{{}}"] if start else []
        cells = [_cell(chart, start, end) for end in range(start + 1, size + 1)]
        lines.append(" & ".join([*gap, *cells]) + f" \\\\ \\cline{{{start + 1}-{size}}}")
    return "\n".join([f"\\begin{{tabular}}{{|{'l|' * size}}}", *lines, "\\end{tabular}"])


def _cell(chart: "CykChart", start: int, end: int) -> str:
    entries, more = chart.shown(start, end)
    lines = [f"{{\\scriptsize [{start},{end}]}}"]
    for label, logprob, in_best, _, _ in entries:
        name = "\\textbf" * in_best + _text(label)
        lines.append(f"{name} {chart.weight_text(logprob)}".rstrip())
    rows = " \\\\ ".join(lines + [f"+{more} more"] * bool(more))
    return f"\\begin{{tabular}}[t]{{@{{}}l@{{}}}}{rows}\\end{{tabular}}"


def trace_latex(trace: "Trace") -> str:
    """A `tabular` that needs no package."""
    return _states(list(trace.rows()))


def _states(rows: Sequence[Sequence[str]]) -> str:
    lines = [
        " & ".join(map(_text, row))
        if len(row) > 1
        else f"\\hline \\multicolumn{{4}}{{l}}{{\\textbf{_text(row[0])}}}"
        for row in rows
    ]
    return "\\begin{tabular}{llll}\n" + " \\\\\n".join(lines) + "\n\\end{tabular}"


def _page(*rows: str) -> str:
    table = " \\\\\n".join(rows)
    return f"\\begin{{parse}}\\begin{{tabular}}{{c}}\n{table}\n\\end{{tabular}}\\end{{parse}}\n"


def _text(text: str) -> str:
    return f"{{{_escape(text)}}}"


def _escape(text: str) -> str:
    if text.isalnum() and text.isascii():
        return text
    return _LIGATURE.sub(r"\1{}", one_line(text).translate(_ESCAPES))
