"""The files that are open or on disk, and which of them import which."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from pcfgc.plugin import PcfgcError, decode_as_typed, read_bytes
from pcfgc_lsp.documents import Document, real

MOST_ENTRIES = 20_000
"""Of a workspace folder, in the search for importers: it may be someone's whole home."""

_SUFFIXES = (".pcfg", ".cfg")
_SKIPPED = {"node_modules", "site-packages", "__pycache__"}

Files = dict[Path, Document]
"""A grammar's files by their real paths, the main one first."""


class Project:
    def __init__(self) -> None:
        self.units = "utf-16"
        self.open: Files = {}
        self._saved: dict[Path, tuple[tuple[int, int], Document]] = {}
        self._may_import: dict[Path, tuple[tuple[int, int] | None, bool]] = {}

    def document(self, path: Path) -> Document | None:
        """What the editor holds, else what the disk does."""
        if (key := real(path)) in self.open:
            return self.open[key]
        if (stamp := _stamp(key)) is None:
            return None
        if key not in self._saved or self._saved[key][0] != stamp:
            try:
                typed = decode_as_typed(read_bytes(key), str(key))
            except PcfgcError:
                return None
            path = real(path.parent) / path.name
            self._saved[key] = stamp, Document(path.as_uri(), path, typed, self.units)
        return self._saved[key][1]

    def search(self, folders: Iterable[Path]) -> None:
        """Look for files that may import the open ones: in these folders, beside them and above."""
        paths = [path for folder in folders for path in islice(_walk(folder), MOST_ENTRIES)]
        for folder in {above for each in self.open.values() for above in each.path.parents[:2]}:
            paths += islice(_walk(folder, is_deep=False), MOST_ENTRIES)
        for path in {real(Path(path)) for path in paths if path.endswith(_SUFFIXES)}:
            stamp = _stamp(path)
            if path not in self._may_import or self._may_import[path][0] != stamp:
                self._may_import[path] = stamp, stamp is not None and _speaks_of_imports(path)

    def files(self, main: Document) -> Files:
        found: Files = {}
        pending = [main]
        while pending:
            if (document := pending.pop()).key not in found:
                found[document.key] = document
                pending += filter(None, map(self.document, document.imports[::-1]))
        return found

    def grammars(self, document: Document) -> list[Files]:
        """The whole grammars that a file is a part of. Its own, if nothing imports it."""
        saved = (self.document(path) for path, (_, may) in self._may_import.items() if may)
        importers = {each.key: each for each in [*saved, *self.open.values()] if each}
        others = [each for each in importers.values() if each.imports and each is not document]
        wholes = [files for files in map(self.files, others) if document.key in files]
        kept: list[Files] = []
        for files in sorted([self.files(document), *wholes], key=len, reverse=True):
            if not any(next(iter(files)) in larger for larger in kept):
                kept.append(files)
        return kept

    def scope(self, document: Document, name: str | None = None) -> list[Document]:
        """The files that share a file's names.

        A `name` in a shared file also reaches the other grammars that import that file.
        """
        found, pending = {document.key: document}, [document]
        while pending:
            for files in self.grammars(pending.pop()):
                new = [each for key, each in files.items() if key not in found]
                pending += [each for each in new if name and name in each.mentions]
                found |= files
        return list(found.values())


def _stamp(path: Path) -> tuple[int, int] | None:
    """None for what is no plain file: to read a pipe, such as the editor's, would be to hang."""
    try:
        return (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None
    except OSError:
        return None


def _speaks_of_imports(path: Path) -> bool:
    try:
        return b"import" in read_bytes(path).replace(b"\0", b"")  # also in UTF-16
    except PcfgcError:
        return False


def _walk(folder: Path, is_deep: bool = True) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        yield from (f"{parent}{os.sep}{name}" for name in [*files, *folders])
        folders[:] = [f for f in folders if is_deep and f[0] != "." and f not in _SKIPPED]
