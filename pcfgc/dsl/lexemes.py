"""Cuts the DSL into lexemes for editors: by the terminals of pcfg.lark, but it never gives up.

Unlike the parser it keeps comments, and it remembers lines, so after an edit only those that
changed are cut again.
"""

from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from pcfgc.dsl.syntax import lark_parser

if TYPE_CHECKING:
    from regex import Pattern


class Lexeme(NamedTuple):
    """A piece of a line of the DSL. Its `column` counts from 0.

    The `role` is a terminal of pcfg.lark, or COMMENT, JOIN (a backslash that ends a line) or ERROR.
    What names a symbol, in whatever quotes, is a LEFT_NAME before an arrow and otherwise a NAME.
    """

    role: str
    text: str
    column: int


class LexedLine(NamedTuple):
    """The lexemes of a line, and whether a backslash or an open group ties it to the one above."""

    lexemes: tuple[Lexeme, ...]
    is_tied: bool


_OUTSIDE_RIGHT_SIDES = {"LEFT_NAME", "_ARROW", "DIRECTIVE", "ARGUMENT", "_NEWLINE"}
_EXPECTED = {
    "start": ["DIRECTIVE", "LEFT_NAME", "QUOTED_NAME", "BAR"],
    "left": ["PARAMETERS", "_ARROW"],
    "%": ["PATTERN", "WORD", "QUOTED_NAME", "ARGUMENT"],
}
_TAKE_SYMBOLS = {"%start", "%hide", "%label"}
_TAKE_UNQUOTED_SYMBOLS = {"%left", "%right", "%nonassoc", "%accept", "%reject"}


def lex(text: str) -> list[LexedLine]:
    """Each line of a text in the DSL, with or without errors. Its lines end in `\\n`."""
    lines, mode, depth, is_joined = [], "start", 0, False
    for line in text.split("\n"):
        lexemes, after, deeper = _lex_line(line, mode if is_joined else "start")
        if not is_joined and _begins_statement(lexemes, depth):
            depth = 0
        elif not is_joined and lexemes and lexemes[0].role not in ("BAR", "COMMENT"):
            lexemes, after, deeper = _lex_line(line, "right")
        lines.append(LexedLine(lexemes, is_joined or depth > 0))
        mode, depth = "right" if depth else after, max(depth + deeper, 0)
        is_joined = bool(lexemes) and lexemes[-1].role == "JOIN"
    return lines


def _begins_statement(lexemes: tuple[Lexeme, ...], depth: int) -> bool:
    roles = [lexeme.role for lexeme in lexemes[:3] if lexeme.role != "PARAMETERS"]
    if roles[:1] == ["DIRECTIVE"]:
        return lexemes[0].text != "%prec"
    return roles[:2] == ["LEFT_NAME", "ARROW"] or ("JOIN" in roles[:2] and not depth)


@lru_cache(1 << 17)
def _lex_line(line: str, mode: str) -> tuple[tuple[Lexeme, ...], str, int]:
    """Also gives the mode at the line's end, and how many more groups are open there.

    The mode is `start`, `left`, `right`, or the directive whose arguments are being read.
    """
    lexemes, place, deeper, line = [], 0, 0, line + "\n"
    while found := _pattern("%" if mode[0] == "%" else mode).match(line, place):
        terminal, place = found.lastgroup or "", found.end()
        text, role = found[terminal], terminal.lstrip("_")
        if role == "IGNORED":
            role, text = ("COMMENT", text.rstrip(" \t")) if text[0] == "#" else ("JOIN", "\\")
        elif role == "DIRECTIVE":
            mode = "%" + text[1:].strip()
        elif mode[0] == "%":
            role = _argument_role(mode, role, text)
        elif mode == "start" and role.endswith("NAME"):
            mode, role = "left", "LEFT_NAME"
        elif role == "QUOTED_NAME":
            role = "NAME"
        elif role == "NAME" and text == "ε" and not line[place:].lstrip().startswith("{"):
            role = "WORD"
        elif role != "PARAMETERS":
            mode, deeper = "right", deeper + (role == "OPEN") - (role == "CLOSE")
        lexemes.append(Lexeme(role, text, found.start(terminal)))
    return tuple(lexemes), mode, deeper


def _argument_role(directive: str, role: str, text: str) -> str:
    if directive in _TAKE_SYMBOLS and role != "ERROR":
        return "NAME"
    if role in ("ARGUMENT", "QUOTED_NAME") and directive in _TAKE_UNQUOTED_SYMBOLS:
        return "CLASS" if text[0] + text[-1] == "<>" else "NAME"
    return "ARGUMENT" if role == "QUOTED_NAME" else role


@cache
def _pattern(mode: str) -> "Pattern[str]":
    import regex

    parser = lark_parser()
    terminals = sorted(parser.terminals, key=lambda terminal: -terminal.priority)
    patterns = {terminal.name: terminal.pattern.to_regexp() for terminal in terminals}
    ignored = "|".join(patterns.pop(name) for name in parser.ignore_tokens)
    names = _EXPECTED.get(mode) or [name for name in patterns if name not in _OUTSIDE_RIGHT_SIDES]
    choices = [f"(?P<{name}>{patterns[name]})" for name in names]
    choices += [f"(?P<IGNORED>{ignored})", r"""(?P<ERROR>["'`].*|\S)"""]
    return regex.compile(rf"\s*+(?:{'|'.join(choices)})")
