"""Reads bracketed trees: on one line or many, from a file, many files or a folder."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from pcfgc.support.bulk import collector_paused
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.support.files import FilePath, clean, read_text
from pcfgc.trees.tree import Tree

Treebank = FilePath | Tree | Iterable[FilePath | Tree]
"""Files, folders and trees, or just one of them."""

# Only ASCII white space separates, so that a no-break space stays inside its word.
_NAME = r"[^\t-\r ()]"
_TOKEN = re.compile(rf" ?(?:\(\s*+({_NAME}*+)(?:\s++({_NAME}++)\s*+\))?|(\))|{_NAME}++)", re.ASCII)
_BETWEEN_TREES = re.compile(r"(?:\s+|(?:#|%%|;;|//|\*x\*|<)[^\n]*)*+")
_EXTENSIONS = {".mrg", ".ptb", ".penn", ".psd", ".fid", ".parse", ".tree", ".trees"}


class Entry(NamedTuple):
    tree: Tree
    line: int
    last_line: int


def read_trees(text: str) -> list[Tree]:
    """The trees in a string, exactly as written. An unlabelled root has the label `""`."""
    return [entry.tree for entry in read_entries(clean(text), "<string>")]


@collector_paused()
def read_treebank(treebank: Treebank, encoding: str | None = None) -> list[Tree]:
    """The trees in files and folders, exactly as written."""
    sources = [treebank] if isinstance(treebank, str | os.PathLike | Tree) else treebank
    trees = []
    for source in sources:
        if isinstance(source, Tree):
            trees.append(source)
        elif isinstance(source, str | os.PathLike):
            for name, text in read_files(source, encoding):
                trees += [entry.tree for entry in read_entries(text, name)]
        else:
            raise PcfgcError(f"a treebank is files, folders and trees; not {type(source)}")
    return trees


def read_files(path: FilePath, encoding: str | None) -> Iterator[tuple[str, str]]:
    """The name and text of a file, or of each file of trees under a folder."""
    folder = Path(path)
    if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises on a name too long)
        yield str(path), read_text(path, encoding)
        return
    for file in sorted(folder.rglob("*")):
        if not file.is_file() or any(part[0] == "." for part in file.relative_to(folder).parts):
            continue
        if file.suffix.lower() in _EXTENSIONS or _begins_with_tree(file):
            yield str(file), read_text(file, encoding)


def _begins_with_tree(file: Path) -> bool:
    with file.open("rb") as stream:
        head = stream.read(1 << 16).decode("ascii", "ignore").replace("\0", "")
    return head.startswith("(", _next_tree(head, 0))


def _next_tree(text: str, position: int) -> int:
    """Skips white space, comments and the SGML tags that some treebanks put between trees."""
    skipped = _BETWEEN_TREES.match(text, position)
    return skipped.end() if skipped else position


def read_entries(text: str, name: str) -> Iterator[Entry]:
    position, line = 0, 1
    while (start := _next_tree(text, position)) < len(text):
        line += text.count("\n", position, start)
        if text[start] == ")":
            raise PcfgcError(f"{name}:{line}: unbalanced brackets: this ) closes nothing")
        if text[start] != "(":
            found = text[start : start + 30].split()[0]
            cause = "unbalanced brackets" if position else "not a bracketed treebank"
            raise PcfgcError(f"{name}:{line}: {cause}: {found!r} stands outside any tree")
        tree, position = _read_tree(text, start, f"{name}:{line}")
        last_line = line + text.count("\n", start, position)
        yield Entry(tree, line, last_line)
        line = last_line


def _read_tree(text: str, start: int, place: str) -> tuple[Tree, int]:
    """The tree that opens at `start`, and where it ends."""
    events: list[tuple[str, str] | str | None] = []
    labels: list[str] = []
    for token in _TOKEN.finditer(text, start):
        label, word, closing = token.groups()
        if word:
            events += [(label, label), word, None] if label else [(word, word), None]
        elif closing:
            if not labels.pop() and labels and events[-1] != ("", ""):  # the next tree's root?
                raise PcfgcError(
                    f"{place}: unbalanced brackets: the tree that opens here is never closed, "
                    "or has a bracket without a label inside it"
                )
            events.append(None)
        elif label is None:
            events.append(token[0].lstrip(" "))
        else:
            labels.append(label)
            events.append((label, label))
        if not labels:
            return Tree.from_events(events), token.end()
    raise PcfgcError(f"{place}: unbalanced brackets: the tree that opens here is never closed")
