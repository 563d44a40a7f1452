"""Warnings that the author has silenced: `%allow code` for a file, `# allow: code` for a line."""

from collections.abc import Iterable, Iterator

from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import allowed_on
from pcfgc.support.diagnostics import Diagnostic


def not_allowed(grammar: Grammar, diagnostics: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    """What the main file allows holds in the files that it imports too. Errors always stay."""
    written = grammar.written
    everywhere = {code for file, code in written.allowed if not file}
    by_file = {(written.files[file].name, code) for file, code in written.allowed if file}
    for diagnostic in diagnostics:
        code, span = diagnostic.code, diagnostic.span
        is_allowed = code in everywhere or (
            span and ((span.file, code) in by_file or code in allowed_on(span.text))
        )
        if diagnostic.severity == "error" or not is_allowed:
            yield diagnostic


def may_allow(grammar: Grammar) -> bool:
    written = grammar.written
    return bool(written.allowed) or any("allow:" in file.text for file in written.files)
