"""Diagnostics as plain values, and the exceptions that carry them."""

from collections.abc import Iterable
from typing import Literal

from attrs import frozen


@frozen
class Span:
    """A stretch of one source line. Lines and columns count from 1; `text` is the whole line."""

    file: str
    line: int
    column: int = 1
    length: int = 1
    text: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@frozen
class Diagnostic:
    """One error or warning about a grammar, with its place and perhaps a hint."""

    severity: Literal["error", "warning"]
    code: str
    message: str
    span: Span | None = None
    hint: str | None = None

    def __str__(self) -> str:
        place = f"{self.span}: " if self.span else ""
        return place + self.message + (f" ({self.hint})" if self.hint else "")


class PcfgcError(Exception):
    """A mistake in a call, a grammar, a file or a plugin, as opposed to a bug in pcfgc."""


class LimitError(PcfgcError):
    """Input that is past one of the limits on size, time or memory."""


class PrecisionError(LimitError):
    """A sum that the rounding of the grammar's weights leaves in doubt."""

    def __str__(self) -> str:
        return (
            "the grammar's recursion is so nearly critical that its sums cannot be found within "
            f"the limit of {self.args[0]:g} on their error; make the weights of the recursive "
            "rules exactly critical, or lower them"
        )


class PluginError(PcfgcError):
    """A plugin, which the message names, broke its contract."""


class GrammarError(PcfgcError):
    """One or more errors in a grammar."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    @classmethod
    def single(
        cls, code: str, message: str, span: Span | None = None, hint: str | None = None
    ) -> "GrammarError":
        """An error with just one diagnostic."""
        return cls([Diagnostic("error", code, message, span, hint)])

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))
