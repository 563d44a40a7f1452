"""Says in plain words what is wrong with a line that the parser has refused."""

import re
from collections.abc import Container

from attrs import evolve

from pcfgc.support.diagnostics import Diagnostic, Span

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
    (r"(?<=[?*+])[?*+]", "syntax", "a repetition is repeated", "put it in a group: (A+){0}"),
    (r"[?*+]", "syntax", "{0} follows nothing that it could repeat", 'as a word, write "{0}"'),
    (r"~(?=\s*\d)", "syntax", "a count follows nothing that it could repeat", "write (A+)~3"),
    (r"~", "syntax", "~ needs a count", 'as in A~4 or A~2..5; as a word, write "~"'),
    (r"@", "syntax", "@ needs a name", 'as in E "+" E @add; as a word, write "@"'),
    (r"\\", "syntax", "a backslash continues a rule only from the end of a line", None),
    (r":[0-9.]\S*", "syntax", "a chance must follow ?, * or +", "a weight looks like [0.5]"),
    (r"\{.*?\}", "syntax", "parameters must follow a name", "for example: NP{{num}}"),
    (r"(?<=\d)\.\d+", "syntax", "a weight needs square brackets", "a weight looks like [0.5]"),
    (r";(?=\s*$)", "syntax", "a rule ends with its line", "drop the ;"),
    (r"\S", "syntax", "{0!r} cannot stand here", _QUOTE_IT),
]


# Patterns for a whole line that fails before its arrow, and the hint for each.
_ON_THE_LEFT = [
    (r"<[^>]+>\s*(::=|--?>|→)", "write names without angle brackets: <x> is a class of words"),
    (r"[\"'].*(::=|->|→)", "a word cannot be rewritten; an odd name goes in back-quotes"),
    (r"(//|;|--\s|/\*)", "a comment starts with #"),
    (r"\S+\s*(::=|--?>|→)", "an odd name goes in back-quotes: `-LRB-` -> ..."),
    (r"\S+(\s+\S+)+?\s(::=|--?>|→)", "a left side is a single symbol"),
    (r"[\w/]+\s*(=>?|:=?|[-–—]\s*>|[⟶⇒➔])", "the arrows are ->, -->, → and ::="),
    (r"", "a rule looks like S -> NP VP; a line that continues one starts with |"),
]


def describe(place: Span, expected: Container[str]) -> Diagnostic:
    """`expected` names the terminals of pcfg.lark that could have stood at the place."""
    text, start = place.text, place.column - 1

    def said(code: str, message: str, hint: str | None, length: int = 1) -> Diagnostic:
        return Diagnostic("error", code, message, evolve(place, length=length), hint)

    if "_ARROW" in expected or "DIRECTIVE" in expected:
        line = text.strip()[:200]
        hint = next(hint for pattern, hint in _ON_THE_LEFT if re.match(pattern, line))
        if "_ARROW" in expected:
            return said("missing-arrow", "expected -> after the left side", hint)
        if not re.match(r"`[^`]*$", text[start:]):
            return said("missing-left-side", "this line does not start with a symbol's name", hint)
    if "OPEN" not in expected and "CLASS" in expected:
        return said("syntax", "%prec needs a word or a name", "for example: %prec negative")
    for pattern, code, message, advice in _ON_THE_RIGHT:
        if match := re.compile(pattern).match(text, start):
            found = match[0]
            return said(code, message.format(found), advice and advice.format(found), len(found))
    return said("unclosed-bracket", "the line ends before a ( is closed", "add the missing )")
