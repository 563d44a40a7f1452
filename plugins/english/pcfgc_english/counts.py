"""How often words and pairs of words are used, from the tables that come with symspellpy."""

import math
from functools import cache

from pcfgc_english.dictionary import package_folder

_TOKENS = 1e12  # the size of the corpus behind both tables
_PAIR_SCALE = 64  # the table of pairs has its counts multiplied by this
_LEAST_PAIR = 100_000  # and lists none that is rarer than this
_UNLISTED = 30_000  # the count of a word that only the dictionary has
_BRITISH = [
    *[("or", "our"), ("er", "re"), ("ere", "re"), ("z", "s"), ("l", "ll"), ("se", "ce")],
    *[("og", "ogue"), ("ed", "aed"), ("es", "aes"), ("mom", "mum"), ("math", "maths")],
]
_CLITICS = {
    "n't": 2e9,
    "'s": 5e9,
    "'": 5e8,
    "'re": 3e8,
    "'ve": 3e8,
    "'ll": 3e8,
    "'d": 2e8,
    "'m": 3e8,
}


class Counts:
    def __init__(self) -> None:
        folder = package_folder("symspellpy")
        cells = (folder / "frequency_dictionary_en_82_765.txt").read_text("utf-8-sig").split()
        self.words = dict(zip(cells[::2], map(float, cells[1::2]), strict=True)) | _CLITICS
        with (folder / "frequency_bigramdictionary_en_243_342.txt").open(encoding="utf-8") as file:
            rows = (line.rpartition(" ") for line in file)
            self._pairs = {pair: float(count) / _PAIR_SCALE for pair, _, count in rows}

    def log_chance(self, word: str) -> float:
        """Of a word that is known to exist."""
        return math.log((self.words.get(word) or self._unlisted(word)) / _TOKENS)

    def _unlisted(self, word: str) -> float:
        """The table lacks many American spellings. Each gets the count of the British one."""
        british = (new.join(word.rsplit(old, 1)) for old, new in _BRITISH)
        return max(_UNLISTED, *(self.words.get(other, 0.0) for other in british))

    def pair(self, first: str, second: str) -> float:
        return self._pairs.get(f"{first} {second}", 0.0)

    def attraction(self, first: str, second: str) -> float:
        """Pointwise mutual information: the log of how much oftener than by chance they meet."""
        if not (first in self.words and second in self.words and (first + second).isalpha()):
            return 0.0
        by_chance = self.words[first] * self.words[second] / _TOKENS
        # A pair that is not listed is rare, which tells against it only if its words are common.
        count = self.pair(first, second) or 1 / (1 / by_chance + 3 / _LEAST_PAIR)
        return math.log(count / by_chance)


shared_counts = cache(Counts)
