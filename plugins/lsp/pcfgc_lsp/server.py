"""The requests that the server answers."""

import asyncio
import os
from pathlib import Path
from urllib.parse import quote

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

import pcfgc
from pcfgc_lsp import names
from pcfgc_lsp.checking import stretch_of
from pcfgc_lsp.colours import LEGEND, semantic_tokens
from pcfgc_lsp.completion import completions
from pcfgc_lsp.documents import Document, real
from pcfgc_lsp.fixes import fixes
from pcfgc_lsp.hover import describe
from pcfgc_lsp.project import Project
from pcfgc_lsp.publishing import Publisher, for_editor

# How many seconds the other diagnostics wait for those of the examples.
_PATIENCE_AT_AN_EDIT, _PATIENCE_OTHERWISE = 0.02, 1.0
_MOST_FIXED = 20
_QUICK_FIX = types.CodeActionKind.QuickFix


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, as pygls would apply an edit to the wrong line after a form feed or U+2028.
        super().__init__("pcfgc", pcfgc.__version__, types.TextDocumentSyncKind.Full)
        self.was_asked_to_stop = False
        self.project = Project()
        self.publisher = Publisher(self.project, self.text_document_publish_diagnostics)

    def document(self, named: types.TextDocumentIdentifier) -> Document:
        if document := self.project.document(_path(named.uri)):
            return document
        raise JsonRpcException(f"cannot read {named.uri}", types.LSPErrorCodes.RequestFailed)

    def hold(self, uri: str) -> None:
        held, units = self.workspace.get_text_document(uri), self.workspace.position_encoding
        self.project.units = getattr(units, "value", None) or units or "utf-16"
        document = Document(uri, _path(uri), held.source, self.project.units, held.version)
        self.project.open[document.key] = document

    def search(self) -> None:
        uris = [*self.workspace.folders] or filter(None, [self.workspace.root_uri])
        self.project.search(map(_path, uris))

    async def look_around(self) -> None:
        self.search()
        await self.publisher.refresh(_PATIENCE_OTHERWISE)

    def shutdown(self) -> None:
        """End at once: nothing is left to save, and a thread may be deep in a long example."""
        os._exit(0 if self.was_asked_to_stop else 1)


def _path(uri: str) -> Path:
    """A buffer that has no file gets a name in a folder that does not exist."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path) if path else Path("no folder", "no file", quote(uri, safe="")).absolute()


server = Server()
project, publisher = server.project, server.publisher


@server.feature(types.SHUTDOWN)
def stopping(params: None) -> None:
    server.was_asked_to_stop = True


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
async def opened(params: types.DidOpenTextDocumentParams) -> None:
    server.hold(params.text_document.uri)
    await server.look_around()


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
async def changed(params: types.DidChangeTextDocumentParams) -> None:
    server.hold(params.text_document.uri)
    await publisher.refresh(_PATIENCE_AT_AN_EDIT)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
async def closed(params: types.DidCloseTextDocumentParams) -> None:
    project.open.pop(real(_path(params.text_document.uri)), None)
    await server.look_around()


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
async def saved(params: types.DidSaveTextDocumentParams) -> None:
    await server.look_around()


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
async def changed_on_disk(params: types.DidChangeWatchedFilesParams) -> None:
    await server.look_around()


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([_QUICK_FIX]))
async def quick_fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
    document, actions = server.document(params.text_document), {}
    lines = range(params.range.start.line, params.range.end.line + 1)
    for files in project.grammars(document):
        findings = (await publisher.checked(files)).findings
        near = [d for each, d in findings if each is document and stretch_of(d).line in lines]
        for diagnostic in near[:_MOST_FIXED]:
            for title, changes in fixes(document, diagnostic):
                edits = [document.edit(*change) for change in changes]
                actions[title, changes[0]] = types.CodeAction(
                    title,
                    _QUICK_FIX,
                    [for_editor(document, diagnostic)],
                    edit=types.WorkspaceEdit({document.uri: edits}),
                )
    return list(actions.values())


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definitions(params: types.DefinitionParams) -> list[types.Location]:
    return names.definitions(project, server.document(params.text_document), params.position)


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
def references(params: types.ReferenceParams) -> list[types.Location]:
    document = server.document(params.text_document)
    return names.references(project, document, params.position, params.context.include_declaration)


@server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
    document = server.document(params.text_document)
    if (mention := document.mention_at(params.position)) is None:
        return None
    return types.PrepareRenamePlaceholder(document.range_of(mention.stretch), mention.name)


@server.feature(types.TEXT_DOCUMENT_RENAME)
def rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
    document = server.document(params.text_document)
    if (mention := document.mention_at(params.position)) is None:
        return None
    server.search()  # a file that has begun to import this one must not be missed
    try:
        return names.rename(project, document, mention.name, params.new_name)
    except pcfgc.PcfgcError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def outline(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    return names.outline(server.document(params.text_document))


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(["%", "{"]))
def complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    document = server.document(params.text_document)
    return completions(project, document, params.position, publisher.plugins)


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def hover(params: types.HoverParams) -> types.Hover | None:
    document = server.document(params.text_document)
    if (mention := document.mention_at(params.position)) is None:
        return None
    checked = await publisher.checked(project.grammars(document)[0])
    text = await asyncio.to_thread(describe, checked, document, mention)
    content = types.MarkupContent(types.MarkupKind.Markdown, text)
    return types.Hover(content, document.range_of(mention.stretch))


@server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, LEGEND)
def colour(params: types.SemanticTokensParams) -> types.SemanticTokens:
    return semantic_tokens(server.document(params.text_document))


@server.feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, LEGEND)
def colour_lines(params: types.SemanticTokensRangeParams) -> types.SemanticTokens:
    lines = slice(params.range.start.line, params.range.end.line + 1)
    return semantic_tokens(server.document(params.text_document), lines)


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def lay_out(params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    document = server.document(params.text_document)
    try:
        text = pcfgc.format_text(document.typed)
    except pcfgc.GrammarError:  # which the diagnostics show
        return None
    last = len(document.typed_lines) - 1
    end = types.Position(last, document.offsets(last)[-1])
    whole = types.Range(types.Position(0, 0), end)
    return [types.TextEdit(whole, text)] if text != document.typed else []
