"""Trees, charts and answers as text, pictures and pages."""

from pcfgc.render.answers import Query
from pcfgc.render.chart import CykChart
from pcfgc.render.documents import render
from pcfgc.render.latex import tree_latex
from pcfgc.render.records import record
from pcfgc.render.svg import tree_svg
from pcfgc.render.terminal import draw_tree
from pcfgc.render.trace import earley_trace

__all__ = [
    "CykChart",
    "Query",
    "draw_tree",
    "earley_trace",
    "record",
    "render",
    "tree_latex",
    "tree_svg",
]
