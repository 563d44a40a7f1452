"""Where symbols are defined and used, and renaming them, across imports."""

import re
from collections.abc import Iterator

from lsprotocol import types

from pcfgc.plugin import Kind, PcfgcError, Symbol, composed, unquote, write_symbol
from pcfgc_lsp.documents import Document, Mention, Stretch, name_and_parameters, unquoted
from pcfgc_lsp.project import Project

_MAY_PRECEDE, _MAY_FOLLOW = " \t(|", " \t)|?*+~{[#"


def definitions(project: Project, document: Document, at: types.Position) -> list[types.Location]:
    """Each rule of the symbol at a position, or the file that an `%import` there names."""
    if mention := document.mention_at(at):
        return [
            types.Location(each.uri, each.range_of(found.stretch))
            for each in project.scope(document)
            for found in each.definitions(mention.name)
        ]
    paths = [
        document.path.parent / unquoted(x.text) for x in document.lexemes_at(*document.place(at))
    ]
    imported = (project.document(path) for path in paths if path in document.imports)
    return [types.Location(each.uri, each.range_of(Stretch(0, 0, 0))) for each in imported if each]


def references(
    project: Project, document: Document, at: types.Position, with_definitions: bool
) -> list[types.Location]:
    if (mention := document.mention_at(at)) is None:
        return []
    return [
        types.Location(each.uri, each.range_of(found.stretch))
        for each in project.scope(document, mention.name)
        for found in each.mentions.get(mention.name, ())
        if with_definitions or not found.is_definition
    ]


def rename(project: Project, document: Document, old: str, wish: str) -> types.WorkspaceEdit:
    """Refuses whatever would change more than a name."""
    new = composed(unquote(wish) if re.fullmatch("`.+`", wish := wish.strip()) else wish)
    if not new or not new.isprintable() or new.endswith("}"):
        raise PcfgcError(f"{wish!r} cannot be the name of a symbol")
    scope = project.scope(document, old)
    for each in scope:
        if new != old and new in each.mentions:
            raise PcfgcError(f"{each.path.name} already has a symbol named {new}")
        for number, line in enumerate(each.lexed):
            if any(role == "ERROR" and old in text for role, text, _ in line.lexemes):
                raise PcfgcError(f"first close the quote in line {number + 1} of {each.path.name}")
    changes = {each.uri: list(_renamings(each, old, new)) for each in scope}
    return types.WorkspaceEdit({uri: edits for uri, edits in changes.items() if edits})


def _renamings(document: Document, old: str, new: str) -> Iterator[types.TextEdit]:
    for mention in document.mentions.get(old, ()):
        yield document.edit(mention.stretch, _respelt(document, mention, new))
    label = re.compile(rf"(?<=\(){re.escape(old)}(?=[\s)])")
    for tree in _expected_trees(document):
        text = label.sub(lambda _: new, unquote(tree.lexeme.text))
        if text != unquote(tree.lexeme.text):
            yield document.edit(tree.stretch, write_symbol(Symbol(text, Kind.WORD)))


def _respelt(document: Document, mention: Mention, new: str) -> str:
    """With spaces where the new spelling could run into its neighbours."""
    written, (line, start, end) = mention.lexeme.text, mention.stretch
    parameters = name_and_parameters(written)[1]
    if written[0] not in "\"'`" and write_symbol(Symbol(new)) == new:
        spelling = new + parameters
    else:
        spelling = write_symbol(Symbol(new + parameters))
    before, after = document.lines[line][:start][-1:], document.lines[line][end : end + 1]
    return " " * (before not in _MAY_PRECEDE) + spelling + " " * (after not in _MAY_FOLLOW)


def _expected_trees(document: Document) -> Iterator[Mention]:
    """The second quoted argument of each `%accept`."""
    quoted = None
    for number, (lexemes, is_tied) in enumerate(document.lexed):
        if not is_tied:
            quoted = 0 if lexemes and "".join(lexemes[0].text.split()) == "%accept" else None
        for lexeme in lexemes:
            if quoted is not None and lexeme.role == "WORD" and (quoted := quoted + 1) == 2:
                yield Mention(number, lexeme)


def outline(document: Document) -> list[types.DocumentSymbol]:
    """An entry for each run of rules with one left side."""
    entries: list[types.DocumentSymbol] = []
    for number, line in enumerate(document.lexed):
        if line.lexemes and (left := Mention(number, line.lexemes[0])).is_definition:
            last = document.statement(number)[-1]
            end = document.position(last, len(document.lines[last]))
            name = left.name if left.name.strip() else left.lexeme.text
            if entries and entries[-1].name == name:
                entries[-1].range.end = end
            else:
                own = document.range_of(left.stretch)
                whole = types.Range(own.start, end)
                entries.append(types.DocumentSymbol(name, types.SymbolKind.Function, whole, own))
    return entries
