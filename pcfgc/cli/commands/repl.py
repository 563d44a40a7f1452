"""`pcfgc repl`."""

import contextlib
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import attrs
import click

from pcfgc.cli.commands.parse import terminal_width
from pcfgc.cli.options import (
    GrammarFile,
    ParserSettings,
    WithBackendOptions,
    grammar_options,
    parser_options,
)
from pcfgc.cli.report import report_diagnostics, say
from pcfgc.cli.run.signals import Terminated
from pcfgc.corpus.lines import read_lines
from pcfgc.ir.grammar import Grammar
from pcfgc.loading import locate
from pcfgc.parsing.parser import Parser, engine_of
from pcfgc.render.answers import Query
from pcfgc.render.terminal import write_text
from pcfgc.repair import Corrector, render_correction
from pcfgc.support.diagnostics import GrammarError, PcfgcError
from pcfgc.support.guard import note_output
from pcfgc.support.spelling import nearest

SWITCHES = {
    "chart": "the CYK chart",
    "trace": "Earley's sets",
    "inside": "the sentence's weight",
    "count": "the number of trees",
    "symbols": "symbols' full names",
}
COMMANDS = {
    "k": ("N", "show the N best trees"),
    "backend": ("NAME", "parse with another backend"),
    **{name: ("[on|off]", f"show or hide {what}") for name, what in SWITCHES.items()},
    "parse": ("TEXT", "parse text that is empty, or looks like a command"),
    "reload": ("", "read the grammar again, as happens whenever it changes"),
    "help": ("", "list the commands"),
    "quit": ("", "leave, as Ctrl-D does"),
}
_COMMAND = re.compile(r":([a-z]+)(?:\s+(.*))?")


class Session:
    def __init__(self, source: GrammarFile, settings: ParserSettings) -> None:
        self._source, self._settings, self._query = source, settings, Query()
        self._backend = settings.backend
        self._stamps: dict[str, tuple[int, int] | None] = {}
        self._complaint: str | None = None
        self._corrector: Corrector | None = None
        self._load()

    def run(self, lines: Iterable[str]) -> None:
        for line in map(str.strip, lines):
            command = _COMMAND.fullmatch(line)
            if command and command[1] in ("quit", "q", "exit"):
                return
            try:
                if line != ":reload":
                    self._refresh()
                if command:
                    self._obey(command[1], command[2] or "")
                elif line:
                    self._parse(line)
            except PcfgcError as error:
                _complain(error)
            except Terminated:
                raise
            except KeyboardInterrupt:
                say("interrupted")
            sys.stdout.flush()

    def _parse(self, text: str) -> None:
        width, answer = terminal_width(), self._query.answer(self.parser.parse(text))
        sys.stdout.writelines(write_text(answer, width))
        if answer.count == 0:
            sys.stdout.flush()
            self._corrector = self._corrector or Corrector(self.parser)
            click.echo(render_correction(self._corrector.correct(text), width) + "\n")

    def _obey(self, name: str, argument: str) -> None:
        if name in SWITCHES:
            if argument not in ("", "on", "off"):
                raise PcfgcError(f":{name} takes on, off or nothing")
            is_on = argument == "on" if argument else not getattr(self._query, name)
            self._query = attrs.evolve(self._query, **{name: is_on})  # type: ignore[arg-type]
            say(f"{name} is {'on' if is_on else 'off'}")
        elif name == "k":
            if argument and not re.fullmatch("0*[1-9][0-9]{0,8}", argument):
                raise PcfgcError(":k takes a whole number from 1 up")
            self._query = attrs.evolve(self._query, k=int(argument) if argument else self._query.k)
            say(f"k is {self._query.k}")
        elif name == "backend":
            if argument:
                self._use(self._parser(argument, self.parser.grammar))
                self._backend = argument
            say(f"the backend is {self._backend}")
        elif name == "parse":
            self._parse(argument)
        elif name == "reload":
            self._complaint = None
            self._reload()
        elif name == "help":
            for command, (takes, does) in COMMANDS.items():
                click.echo(f"  {f':{command} {takes}':<20}{does}")
        else:
            near = nearest(name, list(COMMANDS), 0.5) or "help"
            raise PcfgcError(f"there is no command :{name}; try :{near}")

    def _parser(self, backend: str, grammar: Grammar) -> Parser:
        """Options such as `--beam` belong to the backend that the command line named."""
        if backend == self._settings.backend:
            return self._settings.parser(self._source, grammar)
        old = engine_of(self.parser)
        return Parser(
            grammar, backend, old.passes, plugins=old.plugins, memory_limit=old.memory_limit
        )

    def _use(self, parser: Parser) -> None:
        self.parser = parser
        self._corrector = None

    def _load(self) -> None:
        main = [str(locate(self._source.path)), *filter(None, [self._source.lexicon])]
        # Stamped before they are read, so that an edit during a slow load is still noticed.
        before = {path: _stamp(path) for path in [*main, *self._stamps]}
        self._use(self._parser(self._backend, self._source.load()))
        paths = [*main, *(file.name for file in self.parser.grammar.written.files)]
        self._stamps = {path: before.get(path) or _stamp(path) for path in paths}

    def _refresh(self) -> None:
        """A broken grammar is tried on every line: the mend may be in a file not yet imported."""
        if self._complaint or any(_stamp(path) != old for path, old in self._stamps.items()):
            self._reload()

    def _reload(self) -> None:
        try:
            self._load()
        except PcfgcError as error:
            if str(error) != self._complaint:
                _complain(error)
            self._complaint = str(error)
            say("still using the last grammar that loaded")
        else:
            self._complaint = None
            say(f"reloaded {self._source.path}: {len(self.parser.grammar):,} rules")


def _piped_lines(encoding: str | None) -> Iterator[str]:
    for line in read_lines("-", encoding):
        if line.problem:
            say(f"error: line {line.number}: {line.problem}")
        yield line.text


def _stamp(path: str) -> tuple[int, int] | None:
    with contextlib.suppress(OSError):
        status = Path(path).stat()
        return status.st_mtime_ns, status.st_size
    return None


def _complain(error: PcfgcError) -> None:
    if isinstance(error, GrammarError):
        report_diagnostics(error.diagnostics)
    else:
        say(f"error: {error}")


@click.command("repl", cls=WithBackendOptions)
@grammar_options
@parser_options
@click.option(
    "--history",
    type=click.Path(dir_okay=False, path_type=Path),
    default=Path(click.get_app_dir("pcfgc"), "history"),
    help="The file that remembers what was typed.",
)
def command(source: GrammarFile, settings: ParserSettings, history: Path) -> None:
    """Type sentences and see their trees. The grammar reloads when its files change."""
    note_output(history, history)
    session = Session(source, settings)
    if sys.stdin.isatty():
        from pcfgc.cli.prompt import typed_lines

        size = len(session.parser.grammar)
        say(f"{source.path}: {size:,} rules. Type a sentence; Tab completes; :help lists commands.")
        session.run(typed_lines(lambda: session.parser, COMMANDS, history))
    else:
        session.run(_piped_lines(source.encoding))
