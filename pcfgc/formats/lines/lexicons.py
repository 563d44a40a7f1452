"""The file in which BitPar, disco-dop, the Berkeley parser and pcfg_tool keep their words."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from pcfgc.formats.common import enough_errors
from pcfgc.formats.lines.layout import is_number
from pcfgc.formats.lines.splitting import BareRule
from pcfgc.plugin import GrammarBuilder, PcfgcError, Source, read_bytes

SUFFIX = ".lex"

Entries = list[tuple[str, str, str]]
"""The tag, the word and the weight of each rule on a line; none if the line has another shape."""


def bitpar_entries(line: str) -> Entries:
    """word TAG 3 TAG 1, with a tab before each tag"""
    word, *rest = line.split("\t" if "\t" in line else None, 1)
    fields = rest[0].split() if rest else []
    if len(fields) % 2 or not all(map(is_number, fields[1::2])):
        return []
    return [(fields[at], word.strip(), fields[at + 1]) for at in range(0, len(fields), 2)]


def berkeley_entries(line: str) -> Entries:
    """TAG word [0.1, 0.2], or TAG word 0.5"""
    tag, word, weights = [*line.split(None, 2), "", ""][:3]
    if weights[:1] == "[" and weights[-1] == "]":
        listed = enumerate(weights[1:-1].split(","))
        return [(f"{tag}_{state}", word, text.strip()) for state, text in listed]
    return [(tag, word, weights)] if is_number(weights) else []


def find_lexicon(source: Source) -> Path | None:
    """For `g.rules`: `g.rules.lex`, `g.lex` or `g.lexicon`. For `grammar`: `lexicon`."""
    path = Path(source.name)
    name, packing = re.fullmatch(r"(.*?)(\.gz|)", path.name, re.DOTALL).groups()  # type: ignore[union-attr]
    stem = Path(name).stem
    names = [name + SUFFIX, stem + SUFFIX, f"{stem}.lexicon", name.replace("grammar", "lexicon")]
    paths = [path.parent / (each + end) for each in names if each != name for end in {packing, ""}]
    return next(filter(Path.is_file, paths), None) if source.name != "<string>" else None


def lexicon_of(source: Source, format: str) -> Source:
    if source.lexicon:
        return source.lexicon
    if path := find_lexicon(source):
        return Source(str(path), read_bytes(path), source.encoding)
    raise PcfgcError(
        f"{source.name} is read as {format}, which keeps its words in a second file: "
        "name that with --lexicon, or another format with --from"
    )


def read_lexicon(
    builder: GrammarBuilder, source: Source, entries: Callable[[str], Entries]
) -> Iterator[BareRule]:
    file = builder.file(source.name, source.text)
    builder.layout = f"words from {source.name}"
    for number, line in enumerate(source.text.split("\n"), 1):
        if text := line.strip():
            place, found = (file, number, line.find(text[0]) + 1, len(text)), entries(text)
            for tag, word, weight in found:
                yield BareRule(tag, [word], builder.weight(weight, place), place)
            if not found and text[0] != "#":
                message = f"this line is not in the {builder.format} format"
                builder.error("bad-line", message, place, f"a line looks like {entries.__doc__}")
            if builder.diagnostics and enough_errors(builder):
                return
