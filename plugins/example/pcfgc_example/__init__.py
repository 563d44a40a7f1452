"""A pass, a backend, a command and an output format. pyproject.toml makes this a plugin."""

from pcfgc.plugin import Backend, Command, OutputFormat, Pass, hookimpl
from pcfgc_example.left_factor import LeftFactor
from pcfgc_example.outline import Outline
from pcfgc_example.textbook_cyk import TextbookCyk
from pcfgc_example.words import Words


@hookimpl
def pcfgc_passes() -> list[type[Pass]]:
    return [LeftFactor]


@hookimpl
def pcfgc_backends() -> list[type[Backend]]:
    return [TextbookCyk]


@hookimpl
def pcfgc_commands() -> list[type[Command]]:
    return [Words]


@hookimpl
def pcfgc_output_formats() -> list[type[OutputFormat]]:
    return [Outline]
