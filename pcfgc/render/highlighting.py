"""The Pygments lexer for the DSL, which Pygments finds under the name `pcfg`."""

from collections.abc import Iterator
from typing import Any

from pygments.lexer import Lexer
from pygments.token import Token

from pcfgc.dsl.lexemes import lex

_TOKENS = {
    "LEFT_NAME": Token.Name.Function,
    "NAME": Token.Name,
    "PARAMETERS": Token.Name.Attribute,
    "TAG": Token.Name.Decorator,
    "CLASS": Token.Name.Builtin,
    "WORD": Token.String,
    "PATTERN": Token.String.Regex,
    "ARGUMENT": Token.Name.Constant,
    "COMMENT": Token.Comment.Single,
    "ERROR": Token.Error,
    **dict.fromkeys(["DIRECTIVE", "PREC"], Token.Keyword),
    **dict.fromkeys(["WEIGHT", "CHANCE", "COUNT"], Token.Number),
    **dict.fromkeys(["ARROW", "BAR", "QUANTIFIER"], Token.Operator),
}


class PcfgLexer(Lexer):
    name = "PCFG"
    aliases = ["pcfg"]  # noqa: RUF012
    filenames = ["*.pcfg"]  # noqa: RUF012

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, Any, str]]:
        done = margin = 0
        for line, lexed in zip(text.split("\n"), lex(text), strict=True):
            for role, piece, column in lexed.lexemes:
                if done < margin + column:
                    yield done, Token.Whitespace, text[done : margin + column]
                yield margin + column, _TOKENS.get(role, Token.Punctuation), piece
                done = margin + column + len(piece)
            margin += len(line) + 1
        if done < len(text):
            yield done, Token.Whitespace, text[done:]
