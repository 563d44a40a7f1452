"""The raw material of the lexicon: lemminflect's table of inflections, and the lists in words/."""

import gzip
import tomllib
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from pcfgc.plugin import PcfgcError

FORMS = {
    "noun": ("sg", "pl"),
    "verb": ("base", "past", "en", "ing", "s"),
    "adj": ("plain", "comparative", "superlative"),
    "adv": ("plain", "comparative", "superlative"),
}


class Entry(NamedTuple):
    """A lemma in one part of speech, with the spellings of each form, the commonest first."""

    lemma: str
    part: str
    forms: dict[str, list[str]]

    @classmethod
    def parse(cls, line: str) -> "Entry":
        """From `eat,verb,ate,eaten,eating,eats`. Slashes separate spellings."""
        lemma, part, *columns = line.split(",")
        spellings = [column.split("/") if column else [] for column in [lemma, *columns]]
        forms = dict(zip(FORMS[part], spellings, strict=True))
        if part == "verb":
            forms["en"] = forms["en"] or forms["past"]
        return cls(lemma, part, forms)


class Dictionary:
    """Entries by any of their spellings. A line is parsed only when a sentence needs it."""

    def __init__(self, corrections: frozenset[str]) -> None:
        replaced = {tuple(line.split(",")[:2]) for line in corrections}
        self._lines: dict[str, tuple[str, ...]] = {}
        for line in [*_lemminflect_lines(), *sorted(corrections)]:
            lemma, part, *spellings = line.replace("/", ",").split(",")
            if (lemma, part) not in replaced or line in corrections:
                for spelling in {lemma, *spellings} - {""}:
                    self._lines[spelling] = (*self._lines.get(spelling, ()), line)

    def __contains__(self, spelling: str) -> bool:
        return spelling in self._lines

    def __iter__(self) -> Iterator[str]:
        return iter(self._lines)

    def __len__(self) -> int:
        return len(self._lines)

    def entries(self, spelling: str) -> Iterator[Entry]:
        return map(Entry.parse, self._lines.get(spelling, ()))


def word_table(name: str) -> dict[str, Any]:
    """The contents of words/NAME.toml."""
    return tomllib.loads((Path(__file__).parent / "words" / f"{name}.toml").read_text("utf-8"))


def word_lists(name: str) -> dict[str, frozenset[str]]:
    return {key: frozenset(words.split()) for key, words in word_table(name).items()}


def package_folder(name: str) -> Path:
    """Tables are read as files: importing lemminflect, for one, also imports spaCy if it can."""
    package = find_spec(name)
    if package is None or package.origin is None:
        raise PcfgcError('the English lexicon is not installed; run: pip install "pcfgc[english]"')
    return Path(package.origin).parent


def _lemminflect_lines() -> list[str]:
    table = package_folder("lemminflect") / "resources" / "infl_lu.csv.gz"
    return gzip.decompress(table.read_bytes()).decode().splitlines()
