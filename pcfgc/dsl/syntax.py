"""From text to statements, by Lark's LALR parser with an inline transformer."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pcfgc.dsl.memory import ParsedLines
from pcfgc.dsl.statements import (
    Alternative,
    Broken,
    Directive,
    Group,
    Item,
    Line,
    Location,
    Name,
    Number,
    Repeat,
    Statement,
    unquote,
)
from pcfgc.dsl.syntax_errors import describe
from pcfgc.ir.origins import SourceFile
from pcfgc.ir.symbols import Kind
from pcfgc.support.diagnostics import Diagnostic

if TYPE_CHECKING:
    from lark import Lark, Token

MOST_SYNTAX_ERRORS = 100
_PLAIN_DIRECTIVE = re.compile(r"%[a-z-]+(?: +[\w.-]+)*")
_NO_PARENTHESIS = re.compile(
    r"""(?x) (?<![\w'$^<>/-])'(?:[^'\\]|\\.)*+' | "(?:[^"\\]|\\.)*+" | `(?:[^`\\]|\\.)*+`
    | (?<![\w'$^<>/-])<(?:[^\s>\\]|\\.)++> | \#.*"""
)
_STARTS_A_STATEMENT = re.compile(r"^\s*%(?!prec\b)|->|→|::=")


def parse_lines(
    file: SourceFile, numbers: Sequence[int], memory: ParsedLines | None = None
) -> Iterator[Line]:
    """What these lines of a file say. Each is parsed alone, so one error hides no other."""
    errors = 0
    for number, text in _joined(file, numbers):
        if errors == MOST_SYNTAX_ERRORS:
            message = f"gave up after {errors} syntax errors"
            hint = "if the file is in another format, name it with --from"
            yield Broken(Diagnostic("error", "limit", message, file.span(number), hint), number)
            return
        parse = partial(_parse, text, number, file)
        for line in memory.recall(text, number, parse) if memory else parse():
            errors += isinstance(line, Broken)
            yield line


def _joined(file: SourceFile, numbers: Sequence[int]) -> Iterator[tuple[int, str]]:
    """The lines, joined where one ends in a backslash or inside a group that is closed later."""
    lines = [file.span(number).text for number in numbers]
    code = [_NO_PARENTHESIS.sub(" ", line) for line in lines]
    ends = _group_ends(code)
    first = 0
    for place, (number, following) in enumerate(zip(numbers, [*numbers[1:], 0], strict=False)):
        goes_on = following == number + 1 and lines[place].rstrip().endswith("\\")
        if not goes_on and ends[place] == place:
            span = range(numbers[first], number + 1)
            yield span[0], "\n".join([file.span(line).text for line in span])
            first = place + 1


def _group_ends(code: list[str]) -> list[int]:
    """For each line, the last one that a group open at its end runs on to, or itself."""
    ends, opened, is_directive = list(range(len(code))), list[int](), False
    for place, line in enumerate(code):
        if start := _STARTS_A_STATEMENT.search(line):
            opened, is_directive = [], "%" in start[0]
        for parenthesis in () if is_directive else re.findall(r"[()]", line):
            if parenthesis == "(":
                opened.append(place)
            elif opened:
                ends[opened.pop()] = place
    return list(accumulate(ends, max))


def _parse(text: str, number: int, file: SourceFile) -> list[Line]:
    if _PLAIN_DIRECTIVE.fullmatch(text):  # not worth loading the parser for
        name, *arguments = (
            Name(word[0], Kind.NONTERMINAL, (), (number, word.start() + 1, len(word[0])))
            for word in re.finditer(r"\S+", text)
        )
        return [Directive(name.text[1:], arguments, (number, 1, len(text)))]
    from lark import UnexpectedInput

    parser: Any = lark_parser().parse_interactive(text + "\n\n")
    try:
        for token in parser.iter_parse():  # which yields each token before it is shifted
            token.line += number - 1
        return list(parser.feed_eof(token))
    except UnexpectedInput as error:
        expected = getattr(error, "allowed", None) or getattr(error, "expected", ())
        line, column = number + f"{text}\n\n".count("\n", 0, error.pos_in_stream), error.column
        if line > (last := number + text.rstrip().count("\n")):
            line, column = last, len(file.span(last).text) + 1
        return [Broken(describe(file.span(line, column), expected), number)]


@cache
def lark_parser() -> "Lark":
    """Made on first use: a grammar of plain lines does without."""
    from lark import Lark

    definition = Path(__file__).with_name("pcfg.lark").read_text(encoding="utf-8")
    return Lark(definition, parser="lalr", regex=True, transformer=_Statements())


def _at(token: "Token") -> Location:
    return (token.line or 0, token.column or 0, len(token))


def _through(first: Location, last: Location) -> Location:
    """From one location to the end of another, if that is on the same line."""
    return (*first[:2], last[1] + last[2] - first[1]) if first[0] == last[0] else first


def _located(alternative: Alternative, mark: Location) -> Alternative:
    """An empty alternative stands at the mark before it."""
    return alternative if alternative.at[0] else alternative._replace(at=mark)


class _Tag(NamedTuple):
    name: Name
    at: Location


class _Prec(NamedTuple):
    name: Name
    at: Location


def _argument(token: "Token") -> Name:
    if token.type == "PATTERN":
        return Name(token[3:-1], Kind.PATTERN, (), _at(token))
    text = str(token) if token.type == "ARGUMENT" else unquote(token)
    return Name(text, Kind.__members__.get(token.type, Kind.NONTERMINAL), (), _at(token))


class _Statements:
    """A method for each rule of pcfg.lark, which Lark calls with the rule's children."""

    def start(self, lines: list[Line]) -> list[Line]:
        return lines

    def rule(self, children: list[Any]) -> Statement:
        left, (first, *others) = children
        return Statement(
            left, [first._replace(at=_through(left.at, first.at)), *others], left.at[0]
        )

    def continuation(self, children: list[Any]) -> Statement:
        bar, (first, *others) = children
        return Statement(None, [_located(first, _at(bar)), *others], bar.line)

    def directive(self, children: list["Token"]) -> Directive:
        name, *tokens = children
        arguments = list(map(_argument, tokens))
        return Directive(name[1:].strip(), arguments, _through(_at(name), _at(children[-1])))

    def alternatives(self, children: list[Any]) -> list[Alternative]:
        later = zip(children[1::2], children[2::2], strict=True)
        return [children[0], *(_located(alternative, _at(bar)) for bar, alternative in later)]

    def alternative(self, children: list[Any]) -> Alternative:
        items = [child for child in children if isinstance(child, Item)]
        weights = [child for child in children if isinstance(child, Number)]
        names = tuple([child.name for child in children if isinstance(child, _Tag)])
        precs = tuple([child.name for child in children if isinstance(child, _Prec)])
        at = _through(children[0].at, children[-1].at) if children else (0, 0, 0)
        return Alternative(items, weights, at, names, precs)

    def tag(self, children: list["Token"]) -> _Tag:
        text, at = children[0][1:], _at(children[0])
        return _Tag(Name(unquote(text) if text[0] == "`" else text, Kind.NONTERMINAL, (), at), at)

    def prec(self, children: list[Any]) -> _Prec:
        return _Prec(children[1], _through(_at(children[0]), children[1].at))

    def weight(self, children: list["Token"]) -> Number:
        return Number(children[0][1:-1], _at(children[0]))

    def repeat(self, children: list[Any]) -> Repeat:
        item, quantifier, chance = children
        number = Number(chance[1:], _at(chance)) if chance else None
        at = _through(item.at, _at(chance or quantifier))
        return Repeat(item, str(quantifier), number, at, item.depth)

    def counted(self, children: list[Any]) -> Repeat:
        item, count = children
        counts = [int(digits.lstrip("0")[:30] or 0) for digits in re.findall("[0-9]+", count)]
        at = _through(item.at, _at(count))
        return Repeat(item, "~", None, at, item.depth, (counts[0], counts[-1]))

    def group(self, children: list[Any]) -> Group:
        opening, (first, *others), closing = children
        alternatives = [_located(first, _at(opening)), *others]
        depth = max((item.depth for option in alternatives for item in option.items), default=0)
        return Group(alternatives, _through(_at(opening), _at(closing)), depth + 1)

    def nonterminal(self, children: list["Token"]) -> Name:
        name, parameters = children
        if name == "ε" and not parameters:
            return Name("", Kind.WORD, (), _at(name))
        text = unquote(name) if name.type == "QUOTED_NAME" else str(name)
        arguments = (
            tuple(part.strip() for part in parameters[1:-1].split(",")) if parameters else ()
        )
        return Name(text, Kind.NONTERMINAL, arguments, _through(_at(name), _at(parameters or name)))

    def terminal(self, children: list["Token"]) -> Name:
        return _argument(children[0])
