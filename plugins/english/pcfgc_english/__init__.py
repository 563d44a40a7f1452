"""English for pcfgc: `%tokenizer english` and `%tagger english`. See docs/how-to/english.md."""

from pcfgc.plugin import Tagger, Tokenizer, hookimpl
from pcfgc_english.tagger import EnglishChecker, EnglishTagger
from pcfgc_english.tokenizer import EnglishTokenizer


@hookimpl
def pcfgc_tokenizers() -> list[type[Tokenizer]]:
    return [EnglishTokenizer]


@hookimpl
def pcfgc_taggers() -> list[type[Tagger]]:
    return [EnglishTagger, EnglishChecker]
