"""Reading text as people save it, and replacing files atomically."""

import contextlib
import io
import logging
import os
import shutil
import sys
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import BinaryIO

from pcfgc import limits
from pcfgc.diagnostics import LimitError, PcfgcError

FilePath = str | os.PathLike[str]

# A grammar has too few words to tell 8-bit code pages apart: with any other among the candidates,
# one short cp1252 grammar in five is misread.
_GUESSED = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("utf-32", "utf-32-le", "utf-32-be", "cp1252", "cp932", "cp949", "gb18030", "euc_jis_2004"),
)


def composed(text: str) -> str:
    """The one Unicode spelling (NFC) in which words are compared."""
    return unicodedata.normalize("NFC", text)


def clean(text: str) -> str:
    """Text without a BOM, with `\\n` for every line end and with composed accents."""
    return composed(io.StringIO(text.removeprefix("\ufeff"), newline=None).read())


def detect_encoding(data: bytes, name: str, quiet: bool = False) -> str:
    import chardet

    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) or 1,
        include_encodings=_GUESSED,
    )["encoding"]
    if encoding is None:
        raise PcfgcError(f"{name} is a binary file, not text")
    if not quiet and not encoding.lower().startswith(("ascii", "utf")):
        _announce(name, encoding)
    return encoding


@cache
def _announce(name: str, encoding: str) -> None:
    """A few accents can fit several code pages, so a guess is not made in silence."""
    message = "%s is read as %s; if that is wrong, use --encoding (such as cp1251)"
    logging.getLogger("pcfgc").warning(message, name, encoding)


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    encoding = encoding or detect_encoding(data, name)
    try:
        return clean(data.decode(encoding))
    except LookupError:
        raise PcfgcError(f"there is no encoding named {encoding!r}") from None
    except UnicodeError as error:
        raise PcfgcError(f"{name} is not {encoding} text ({error}); try --encoding") from None


def open_bytes(path: FilePath) -> contextlib.AbstractContextManager[BinaryIO]:
    return contextlib.nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb")


def read_bytes(path: FilePath) -> bytes:
    """The content of a file, or of standard input for the string `-`."""
    try:
        too_big = path != "-" and Path(path).stat().st_size > limits.FILE_BYTES
        with open_bytes(path) as file:
            data = b"" if too_big else file.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise PcfgcError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if too_big or len(data) > limits.FILE_BYTES:
        raise LimitError(f"{path} is over the limit of {limits.FILE_BYTES >> 20} MiB for a file")
    return data


def read_text(path: FilePath, encoding: str | None = None) -> str:
    return decode(read_bytes(path), str(path), encoding)


def refuse_protected(path: FilePath) -> None:
    """Replacing a file needs only its folder's permission, and so would ignore the file's own."""
    if Path(path).is_file() and not Path(path).stat().st_mode & 0o222:
        raise PcfgcError(f"cannot write {path}: it is read-only")


@contextlib.contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once the block has ended without an error."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            with target.open("wb") as device:
                yield device
            return
        refuse_protected(path)
        target = target.resolve()
        draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise PcfgcError(f"cannot write {path}: {error.strerror}") from None


def write_file(path: FilePath, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
