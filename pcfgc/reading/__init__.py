"""The built-in tokenizers and taggers, registered like any other plugin."""

from pcfgc.plugin import Tokenizer, hookimpl
from pcfgc.reading.tokenizers import Characters, Whitespace


@hookimpl
def pcfgc_tokenizers() -> list[type[Tokenizer]]:
    return [Whitespace, Characters]
