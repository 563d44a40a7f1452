"""The REPL's line editor: history, and completion of words and commands."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from pcfgc.cli.report import say
from pcfgc.cli.run.signals import Terminated
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.symbols import Kind
from pcfgc.parsing.parser import Parser, engine_of

Commands = Mapping[str, tuple[str, str]]
"""By name: what a command takes, and what it does."""

_MOST_OFFERED = 200


class WordsAndCommands(Completer):
    def __init__(self, parser: Callable[[], Parser], commands: Commands) -> None:
        self._parser, self._commands = parser, commands

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterator[Completion]:
        line, parser = document.text_before_cursor, self._parser()
        typed = line.rpartition(" ")[2]
        if line.startswith(":") and line == typed:
            offers = {f":{name}": does for name, (_, does) in self._commands.items()}
        elif line.startswith(":backend "):
            offers = {
                backend.name: backend.summary() for backend in engine_of(parser).plugins.backends
            }
        else:
            offers = _words(parser.grammar)
        fitting = (offer for offer in offers if offer.lower().startswith(typed.lower()))
        for offer in islice(fitting, _MOST_OFFERED):
            yield Completion(offer, -len(typed), display_meta=offers[offer])


def typed_lines(parser: Callable[[], Parser], commands: Commands, history: Path) -> Iterator[str]:
    prompt: PromptSession[str] = PromptSession(
        "> ",
        history=_history(history),
        completer=WordsAndCommands(parser, commands),
        complete_while_typing=False,
        auto_suggest=AutoSuggestFromHistory(),
    )
    while True:
        try:
            yield from prompt.prompt().split("\n")
        except Terminated:
            raise
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


@lru_cache(maxsize=1)
def _words(grammar: Grammar) -> dict[str, str]:
    return dict.fromkeys(sorted(grammar.names(Kind.WORD)), "")


def _history(path: Path) -> History:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.open("ab").close()
    except OSError as error:
        say(f"history will not be kept in {path}: {error.strerror}")
        return InMemoryHistory()
    return FileHistory(path)
