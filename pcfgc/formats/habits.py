"""Habits from other notations that turn up in the DSL, where they would pass unnoticed."""

import re
from collections.abc import Iterator

from pcfgc.formats.detection import sample_of
from pcfgc.plugin import Diagnostic, Grammar

_INERT = r""""(?:[^"\\\n]|\\.)*"|(?<!\w)'(?:[^'\\\n]|\\.)*'|`[^`\n]*`|#.*|^\s*%.*"""
_EMPTY = re.compile(rf"{_INERT}|(?<![^\s|>→=(])([ϵλ])(?![^\s|)\[#])", re.MULTILINE)
_INFIX = re.compile(rf"{_INERT}|(?<=[\w')] )([+*])(?= +[\w(\"'])", re.MULTILINE)
_IDLE_GROUP = re.compile(rf"{_INERT}|(\( *[\w']+ *\))(?! *[?*+~])", re.MULTILINE)
_BY_HAND = 100_000  # characters


def with_plain_epsilons(text: str) -> str:
    """`ϵ` and `λ` are the empty string too, unless they have rules, here or in an import."""
    if ("ϵ" not in text and "λ" not in text) or "%import" in text:
        return text
    defined = set(re.findall(r"^\s*([ϵλ])\s*(?:--?>|→|::=)", text, re.MULTILINE))
    return _EMPTY.sub(lambda found: "ε" if found[1] and found[1] not in defined else found[0], text)


def warnings(grammar: Grammar) -> Iterator[Diagnostic]:
    file = grammar.written.files[0]
    sample = sample_of(file.text)
    is_plain = not (sample.has_directive or sample.has_dsl_weights)
    if is_plain and all(re.search(r"#\s*[0-9.][-0-9./eE]*$", line) for line in sample.lines):
        message = "every rule ends in # and a number, which is a comment here, not a weight"
        hint = "write weights as [0.5], or read them with --from hash"
        yield Diagnostic(
            "warning", "weight-in-comment", message, grammar.written.rule_span(0), hint
        )
    if len(file.text) > _BY_HAND:
        return
    found = [m for pattern in (_INFIX, _IDLE_GROUP) for m in pattern.finditer(file.text) if m[1]]
    if signs := list(dict.fromkeys(m[1] if len(m[1]) == 1 else "( )" for m in found)):
        before = file.text[: found[0].start()].split("\n")
        span = file.span(len(before), len(before[-1]) + 1, len(found[0][1]))
        message = f"bare {' and '.join(signs)} are operators here, for repeating and grouping"
        words = " ".join(f'"{sign}"' for sign in " ".join(signs).split())
        hint = f"if they are words, quote them: {words}"
        yield Diagnostic("warning", "bare-operator", message, span, hint)
