"""Semantic tokens, from which an editor colours a grammar."""

from lsprotocol import types

from pcfgc_lsp.documents import Document

_SORTS = {
    "function": ["LEFT_NAME", "NAME"],
    "string": ["WORD"],
    "regexp": ["PATTERN"],
    "type": ["CLASS"],
    "parameter": ["PARAMETERS"],
    "decorator": ["TAG"],
    "number": ["WEIGHT", "CHANCE", "COUNT"],
    "keyword": ["DIRECTIVE", "PREC"],
    "enumMember": ["ARGUMENT"],
    "operator": ["ARROW", "BAR", "QUANTIFIER"],
    "comment": ["COMMENT"],
}
_NUMBERS = {role: number for number, roles in enumerate(_SORTS.values()) for role in roles}

LEGEND = types.SemanticTokensLegend(list(_SORTS), ["definition"])


def semantic_tokens(document: Document, lines: slice = slice(None)) -> types.SemanticTokens:
    """Five numbers a token: how far down and along it is from the last, length, sort, modifiers."""
    data: list[int] = []
    last_line = 0
    for line in range(len(document.lexed))[lines]:
        offsets, last_start = document.offsets(line), 0
        for role, text, column in document.lexed[line].lexemes:
            if role in _NUMBERS:
                start = offsets[column]
                length, is_left = offsets[column + len(text)] - start, int(role == "LEFT_NAME")
                data += (line - last_line, start - last_start, length, _NUMBERS[role], is_left)
                last_line, last_start = line, start
    return types.SemanticTokens(data)
