"""Diagnostics as text for people, and as records for programs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import click

from pcfgc.support.columns import text_width
from pcfgc.support.diagnostics import Diagnostic, Span
from pcfgc.support.escaping import one_line, printable

_MOST_SHOWN_WHOLE = 20
_SHOWN_OF_A_CODE = 5
_BEFORE, _MARKED, _AFTER, _SENTENCE = 80, 80, 60, 600  # characters kept of each
_COLOURS = {"error": "red", "warning": "yellow"}


def render_diagnostics(
    diagnostics: Iterable[Diagnostic], colour: bool = False, everything: bool = False
) -> str:
    """Each with its source line. Of many, the first few of each code and a count of the rest."""
    diagnostics = list(diagnostics)
    everything = everything or len(diagnostics) <= _MOST_SHOWN_WHOLE
    counts, blocks = Counter[tuple[str, str]](), []
    for diagnostic in diagnostics:
        counts[kind := (diagnostic.severity, diagnostic.code)] += 1
        if everything or counts[kind] <= _SHOWN_OF_A_CODE:
            blocks.append("\n".join(_block(diagnostic)))
    rest = [
        f"... and {count - _SHOWN_OF_A_CODE:,} more of {_tag(*kind)}"
        for kind, count in counts.items()
        if not everything and count > _SHOWN_OF_A_CODE
    ]
    if rest:
        blocks.append("\n".join([*rest, "`pcfgc check --all` shows every one"]))
    text = "\n\n".join(blocks)
    return text if colour else click.unstyle(text)


def headline(diagnostic: Diagnostic) -> str:
    """One line that stands alone, in colour."""
    place = f"{one_line(str(diagnostic.span))}: " if diagnostic.span else ""
    message = click.style(_sentence(diagnostic.message), bold=True)
    return f"{place}{_tag(diagnostic.severity, diagnostic.code)}: {message}"


def brief(diagnostic: Diagnostic) -> str:
    return headline(diagnostic) + (f" ({_sentence(diagnostic.hint)})" if diagnostic.hint else "")


def as_record(diagnostic: Diagnostic, file: str | None = None) -> dict[str, Any]:
    """`file` is for a diagnostic that has no place of its own."""
    span = diagnostic.span
    return {
        "severity": diagnostic.severity,
        "code": diagnostic.code,
        "message": diagnostic.message,
        "hint": diagnostic.hint,
        "file": span.file if span else file,
        "line": span.line if span else None,
        "column": span.column if span else None,
    }


def _tag(severity: str, code: str) -> str:
    return click.style(f"{severity}[{one_line(code)}]", _COLOURS.get(severity), bold=True)


def _block(diagnostic: Diagnostic) -> Iterator[str]:
    span, margin = diagnostic.span, " "
    yield headline(diagnostic)
    if span and span.text.strip():
        margin = " " * (len(str(span.line)) + 1)
        before, marked, after = _cut(span)
        carets = click.style(
            "^" * max(text_width(marked), 1), _COLOURS[diagnostic.severity], bold=True
        )
        yield f"{_frame(f' {span.line} |')} {before}{marked}{after}".rstrip()
        yield f"{_frame(f'{margin} |')} {' ' * text_width(before)}{carets}"
    if diagnostic.hint:
        yield f"{_frame(f'{margin} = hint:')} {_sentence(diagnostic.hint)}"


def _frame(text: str) -> str:
    return click.style(text, "blue", bold=True)


def _cut(span: Span) -> list[str]:
    """The line before, in and after the span, each short and of a width that can be measured."""
    start = max(span.column, 1) - 1
    text, end = span.text, start + span.length
    before = "..." + text[start - _BEFORE : start] if start > _BEFORE + 3 else text[:start]
    after = text[end : end + _AFTER] + "..." if len(text) > end + _AFTER + 3 else text[end:]
    parts = before, _shortened(text[start:end], _MARKED), after
    return [printable(part).replace("\t", "    ") for part in parts]


def _sentence(text: str) -> str:
    return one_line(_shortened(text, _SENTENCE))


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}...{text[-most // 2 + 3 :]}"
