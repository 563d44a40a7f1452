"""Cuts a BNF file into rules, and settles which of its tokens are operators and which are text."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise

from lark import Token

from pcfgc.formats.lines.textbook import is_empty

_OPERATORS = {"LPAR", "RPAR", "LSQB", "RSQB", "LBRACE", "RBRACE", "QUANTIFIER", "COUNT"}
_OPERANDS = {"NAME", "TEXT", "STRING", "CLASS", "CODE", "LPAR", "LSQB", "LBRACE"}
_NAME = re.compile(r"<[^\W\d][^<>]*>")

Lexer = Callable[[str], Iterator[Token]]


class Rules:
    """`statements` holds the tokens of each rule, retyped for the parser."""

    def __init__(self, text: str, lex: Lexer, has_operators: bool | None) -> None:
        self._lex = lex
        tokens = list(lex(text))
        arrows = Counter(str(tokens[arrow]) for _, arrow in _heads(tokens))
        self._arrow = "::=" if "::=" in arrows else max(arrows, key=arrows.__getitem__, default="")
        heads = [(left, arrow) for left, arrow in _heads(tokens) if tokens[arrow] == self._arrow]
        self._lefts = {" ".join(tokens[left:arrow]) for left, arrow in heads}
        ends = [left for left, _ in heads[1:]] + [len(tokens)]
        bodies = [tokens[arrow + 1 : end] for (_, arrow), end in zip(heads, ends, strict=False)]

        self.has_angles = 2 * sum(left[0] == "<" for left in self._lefts) > len(self._lefts)
        kinds = Counter(t.type for body in bodies for t in body if not _holds_names(t))
        self.is_literal = self.has_angles and kinds["STRING"] <= kinds["TEXT"]
        """Whether terminals go without quotes."""
        self.has_operators = not self.is_literal if has_operators is None else has_operators
        last = {str(body[-1]) for body in bodies if body}
        self._ends = {";", "."} if not self.is_literal else last & {";", "."}
        if self.is_literal and (len(last) > 1 or len(bodies) < 2):
            self._ends = set()

        self.statements = [tokens[: heads[0][0]] if heads else tokens]
        self.statements = self.statements if self.statements[0] else []
        for (left, arrow), body in zip(heads, bodies, strict=True):
            name = tokens[left].update("NAME", " ".join(tokens[left:arrow]))
            is_ended = bool(body) and body[-1] in self._ends
            body = _with_ranges(list(self._body(body[:-1] if is_ended else body)))
            if self._arrow == "=" and not self.is_literal:
                body = _with_times(body, is_ended)
            self.statements.append([name, tokens[arrow], *body])

    def _body(self, tokens: list[Token]) -> Iterator[Token]:
        for token in self._whole_names(tokens):
            if self._is_several(token):
                yield from self._apart(token)
            elif token != "," or self._arrow != "=" or self.is_literal:  # ISO 14977's sequence
                yield token.update(self._kind(token))

    def _is_several(self, token: Token) -> bool:
        if token.type == "CLASS":
            return token[1:-1] in self._lefts or bool(_NAME.search(token))
        return self.is_literal and (_holds_names(token) or token.type == "COUNT")

    def _kind(self, token: Token) -> str:
        if token in self._lefts:
            return "NAME"
        if token.type in ("TEXT", "NAME") and _means_empty(token):
            return "EMPTY"
        if token.type == "STRAY":  # beside quoted words, these are operators that are not read
            return "TEXT" if self.is_literal or token not in "-\"'/\\~^&@#" else "STRAY"
        is_text = token.type == "ARROW" or (token.type in _OPERATORS and not self.has_operators)
        return "TEXT" if is_text else token.type

    def _apart(self, token: Token) -> list[Token]:
        """What looked like one token is a sign on each side of some others."""
        parts = [part for text in (token[0], token[1:-1], token[-1]) for part in self._lex(text)]
        return list(self._body([Token.new_borrow_pos(p.type, str(p), token) for p in parts]))

    def _whole_names(self, tokens: list[Token]) -> list[Token]:
        """In ISO 14977 a name may hold spaces."""
        if self.has_angles or not any(" " in left for left in self._lefts):
            return tokens
        joined: list[Token] = []
        for token in tokens:
            if joined and token.type == joined[-1].type == "TEXT":
                joined[-1] = joined[-1].update(value=f"{joined[-1]} {token}")
            else:
                joined.append(token)
        return joined


def _heads(tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """Where each name before an arrow begins a line or follows a rule's end, and that arrow."""
    left = 0
    for at, (token, following) in enumerate(pairwise(tokens)):
        if token.type not in ("NAME", "TEXT") or token.line != following.line:
            is_alone = left == at and token.type in ("NAME", "TEXT") and following.type == "ARROW"
            yield from [(left, at + 1)] * is_alone
            left = at + 1 if token.end_line != following.line or token in ";." else -1
        elif following.type == "ARROW" and left >= 0:
            kinds = {each.type for each in tokens[left : at + 1]}
            yield from [(left, at + 1)] * (left == at or (following == "=" and kinds == {"TEXT"}))


def _holds_names(token: Token) -> bool:
    """As in `" <chars> "` or `" | "`, where the quotes are themselves text."""
    return token.type == "STRING" and bool(_NAME.search(token) or " | " in token)


def _means_empty(token: Token) -> bool:
    return is_empty(token.strip("<>")) or token.lower() == "<empty>"


def _with_ranges(tokens: list[Token]) -> list[Token]:
    """`a | ... | z` is `a ... z`. Dots anywhere but between two characters are text."""
    kept: list[Token] = []
    pending = tokens[::-1]
    while pending:
        token = pending.pop()
        if token.type == "DOTS":
            bars = int(kept[-1:] == ["|"] and pending[-1:] == ["|"])
            ends = [*kept[-1 - bars :][:1], *pending[-1 - bars :][:1]]
            if [_is_character(end) for end in ends] == [True, True] and ends[0].type == ends[
                1
            ].type:
                del kept[len(kept) - bars :], pending[len(pending) - bars :]
            else:
                token = token.update("STRAY" if bars else "TEXT")
        kept.append(token)
    return kept


def _with_times(tokens: list[Token], is_ended: bool) -> list[Token]:
    """In ISO 14977, `3 * x` is x three times. ABNF, which ends no rule, has `3*x` for at least."""
    kept: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        is_number = kept and kept[-1].type == "TEXT" and kept[-1].isascii() and kept[-1].isdigit()
        if not (is_number and token == "*" and following and following.type in _OPERANDS):
            kept.append(token)
        elif is_ended or token.end_pos != following.start_pos:
            kept[-1] = kept[-1].update("TIMES")
        else:
            kept.append(token.update("STRAY"))
    return kept


def _is_character(token: Token) -> bool:
    return (token.type, len(token)) in (("TEXT", 1), ("STRING", 3)) and token.strip("\"'").isalnum()
