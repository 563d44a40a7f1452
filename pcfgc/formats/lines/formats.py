"""The formats that keep a rule to a line and write their words without quotes."""

import re
from pathlib import Path
from typing import ClassVar

import numpy as np

from pcfgc.formats.detection import sample_of
from pcfgc.formats.lines import dialects
from pcfgc.formats.lines.bare_names import TREEBANK_ROOTS
from pcfgc.formats.lines.reader import LineReader
from pcfgc.plugin import Format, Grammar, Kind, PcfgcError, Source, read_bytes

LEXICON_SUFFIX = ".lex"


class Hash(Format):
    """A -> B C # 0.8"""

    dialect: ClassVar[dialects.Dialect] = dialects.HASH

    def likeness(self, source: Source) -> float:
        return sample_of(source.text).against_dsl(self.dialect)

    def read(self, source: Source) -> Grammar:
        reader = LineReader(self.name)
        reader.read(source, self.dialect)
        reader.find_namesakes()
        return reader.finish(TREEBANK_ROOTS, ["S"])


class Semicolon(Hash):
    """A -> B C ; 0.8"""

    dialect = dialects.SEMICOLON


class Gr(Format):
    """A count, a left side and a right side, with tabs between them."""

    extensions = (".gr",)

    def likeness(self, source: Source) -> float:
        sample = sample_of(source.text)
        if sample.arrow_share or sample.fit(dialects.WEIGHT_FIRST) or _has_lexicon(source):
            return 0.0
        is_tabbed = any(re.match(r"\S+\t\S+\t[^\t#]* [^\s#]", line) for line in sample.lines)
        is_named = source.name.lower().endswith(self.extensions)
        has_words = is_named or is_tabbed or sample.bare_words(dialects.GR)
        return 0.9 * sample.fit(dialects.GR) if has_words else 0.0

    def read(self, source: Source) -> Grammar:
        reader = LineReader(self.name)
        reader.builder.modes[0] = "counts"
        reader.read(source, dialects.GR)
        return reader.finish(["ROOT"], ["START", "TOP", "S"])


class WeightFirst(Format):
    """0.5 A --> B C, as in Mark Johnson's tools, or 0.5: A -> B c, as in genlm-grammar."""

    def likeness(self, source: Source) -> float:
        sample = sample_of(source.text)
        entries = sample.entries(dialects.WEIGHT_FIRST)
        weighted = sum(weight is not None for _, weight, _ in entries)
        if 2 * weighted > len(entries):
            return 0.9 * sample.fit(dialects.WEIGHT_FIRST)
        # Without weights only the long arrow and the lack of quotes tell this from the DSL.
        is_plain = all("-->" in line and "#" not in line for line in sample.lines)
        is_named_dsl = source.name.lower().endswith((".pcfg", ".cfg"))
        if is_plain and not sample.quoting_lines and (weighted or not is_named_dsl):
            has_words = weighted or sample.bare_words(dialects.WEIGHT_FIRST)
            return 0.8 * sample.against_dsl(dialects.WEIGHT_FIRST) if has_words else 0.0
        return 0.0

    def read(self, source: Source) -> Grammar:
        reader = LineReader(self.name)
        reader.read(source, dialects.WEIGHT_FIRST)
        if re.search(r"^[ \t]*[0-9.eE+/-]+[ \t]*:[ \t]*[^\s-]", source.text, re.MULTILINE):
            return reader.finish(["S"])
        # Johnson's tools scale each left side to 1, which a partial grammar is spared.
        rows = reader.rows
        weights = np.exp(np.fmin(rows.weights, 1))  # a missing weight is NaN
        if np.bincount(rows.keys[rows.bounds[:-1]], weights).max(initial=0) > 1.01:
            reader.builder.modes[0] = "counts"
        return reader.finish()


class Bitpar(Format):
    """12 A B C, with a lexicon of words and their tags' counts."""

    extensions = (".bitpar", ".gr", ".gram", ".rules")
    companions = (".lex",)

    def likeness(self, source: Source) -> float:
        sample = sample_of(source.text)
        if sample.arrow_share or sample.fit(dialects.WEIGHT_FIRST):
            return 0.0
        return 0.8 * (sample.fit(dialects.BITPAR) if sample.lines else _has_lexicon(source))

    def read(self, source: Source) -> Grammar:
        reader = LineReader(self.name)
        reader.builder.modes[0] = "counts"
        reader.read(source, dialects.BITPAR)
        reader.read(_lexicon(source, self), dialects.BITPAR_LEXICON)
        return reader.finish(others=TREEBANK_ROOTS, bare_words=False)

    def write(self, grammar: Grammar) -> dict[str, str | bytes]:
        from pcfgc.formats.lines.bitpar_writer import write_bitpar

        return dict(zip(("", LEXICON_SUFFIX), write_bitpar(grammar), strict=True))


class Berkeley(Format):
    """A_0 -> B_1 C_0 0.3, with a lexicon; also pcfg_tool's .rules and .lexicon."""

    extensions = (".rules",)

    def likeness(self, source: Source) -> float:
        sample = sample_of(source.text)
        if sample.fit(dialects.HASH) or sample.fit(dialects.SEMICOLON):
            return 0.0
        if _has_lexicon(source):
            return 0.9 * sample.fit(dialects.BERKELEY)
        # The DSL can have names that are whole numbers, but not `0.5`.
        if any("." in (weight or "") for _, weight, _ in sample.entries(dialects.BERKELEY)):
            return 0.0 if sample.quoting_lines else sample.against_dsl(dialects.BERKELEY)
        return 0.0

    def read(self, source: Source) -> Grammar:
        reader, lexicon = LineReader(self.name), _lexicon(source, self)
        reader.read(source, dialects.BERKELEY)
        reader.read(lexicon, dialects.BERKELEY_LEXICON)
        reader.drop_dead_rules()
        roots = [root + state for root in TREEBANK_ROOTS for state in ("_0", "^g_0", "")]
        if not re.search(r"\][ \t]*$", lexicon.text, re.MULTILINE):
            return reader.finish(roots, ["S"], bare_words=False)
        reader.builder.modes[0] = "raw"  # the lexicon is smoothed
        reader.add_rules(roots, ["S_0"], bare_words=False)
        symbols = reader.builder.symbols
        for index, symbol in enumerate(symbols):
            if symbol.kind is Kind.NONTERMINAL:
                label = re.sub(r"(?<=.)(\^g)?_[0-9]+$", "", symbol.name)
                symbols[index] = symbol._replace(alias=label, hidden=label.startswith("@"))
        return reader.builder.finish()


def _has_lexicon(source: Source) -> bool:
    return bool(source.lexicon) or Path(source.name + LEXICON_SUFFIX).is_file()


def _lexicon(source: Source, format: Format) -> Source:
    if source.lexicon:
        return source.lexicon
    if _has_lexicon(source):
        name = source.name + LEXICON_SUFFIX
        return Source(name, read_bytes(name), source.encoding)
    raise PcfgcError(
        f"{source.name} is read as {format.name}, which keeps its words in a second file: "
        "name that with --lexicon, or another format with --from"
    )
