"""The built-in grammar file formats, registered like any other plugin."""

from pcfgc.formats.declarations import Jsgf, Json, Lark, Nltk, Pcfg, Pcfgc
from pcfgc.formats.lines.formats import Berkeley, Bitpar, Gr, Hash, Semicolon, WeightFirst
from pcfgc.plugin import Format, hookimpl


@hookimpl
def pcfgc_formats() -> list[type[Format]]:
    # The stored format is first, so that it is recognised before anything decodes it as text.
    return [Pcfgc, Pcfg, Nltk, Json, Jsgf, Lark, Hash, Semicolon, Gr, WeightFirst, Berkeley, Bitpar]
