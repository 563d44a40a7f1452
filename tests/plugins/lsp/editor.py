"""A pretended editor: pytest-lsp's client, with buffers, and calls that wait for their answers."""

import asyncio
import re
import sys

import pytest_lsp
from lsprotocol import types

PUBLISH = types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Editor:
    def __init__(self, folder, units="utf-16", **options):
        self.folder, self.buffers, self.version = folder, {}, 0
        self.codec, self.size = CODECS[units]
        self.runner, self.client = asyncio.Runner(), pytest_lsp.make_test_lsp_client()
        self.published = {}
        # In place of pytest-lsp's handler, which does not keep the version that they are for.
        self.client.protocol.fm.features[PUBLISH] = lambda news: self.published.update(
            {news.uri: news}
        )
        self.wait(self.client.start_io(sys.executable, "-m", "pcfgc", "lsp", **options))
        capabilities = pytest_lsp.client_capabilities("neovim")
        capabilities.general = types.GeneralClientCapabilities(position_encodings=[units])
        params = types.InitializeParams(capabilities, root_uri=folder.as_uri())
        self.capabilities = self.wait(self.client.initialize_session(params)).capabilities

    def wait(self, answer):
        return self.runner.run(asyncio.wait_for(answer, 200))

    def quit(self):
        self.wait(self.client.shutdown_session())
        self.wait(self.client.stop())
        self.runner.close()

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def name(self, uri):
        return uri.removeprefix(self.folder.as_uri() + "/")

    def text(self, name):
        if name in self.buffers:
            return self.buffers[name]
        return (self.folder / name).read_bytes().decode()

    def save(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def type(self, name, text=None):
        """Open a buffer or change it, and give the diagnostics that come first."""
        text, uri = self.text(name) if text is None else text, self.uri(name)
        self.version += 1
        if name in self.buffers:
            named = types.VersionedTextDocumentIdentifier(self.version, uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(named, [change]))
        else:
            item = types.TextDocumentItem(uri, "pcfg", self.version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.buffers[name] = text
        return self.news(name, lambda news: news.version == self.version)

    def diagnostics(self, name, until):
        return self.news(name, lambda news: until([each.code for each in news.diagnostics]))

    def news(self, name, until):
        async def arrival():  # one task looks and listens, so that nothing arrives in between
            while not ((news := self.published.get(self.uri(name))) and until(news)):
                await self.client.wait_for_notification(PUBLISH)
            return list(news.diagnostics)

        return self.wait(arrival())

    def close(self, name):
        del self.buffers[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.named(name)))

    def named(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def ask(self, request, name, **fields):
        kind = types.METHOD_TO_TYPES[method := f"textDocument/{request}"][2]

        async def send():
            params = kind(text_document=self.named(name), **fields)
            return await self.client.protocol.send_request_async(method, params)

        return self.wait(send())

    def after(self, name, part):
        """The position just after the first place that has this text."""
        text = self.text(name)
        *above, line = re.split(r"\r\n?|\n", text[: text.index(part) + len(part)])
        return types.Position(len(above), len(line.encode(self.codec)) // self.size)

    def offset(self, name, position):
        lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", self.text(name))
        units = lines[position.line].encode(self.codec)[: position.character * self.size]
        return sum(map(len, lines[: position.line])) + len(units.decode(self.codec))

    def within(self, name, range):
        return self.text(name)[self.offset(name, range.start) : self.offset(name, range.end)]

    def edited(self, name, edits):
        text = self.text(name)
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            start, end = (self.offset(name, each) for each in (edit.range.start, edit.range.end))
            text = text[:start] + edit.new_text + text[end:]
        return text
