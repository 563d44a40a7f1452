"""Says in plain words what is wrong with a line that the parser has refused."""

import re

from lark import UnexpectedInput

from pcfgc.diagnostics import Diagnostic
from pcfgc.origins import SourceFile

_QUOTE_IT = 'put a word in quotes ("{0}") and an odd name in back-quotes (`{0}`)'

# Patterns for the rest of the line from the error on. The first to match names the error.
_ON_THE_RIGHT = [
    (r"[\"'].*", "unclosed-quote", "unclosed quote", "close it; a backslash is written \\\\"),
    (r"``", "syntax", "a name cannot be empty", None),
    (r"`.*", "unclosed-quote", "unclosed back-quote", "end the name with `"),
    (r"[“”‘’].*", "curly-quote", "curly quotes do not make a word", "use straight quotes: \" or '"),
    (r"\[.*", "unclosed-bracket", "unclosed [", "a weight looks like [0.5]"),
    (r"\{[^}]*$", "unclosed-bracket", "unclosed {{", "parameters look like NP{{num}}"),
    (r"\)", "unclosed-bracket", "this ) closes nothing", 'as a word, write ")"'),
    (r"--?>|→|::=", "syntax", "a second arrow in one rule", "start each rule on its own line"),
    (r"[?*+]", "syntax", "{0} follows nothing that it could repeat", 'as a word, write "{0}"'),
    (r"\\", "syntax", "a backslash continues a rule only onto a following line", None),
    (r"\S", "syntax", "{0!r} cannot stand here", _QUOTE_IT),
]


def describe(error: UnexpectedInput, file: SourceFile) -> Diagnostic:
    line, column = max(error.line, 1), max(error.column, 1)
    text = file.span(line).text
    rest = text[column - 1 :]
    expected = getattr(error, "allowed", None) or getattr(error, "expected", ())

    def said(code: str, message: str, hint: str | None, length: int = 1) -> Diagnostic:
        return Diagnostic("error", code, message, file.span(line, column, length), hint)

    if "_ARROW" in expected:
        hint = "a rule has one symbol, then ->, then its alternatives: S -> NP VP"
        return said("missing-arrow", "expected -> after the left side", hint)
    if "DIRECTIVE" in expected and not re.match(r"`[^`]*$", rest):
        hint = "a rule starts with a name, such as S or `-LRB-`; a comment starts with #"
        return said("missing-left-side", "this line does not start with a symbol's name", hint)
    for pattern, code, message, advice in _ON_THE_RIGHT:
        if match := re.match(pattern, rest):
            found = match[0]
            return said(code, message.format(found), advice and advice.format(found), len(found))
    return said("unclosed-bracket", "the line ends before a ( is closed", "add the missing )")
