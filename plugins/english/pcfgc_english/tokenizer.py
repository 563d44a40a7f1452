"""Splits English much as the Penn Treebank does, but changes no character."""

import re
from functools import cache

from pcfgc.plugin import Tokenizer

_TOKEN = r"""
    (?:https?://|www\.) \S*[\w/]
  | \w[\w.+-]{0,63} @ [\w-]+ (?:\.[\w-]+)+
  | -[LR][RSC]B-                                    # brackets, as treebanks spell them
  | (?:Mrs?|Ms|Dr|Prof|Rev|Gen|Gov|Sen|St|Mt|Jr|Sr|Inc|Ltd|Corp|Co|Fig|Ph\.D|etc|vs|cf|al|pp
      |Jan|Feb|Aug|Sept?|Oct|Nov|Dec|approx) \.
  | (?:[^\W\d]\.){2,9} (?!\w)                       # U.S., e.g.
  | [A-HJ-Z]\. (?=\s+\w)                            # an initial
  | ['’] (?i:s|re|ve|ll|d|m) (?![\w'’])             # a clitic that is already apart
  | \w (?: [\w\u0300-\u036f] | [-'’&](?=\w) | (?<=\d)[.,:/](?=\d) | \.(?=(?:com|org|net)\b) )*
  | --+ | \.\.+ | [?!]+ | `` | ''
  | \S
"""
_CLITICS = r"(?i)(?<=\w)(?=(?:n['’]t|['’](?:s|re|ve|ll|d|m)){1,3}$)|(?<=^can)(?=not$)"


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    return re.compile(_TOKEN, re.VERBOSE), re.compile(_CLITICS)


class EnglishTokenizer(Tokenizer):
    """Splits off punctuation, contractions and possessives."""

    name = "english"

    def tokenize(self, text: str) -> list[str]:
        token, clitics = _patterns()
        return [piece for word in token.findall(text) for piece in clitics.split(word)]
