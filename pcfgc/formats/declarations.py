"""The formats with a syntax of their own. Each imports its reader or writer only when used."""

import re
from pathlib import Path

from attrs import evolve, field, frozen

from pcfgc.formats import habits
from pcfgc.formats.detection import UNSURE, sample_of
from pcfgc.plugin import Format, Grammar, Source, read_grammar

MAGIC = b"\x89PCFGC\r\n"
NLTK_HEADER = "# In NLTK's spelling.\n"

_HEAD = 1 << 16
_LARK_START = re.compile(r"^[ \t]*[?!]*start(?:\.[0-9]+)?[ \t]*:(?!:=)", re.MULTILINE)
_JSGF_RULE = re.compile(r"(?:^|;)[ \t]*(?:public[ \t]*)?<[^\s<>]+>\s*=", re.MULTILINE)


class Pcfgc(Format):
    """A compiled grammar, stored with its source and origins."""

    extensions = (".pcfgc",)
    stores_stages = True

    def likeness(self, source: Source) -> float:
        return float(source.data.startswith(MAGIC[:6]))

    def read(self, source: Source) -> Grammar:
        from pcfgc.formats.stored.codec import read_stored

        return read_stored(source.data, source.name)

    def write(self, grammar: Grammar) -> dict[str, str | bytes]:
        from pcfgc.formats.stored.codec import write_stored

        return {"": write_stored(grammar)}


class Pcfg(Format):
    """pcfgc's own language, which covers NLTK's .cfg and .pcfg files."""

    extensions = (".pcfg", ".cfg")
    is_default = states_precedence = True

    def likeness(self, source: Source) -> float:
        sample = sample_of(source.text)
        return UNSURE if sample.arrow_share and sample.quoting_lines else 0.1

    def read(self, source: Source) -> Grammar:
        grammar = read_grammar(
            habits.with_plain_epsilons(source.text), source.name, source.encoding, source.unweighted
        )
        notes = (*grammar.written.notes, *habits.warnings(grammar))
        return evolve(grammar, origin=evolve(grammar.written, format=self.name, notes=notes))

    def write(self, grammar: Grammar) -> dict[str, str | bytes]:
        return {"": f"{grammar}\n"}


@frozen
class Nltk(Format):
    """A .cfg or .pcfg file, spelled strictly NLTK's way."""

    weights: bool = field(default=True, metadata={"help": "false writes for nltk.CFG"})

    def likeness(self, source: Source) -> float:
        return 0.95 * source.text.startswith(NLTK_HEADER)

    def read(self, source: Source) -> Grammar:
        from pcfgc.formats.nltk_text import read_nltk

        return read_nltk(source)

    def write(self, grammar: Grammar) -> dict[str, str | bytes]:
        from pcfgc.formats.nltk_text import write_nltk

        return {"": NLTK_HEADER + write_nltk(grammar, self.weights and grammar.is_weighted)}


class Json(Format):
    """{"S": {"NP VP": 0.9}} or {"S": [["NP", "VP"]]}, as for Grammar.from_dict."""

    extensions = (".json",)

    def likeness(self, source: Source) -> float:
        return 0.95 * bool(re.match(r'\s*\{\s*["}]', source.text))

    def read(self, source: Source) -> Grammar:
        from pcfgc.formats.json_text import read_json

        return read_json(source)

    def write(self, grammar: Grammar) -> dict[str, str | bytes]:
        from pcfgc.formats.json_text import write_json

        return {"": write_json(grammar)}


class Jsgf(Format):
    """The JSpeech Grammar Format: public <r> = /3/ a | /1/ b [c];"""

    extensions = (".jsgf", ".gram")

    def likeness(self, source: Source) -> float:
        if re.match(rb"#JSGF(?s:.{,2000}?)>\s*[=;]", source.data):
            return 1.0
        head = source.text[:_HEAD]
        if sample_of(source.text).arrow_share > 0.5:
            return 0.0
        return 0.95 * bool(head.startswith("#JSGF") or ("=" in head and _JSGF_RULE.search(head)))

    def read(self, source: Source) -> Grammar:
        from pcfgc.formats.jsgf.reader import read_jsgf

        return read_jsgf(source)

    def write(self, grammar: Grammar) -> dict[str, str | bytes]:
        from pcfgc.formats.jsgf.writer import write_jsgf

        files = grammar.written.files
        return {"": write_jsgf(grammar, Path(files[0].name).stem if files else "")}


class Lark(Format):
    """A Lark grammar, through Lark's own loader. It has no weights."""

    extensions = (".lark",)
    default_passes = ""

    def likeness(self, source: Source) -> float:
        if sample_of(source.text).arrow_share >= 0.5:
            return 0.0
        return 0.95 * bool("start" in (head := source.text[:_HEAD]) and _LARK_START.search(head))

    def read(self, source: Source) -> Grammar:
        from pcfgc.formats.lark.reader import read_lark

        return read_lark(source)

    def write(self, grammar: Grammar) -> dict[str, str | bytes]:
        from pcfgc.formats.languages.writer import LarkWriter

        return {"": LarkWriter(grammar).text()}
