"""Names for new symbols that can go on a slide: `T_plus`, `NP^VP`, `E'`, and otherwise `X1`."""

import re
import string
from itertools import count

from pcfgc.plugin import Kind, Rewrite

_READABLE = re.compile(r"(?=.{1,32}\Z)(?!(?:.*\^)?X\d+\b)\w[\w'-]*(?:[/^]\w[\w'-]*)?")
_SIGNS = """bang quote hash dollar percent amp apos lparen rparen star plus comma minus dot slash
colon semi lt eq gt query at lbracket backslash rbracket caret _ backtick lbrace bar rbrace tilde"""
_SIGN_NAMES = dict(zip(string.punctuation, _SIGNS.split(), strict=True))


class Namer:
    def __init__(self, new: Rewrite) -> None:
        self._new, self._numbers = new, count(1)
        self._lifted: dict[int, int] = {}

    def symbol(self, form: str, *symbols: int) -> int:
        """A new symbol, named by putting the names of these in the `{}` of `form`."""
        name = form.format(*map(self._spelt, symbols))
        if not _READABLE.fullmatch(name):
            name = next(name for n in self._numbers if (name := f"X{n}") not in self._new.names)
        return self._new.symbol(name)

    def lifted(self, symbol: int) -> int:
        """A nonterminal as it is; for a terminal, a symbol with one rule that derives just that."""
        if self._new.symbols[symbol].kind == Kind.NONTERMINAL:
            return symbol
        if symbol not in self._lifted:
            self._lifted[symbol] = self.symbol("T_{}", symbol)
            self._new.add(self._lifted[symbol], [symbol])
        return self._lifted[symbol]

    def _spelt(self, symbol: int) -> str:
        name, kind, *_ = self._new.symbols[symbol]
        if kind != Kind.WORD or name.isalnum():
            return name
        return "_".join(_SIGN_NAMES.get(piece, piece) for piece in re.findall(r"\w+|\S", name))
