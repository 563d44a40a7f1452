"""Writes JSGF, with one public rule."""

import math
import re

from pcfgc.formats import exporting
from pcfgc.plugin import Grammar

_ILLEGAL = r"[^\w$+:,=@#%!^&~-]|^(?:NULL|VOID)$"
_BARE = re.compile(r"(?!(?:public|import|grammar)\Z)\w[\w'-]*")


def write_jsgf(grammar: Grammar, title: str) -> str:
    exported = exporting.as_probabilities(grammar, "jsgf")
    names = exporting.legal_names(exported, _ILLEGAL)
    rules = exported.rules
    weights = exporting.decimals(exported, "jsgf", exponents=False)
    spellings = {index: f"<{name}>" for index, name in names.items()}
    if exported.void in names:
        spellings[exported.void] = "<VOID>"
        del names[exported.void]
    spellings |= {i: _token(grammar, i) for i in exported.used if i not in spellings}
    title = title if title.isidentifier() and title.isascii() else "pcfgc"
    lines = ["#JSGF V1.0 UTF-8;", f"grammar {title};", ""]
    lines += [f"// {remark}" for remark in exporting.remarks(exported, names)]
    for number, (lhs, alternatives) in enumerate(rules.items()):
        options = [
            f"/{weights[log]}/ "
            * (log == -math.inf or (len(alternatives) > 1 and grammar.is_weighted))
            + (" ".join([spellings[child] for child in rhs]) or "<NULL>")
            for rhs, log in alternatives
        ]
        body = "\n    | ".join(options)
        lines.append(f"{'' if number else 'public '}{spellings[lhs]} = {body};")
    # JSGF demands a definition of every rule that it refers to.
    lines += [f"<{name}> = <VOID>;" for index, name in names.items() if index not in rules]
    return "\n".join(lines) + "\n"


def _token(grammar: Grammar, word: int) -> str:
    text = grammar.symbols[word].name
    if "\n" in text or "\r" in text:
        raise exporting.inexpressible("jsgf", f"the word {text!r}", grammar.span_of(word))
    return text if _BARE.fullmatch(text) else '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'
