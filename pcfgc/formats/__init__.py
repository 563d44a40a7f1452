"""The built-in grammar file formats, registered like any other plugin."""

from pcfgc.formats.line_formats import Berkeley, Bitpar, Gr, Hash, Semicolon, WeightFirst
from pcfgc.formats.other_formats import Jsgf, Json, Lark, Nltk, Pcfg, Pcfgc
from pcfgc.plugin import Format, hookimpl


@hookimpl
def pcfgc_formats() -> list[type[Format]]:
    # The stored format is first, so that it is recognised before anything decodes it as text.
    return [Pcfgc, Pcfg, Nltk, Json, Jsgf, Lark, Hash, Semicolon, Gr, WeightFirst, Berkeley, Bitpar]
