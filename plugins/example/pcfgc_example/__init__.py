"""A pass and a backend in a package of their own. pyproject.toml names this module as a plugin."""

from pcfgc.plugin import Backend, Pass, hookimpl
from pcfgc_example.left_factor import LeftFactor
from pcfgc_example.textbook_cyk import TextbookCyk


@hookimpl
def pcfgc_passes() -> list[type[Pass]]:
    return [LeftFactor]


@hookimpl
def pcfgc_backends() -> list[type[Backend]]:
    return [TextbookCyk]
