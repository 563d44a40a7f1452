"""The built-in tokenizers and taggers, registered like any other plugin."""

from pcfgc.plugin import Tagger, Tokenizer, hookimpl
from pcfgc.reading.lexers import LongestMatch, Scannerless
from pcfgc.reading.tokenizers import Characters, Whitespace
from pcfgc.reading.treebank import TreebankTokenizer
from pcfgc.reading.unknown import Unknown


@hookimpl
def pcfgc_tokenizers() -> list[type[Tokenizer]]:
    return [Whitespace, Characters, LongestMatch, Scannerless, TreebankTokenizer]


@hookimpl
def pcfgc_taggers() -> list[type[Tagger]]:
    return [Unknown]
