"""Checks a grammar as the editor holds it, and reads on past the statements that have errors."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from attrs import evolve, frozen

import pcfgc
from pcfgc.plugin import Diagnostic, Grammar, GrammarError, ParsedLines, PcfgcError, read_grammar
from pcfgc_lsp.documents import Document, Mention, Stretch, real
from pcfgc_lsp.project import Files

_MEMORY = ParsedLines()
_READINGS = 4  # errors in the syntax, the rules and the weights come to light in turn
_MOST_ERRORS = 100
_UNKNOWN = '"…"'

Finding = tuple[Document, Diagnostic]


@frozen(eq=False)
class Checked:
    files: Files
    findings: list[Finding]
    grammar: Grammar | None
    """With stand-ins for the statements in error, if there are any."""
    is_whole: bool
    plugins: pcfgc.Plugins

    @property
    def has_examples(self) -> bool:
        if self.grammar is None or not self.grammar.written.examples:
            return False
        return not self.is_whole or all(each.severity != "error" for _, each in self.findings)

    @cached_property
    def failed_examples(self) -> list[Finding]:
        if self.grammar is None or not self.has_examples:
            return []
        try:
            failures = list(pcfgc.run_examples(self.grammar, plugins=self.plugins).diagnostics)
        except PcfgcError as error:
            return _located(self.files, _diagnostics(error)) if self.is_whole else []
        if not self.is_whole:
            note = " (leaving out the lines in error)"
            failures = [evolve(each, message=each.message + note) for each in failures]
        return _located(self.files, failures)


def stretch_of(diagnostic: Diagnostic) -> Stretch:
    if (span := diagnostic.span) is None:
        return Stretch(0, 0, 1)
    return Stretch(span.line - 1, span.column - 1, span.column - 1 + span.length)


def check(files: Files, plugins: pcfgc.Plugins) -> Checked:
    draft, errors = _Draft(files), list[Finding]()
    for _ in range(_READINGS):
        try:
            grammar = draft.read()
            found = _located(files, pcfgc.check(grammar, plugins=plugins))
        except PcfgcError as error:
            found = _located(files, _diagnostics(error))
            errors += [each for each in found if not draft.is_to_blame(*each)]
            is_lost = any(_is_hopeless(each) or draft.is_to_blame(at, each) for at, each in found)
            if is_lost or len(errors) > _MOST_ERRORS:
                break
            draft.leave_out([each for each in found if each[1].severity == "error"])
        else:
            found = [each for each in found if not draft.is_to_blame(*each)]
            return Checked(files, list(dict.fromkeys(errors + found)), grammar, not errors, plugins)
    return Checked(files, list(dict.fromkeys(errors)), None, False, plugins)


def _is_hopeless(error: Diagnostic) -> bool:
    """Whether every further complaint might be this error's doing."""
    if error.span is None or error.code in ("import-cycle", "limit"):
        return True
    return re.match(r"\s*%\s*(import|values)\b", error.span.text) is not None


def _diagnostics(error: PcfgcError) -> Iterable[Diagnostic]:
    if isinstance(error, GrammarError):
        return error.diagnostics
    code = "limit" if isinstance(error, pcfgc.LimitError) else "unreadable"
    return [Diagnostic("error", code, str(error))]


def _located(files: Files, diagnostics: Iterable[Diagnostic]) -> list[Finding]:
    main, diagnostics = next(iter(files.values())), list(diagnostics)
    names = {each.span.file for each in diagnostics if each.span}
    documents = {name: files.get(real(Path(name)), main) for name in names}
    return [(documents[each.span.file] if each.span else main, each) for each in diagnostics]


class _Draft:
    """A grammar's texts, in which a faulty rule gives way to one that names the same symbols.

    So the symbol on its left still has a rule, and those on its right are still in use.
    """

    def __init__(self, files: Files) -> None:
        self._main = next(iter(files.values()))
        self._texts = {key: document.text for key, document in files.items()}
        self._replaced: set[tuple[Path, int]] = set()
        self._incomplete: set[str] = set()

    @cached_property
    def _weight(self) -> str:
        """Too small to take from the other rules. A plain CFG must stay without any."""
        has_weights = any(re.search(r"\[ *[0-9.]", text) for text in self._texts.values())
        return " [1e-300]" if has_weights else ""

    def read(self) -> Grammar:
        text, name = self._texts[self._main.key], str(self._main.path)
        return read_grammar(text, name, read=self._text, memory=_MEMORY)

    def _text(self, path: Path) -> str:
        if (text := self._texts.get(real(path))) is None:
            raise PcfgcError(f"cannot read {path}: there is no text file of that name")
        return text

    def leave_out(self, errors: list[Finding]) -> None:
        lines = {key: self._texts[key].split("\n") for key in {each.key for each, _ in errors}}
        for document, error in errors:
            line = min(stretch_of(error).line, len(document.lines) - 1)
            self._replace(document, line, lines[document.key])
        self._texts |= {key: "\n".join(text) for key, text in lines.items()}

    def _replace(self, document: Document, line: int, text: list[str]) -> None:
        if (document.key, line) in self._replaced:
            return
        lexed, first, end = document.lexed, line, line + 1
        while lexed[first].is_tied:
            first -= 1
        while end < len(lexed) and lexed[end].is_tied:
            end += 1
        self._replaced.update((document.key, number) for number in range(first, end))
        text[first:end] = [""] * (end - first)
        left, *rest = _names(document, range(first, end)) or [""]
        opener = lexed[document.statement(line).start].lexemes[:1]
        if not opener or not opener[0].role.endswith("NAME"):
            return
        self._incomplete.add(Mention(line, opener[0]).name)
        goes_on = lexed[first].lexemes[0].role == "BAR"
        start, right = ("|", [left, *rest]) if goes_on else (f"{left} ->", rest)
        choices = [_UNKNOWN, *(f"{_UNKNOWN} {name}" for name in dict.fromkeys(right) if name)]
        text[first] = f"{start} " + " | ".join(choice + self._weight for choice in choices)

    def is_to_blame(self, document: Document, diagnostic: Diagnostic) -> bool:
        """Whether a diagnostic may come of a stand-in, and not of what was written."""
        if not self._replaced:
            return False
        if diagnostic.code == "weight-sum":
            names = re.split(r"[ {]", diagnostic.message)
            return not self._incomplete.isdisjoint(names)
        if diagnostic.code in ("endless-derivation", "infinite-mass"):
            return True
        place = (document.key, stretch_of(diagnostic).line)
        return diagnostic.span is None or place in self._replaced


def _names(document: Document, lines: range) -> list[str]:
    """The symbols in some lines, as they are written, with their parameters."""
    names, role = [], ""
    for lexeme in (lexeme for line in lines for lexeme in document.lexed[line].lexemes):
        if lexeme.role.endswith("NAME") and role != "PREC":
            names.append(lexeme.text)
        elif lexeme.role == "PARAMETERS" and role.endswith("NAME") and names:
            names[-1] += lexeme.text
        role = lexeme.role
    return names
