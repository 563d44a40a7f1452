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
from pcfgc.support.files import FilePath, composed, decode, detect_encoding, open_bytes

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
    name = "standard input" if path == "-" else str(path)
    head = stream.read1(_BLOCK_BYTES)
    while 0 < len(head) < 4 and not {10, 13} & set(head) and (more := stream.read1(_BLOCK_BYTES)):
        head += more
    encoding = encoding or _wide_encoding(head, name)
    guess = None if encoding else _Guess(name)
    numbers = itertools.count(first)
    for texts in _split(_decode(head, stream, encoding)):
        if texts is PAUSE:
            yield PAUSE
            continue
        if guess:
            texts = guess.decode(texts)
        for text, number in zip(texts, numbers, strict=False):
            yield line_of(number, text, guess.encoding if guess else encoding)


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


def count_lines(path: FilePath) -> int | None:
    """Roughly, for a progress bar. None for a pipe, and where counting would hold up the job."""
    if path == "-" or not Path(path).is_file() or Path(path).stat().st_size > 2**30:
        return None
    with Path(path).open("rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(2**20), b"")) or None


def _wide_encoding(head: bytes, name: str) -> str | None:
    """UTF-16 or UTF-32, in which lines cannot be found before the bytes are decoded."""
    for mark in filter(head.startswith, _WIDE_MARKS):
        return detect_encoding(mark, name)  # alone, as what follows may be cut or faulty
    if b"\0" not in head:
        return None
    try:
        encoding = detect_encoding(head, name, quiet=True)
    except PcfgcError:
        texts = (head.rpartition(b"\n")[0] or head).decode("utf-8", "surrogateescape").split("\n")
        if 2 * len(list(filter(_UNDECODED.search, texts))) < len(texts):
            return None  # stray bytes spoil only their own lines
        raise
    return encoding if codecs.lookup(encoding).name.startswith(("utf-16", "utf-32")) else None


def _decode(head: bytes, stream: io.BufferedIOBase, encoding: str | None) -> Iterator[str | Pause]:
    """Without an encoding, bytes that are not UTF-8 are kept, as surrogates, for `_Guess`."""
    try:
        "".encode(encoding or "utf-8")  # refuses codecs that are not for text
    except LookupError:
        raise PcfgcError(f"there is no encoding named {encoding!r}") from None
    errors = "pcfgc-mark" if encoding else "surrogateescape"
    decoder = codecs.getincrementaldecoder(encoding or "utf-8")(errors)
    block, held, is_file = head, 0, stream.seekable()
    try:
        while block:
            yield decoder.decode(block)
            held += len(block)
            if held > _BYTES_BETWEEN_PAUSES or not (is_file or _is_ready(stream)):
                held = 0
                yield PAUSE
            block = stream.read1(_BLOCK_BYTES)
        yield decoder.decode(b"", True)
    except UnicodeError as error:
        raise PcfgcError(f"the input is not {encoding} text ({error}); try --encoding") from None


def _is_ready(stream: io.BufferedIOBase) -> bool:
    try:
        return bool(select.select([stream], [], [], 0)[0])
    except (OSError, ValueError):  # Windows cannot ask that of a pipe
        return False


def _split(blocks: Iterator[str | Pause]) -> Iterator[list[str] | Pause]:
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
                yield ["".join(opened), *rest[:-1]]
                opened, length = rest[-1:], len(rest[-1])
    if (last := "".join(opened)).removeprefix("\ufeff"):
        yield [last]


class _Guess:
    """A stream is UTF-8 unless most of its lines with accents so far are not.

    So a stray byte spoils only its own line, and the first accent may come as late as it likes.
    """

    def __init__(self, name: str) -> None:
        self.encoding = "utf-8"
        self._name = name
        self._other: str | None = None
        self._lead = 0  # of UTF-8, in lines

    def decode(self, texts: list[str]) -> list[str]:
        accented = [text for text in texts if not text.isascii()]
        faulty = list(filter(_UNDECODED.search, accented))
        lead = self._lead
        self._lead += len(accented) - 2 * len(faulty)
        if self._lead < 0 and faulty and self._other is None:
            with contextlib.suppress(PcfgcError):  # binary lines cost only their own records
                found = detect_encoding(_bytes("\n".join(faulty)[:_BLOCK_BYTES]), self._name)
                self._other = None if found.lower().startswith("utf") else found
        self.encoding = (self._lead < 0 and self._other) or "utf-8"
        if self.encoding == "utf-8" or not accented:
            return texts
        decoded = []
        for text in texts:
            is_faulty = _UNDECODED.search(text)
            lead += 0 if text.isascii() else -1 if is_faulty else 1
            # Later lines may rescue one that is not UTF-8, but never spoil one that is.
            if (is_faulty or lead < 0) and len(text) <= LINE_CHARACTERS:
                text = _bytes(text).decode(self.encoding, "pcfgc-mark")
            decoded.append(text)
        return decoded


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
