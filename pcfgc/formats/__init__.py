"""The built-in grammar file formats, registered like any other plugin."""

from pcfgc.formats.declarations import Jsgf, Json, Lark, Nltk, Pcfg, Pcfgc
from pcfgc.formats.lines.formats import Berkeley, Bitpar, Gr, Hash, Semicolon, WeightFirst
from pcfgc.plugin import Format, hookimpl


@hookimpl
def pcfgc_formats() -> list[type[Format]]:
    # The first two are recognised by their first bytes, before anything guesses an encoding.
    return [Pcfgc, Jsgf, Pcfg, Nltk, Json, Lark, Hash, Semicolon, Gr, WeightFirst, Berkeley, Bitpar]
