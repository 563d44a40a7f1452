"""The built-in commands, registered like any other plugin. Each is a module's `command`."""

from importlib import import_module
from typing import TYPE_CHECKING

from pcfgc.extension.frontends import Command
from pcfgc.extension.hookspecs import hookimpl

if TYPE_CHECKING:
    import click

_NAMES = (
    "check",
    "fmt",
    "test",
    "ambiguity",
    "compare",
    "compile",
    "parse",
    "correct",
    "repl",
    "explain",
    "stats",
    "surprisal",
    "sample",
    "induce",
    "train",
    "eval",
    "plugins",
    "precompile",
)


class _BuiltIn(Command):
    @classmethod
    def summary(cls) -> str:
        return cls().build().get_short_help_str(limit=100)

    def build(self) -> "click.Command":
        command: click.Command = import_module(f"{__name__}.{self.name}").command
        return command


@hookimpl
def pcfgc_commands() -> list[type[Command]]:
    return [type(name, (_BuiltIn,), {"name": name}) for name in _NAMES]
