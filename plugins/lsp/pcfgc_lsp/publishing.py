"""Keeps the editor's diagnostics up to date, without making it wait for them."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from lsprotocol import types

from pcfgc import Plugins
from pcfgc.plugin import Diagnostic, printable
from pcfgc_lsp.checking import Checked, Finding, check, stretch_of
from pcfgc_lsp.documents import Document
from pcfgc_lsp.project import Files, Project

MOST_DIAGNOSTICS = 1000
"""For one file."""

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


class Publisher:
    def __init__(
        self, project: Project, send: Callable[[types.PublishDiagnosticsParams], None]
    ) -> None:
        self._project, self._send = project, send
        self._checker, self._tester = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._checked: dict[Path, Checked] = {}
        self._failures: dict[Path, list[Finding]] = {}
        self._sent: dict[str, tuple[Document, list[Diagnostic]]] = {}
        self._task: asyncio.Task[object] | None = None

    @cached_property
    def plugins(self) -> Plugins:
        """Only those that are installed: never a file."""
        return Plugins()

    async def checked(self, files: Files) -> Checked:
        return await asyncio.wrap_future(self._checker.submit(self._check, files))

    def _check(self, files: Files) -> Checked:
        main = next(iter(files))
        if (known := self._checked.get(main)) is None or known.files != files:
            known = self._checked[main] = check(files, self.plugins)
        return known

    async def refresh(self, patience: float) -> None:
        """Check every open file's grammars, giving up on the work for earlier edits.

        If the examples take longer than `patience` seconds, the rest is published ahead of them.
        """
        if self._task:
            self._task.cancel()
        self._task = asyncio.current_task()
        with suppress(asyncio.CancelledError):
            await self._refresh(patience)

    async def _refresh(self, patience: float) -> None:
        project = self._project
        wholes = {
            next(iter(files)): files
            for document in project.open.values()
            for files in project.grammars(document)
        }
        checked = {main: await self.checked(files) for main, files in wholes.items()}
        self._checked = dict(checked)
        if any(each.has_examples for each in checked.values()):
            running = asyncio.wrap_future(self._tester.submit(_run_examples, checked))
            try:
                if not (await asyncio.wait([running], timeout=patience))[0]:
                    self._publish(checked, self._still_standing(checked))
                self._failures = await running
            finally:
                running.cancel()
        else:
            self._failures = {}
        self._publish(checked, self._failures)

    def _still_standing(self, checked: dict[Path, Checked]) -> dict[Path, list[Finding]]:
        """The last failures whose lines have not changed, so that they do not flicker."""
        kept = defaultdict(list)
        for main in checked.keys() & self._failures.keys():
            for old, failure in self._failures[main]:
                new, line = checked[main].files.get(old.key), stretch_of(failure).line
                if new and new.lines[line : line + 1] == old.lines[line : line + 1]:
                    kept[main].append((new, failure))
        return kept

    def _publish(self, checked: dict[Path, Checked], failures: dict[Path, list[Finding]]) -> None:
        news = {each.uri: (each, list[Diagnostic]()) for each in self._project.open.values()}
        for main, each in checked.items():
            for document, diagnostic in [*failures.get(main, ()), *each.findings]:
                news.setdefault(document.uri, (document, []))[1].append(diagnostic)
        for uri in self._sent.keys() - news.keys():
            self._send(types.PublishDiagnosticsParams(uri, []))
        for uri, (document, found) in news.items():
            if self._sent.get(uri) != news[uri]:
                grammars = sum(document.key in each.files for each in checked.values())
                shown = [for_editor(document, each) for each in _merged(found, grammars)]
                self._send(types.PublishDiagnosticsParams(uri, shown, document.version))
        self._sent = news


def _run_examples(checked: dict[Path, Checked]) -> dict[Path, list[Finding]]:
    return {main: each.failed_examples for main, each in checked.items()}


def _merged(diagnostics: list[Diagnostic], grammars: int) -> list[Diagnostic]:
    """A file that several grammars import may well have symbols that only one of them uses."""
    same = defaultdict(list)
    for each in diagnostics:
        is_unreachable = each.code == "unreachable-symbol"
        same[each.code, stretch_of(each), "" if is_unreachable else each.message].append(each)
    kept = [found[0] for (*_, said), found in same.items() if said or len(found) >= grammars]
    return kept[:MOST_DIAGNOSTICS]


def for_editor(document: Document, diagnostic: Diagnostic) -> types.Diagnostic:
    is_useless = diagnostic.code == "unreachable-symbol"
    return types.Diagnostic(
        document.range_of(stretch_of(diagnostic)),
        printable("\n".join(filter(None, [diagnostic.message, diagnostic.hint]))),
        _SEVERITIES[diagnostic.severity],
        diagnostic.code,
        source="pcfgc",
        tags=[types.DiagnosticTag.Unnecessary] if is_useless else None,
    )
