"""Tokenizers that know no language."""

from pcfgc.plugin import Tokenizer


class Whitespace(Tokenizer):
    """Tokens are separated by white space."""

    def tokenize(self, text: str) -> list[str]:
        return text.split()


class Characters(Tokenizer):
    """Each character, with its accents, is a token; white space is skipped."""

    def tokenize(self, text: str) -> list[str]:
        import regex

        return regex.findall(r"(?!\s)\X", text)
