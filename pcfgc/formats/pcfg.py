"""The DSL as a format."""

from pcfgc.plugin import Format, Grammar, Source


class Pcfg(Format):
    """pcfgc's own language, which covers NLTK's .cfg and .pcfg files."""

    name = "pcfg"
    extensions = (".pcfg", ".cfg")

    def read(self, source: Source) -> Grammar:
        from pcfgc.dsl.reader import read_grammar

        return read_grammar(source.text, source.name, source.encoding)

    def write(self, grammar: Grammar) -> dict[str, str | bytes]:
        return {"": f"{grammar}\n"}
