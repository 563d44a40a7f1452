"""What may be typed at a place: symbols, directives, their arguments, or parameters."""

import re
from collections.abc import Iterator
from typing import get_args

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Sort

from pcfgc import Plugins
from pcfgc.plugin import DIRECTIVES, Kind, Symbol, WeightMode, write_symbol
from pcfgc_lsp.documents import Document, Stretch, real, unquoted
from pcfgc_lsp.project import Project

_Offer = tuple[str, Sort, str | None]
_TAKE_SYMBOLS = ("start", "hide", "label", "accept", "reject", "left", "right", "nonassoc")


def completions(
    project: Project, document: Document, at: types.Position, plugins: Plugins
) -> list[types.CompletionItem]:
    line, column = document.place(at)
    before = document.lines[line][:column]
    lexeme = next((x for x in document.lexemes_at(line, column) if x.column < column), None)
    role, start = (lexeme.role, lexeme.column) if lexeme else ("", column)
    directive = re.match(r"\s*%\s*(?!prec\b)([\w-]+)\s", before)
    if role == "COMMENT":
        return []
    if directive and directive[1] not in _TAKE_SYMBOLS:
        offers = _arguments(document, directive[1], plugins)
    elif role in ("WORD", "PATTERN", "WEIGHT", "TAG") or before[start:][:1] in ("'", '"'):
        return []
    elif begun := re.search(r"%[\w-]*$", before):
        start = begun.start()
        examples = {"prec": "%prec negative"} if before[:start].strip() else DIRECTIVES
        offers = ((f"%{name}", Sort.Keyword, example) for name, example in examples.items())
    elif begun := re.search(r"\{(?:[^{}]*[,\s])?([^{},\s]*)$", before):
        offers, start = _parameters(project.scope(document)), begun.start(1)
    else:
        is_begun = role.endswith("NAME") or before[start:].startswith("`")
        offers, start = _symbols(project.scope(document)), start if is_begun else column
    if lexeme and directive and role == "WORD":
        column = lexeme.column + len(lexeme.text)  # editors close a quote as it is opened
    typed = document.range_of(Stretch(line, start, column))
    return [
        types.CompletionItem(text, kind=sort, detail=detail, text_edit=types.TextEdit(typed, text))
        for text, (sort, detail) in {text: (sort, detail) for text, sort, detail in offers}.items()
    ]


def _symbols(scope: list[Document]) -> Iterator[_Offer]:
    for document in scope:
        for name, mentions in document.mentions.items():
            if first := next((each for each in mentions if each.is_definition), None):
                rule = " ".join(document.lines[first.line][:100].split())
                yield write_symbol(Symbol(name)), Sort.Function, rule


def _parameters(scope: list[Document]) -> Iterator[_Offer]:
    for document in scope:
        for number, (lexemes, _) in enumerate(document.lexed):
            if lexemes and lexemes[0].text == "%values":
                names = [unquoted(each.text) for each in lexemes if each.role == "ARGUMENT"]
                yield from ((name, Sort.EnumMember, document.lines[number]) for name in names)


def _arguments(document: Document, directive: str, plugins: Plugins) -> Iterator[_Offer]:
    if directive == "weights":
        yield from ((mode, Sort.EnumMember, None) for mode in get_args(WeightMode))
    elif directive in ("tokenizer", "tagger"):
        for offer in plugins.catalogues[f"{directive}s"]:
            yield offer.name, Sort.Module, offer.summary()
    elif directive == "import":
        folder = document.path.parent
        for path in sorted([*folder.glob("*.pcfg"), *folder.glob("*/*.pcfg")]):
            if real(path) != document.key:
                name = path.relative_to(folder).as_posix()
                yield write_symbol(Symbol(name, Kind.WORD)), Sort.File, None
