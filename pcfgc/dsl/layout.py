"""Lays out a text in the DSL. Only white space changes, and every line break stays where it is."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from attrs import define

from pcfgc.dsl.lexemes import LexedLine, Lexeme, lex
from pcfgc.dsl.plain import PlainLines
from pcfgc.dsl.statements import Broken
from pcfgc.dsl.syntax import parse_lines
from pcfgc.ir.builder import GrammarBuilder
from pcfgc.support.columns import text_width
from pcfgc.support.files import clean

# Anything wider sticks out, so that one long line does not push all its neighbours aside.
_WIDEST_LEFT, _WIDEST_RULE = 24, 64

_CLINGING = {"QUANTIFIER", "CHANCE", "COUNT", "PARAMETERS"}
_ANNOTATIONS = {"WEIGHT", "TAG", "PREC"}


@define
class _Row:
    """A line in the columns that are aligned."""

    code: str = ""
    annotations: str = ""
    """The weight, name and precedence of a line's only alternative."""
    comment: Lexeme | None = None


def format_text(text: str, name: str = "<string>") -> str:
    """A text in the DSL, laid out as `pcfgc fmt` does it, with the line ends that it had.

    A syntax error raises a `GrammarError`, whose diagnostics call the text `name`.
    """
    _require_syntax(clean(text), name)
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    ending = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
    body = re.sub(r"(\r\n?|\n)\ufeff?", "\n", text.removeprefix(mark).removesuffix("\x1a"))
    runs = groupby(lex(body), lambda line: bool(line.lexemes))
    layout = _Layout()
    paragraphs = ["".join(layout.paragraph(list(lines))) for is_text, lines in runs if is_text]
    return mark + "\n".join(paragraphs).replace("\n", ending)


def _require_syntax(text: str, name: str) -> None:
    builder = GrammarBuilder()
    file = builder.file(name, text)
    lines = parse_lines(builder.files[file], PlainLines(builder, file).others)
    builder.diagnostics += [line.error for line in lines if isinstance(line, Broken)]
    builder.raise_errors()
    # Brackets that hold no number, as in a feature grammar's NP[NUM=pl], are not to be moved.
    for number, line in enumerate(lex(text) if "[" in text else (), 1):
        for role, piece, column in line.lexemes:
            if role == "WEIGHT":
                builder.weight(piece[1:-1], (file, number, column + 1, len(piece)))
    builder.raise_errors()


def _spelling(lexeme: Lexeme) -> str:
    role, text, _ = lexeme
    if role in ("DIRECTIVE", "COUNT"):
        return "".join(text.split())
    if role == "PARAMETERS":
        return "{" + ",".join(part.strip(" \t") for part in text[1:-1].split(",")) + "}"
    return "[" + text[1:-1].strip(" \t") + "]" if role == "WEIGHT" else text


def _left_side(line: LexedLine) -> tuple[str, int]:
    """What stands before an arrow, and how many lexemes that is."""
    roles = [lexeme.role for lexeme in line.lexemes[:3]]
    size = roles.index("ARROW") if roles[0] == "LEFT_NAME" and "ARROW" in roles else 0
    return "".join(map(_spelling, line.lexemes[:size])), size


class _Layout:
    def __init__(self) -> None:
        self._margin = 2
        """The column in which the current rule's right side begins."""
        self._groups: list[int] = []
        """The column of each parenthesis that is open."""

    def paragraph(self, lines: list[LexedLine]) -> Iterator[str]:
        widths = (text_width(_left_side(line)[0]) for line in lines)
        left_width = max((width for width in widths if width <= _WIDEST_LEFT), default=0)
        rows = [self._row(line, left_width) for line in lines]
        for _, run in groupby(rows, lambda row: bool(row.annotations)):
            column = _column(neighbours := list(run)) + 1
            for row in neighbours:
                if row.annotations:
                    row.code = _padded(row.code, column, 1) + row.annotations
        return _with_comments(rows)

    def _row(self, line: LexedLine, left_width: int) -> _Row:
        lexemes = line.lexemes
        comment = lexemes[-1] if lexemes[-1].role == "COMMENT" else None
        if not (lexemes := lexemes[:-1] if comment else lexemes):
            return _Row(comment=comment)
        left, size = _left_side(line)
        if size:
            start = _padded(left, left_width + 1, 1) + lexemes[size].text + " "
            lexemes, self._margin = lexemes[size + 1 :], min(text_width(start), _WIDEST_RULE)
        elif lexemes[0].role in ("DIRECTIVE", "LEFT_NAME"):
            start, self._margin = "", 4
        elif line.is_tied or lexemes[0].role == "BAR":
            margin = self._groups[-1] + 2 if self._groups else self._margin
            start = " " * (margin - 2 * (lexemes[0].role in ("BAR", "CLOSE")))
        else:
            start = ""
        end = len(lexemes) if self._groups else _end_of_items(lexemes)
        code = self._spaced(start, lexemes[:end])
        return _Row(code, self._spaced("", lexemes[end:]), comment)

    def _spaced(self, start: str, lexemes: Sequence[Lexeme]) -> str:
        """A group that runs over lines has spaces inside its parentheses, to match its bars."""
        pieces, unpaired, is_tight = [start], _unpaired(lexemes), True
        for place, lexeme in enumerate(lexemes):
            role, runs_on = lexeme.role, place in unpaired
            if not (is_tight or role in _CLINGING or (role == "CLOSE" and not runs_on)):
                pieces.append(" ")
            if runs_on and role == "OPEN":
                self._groups.append(min(text_width("".join(pieces[:200])), _WIDEST_RULE))
            elif runs_on:
                del self._groups[-1:]
            pieces.append(_spelling(lexeme))
            is_tight = role == "OPEN" and not runs_on
        return "".join(pieces).rstrip(" ")


def _unpaired(lexemes: Sequence[Lexeme]) -> set[int]:
    """The places of the parentheses whose partners are on other lines."""
    opened, closed = [], []
    for place, lexeme in enumerate(lexemes):
        if lexeme.role == "OPEN":
            opened.append(place)
        elif lexeme.role == "CLOSE" and opened:
            opened.pop()
        elif lexeme.role == "CLOSE":
            closed.append(place)
    return {*opened, *closed}


def _end_of_items(lexemes: Sequence[Lexeme]) -> int:
    """Where the annotations begin, if the line is one whole alternative. Otherwise, its end."""
    depth, end = 0, len(lexemes)
    for place, (role, _, _) in enumerate(lexemes):
        depth += (role == "OPEN") - (role == "CLOSE")
        if role == "JOIN" or (role == "BAR" and place and not depth):
            return len(lexemes)
        if role in _ANNOTATIONS and place and not depth:
            end = min(end, place)
    return len(lexemes) if depth else end


def _column(rows: list[_Row]) -> int:
    widths = (text_width(row.code) for row in rows)
    return max((width for width in widths if width <= _WIDEST_RULE), default=0)


def _padded(text: str, column: int, gap: int) -> str:
    return text + " " * max(column - text_width(text), gap)


def _with_comments(rows: list[_Row]) -> Iterator[str]:
    """A comment on a line of its own goes with the code below it, at that code's indent.

    But one that is indented under a comment after code continues that one, and stays under it.
    """
    column, indents = _column([row for row in rows if row.comment]) + 2, [0]
    for row in reversed(rows):
        indents.append(len(row.code) - len(row.code.lstrip(" ")) if row.code else indents[-1])
    above = 0
    for row, indent in zip(rows, indents[:0:-1], strict=True):
        if not row.comment:
            start, above = row.code, 0
        elif row.code:
            above = text_width(start := _padded(row.code, column, 2))
        else:
            above = above if row.comment.column > indent else 0
            start = " " * (min(above, 2 * _WIDEST_RULE) or indent)
        yield start + (row.comment.text if row.comment else "") + "\n"
