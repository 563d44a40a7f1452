"""Reads bracketed trees: on one line or many, from a file, many files or a folder."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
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
_ESCAPING_NAME = rf"(?:\\[()]|{_NAME})"
_BETWEEN_TREES = re.compile(
    r"""(?: \s+
    | /\*(?s:.*?)\*/ | /~\*(?s:.*?)\*~/ | (?:\#|%%|;;|//|\*x\*)[^\n]*  # comments
    | <[^>\n]*>(?=[ \t]*[(<]) | <(?![^\n]*\([^\s()]*+\s*+\()[^\n]*     # SGML, but no tree beside it
    | (?<![^\n])[ \t]*(?=[^\s()]*[0-9])[^\s()]++(?=\s*\()               # a tree's number
    )*+""",
    re.VERBOSE,
)
_BRACKET_AS_WORD = re.compile(rf"(?<=[^\n(])\({_NAME}++ \(\)")
_WRAPPED_WORD = re.compile(rf"\({_NAME}++\s*+\(({_NAME}++)\)\s*+\)")
_TAGGED_WORD = re.compile(rf"\({_NAME}++\s++{_NAME}++\s*+\)")
_OTHER_KINDS = {
    r"\A[^=]*\(\S+ [0-9]+=[^\s()]+\)[^=]*\(\S+ [0-9]+=|\(\S+ [0-9]+\)+\t\S": (
        "discontinuous trees, which no context-free grammar derives; "
        "disco-dop's treetransforms can split their nodes"
    ),
    r"^#BOS [0-9]": "trees in the NEGRA export format; disco-dop's treetransforms converts them",
    r"<(?:graph|nonterminals|alpino_ds)\b": "trees in XML; convert them to brackets",
    r"\(<[TL] \S+ \S+ \S+": "CCGbank derivations; convert them to plain brackets",
    r'\A\s*(?:\[\s*)+"|\A\s*[\[{]+\s*"': "trees in JSON; write them in brackets, as (S (N owls))",
    r"\A\s*(?:\\Tree\s*)?\[\.?\w+ ": "trees in square brackets; write them in round ones",
    r"\A(?:#.*\n|\n)*1\t(?:[^\t\n]*\t){6}": "dependency trees (CoNLL), which have no constituents",
}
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
        if Path(file.name.removesuffix(".gz")).suffix.lower() in _EXTENSIONS or _begins_with_tree(
            file
        ):
            yield str(file), read_text(file, encoding)


def _begins_with_tree(file: Path) -> bool:
    with file.open("rb") as stream:
        head = stream.read(1 << 16).decode("ascii", "ignore").replace("\0", "")
    return head.startswith("(", _next_tree(head, 0))


def _next_tree(text: str, position: int) -> int:
    """Skips what treebanks put between trees."""
    skipped = _BETWEEN_TREES.match(text, position)
    return skipped.end() if skipped else position


def read_entries(text: str, name: str) -> list[Entry]:
    """Treebanks spell a bracket in a word in several ways. The way in which all balance is used."""
    head = text[: 1 << 14]
    for sign, kind in _OTHER_KINDS.items():
        if re.search(sign, head, re.MULTILINE):
            raise PcfgcError(f"{name} holds {kind}")
    wrapped = _WRAPPED_WORD.findall(head)
    is_wrapped = len(wrapped) > len(_TAGGED_WORD.findall(head)) and not "".join(wrapped).isupper()
    escapes = [True, False] if "\\(" in text or "\\)" in text else [False]
    bare = [True] if " ()" in text and _BRACKET_AS_WORD.search(text) else [False, True]
    errors = []
    for token in [_token(escape, bracket) for bracket in bare for escape in escapes]:
        try:
            entries = list(_entries(text, name, token))
        except PcfgcError as error:
            errors.append(error)
        else:
            return [e._replace(tree=_unwrapped(e.tree)) for e in entries] if is_wrapped else entries
    raise errors[0]


@cache
def _token(has_escapes: bool, has_bare_brackets: bool) -> re.Pattern[str]:
    """Its groups are a label, the word if that is all the node has, and a closing bracket.

    `$(` is a tag of German treebanks, whose word may be a bracket in any of them.
    """
    name = _ESCAPING_NAME if has_escapes else _NAME
    bracket = r"[()](?=\))" if has_bare_brackets else r"(?<=\$\( )[()](?=\))"
    label = rf"\$\((?:-[-\w]*+)?(?=\s)|{name}*+"
    word = rf"{name}++|(?<={_NAME} |\( ){bracket}"
    return re.compile(rf" ?(?:\(\s*+({label})(?:\s++({word})\s*+\))?|(\))|{name}++)", re.ASCII)


def _unwrapped(tree: Tree) -> Tree:
    """Where words stand in brackets of their own: `(N (owls))`."""
    for node in tree.subtrees():
        children: list[Tree | str] = []
        for child in node.children:
            is_word = isinstance(child, Tree) and all(isinstance(c, str) for c in child.children)
            children += [child.label, *child.children] if is_word else [child]  # type: ignore[union-attr]
        node.children = tuple(filter(None, children))
    return tree


def _entries(text: str, name: str, token: re.Pattern[str]) -> Iterator[Entry]:
    position, line = 0, 1
    while (start := _next_tree(text, position)) < len(text):
        line += text.count("\n", position, start)
        if text[start] == ")":
            raise PcfgcError(f"{name}:{line}: unbalanced brackets: this ) closes nothing")
        if text[start] != "(":
            found = text[start : start + 30].split()[0]
            cause = "unbalanced brackets" if position else "not a bracketed treebank"
            raise PcfgcError(f"{name}:{line}: {cause}: {found!r} stands outside any tree")
        tree, position = _read_tree(text, start, f"{name}:{line}", token)
        last_line = line + text.count("\n", start, position)
        yield Entry(tree, line, last_line)
        line = last_line


def _read_tree(text: str, start: int, place: str, pattern: re.Pattern[str]) -> tuple[Tree, int]:
    """The tree that opens at `start`, and where it ends."""
    events: list[tuple[str, str] | str | None] = []
    labels: list[str] = []
    for token in pattern.finditer(text, start):
        label, word, closing = token.groups()
        if word:
            if "\\" in word:
                word = re.sub(r"\\([()])", r"\1", word)
            events += [(label, label), word, None] if label else [(word, word), None]
        elif closing:
            is_no_parse = events[-1] == ("", "") and len(labels) == 2  # as in `(())`
            if not labels.pop() and labels and not is_no_parse:  # the next tree's root?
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
