"""Trees, charts and answers as text, pictures and pages."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pcfgc.render.answers import Query as Query
    from pcfgc.render.chart import CykChart as CykChart
    from pcfgc.render.documents import render as render
    from pcfgc.render.latex import tree_latex as tree_latex
    from pcfgc.render.records import record as record
    from pcfgc.render.svg import tree_svg as tree_svg
    from pcfgc.render.terminal import draw_tree as draw_tree
    from pcfgc.render.trace import earley_trace as earley_trace

# Imported on first use: every command prints diagnostics, and few need a chart.
_MODULES = {
    "CykChart": "chart",
    "Query": "answers",
    "draw_tree": "terminal",
    "earley_trace": "trace",
    "record": "records",
    "render": "documents",
    "tree_latex": "latex",
    "tree_svg": "svg",
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return resolve_name(f"{__name__}.{_MODULES[name]}:{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(_MODULES)
