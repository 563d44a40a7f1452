"""Reading text as people save it, and replacing files atomically."""

import contextlib
import gzip
import io
import logging
import os
import re
import shutil
import sys
import unicodedata
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import BinaryIO

from pcfgc import limits
from pcfgc.support.diagnostics import LimitError, PcfgcError
from pcfgc.support.escaping import printable
from pcfgc.support.guard import note_input, note_output

FilePath = str | os.PathLike[str]

_USUAL = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"),
    *("cp932", "cp949", "gb18030", "big5", "euc_jis_2004"),
)
# A grammar has few words to go by: offered these always, chardet reads a lone "café" as Russian.
_IF_FOUND = {
    rb"[\x80-\xff]{3}": ("cp1251", "koi8-r", "cp1253", "cp1255", "cp1256"),
    rb"\0[^\0]\0": ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"),
}


def composed(text: str) -> str:
    """The one Unicode spelling (NFC) in which words are compared."""
    return unicodedata.normalize("NFC", text)


def clean(text: str) -> str:
    """Text with `\\n` for every line end, composed accents, and no BOM or DOS end mark."""
    text = io.StringIO(text.removeprefix("\ufeff").removesuffix("\x1a"), newline=None).read()
    return composed(text.replace("\n\ufeff", "\n"))  # joined files have a BOM each


def detect_encoding(data: bytes, name: str) -> str | None:
    """None if the data does not look like text."""
    import chardet

    more = [each for sign, names in _IF_FOUND.items() if re.search(sign, data) for each in names]
    encoding = chardet.detect(
        data.removesuffix(b"\x1a"), max_bytes=len(data) or 1, include_encodings=[*_USUAL, *more]
    )["encoding"]
    if encoding and not encoding.lower().startswith(("ascii", "utf")):
        words = data.decode(encoding, "replace").split()
        _announce(name, encoding, next((word for word in words if not word.isascii()), "")[:40])
    return encoding


@cache
def _announce(name: str, encoding: str, word: str) -> None:
    """A few accents can fit several code pages, so a guess is not made in silence."""
    message = "%s is read as %s, which gives %s; if that is wrong, use --encoding (such as cp1250)"
    logging.getLogger("pcfgc").warning(message, name, encoding, printable(word))


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    return clean(decode_as_typed(data, name, encoding))


def decode_as_typed(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text in a file's bytes, with its line ends and accents as they are."""
    encoding = encoding or detect_encoding(data, name)
    if not encoding and b"\0" in data:
        raise PcfgcError(f"{name} is a binary file, not text")
    encoding = encoding or "utf-8"
    try:
        return data.decode(encoding)
    except LookupError:
        raise PcfgcError(f"there is no encoding named {encoding!r}") from None
    except UnicodeError as error:
        raise PcfgcError(f"{name} is not {encoding} text ({error}); try --encoding") from None


def open_bytes(path: FilePath) -> contextlib.AbstractContextManager[BinaryIO]:
    if path == "-":
        note_input(sys.stdin, "standard input")
        return contextlib.nullcontext(sys.stdin.buffer)
    note_input(path, path)
    return Path(path).open("rb")


def read_bytes(path: FilePath) -> bytes:
    """The content of a file, unpacked if it ends in .gz; or of standard input, for `-`."""
    try:
        too_big = path != "-" and Path(path).stat().st_size > limits.FILE_BYTES
        with open_bytes(path) as file:
            content = gzip.GzipFile(fileobj=file) if str(path).endswith(".gz") else file
            data = b"" if too_big else content.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise PcfgcError(f"cannot read {path}: {cause}") from None
    if too_big or len(data) > limits.FILE_BYTES:
        raise LimitError(f"{path} is over the limit of {limits.FILE_BYTES >> 20} MiB for a file")
    return data


def read_text(path: FilePath, encoding: str | None = None) -> str:
    """The decoded content of a file. Its `encoding` is detected unless given."""
    return decode(read_bytes(path), str(path), encoding)


def is_stream(path: FilePath) -> bool:
    """A device, a pipe or an open descriptor, as opposed to a file that can be replaced."""
    exists = os.path.exists(path)  # noqa: PTH110 (Path.exists raises on a name too long)
    return exists and (not Path(path).is_file() or _descriptor(Path(path)) is not None)


def open_stream(path: FilePath) -> BinaryIO:
    """Opening /dev/stdout anew would empty the file that the shell has put behind it."""
    descriptor = _descriptor(Path(path))
    return Path(path).open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb")


def _descriptor(path: Path) -> int | None:
    """For a name that exists, such as /dev/stdout or /dev/fd/3."""
    while not re.fullmatch(
        rf"/dev/fd|/proc/{os.getpid()}(/task/\d+)?/fd", str(path.parent.resolve())
    ):
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name)


@contextlib.contextmanager
def writing_to(name: object) -> Iterator[None]:
    """Names the file in an error such as a full disk."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise PcfgcError(f"cannot write {name}: {error.strerror}") from None


def claim_output(path: FilePath) -> None:
    """Refuses now whatever would keep the file from being written later."""
    note_output(path, path)
    with writing_to(path):
        target = Path(path)
        if target.is_dir():
            raise PcfgcError(f"cannot write {path}: it is a folder")
        if is_stream(path):
            return
        # Replacing a file needs only its folder's permission, and so would ignore the file's own.
        if target.exists() and not target.stat().st_mode & 0o222:
            raise PcfgcError(f"cannot write {path}: it is read-only")
        folder = Path(os.path.realpath(target)).parent
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise PcfgcError(f"cannot write {path}: its folder is missing or read-only")


@contextlib.contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once the block has ended without an error."""
    claim_output(path)
    with writing_to(path):
        if is_stream(path):
            with open_stream(path) as device:
                yield device
            return
        target = Path(os.path.realpath(path))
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


def write_file(path: FilePath, content: str | bytes) -> None:
    """Replaces the file whole, or not at all."""
    with replacing(path) as file:
        write_content(file, content)


def write_content(file: BinaryIO, content: str | bytes) -> None:
    """A file or a pipe gets the words as they are. A terminal must not obey them."""
    if isinstance(content, str):
        content = (printable(content) if file.isatty() else content).encode()
    file.write(content)
