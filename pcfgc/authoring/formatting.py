"""Lays out a grammar file in place."""

from pcfgc.dsl.layout import format_text
from pcfgc.extension.bases import Source
from pcfgc.extension.registry import Plugins
from pcfgc.loading import reader_for
from pcfgc.support.diagnostics import GrammarError, PcfgcError
from pcfgc.support.files import FilePath, clean, detect_encoding, is_stream, read_bytes, write_file
from pcfgc.support.guard import guarding_inputs


def format_file(
    path: FilePath,
    *,
    check: bool = False,
    encoding: str | None = None,
    plugins: Plugins | None = None,
) -> bool:
    """Lay out a file in the DSL, in place, and tell whether that changed it.

    With `check` nothing is written. The file keeps its encoding and its line ends. One with a
    syntax error raises a `GrammarError`, and stays as it is.
    """
    if path == "-" or is_stream(path):
        raise PcfgcError(f"{path} is not a file that can be rewritten")
    source = Source(str(path), read_bytes(path), encoding)
    data = formatted(source, plugins)
    if data != source.data and not check:
        with guarding_inputs():  # afresh, since replacing this input is the purpose
            write_file(path, data)
    return data != source.data


def formatted(source: Source, plugins: Plugins | None = None) -> bytes:
    codec = _codec(source)
    text, reader = source.data.decode(codec), reader_for(source, None, plugins)
    refusal = PcfgcError(f"{source.name} is read as {reader.name}, and fmt lays out only the DSL")
    try:
        new = format_text(text, source.name)
    except GrammarError:
        if reader.is_default:
            raise
        raise refusal from None
    # Rules without words look like other formats too. In those, `NP+PP` is not `NP+ PP`.
    if not reader.is_default and new.split() != text.split():
        raise refusal
    return new.encode(codec)


def _codec(source: Source) -> str:
    """One that gives the same bytes back: plain UTF-16 would write this machine's byte order."""
    expected = source.text
    encoding = source.encoding or detect_encoding(source.data, source.name) or "utf-8"
    for codec in (encoding, f"{encoding}-le", f"{encoding}-be", encoding.removesuffix("-sig")):
        try:
            text = source.data.decode(codec)
            if text.encode(codec) == source.data and clean(text) == expected:
                return codec
        except (LookupError, UnicodeError):
            continue
    raise PcfgcError(f"{source.name} would not be written back the same in {encoding}")
