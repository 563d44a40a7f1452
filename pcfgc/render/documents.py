"""The output formats, each of which makes one valid file of any number of sentences."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from pcfgc.ir.grammar import Grammar
from pcfgc.parsing.result import Result
from pcfgc.render import dot, latex, records, svg, terminal
from pcfgc.render.answers import Answer, Query
from pcfgc.support.diagnostics import PcfgcError

FORMATS = ("text", "brackets", "jsonl", "svg", "dot", "latex", "html")


class Document(NamedTuple):
    """The header, then what `write` makes of each answer, then the footer."""

    write: Callable[[Answer], Iterator[str]]
    header: str = ""
    footer: str = ""
    finish: Callable[[str], str] | None = None
    """For a format that cannot be streamed: makes the file from all that was written."""

    @classmethod
    def of(
        cls, format: str, query: Query, compiled: Grammar, width: int = terminal.WIDTH
    ) -> "Document":
        if (query.chart or query.trace) and format not in ("text", "html"):
            raise PcfgcError(f"a chart or a trace is shown as text or html, not as {format}")
        if format == "html":
            from pcfgc.render import page

            return cls(page.write_html, page.header(compiled), page.footer(compiled))
        documents = {
            "text": cls(partial(terminal.write_text, width=width)),
            "brackets": cls(records.write_brackets),
            "jsonl": cls(records.write_jsonl),
            "svg": cls(svg.write_svg, finish=svg.stack),
            "dot": cls(dot.write_dot, dot.HEADER, dot.FOOTER),
            "latex": cls(latex.write_latex, latex.HEADER, latex.FOOTER),
        }
        if format not in documents:
            raise PcfgcError(f"there is no format {format!r}; there are {', '.join(FORMATS)}")
        return documents[format]


def render(
    results: Result | Iterable[Result],
    format: str = "text",
    *,
    width: int = terminal.WIDTH,
    **query: Any,
) -> str:
    """What `pcfgc parse --format FORMAT` prints. The other keywords are those of `Query`."""
    asked, document, pieces = Query(**query), None, list[str]()
    for number, result in enumerate([results] if isinstance(results, Result) else results, 1):
        document = document or Document.of(format, asked, result.parser.compiled, width)
        pieces += document.write(asked.answer(result, number))
    if document is None:
        raise PcfgcError("there is no result to render")
    body = "".join(pieces)
    return document.header + (document.finish(body) if document.finish else body) + document.footer
