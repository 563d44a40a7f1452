"""The formats that keep a rule to a line. One reader serves them all.

`rules` takes any layout. The others stand for one, with its tools' habits for weights and starts.
"""

import math
import re
from typing import ClassVar, Literal
from weakref import WeakKeyDictionary

from attrs import field, frozen

from pcfgc.formats.common import warn
from pcfgc.formats.detection import dsl_doubt, sample_of
from pcfgc.formats.lines import berkeley_words, lexicons
from pcfgc.formats.lines.bare_names import TREEBANK_ROOTS
from pcfgc.formats.lines.layout import (
    ARROWS,
    FIRST,
    LAST,
    NO_ARROW,
    NONE,
    NUMBER,
    Layout,
    find_layout,
)
from pcfgc.formats.lines.reader import LineReader
from pcfgc.formats.lines.splitting import BareRule, content_lines
from pcfgc.formats.lines.textbook import Notation
from pcfgc.plugin import Format, Grammar, Kind, Reading, Source

_BY_HAND = 100_000  # characters
_SURVEYED = 20_000  # lines, from all over a file; the others only have to fit
_verdicts = WeakKeyDictionary[Source, tuple[str, float]]()  # each format asks in turn


def _layout_of(source: Source) -> Layout | None:
    lines = content_lines(source.text)
    return find_layout([line.text for line in lines[:: len(lines) // _SURVEYED + 1]])


class _Family(Format):
    def likeness(self, source: Source) -> float:
        name, likeness = _verdicts.get(source) or _verdicts.setdefault(source, _recognised(source))
        return likeness if name == self.name else 0.0

    def _reader(self, source: Source, weights: str, arrows: str = ARROWS) -> LineReader:
        """The file's own arrow and quoting count, where it has the layout that is asked for."""
        found = _layout_of(source)
        fits = found and found.weights == weights and bool(found.arrows) == bool(arrows)
        return LineReader(self.name, source, found if found and fits else Layout(arrows, weights))


@frozen
class Rules(_Family):
    """A rule a line, with any arrow, and weights first, last or absent: N -> owls 0.7"""

    weights: Literal["auto", "first", "last", "none"] = field(
        default="auto", metadata={"help": "where the weights are, if two readings fit"}
    )

    def read(self, source: Source) -> Grammar:
        reader = self._cut(source)
        reader.drop_empty_strings(by_name=True)
        reader.note_other_readings()
        weights = [rule.weight for rule in reader.rules if rule.weight is not None]
        if len(weights) == len(reader.rules) and max(weights, default=0) > math.log(1.01):
            reader.count_if_past_one()
        return reader.finish(TREEBANK_ROOTS, ["S"])

    def _cut(self, source: Source) -> LineReader:
        reader = self._any_reader(source)
        reader.find_namesakes()
        return reader

    def _any_reader(self, source: Source) -> LineReader:
        layout = _layout_of(source) or Layout(ARROWS, NONE)
        layout = layout if self.weights == "auto" else layout._replace(weights=self.weights)
        reader = LineReader(self.name, source, layout)
        reader.fill_in_ranges()
        return reader


@frozen
class Textbook(Rules):
    """As students type it: S -> aSb | ε, or E -> E + T | T"""

    answers_in_kind = True

    def _cut(self, source: Source) -> LineReader:
        reader = self._any_reader(source)
        reader.cut_as_textbook(Notation(reader.rules))
        return reader

    def write(self, grammar: Grammar) -> dict[str, str | bytes]:
        from pcfgc.formats.lines.textbook_writer import write_textbook

        return {"": write_textbook(grammar, self)}


class Hash(_Family):
    """A -> B C # 0.8"""

    sign: ClassVar[str] = "#"

    def read(self, source: Source) -> Grammar:
        reader = self._reader(source, self.sign)
        reader.drop_empty_strings(by_name=False)
        reader.find_namesakes()
        reader.note_other_readings()
        return reader.finish(TREEBANK_ROOTS, ["S"])


class Semicolon(Hash):
    """A -> B C ; 0.8"""

    sign = ";"


class Gr(_Family):
    """A count, a left side and a right side, with tabs between them."""

    extensions = (".gr",)

    def read(self, source: Source) -> Grammar:
        reader = self._reader(source, FIRST, NO_ARROW)
        reader.builder.modes[0] = "counts"
        reader.drop_empty_strings(by_name=False)
        return reader.finish(["ROOT"], ["START", "TOP", "S"])


class WeightFirst(_Family):
    """0.5 A --> B C, as in Mark Johnson's tools, or 0.5: A -> B c, as in genlm-grammar."""

    def read(self, source: Source) -> Grammar:
        reader = self._reader(source, FIRST)
        reader.drop_empty_strings(by_name=False)
        reader.find_namesakes()
        reader.note_other_readings()
        if re.search(r"^[ \t]*[0-9.eE+/-]+[ \t]*:[ \t]*[^\s-]", source.text, re.MULTILINE):
            return reader.finish(["S"])
        for text, place in content_lines(source.text[:_BY_HAND]):
            if re.match(rf"{NUMBER}\s+{NUMBER}\s+(?!{ARROWS})", text):
                message = "a second number before a rule is a pseudo-count, which is not used"
                warn(reader.builder, "skipped-text", message, place)
                break
        reader.count_if_past_one()  # Johnson's tools always do, which a partial grammar is spared
        return reader.finish()


class Bitpar(_Family):
    """12 A B C, with a lexicon of words and their tags' counts."""

    extensions = (".bitpar", ".gr", ".gram", ".rules")
    companions = (lexicons.SUFFIX,)

    def read(self, source: Source) -> Grammar:
        lexicon = lexicons.lexicon_of(source, self.name)
        reader = LineReader(self.name, source, Layout(NO_ARROW, FIRST), has_comments=False)
        reader.builder.modes[0] = "counts"
        reader.lexical += lexicons.read_lexicon(reader.builder, lexicon, lexicons.bitpar_entries)
        return reader.finish(others=TREEBANK_ROOTS, bare_words=False)

    def write(self, grammar: Grammar) -> dict[str, str | bytes]:
        from pcfgc.formats.lines.bitpar_writer import write_bitpar

        return dict(zip(("", lexicons.SUFFIX), write_bitpar(grammar), strict=True))


class Berkeley(_Family):
    """A_0 -> B_1 C_0 0.3, with a lexicon; also pcfg_tool's .rules and .lexicon."""

    extensions = (".rules",)

    def read(self, source: Source) -> Grammar:
        lexicon = lexicons.lexicon_of(source, self.name)
        reader = LineReader(self.name, source, Layout(ARROWS, LAST), has_comments=False)
        builder, words = reader.builder, lexicons.berkeley_entries
        entries = list(lexicons.read_lexicon(builder, lexicon, words))
        written = len(reader.rules) + len(entries)
        reader.rules = list(filter(_is_alive, reader.rules))
        reader.lexical = [rule for rule in entries if rule.weight != -math.inf]
        if dead := written - len(reader.rules) - len(reader.lexical):
            builder.layout += f"; less {dead:,} of weight 0 or looping"
        roots = [root + state for root in TREEBANK_ROOTS for state in ("_0", "^g_0", "")]
        has_states = bool(re.search(r"\][ \t]*$", lexicon.text, re.MULTILINE))
        reader.add_rules(roots, ["S_0" if has_states else "S"], bare_words=False)
        if has_states:
            builder.modes[0] = "raw"  # the lexicon is smoothed
        for index, symbol in enumerate(builder.symbols):
            if symbol.kind is Kind.WORD and berkeley_words.is_class(symbol.name):
                builder.symbols[index] = symbol._replace(kind=Kind.CLASS)
                builder.reading = Reading(taggers=(berkeley_words.BerkeleyUnknown.name,))
            elif symbol.kind is Kind.NONTERMINAL and has_states:
                label = re.sub(r"(?<=.)(\^g)?_[0-9]+$", "", symbol.name)
                builder.symbols[index] = symbol._replace(alias=label, hidden=label.startswith("@"))
        return builder.finish()


def _is_alive(rule: BareRule) -> bool:
    """Berkeley's dumps are full of rules of weight 0, and of self-loops of weight 1."""
    is_loop = rule.right == [rule.left] and abs(rule.weight or 0.0) < 1e-6
    return rule.weight != -math.inf and not is_loop


def _recognised(source: Source) -> tuple[str, float]:
    """The name of the format here that fits a file best, and how well."""
    lexicon_is_near = bool(lexicons.find_lexicon(source))
    sample, has_lexicon = sample_of(source.text), lexicon_is_near or bool(source.lexicon)
    if not sample.lines:
        return Bitpar.name, 0.8 * has_lexicon
    if sample.has_directive or not (layout := sample.layout):
        return "", 0.0
    if not (likeness := dsl_doubt(source, layout)):
        return "", 0.0
    if layout[:2] == (NO_ARROW, FIRST):
        is_tabbed = any(re.match(r"\S+\t\S+\t[^\t#]* [^\s#]", line) for line in sample.lines)
        has_words = source.name.lower().endswith(Gr.extensions) or is_tabbed or sample.bare_words
        return (Gr.name if has_words and not has_lexicon else Bitpar.name), likeness
    if layout.weights == LAST and layout.arrows:
        has_states = all(re.match(r"\S+_[0-9]+\s", line) for line in sample.lines)
        if source.lexicon or has_states or (lexicon_is_near and not sample.bare_words):
            return Berkeley.name, likeness
    names = {Hash.sign: Hash.name, Semicolon.sign: Semicolon.name, FIRST: WeightFirst.name}
    if layout.weights in names:
        return names[layout.weights], likeness
    if len(source.text) < _BY_HAND:
        rules = Rules()._any_reader(source).rules
        if {name for rule in rules for name in rule.right} <= {"ε", *(r.left for r in rules)}:
            return Rules.name, 0.0 if sample.arrow_share and layout.weights == NONE else likeness
        if Notation(rules).is_textbook():
            return Textbook.name, likeness
    return Rules.name, likeness
