"""One valid file of any number of sentences, in any output format."""

from collections.abc import Iterable
from typing import Any

from pcfgc.extension.frontends import OutputFormat
from pcfgc.extension.registry import Plugins
from pcfgc.parsing.result import Result, sentence_of
from pcfgc.render.answers import Layout, Query
from pcfgc.render.terminal import WIDTH
from pcfgc.support.diagnostics import PcfgcError


def choose_format(name: str | None, plugins: Plugins, extension: str = "") -> OutputFormat:
    """The format of that name, else the one with that extension, else the first registered."""
    formats = plugins.output_formats
    fitting = [offer for offer in formats if extension.lower() in offer.extensions]
    return formats.create(name or next(iter(fitting or formats)).name)


def require_fit(format: OutputFormat, query: Query, plugins: Plugins) -> None:
    if (query.chart or query.trace) and not format.shows_charts:
        able = " or ".join(offer.name for offer in plugins.output_formats if offer.shows_charts)
        raise PcfgcError(f"a chart or a trace is shown as {able}, not as {format.name}")
    if query.nested and not format.nests:
        able = " or ".join(offer.name for offer in plugins.output_formats if offer.nests)
        raise PcfgcError(f"--nested needs --format {able}")


def render(
    results: Result | Iterable[Result],
    format: str | None = None,
    *,
    width: int = WIDTH,
    **query: Any,
) -> str:
    """What `pcfgc parse --format FORMAT` prints; by default, trees drawn for a terminal.

    The other keywords are those of `Query`.
    """
    asked, writer, pieces = Query(**query), None, list[str]()
    for number, result in enumerate([results] if isinstance(results, Result) else results, 1):
        if writer is None:
            engine = sentence_of(result).engine
            writer = choose_format(format, engine.plugins)
            layout = Layout(engine.compiled, width, engine.grammar.model)
            require_fit(writer, asked, engine.plugins)
        pieces += writer.write(asked.answer(result, number), layout)
    if writer is None:
        raise PcfgcError("there is no result to render")
    return writer.finish(writer.header(layout) + "".join(pieces) + writer.footer(layout))
