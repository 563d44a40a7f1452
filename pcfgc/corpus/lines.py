"""A corpus as a stream of lines, in flat memory, however the file was saved."""

import codecs
import contextlib
import io
import itertools
import os
import re
import select
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, cast

from pcfgc.corpus.batch import PAUSE, Pause
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.support.files import FilePath, composed, decode, detect_encoding, open_bytes, read_text

LINE_CHARACTERS = 2**24

_BLOCK_BYTES = 2**16
_BYTES_BETWEEN_PAUSES = 2**23  # bounds what is held for the workers, however long the lines
_UNDECODED = re.compile("[\ud800-\udfff]")
_WIDE_MARKS = (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

codecs.register_error("pcfgc-mark", lambda error: ("\udcff", cast(UnicodeDecodeError, error).end))


class Line(NamedTuple):
    number: int
    text: str
    problem: str | None = None
    """Why the line could not be read. Its text is then empty."""


def read_lines(path: FilePath, encoding: str | None = None) -> Iterator[Line]:
    """Each line of a file, or of standard input for `-`, without its line end."""
    with open_input(path) as stream:
        yield from (line for line in lines_of(stream, path, encoding) if line is not PAUSE)


def open_input(path: FilePath) -> contextlib.AbstractContextManager[io.BufferedIOBase]:
    try:
        return cast(contextlib.AbstractContextManager[io.BufferedIOBase], open_bytes(path))
    except (OSError, ValueError) as error:
        raise PcfgcError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None


def lines_of(
    stream: io.BufferedIOBase, path: FilePath, encoding: str | None = None, first: int = 1
) -> Iterator[Line | Pause]:
    """The lines, with a `PAUSE` wherever the next may be a while in coming."""
    text = _TextStream(stream, "standard input" if path == "-" else str(path), encoding)
    numbers = itertools.count(first)
    for line in _split(iter(text)):
        yield PAUSE if line is PAUSE else line_of(next(numbers), line, text.encoding)


def line_of(number: int, text: str, encoding: str | None = "utf-8") -> Line:
    """From text in which each byte that could not be decoded is a surrogate."""
    if len(text) > LINE_CHARACTERS:
        return Line(number, "", f"the line is past the limit of {LINE_CHARACTERS:,} characters")
    if text.isascii():
        return Line(number, text)
    if _UNDECODED.search(text):
        return Line(number, "", f"the line is not {encoding} text; try --encoding")
    return Line(number, composed(text.removeprefix("\ufeff")))


def line_of_argument(number: int, text: str, encoding: str | None) -> Line:
    """From the command line. What the locale could not decode is read as a file would be."""
    encoding = encoding or "utf-8"
    if _UNDECODED.search(text):
        with contextlib.suppress(PcfgcError, UnicodeError):
            text = decode(os.fsencode(text), "the line", encoding)
    return line_of(number, text, encoding)


def line_of_file(number: int, path: FilePath, encoding: str | None) -> Line:
    """A whole file, or standard input for `-`, as one sentence."""
    try:
        return Line(number, read_text(path, encoding))
    except PcfgcError as error:
        return Line(number, "", str(error))


def count_lines(path: FilePath) -> int | None:
    """Roughly, for a progress bar. None for a pipe, and where counting would hold up the job."""
    if path == "-" or not Path(path).is_file() or Path(path).stat().st_size > 2**30:
        return None
    with Path(path).open("rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(2**20), b"")) or None


class _TextStream:
    """Blocks of text as they arrive. The first block beyond ASCII settles the encoding."""

    def __init__(self, stream: io.BufferedIOBase, name: str, encoding: str | None) -> None:
        self.encoding = encoding
        self._stream, self._name = stream, name

    def __iter__(self) -> Iterator[str | Pause]:
        stream, decoder, held, total = self._stream, self._decoder(), 0, 0
        try:
            while block := stream.read1(_BLOCK_BYTES):
                if not self.encoding and (b"\0" in block or not block.isascii()):
                    if not block.rstrip(b"\0").endswith((b"\n", b"\r")):
                        block += stream.readline(_BLOCK_BYTES)
                    self.encoding = self._detect(block, is_first=not total)
                    decoder = self._decoder()
                yield decoder.decode(block)
                held, total = held + len(block), total + len(block)
                if held > _BYTES_BETWEEN_PAUSES or not (stream.seekable() or _is_ready(stream)):
                    held = 0
                    yield PAUSE
            yield decoder.decode(b"", True)
        except UnicodeError as error:
            message = f"the input is not {self.encoding} text ({error}); try --encoding"
            raise PcfgcError(message) from None

    def _detect(self, block: bytes, is_first: bool) -> str:
        """A BOM, or a first accented line in UTF-8, is judged alone: bad bytes may follow."""
        accented = (line for line in block.splitlines() if not (line.isascii() or b"\0" in line))
        line = next(accented, b"\xff")
        is_utf8 = not _UNDECODED.search(line.decode(errors="pcfgc-mark"))
        sample = next(filter(block.startswith, _WIDE_MARKS), line if is_utf8 else block)
        encoding = detect_encoding(sample, self._name)
        if not encoding and is_first and b"\0" in block.partition(b"\n")[0]:
            raise PcfgcError(f"{self._name} is a binary file, not text")
        return encoding or "utf-8"

    def _decoder(self) -> codecs.IncrementalDecoder:
        try:
            "".encode(self.encoding or "ascii")  # refuses codecs that are not for text
        except LookupError:
            raise PcfgcError(f"there is no encoding named {self.encoding!r}") from None
        return codecs.getincrementaldecoder(self.encoding or "ascii")("pcfgc-mark")


def _is_ready(stream: io.BufferedIOBase) -> bool:
    try:
        return bool(select.select([stream], [], [], 0)[0])
    except (OSError, ValueError):  # Windows cannot ask that of a pipe
        return False


def _split(blocks: Iterator[str | Pause]) -> Iterator[str | Pause]:
    """Whole lines. Of one that is too long, only enough is kept to show that."""
    opened: list[str] = []
    length, after_return = 0, False
    for block in blocks:
        if block is PAUSE:
            yield PAUSE
        elif block:
            # A line that ends in \r is given at once, and not when the next byte has come.
            text = block.removeprefix("\n") if after_return else block
            after_return = block.endswith("\r")
            first, *rest = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
            if length <= LINE_CHARACTERS:
                opened.append(first)
                length += len(first)
            if rest:
                yield from ["".join(opened), *rest[:-1]]
                opened, length = rest[-1:], len(rest[-1])
    if (last := "".join(opened).removesuffix("\x1a")).removeprefix("\ufeff"):
        yield last
