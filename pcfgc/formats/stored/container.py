"""The envelope of a `.pcfgc` file: a prefix, a JSON header, and the arrays that it points to.

Nothing is compressed and no two arrays overlap, so a file cannot unfold into more than a fixed
multiple of its size.
"""

import hashlib
import json
import struct
from typing import Any, TypeVar

import numpy as np

from pcfgc import limits
from pcfgc.arrays import Floats, Ints
from pcfgc.formats.declarations import MAGIC
from pcfgc.plugin import LimitError, PcfgcError

VERSION = 2

_PREFIX = struct.Struct("<8sIQQ32s")  # magic, version, bytes of header and of arrays, SHA-256
_INTEGERS = ("<i1", "<i2", "<i4", "<i8")
_TENSOR_TYPES = (*_INTEGERS, "|i1", "|u1", "<u2", "<u4", "<f2", "<f4", "<f8")

Value = TypeVar("Value")


class Malformed(Exception):
    """What is wrong with a file whose checksum is right."""


def pack(header: dict[str, Any]) -> bytes:
    """Arrays and bytes anywhere in `header` move to the end, and leave a reference behind."""
    arrays = bytearray()

    def refer(value: Any) -> list[Any]:
        if isinstance(value, bytes):
            value, kind = np.frombuffer(value, np.uint8), "<u1"
        elif value.dtype.kind == "f":
            kind = "<f8"
        else:
            largest = np.abs(value).max(initial=0)
            kind = next(kind for kind in _INTEGERS if largest <= np.iinfo(kind).max)
        reference = [kind, len(arrays), len(value)]
        arrays.extend(value.astype(kind).tobytes())
        return reference

    text = json.dumps(header, default=refer, separators=(",", ":"), allow_nan=False).encode()
    body = text + arrays
    if _PREFIX.size + len(body) > limits.FILE_BYTES:
        raise LimitError(f"the file would be over the limit of {limits.FILE_BYTES >> 20} MiB")
    checksum = hashlib.sha256(body).digest()
    return _PREFIX.pack(MAGIC, VERSION, len(text), len(arrays), checksum) + body


def tensor_fields(array: np.ndarray[Any, Any]) -> dict[str, Any]:
    """For `pack`: an array that keeps its type and its shape."""
    array = array.astype(array.dtype.newbyteorder("<"), copy=False)
    if array.dtype.str not in _TENSOR_TYPES:
        raise PcfgcError(f"a model cannot store an array of {array.dtype}")
    return {"type": array.dtype.str, "shape": list(array.shape), "data": array.tobytes()}


class Container:
    def __init__(self, data: bytes, name: str) -> None:
        again = "compile it again from its source"
        if not data.startswith(MAGIC[: min(len(data), 6)]):
            raise PcfgcError(f"{name} is not a stored grammar, such as `compile -o g.pcfgc` makes")
        if len(data) < _PREFIX.size:
            raise PcfgcError(f"{name} is truncated; {again}")
        magic, version, header_size, arrays_size, checksum = _PREFIX.unpack_from(data)
        body = memoryview(data)[_PREFIX.size :]
        if magic == MAGIC and version > VERSION:
            raise PcfgcError(
                f"{name} is from a newer pcfgc: it has format version {version}, and this one "
                f"reads up to version {VERSION}; upgrade, or {again}"
            )
        if magic == MAGIC and len(body) < header_size + arrays_size:
            raise PcfgcError(f"{name} is truncated; {again}")
        found = (magic, version, header_size + arrays_size, checksum)
        if not version or found != (MAGIC, version, len(body), hashlib.sha256(body).digest()):
            raise PcfgcError(f"{name} is damaged or altered: its checksum is wrong; {again}")
        try:
            self.header = json.loads(str(body[:header_size], "ascii"))
        except (ValueError, RecursionError):
            raise Malformed("its header is not JSON") from None
        self._arrays = body[header_size:]
        self._unread = arrays_size

    def ints(self, fields: Any, key: str) -> Ints:
        return self._array(fields, key, _INTEGERS).astype(np.int64)

    def floats(self, fields: Any, key: str) -> Floats:
        return self._array(fields, key, ("<f8",)).astype(np.float64)

    def text(self, fields: Any, key: str) -> str:
        try:
            return str(self._array(fields, key, ("<u1",)).data, "utf-8")
        except UnicodeError:
            raise Malformed(f"its {key} is not UTF-8") from None

    def tensor(self, fields: Any) -> np.ndarray[Any, Any]:
        """The inverse of `tensor_fields`."""
        kind, shape = expect(fields, "type", str), expect(fields, "shape", list)
        if kind not in _TENSOR_TYPES or not all(type(size) is int and size >= 0 for size in shape):
            raise Malformed("a model's array has an unknown type or shape")
        try:
            return self._array(fields, "data", ("<u1",)).copy().view(kind).reshape(shape)
        except (ValueError, OverflowError):
            raise Malformed("a model's array does not have its stated shape") from None

    def _array(self, fields: Any, key: str, kinds: tuple[str, ...]) -> np.ndarray[Any, Any]:
        reference = expect(fields, key, list)
        if list(map(type, reference)) != [str, int, int] or reference[0] not in kinds:
            raise Malformed(f"its {key} is not an array of the right type")
        kind, offset, count = reference
        size = count * np.dtype(kind).itemsize
        self._unread -= size
        if min(offset, count, self._unread) < 0 or offset + size > len(self._arrays):
            raise Malformed(f"its {key} is larger than the file")
        return np.frombuffer(self._arrays[offset : offset + size], kind)


def expect(fields: Any, key: str, kind: type[Value]) -> Value:
    value = fields.get(key) if isinstance(fields, dict) else None
    if type(value) is not kind or (isinstance(value, str) and not _is_text([value])):
        raise Malformed(f"its {key} is missing, or of the wrong type")
    return value


def texts(fields: Any, key: str) -> list[str]:
    if not _is_text(values := expect(fields, key, list)):
        raise Malformed(f"its {key} are not all text")
    return values


def _is_text(values: list[Any]) -> bool:
    try:
        "".join(values).encode()
    except (TypeError, UnicodeError):
        return False
    return True
