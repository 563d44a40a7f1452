"""The built-in grammar file formats, registered like any other plugin."""

from pcfgc.formats.declarations import Jsgf, Json, Lark, Nltk, Pcfg, Pcfgc
from pcfgc.formats.lines.berkeley_words import BerkeleyUnknown
from pcfgc.formats.lines.formats import (
    Berkeley,
    Bitpar,
    Gr,
    Hash,
    Rules,
    Semicolon,
    Textbook,
    WeightFirst,
)
from pcfgc.formats.notations import Bnf, Fuzzingbook, Gbnf, Tracery
from pcfgc.formats.unsupported import Unsupported
from pcfgc.plugin import Format, Tagger, hookimpl


@hookimpl
def pcfgc_formats() -> list[type[Format]]:
    # The first two are recognised by their first bytes, before anything guesses an encoding.
    return [
        *(Pcfgc, Jsgf, Pcfg, Nltk, Json, Tracery, Fuzzingbook, Lark, Bnf, Gbnf),
        *(Rules, Textbook, Hash, Semicolon, Gr, WeightFirst, Berkeley, Bitpar, Unsupported),
    ]


@hookimpl
def pcfgc_taggers() -> list[type[Tagger]]:
    return [BerkeleyUnknown]
