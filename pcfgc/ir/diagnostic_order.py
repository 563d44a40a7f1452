"""The order in which diagnostics are read."""

from collections.abc import Iterable, Sequence

from pcfgc.ir.origins import SourceFile
from pcfgc.support.diagnostics import Diagnostic


def in_order(diagnostics: Iterable[Diagnostic], files: Sequence[SourceFile]) -> list[Diagnostic]:
    """Without repeats: errors first, then by file, line and column."""
    rank = {file.name: number for number, file in enumerate(files)}

    def key(diagnostic: Diagnostic) -> tuple[int, ...]:
        span = diagnostic.span
        place = (rank.get(span.file, len(rank)), span.line, span.column) if span else ()
        return (diagnostic.severity != "error", *place)

    return sorted(dict.fromkeys(diagnostics), key=key)
