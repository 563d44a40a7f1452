"""Reads a grammar file, and the files that it imports."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from attrs import evolve

from pcfgc import limits
from pcfgc.dsl.directives import Directives
from pcfgc.dsl.memory import ParsedLines
from pcfgc.dsl.parameters import Parameters
from pcfgc.dsl.plain import PlainLines
from pcfgc.dsl.rules import RuleMaker
from pcfgc.dsl.statements import Alternative, Broken, Directive, Group, Name, Statement, placed
from pcfgc.dsl.syntax import parse_lines
from pcfgc.ir.builder import GrammarBuilder
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.symbols import Kind
from pcfgc.support.diagnostics import Diagnostic, PcfgcError
from pcfgc.support.files import read_text


def read_grammar(
    text: str,
    name: str,
    encoding: str | None = None,
    unweighted: bool = False,
    *,
    read: Callable[[Path], str] | None = None,
    memory: ParsedLines | None = None,
) -> Grammar:
    """`name` is what diagnostics call the text, and what its imports are relative to.

    `read` gives the text of an imported file, in place of the disk, or raises a `PcfgcError`.
    `memory` is for an editor, which reads again and again: with it, errors in the syntax, the
    directives and the imports are raised at once, without those in the rules.
    """
    return _Reader(read or partial(read_text, encoding=encoding), memory).read(
        text, name, unweighted
    )


def _as_group(alternative: Alternative) -> Alternative:
    """The same alternative inside a group, where its name makes a node of its own."""
    depth = max((item.depth for item in alternative.items), default=0)
    group = Group([alternative._replace(weights=[])], alternative.at, depth)
    return Alternative([group], alternative.weights, alternative.at)


class _Reader:
    def __init__(self, read: Callable[[Path], str], memory: ParsedLines | None) -> None:
        self._read, self._memory = read, memory
        self._builder = GrammarBuilder()
        self._parameters = Parameters(self._builder)
        self._directives = Directives(self._builder, self._parameters)
        self._rules = RuleMaker(self._builder, self._parameters)
        self._files: list[tuple[PlainLines, list[Statement | Broken]]] = []
        self._first_lefts: dict[int, Name] = {}
        self._imported: set[Path] = set()

    def read(self, text: str, name: str, unweighted: bool) -> Grammar:
        self._gather(text, name, [Path(name)])
        if unweighted:
            self._builder.modes[0] = "none"
        if self._memory:
            self._builder.raise_errors()
        self._parameters.may_be_incomplete = bool(self._builder.diagnostics)
        # Rules wait until here because any file may declare a parameter or define an instance.
        for file, (_, statements) in enumerate(self._files):
            for line in statements:
                if isinstance(line, Statement) and line.left and line.left.arguments:
                    self._parameters.announce(line.left, file)
        for file in range(len(self._files)):
            self._add_rules(file)
        self._files.clear()
        self._choose_start()
        self._directives.restyle_symbols()
        self._directives.note_idle_operators(self._rules.precs)
        return self._directives.with_unknown_words(self._builder.finish())

    def _gather(self, text: str, name: str, importers: list[Path]) -> None:
        file = self._builder.file(name, text)
        plain, statements = PlainLines(self._builder, file), list[Statement | Broken]()
        self._files.append((plain, statements))
        for line in parse_lines(self._builder.files[file], plain.others, self._memory):
            if isinstance(line, Broken):
                self._builder.diagnostics.append(line.error)
            if not isinstance(line, Directive):
                statements.append(line)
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
            text = self._read(path)
        except PcfgcError as error:
            self._builder.error("bad-import", str(error), place)
            return
        chain = [importer.resolve() for importer in importers]
        if path.resolve() in chain:
            steps = [*importers[chain.index(path.resolve()) :], path]
            message = "import cycle: " + " imports ".join(step.name for step in steps)
            span = evolve(self._builder.files[file].span(*directive.at), text="")  # it says it all
            self._builder.diagnostics.append(Diagnostic("error", "import-cycle", message, span))
        elif len(importers) > limits.NESTING:
            self._builder.error("limit", f"imports nest past the limit of {limits.NESTING}", place)
        elif path.resolve() not in self._imported:
            self._imported.add(path.resolve())
            self._gather(text, str(path), [*importers, path])

    def _add_rules(self, file: int) -> None:
        plain, statements = self._files[file]
        left = None
        for statement in statements:
            left = self._add_plain(plain, statement.line, file) or left
            if isinstance(statement, Broken):
                # Lines that continue this one are still checked, under a name that none can have.
                left = Name(f"line {statement.line}\n", Kind.NONTERMINAL, (), (0, 0, 0))
            else:
                left = statement.left or left
                self._add_statement(left, statement, file)
        self._add_plain(plain, sys.maxsize, file)

    def _add_plain(self, plain: PlainLines, line: int, file: int) -> Name | None:
        lefts = [Name(name, Kind.NONTERMINAL, (), (0, 0, 0)) for name in plain.add_before(line)]
        if not lefts:
            return None
        self._first_lefts.setdefault(file, lefts[0])
        return lefts[-1]

    def _add_statement(self, left: Name | None, statement: Statement, file: int) -> None:
        place = placed(file, statement.alternatives[0].at)
        if left is None:
            hint = "begin with a left side and an arrow: S -> NP VP"
            message = "there is no rule for | to continue"
            self._builder.error("missing-left-side", message, place, hint)
        elif left.kind is not Kind.NONTERMINAL:
            hint = "for a symbol of that name, write `ε`"
            place = placed(file, left.at)
            self._builder.error("missing-left-side", "ε cannot be rewritten", place, hint)
        else:
            self._first_lefts.setdefault(file, left)
            for alternative in statement.alternatives:
                if alternative.names and self._directives.hides(left.text):
                    alternative = _as_group(alternative)
                self._rules.alternative(left, alternative, file)

    def _choose_start(self) -> None:
        """The first file with a `%start` or a rule decides."""
        starts, scales = self._first_lefts | self._directives.starts, self._directives.scales
        if not starts:
            return
        file, start = min(starts.items())
        if start.arguments:
            hint = "begin with a rule for a plain symbol, or name one with %start"
            message = f"the start symbol {start.text} cannot have parameters"
            self._parameters.complain(message, placed(file, start.at), hint)
        self._builder.start = self._rules.symbol(start, {}, file)
        self._builder.examples = [
            own._replace(start=own.start or self._directives.starts.get(own.place[0], start).text)
            for own in self._builder.examples
        ]
        self._builder.scale = scales.get(0, scales.get(file, 0.0))
