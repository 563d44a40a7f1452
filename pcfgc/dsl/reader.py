"""Reads a grammar file, and the files that it imports."""

from pathlib import Path

from pcfgc import limits
from pcfgc.builder import GrammarBuilder
from pcfgc.diagnostics import GrammarError, PcfgcError
from pcfgc.dsl.directives import Directives
from pcfgc.dsl.parameters import Parameters
from pcfgc.dsl.rules import RuleMaker
from pcfgc.dsl.statements import Directive, Name, PlainLines, Statement, placed
from pcfgc.dsl.syntax import parse_lines
from pcfgc.files import read_text
from pcfgc.grammar import Grammar
from pcfgc.symbols import Kind


def read_grammar(text: str, name: str, encoding: str | None = None) -> Grammar:
    """`name` is what diagnostics call the text, and what its imports are relative to."""
    return _Reader(encoding).read(text, name)


class _Reader:
    def __init__(self, encoding: str | None) -> None:
        self._encoding = encoding
        self._builder = GrammarBuilder()
        parameters = Parameters(self._builder)
        self._directives = Directives(self._builder, parameters)
        self._rules = RuleMaker(self._builder, parameters)
        self._lines: list[tuple[int, Statement | PlainLines]] = []
        self._first_lefts: dict[int, Name] = {}
        self._imported: set[Path] = set()

    def read(self, text: str, name: str) -> Grammar:
        self._gather(text, name, [Path(name)])
        self._builder.raise_errors()
        # Rules wait until here because any file may declare a parameter or define an instance.
        self._lines.sort(key=lambda line: line[0])
        for file, line in self._lines:
            if isinstance(line, Statement) and line.left and line.left.arguments:
                self._rules.announce(line.left, file)
        self._add_rules()
        self._choose_start()
        self._directives.restyle_symbols()
        self._builder.diagnostics = list(dict.fromkeys(self._builder.diagnostics))
        grammar = self._builder.finish()
        if self._directives.reads_unknown_words:
            from pcfgc.reading.unknown import with_fallback

            return with_fallback(grammar, self._directives.unknown_chance)
        return grammar

    def _gather(self, text: str, name: str, importers: list[Path]) -> None:
        file = self._builder.file(name, text)
        try:
            lines = parse_lines(self._builder.files[file])
        except GrammarError as error:
            self._builder.diagnostics += error.diagnostics
            return
        for line in lines:
            if not isinstance(line, Directive):
                self._lines.append((file, line))
            elif not self._directives.is_valid(line, file):
                continue
            elif line.name == "import":
                self._import(line, file, importers)
            else:
                self._directives.obey(line, file)

    def _import(self, directive: Directive, file: int, importers: list[Path]) -> None:
        path = importers[-1].parent / directive.arguments[0].text
        place = placed(file, directive.at)
        try:
            text = read_text(path, self._encoding)
        except PcfgcError as error:
            self._builder.error("bad-import", str(error), place)
            return
        if path.resolve() in [importer.resolve() for importer in importers]:
            cycle = " imports ".join(step.name for step in [*importers, path])
            self._builder.error("import-cycle", f"import cycle: {cycle}", place)
        elif len(importers) > limits.NESTING:
            self._builder.error("limit", f"imports nest past the limit of {limits.NESTING}", place)
        elif path.resolve() not in self._imported:
            self._imported.add(path.resolve())
            self._gather(text, str(path), [*importers, path])

    def _add_rules(self) -> None:
        latest: dict[int, Name] = {}
        for file, line in self._lines:
            if isinstance(line, PlainLines):
                lefts = self._rules.plain(line, file)
            else:
                lefts = self._add_statement(line.left or latest.get(file), line, file)
            if lefts:
                self._first_lefts.setdefault(file, lefts[0])
                latest[file] = lefts[-1]

    def _add_statement(self, left: Name | None, statement: Statement, file: int) -> list[Name]:
        place = placed(file, statement.alternatives[0].at)
        if left is None:
            self._builder.error("missing-left-side", "there is no rule for | to continue", place)
            return []
        if left.kind is not Kind.NONTERMINAL:
            hint = "for a symbol of that name, write `ε`"
            self._builder.error("missing-left-side", "ε cannot be rewritten", place, hint)
            return []
        for alternative in statement.alternatives:
            self._rules.alternative(left, alternative, file)
        return [left]

    def _choose_start(self) -> None:
        """The first file with a `%start` or a rule decides."""
        starts = self._first_lefts | self._directives.starts
        if not starts:
            return
        file, start = min(starts.items())
        if start.arguments:
            hint = "begin with a rule for a plain symbol, or name one with %start"
            message = f"the start symbol {start.text} cannot have parameters"
            self._builder.error("bad-parameter", message, placed(file, start.at), hint)
        self._builder.start = self._rules.symbol(start, {}, file)
