"""The built-in grammar file formats, registered like any other plugin."""

from pcfgc.formats.pcfg import Pcfg
from pcfgc.plugin import Format, hookimpl


@hookimpl
def pcfgc_formats() -> list[type[Format]]:
    return [Pcfg]
