"""The built-in output formats, registered like any other plugin."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pcfgc import render
from pcfgc.extension.frontends import OutputFormat
from pcfgc.extension.hookspecs import hookimpl

if TYPE_CHECKING:
    from pcfgc.render.answers import Answer, Layout


class Text(OutputFormat):
    """Trees drawn for a terminal."""

    shows_errors = shows_remarks = shows_charts = True

    def write(self, answer: "Answer", layout: "Layout") -> Iterator[str]:
        return render.terminal.write_text(answer, layout.width)


class Brackets(OutputFormat):
    """A tree on each line."""

    def write(self, answer: "Answer", layout: "Layout") -> Iterator[str]:
        return render.records.write_brackets(answer)


class Jsonl(OutputFormat):
    """A JSON object on each line."""

    extensions = (".jsonl",)
    shows_errors = shows_remarks = nests = True

    def write(self, answer: "Answer", layout: "Layout") -> Iterator[str]:
        return render.records.write_jsonl(answer)


class Svg(OutputFormat):
    """One picture, with the trees one below another."""

    extensions = (".svg",)
    shows_remarks = True
    streams = False

    def write(self, answer: "Answer", layout: "Layout") -> Iterator[str]:
        return render.svg.write_svg(answer)

    def finish(self, text: str) -> str:
        return render.svg.stack(text)


class Dot(OutputFormat):
    """One Graphviz graph, with a cluster for each tree."""

    extensions = (".dot", ".gv")
    shows_remarks = True

    def write(self, answer: "Answer", layout: "Layout") -> Iterator[str]:
        return render.dot.write_dot(answer)

    def header(self, layout: "Layout") -> str:
        return render.dot.HEADER

    def footer(self, layout: "Layout") -> str:
        return render.dot.FOOTER


class Latex(OutputFormat):
    """One document, with a page for each tree."""

    extensions = (".tex", ".latex")
    shows_remarks = shows_charts = True

    def write(self, answer: "Answer", layout: "Layout") -> Iterator[str]:
        return render.latex.write_latex(answer)

    def header(self, layout: "Layout") -> str:
        return render.latex.HEADER

    def footer(self, layout: "Layout") -> str:
        return render.latex.FOOTER


class Html(OutputFormat):
    """One page with trees, charts and the passes."""

    extensions = (".html", ".htm")
    shows_remarks = shows_charts = True
    usual_trees = 3

    def write(self, answer: "Answer", layout: "Layout") -> Iterator[str]:
        return render.page.write_html(answer)

    def header(self, layout: "Layout") -> str:
        return render.page.header(layout.grammar)

    def footer(self, layout: "Layout") -> str:
        return render.page.footer(layout.grammar)


@hookimpl
def pcfgc_output_formats() -> list[type[OutputFormat]]:
    return [Text, Brackets, Jsonl, Svg, Dot, Latex, Html]
