"""The formats of grammars over raw text. Each imports its reader or writer only when used."""

import re
from typing import Literal

from attrs import field, frozen

from pcfgc.formats.detection import is_dsl, sample_of
from pcfgc.plugin import Format, Grammar, Source

_HEAD = 1 << 16
_RULE = re.compile(
    r"^[ \t]*(?:(<[^<>\n]+>)|[^\W\d][\w' -]{,60}?)\s{,80}(::=|:=|-+>|→|=|:)(.*)", re.MULTILINE
)
_QUOTED = re.compile(r""""[^"\n]+"|(?<!\w)'[^'\n]+'(?!\w)|[‘“]\S+[’”‘]""")
_WEIGHTED = re.compile(r"[^\s|]\s*[\s\[(][01]?\.[0-9]+[\])]?$")
_OVER_CHARACTERS = re.compile(
    r"""\[(?:\^|0[0-9]|[^\]"\n]{,40}(?:\w-\w|\\)|[^\s\]"\d.]{1,40}\])|\{[0-9]+(?:,[0-9]*)?\}"""
    r"""|(?<=\s)"(?: [^"\n|]*|[^"\s][^"\n]* |[^"\n]*\\n[^"\n]*)"(?![^\s)?*+])"""
)


@frozen
class Bnf(Format):
    """<e> ::= <e> "+" <t> | <t>, or with EBNF's brackets: list ::= "x" { "," "x" } [ "." ]"""

    extensions = (".bnf", ".ebnf")

    operators: Literal["auto", "yes", "no"] = field(
        default="auto", metadata={"help": "whether brackets, ?, * and + are EBNF's, or text"}
    )

    def likeness(self, source: Source) -> float:
        likeness = self._by_looks(source)
        is_named = source.name.lower().endswith(self.extensions)
        return likeness if not likeness or is_named or not is_dsl(source) else 0.0

    def _by_looks(self, source: Source) -> float:
        sample, is_named = sample_of(source.text), source.name.lower().endswith(self.extensions)
        if sample.has_directive or sample.has_dsl_weights or source.text.lstrip()[:1] == "{":
            return 0.0
        if not (rules := _RULE.findall("\n".join(sample.lines))):
            return 0.6 * is_named
        arrows, bodies = {arrow for _, arrow, _ in rules}, [body.strip() for _, _, body in rules]
        ends = sum(bool(re.search(r";\s*(?:$|#|//)", line)) for line in sample.text.split("\n"))
        if 2 * sum(bool(angled) for angled, _, _ in rules) > len(rules):
            return 0.9 * (2 * sum(bool(_WEIGHTED.search(body)) for body in bodies) <= len(rules))
        if sample.layout and sample.layout.weights != "none":
            return 0.0
        if not any(map(_QUOTED.search, bodies)):
            has_brackets = any(re.search(r"\{.*\}|\[.*\]|\w[*+?](?!\S)", body) for body in bodies)
            is_bnf = ("::=" in arrows or is_named) and (has_brackets or not sample.layout)
            is_bnf = is_bnf or (arrows <= {":", "=", "::="} and 1 < len(rules) <= ends)
            return 0.9 if is_bnf else 0.6 * is_named
        if arrows & {"->", "-->", "→"} and "::=" not in arrows and not is_named:
            return 0.9 * (1 < len(rules) <= ends)
        return 0.9

    def read(self, source: Source) -> Grammar:
        from pcfgc.formats.bnf.reader import read_bnf

        return read_bnf(source, {"yes": True, "no": False}.get(self.operators))


class Gbnf(Format):
    """llama.cpp's notation, over characters: root ::= [a-z]+ ("," item){0,3}"""

    extensions = (".gbnf",)
    default_passes = ""

    def likeness(self, source: Source) -> float:
        head = source.text[:_HEAD]
        if not re.search(r"^root\s*::=", head, re.MULTILINE) or sample_of(head).has_directive:
            return 0.0
        return 0.95 * bool(_OVER_CHARACTERS.search(head))

    def read(self, source: Source) -> Grammar:
        from pcfgc.formats.gbnf.reader import read_gbnf

        return read_gbnf(source)

    def write(self, grammar: Grammar) -> dict[str, str | bytes]:
        from pcfgc.formats.languages.writer import GbnfWriter

        return {"": GbnfWriter(grammar).text()}


class Tracery(Format):
    """{"origin": ["my #pet#"], "pet": ["owl"]}"""

    extensions = (".json",)

    def likeness(self, source: Source) -> float:
        if not re.match(r'\s*\{\s*"', text := source.text):
            return 0.0
        names = re.findall(r"[#:]([\w-]+)(?:\.[\w.(),]+)?#", text[:_HEAD])[:20]
        return 0.97 * any(re.search(rf'"{name}"\s*:', text) for name in names)

    def read(self, source: Source) -> Grammar:
        from pcfgc.formats.generators.reader import read_templates

        return read_templates(source, self.name)


class Fuzzingbook(Tracery):
    """{"<start>": ["<digit><digit>"], "<digit>": ["0", "1"]}"""

    def likeness(self, source: Source) -> float:
        first = r'\s*\{\s*"<[^<> ]+>"\s*:\s*\[\s*(?:"|\[\s*"(?:[^"\\]|\\.)*"\s*,\s*\{)'
        return 0.98 * bool(re.match(first, source.text))
