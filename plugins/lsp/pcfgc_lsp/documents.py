"""One version of a file: its lexemes, the symbols that it names, and positions in it.

pcfgc counts characters in text with composed accents. An editor counts code units, mostly those of
UTF-16, in the text as it was typed.
"""

import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import regex
from attrs import frozen
from lsprotocol import types

from pcfgc.plugin import LexedLine, Lexeme, clean, composed, lex, unquote

_IMPORT = re.compile(r"^[^\S\n]*%[ \t]*import\b(?:.*\\[^\S\n]*\n)*.*", re.MULTILINE)
_UNIT_BYTES = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Stretch(NamedTuple):
    """Some characters of a line, as pcfgc counts them, but from 0."""

    line: int
    start: int
    end: int

    @staticmethod
    def of(line: int, lexeme: Lexeme) -> "Stretch":
        return Stretch(line, lexeme.column, lexeme.column + len(lexeme.text))


class Mention(NamedTuple):
    """A place that names a symbol. `NP{sg}` and `NP{pl}` both name NP."""

    line: int
    lexeme: Lexeme

    @property
    def stretch(self) -> Stretch:
        return Stretch.of(self.line, self.lexeme)

    @property
    def name(self) -> str:
        return name_and_parameters(self.lexeme.text)[0]

    @property
    def is_definition(self) -> bool:
        return self.lexeme.role == "LEFT_NAME"


def unquoted(text: str) -> str:
    return unquote(text) if text[0] in "\"'`" else text


@lru_cache(1 << 16)
def name_and_parameters(text: str) -> tuple[str, str]:
    """Parameters are part of a lexeme in back-quotes, and in the argument of a directive."""
    found = re.fullmatch(r"(.+?)(\{[^{}]*\})", name := unquoted(text))
    return (found[1], found[2]) if found else (name, "")


def real(path: Path) -> Path:
    """The one name by which a file is known, however it is reached."""
    return path if "\0" in str(path) else Path(os.path.realpath(path))


@frozen(eq=False)
class Document:
    uri: str
    path: Path
    typed: str
    units: str = "utf-16"
    version: int | None = None
    """None if the editor does not have it open."""

    @cached_property
    def key(self) -> Path:
        return real(self.path)

    @cached_property
    def text(self) -> str:
        return clean(self.typed)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def typed_lines(self) -> list[str]:
        return self.typed.replace("\r\n", "\n").replace("\r", "\n").split("\n")

    @cached_property
    def line_end(self) -> str:
        return found[0] if (found := re.search(r"\r\n?|\n", self.typed)) else "\n"

    @cached_property
    def lexed(self) -> list[LexedLine]:
        return lex(self.text)

    @cached_property
    def imports(self) -> list[Path]:
        """Found without cutting up the whole text, as every edit asks for them."""
        directives = _IMPORT.findall(self.text) if "import" in self.text else []
        arguments = [
            [lexeme for line in lex(text) for lexeme in line.lexemes if lexeme.role != "JOIN"][1:2]
            for text in directives
        ]
        return [self.path.parent / unquoted(each.text) for first in arguments for each in first]

    @cached_property
    def mentions(self) -> dict[str, list[Mention]]:
        found = defaultdict(list)
        for number, line in enumerate(self.lexed):
            for lexeme in line.lexemes:
                if lexeme.role in ("NAME", "LEFT_NAME"):
                    found[name_and_parameters(lexeme.text)[0]].append(Mention(number, lexeme))
        return dict(found)

    def definitions(self, name: str) -> list[Mention]:
        return [mention for mention in self.mentions.get(name, ()) if mention.is_definition]

    def lexemes_at(self, line: int, column: int) -> Iterator[Lexeme]:
        """The one that holds a column, then the one that ends there."""
        lexemes = self.lexed[line].lexemes[::-1] if line < len(self.lexed) else ()
        return (each for each in lexemes if 0 <= column - each.column <= len(each.text))

    def mention_at(self, position: types.Position) -> Mention | None:
        line, column = self.place(position)
        names = (each for each in self.lexemes_at(line, column) if each.role.endswith("NAME"))
        return next((Mention(line, lexeme) for lexeme in names), None)

    def statement(self, line: int) -> range:
        """The lines of the rule or directive at a line, with those that go on after a bar."""
        while line and (self.lexed[line].is_tied or self._role(line) == "BAR"):
            line -= 1
            while line and not self.lexed[line].is_tied and self._role(line) == "COMMENT":
                line -= 1
        last = line
        for later in range(line + 1, len(self.lexed)):
            if self._role(later) != "COMMENT":
                if not (self.lexed[later].is_tied or self._role(later) == "BAR"):
                    break
                last = later
        return range(line, last + 1)

    def _role(self, line: int) -> str:
        lexemes = self.lexed[line].lexemes
        return lexemes[0].role if lexemes else "COMMENT"

    def offsets(self, line: int) -> Sequence[int]:
        """For each column of a line and for its end, the editor's number."""
        typed = self.typed_lines[line] if line < len(self.typed_lines) else ""
        return range(len(typed) + 1) if typed.isascii() else _offsets(typed, self.units)

    def position(self, line: int, column: int) -> types.Position:
        offsets = self.offsets(line)
        return types.Position(line, offsets[min(column, len(offsets) - 1)])

    def place(self, position: types.Position) -> tuple[int, int]:
        line = min(position.line, len(self.lines) - 1)
        return line, max(bisect_right(self.offsets(line), position.character) - 1, 0)

    def range_of(self, stretch: Stretch) -> types.Range:
        line, start, end = stretch
        return types.Range(self.position(line, start), self.position(line, end))

    def edit(self, stretch: Stretch, text: str) -> types.TextEdit:
        return types.TextEdit(self.range_of(stretch), text.replace("\n", self.line_end))


@lru_cache(1024)
def _offsets(typed: str, units: str) -> list[int]:
    codec, size = _UNIT_BYTES[units]

    def length(text: str) -> int:
        return len(text.encode(codec, "surrogatepass")) // size

    text = typed.removeprefix("\ufeff")
    offsets = [length(typed) - length(text)]
    for cluster in regex.findall(r"\X", text):  # accents compose only within one
        end = offsets[-1] + length(cluster)
        tail = composed(cluster)[1:]
        offsets += [end - length(tail[start:]) for start in range(len(tail) + 1)]
    return offsets
