"""Lark's terminals as words, and as patterns for `regex` rather than `re`, on one line."""

import re

from lark.lexer import Pattern, PatternStr

from pcfgc.plugin import Kind

_PIECE = re.compile(
    r"""(?P<escape>\\[pPN]\{[^}]*\}|\\.) | (?P<set>\[\^?\]?(?:\\.|[^]\\])*+\]) | \(\?\#[^)]*\)
    | (?P<open>\((?:\?(?P<on>[a-zA-Z]*)(?:-(?P<off>[a-z]+))?(?P<scope>[:)]))?)
    | \{(?:[0-9]+|[0-9]*,[0-9]*)\} | .""",
    re.VERBOSE | re.DOTALL,
)
_LINE_BREAKS = {"\n": r"\n", "\r": r"\r"}


def spelling_of(terminal: Pattern) -> tuple[str, Kind]:
    if isinstance(terminal, PatternStr) and not terminal.flags and terminal.value.isprintable():
        return terminal.value, Kind.WORD
    return pattern_of(terminal), Kind.PATTERN


def pattern_of(terminal: Pattern) -> str:
    """Verbose patterns lose their layout, and what only `regex` takes for syntax is escaped."""
    text, pieces, verbose, place = terminal.to_regexp(), [], [False], 0
    while found := _PIECE.match(text, place):
        piece, place = found[0], found.end()
        if found["open"]:
            is_verbose = "x" in (found["on"] or "") or (
                verbose[-1] and "x" not in (found["off"] or "")
            )
            verbose[len(verbose) - (found["scope"] == ")") :] = [is_verbose]
        elif piece == ")" and len(verbose) > 1:
            verbose.pop()
        elif verbose[-1] and piece == "#":
            place, piece = text.find("\n", place) + 1 or len(text), ""
        elif verbose[-1] and piece in " \t\n\r\v\f":
            piece = ""
        elif found["set"]:
            piece = "[" + re.sub(r"(?s)\\.|\[", _escaped, piece[1:])
        elif piece == "{":
            piece = r"\{"
        pieces.append(piece)
    return re.sub(r"(?s)\\.|[\n\r]", _escaped, "".join(pieces))


def _escaped(found: re.Match[str]) -> str:
    character = found[0][-1]
    return _LINE_BREAKS.get(character, "\\" + character)
