"""Says why a sentence has no parse."""

import contextlib
import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import pairwise

from pcfgc.extension.backend import Chart, Failure
from pcfgc.ir.grammar import Grammar, Reading
from pcfgc.ir.printer import write_symbol
from pcfgc.parsing.sentence import Sentence
from pcfgc.support.diagnostics import LimitError, PcfgcError
from pcfgc.support.escaping import printable
from pcfgc.trees.places import TypedText

_MOST_SHOWN = 8
_MARGIN = 60
"""The characters shown on each side of a caret."""
_LONGEST_RETRIED = 2000
_LEXER = "grammar"


def explain_failure(sentence: Sentence, failure: Callable[[], Failure | None]) -> str:
    engine, found = sentence.engine, None
    if not sentence.scan and (unread := engine.scanner.unread(sentence.given, sentence.lattice)):
        return unread + _lexer_hint(sentence)
    with contextlib.suppress(LimitError):
        found = failure()
        if sentence.scan and not found and not engine.grammar.model:  # the place is worth a parse
            found = _first_failure(engine.automatic.charts(sentence.lattice))
    if not sentence.scan:
        return describe_failure(found, sentence.typed, engine.compiled) + _lexer_hint(sentence)
    gaps = sentence.lattice.gaps()
    found = found or (Failure(gaps[0], [], False) if gaps else None)
    return describe_failure(found, sentence.typed, engine.compiled, sentence.first_line)


def describe_failure(
    failure: Failure | None, typed: TypedText, grammar: Grammar, first_line: int | None = None
) -> str:
    """With the number of the text's first line, it points into the text; else it counts tokens."""
    tokens = typed.tokens
    if failure is None:
        return f"no parse: the grammar does not derive {'this' if tokens else 'the empty'} sentence"
    place, is_end = failure.position, failure.position >= len(tokens)
    where, picture = "" if is_end else f" at token {place + 1}", ""
    if first_line is not None:
        extent = typed.extent(at := min(place, len(tokens) - 1), at + 1) if tokens else None
        offset = 0 if extent is None else extent.high if is_end else extent.low
        where, picture = _pointed_out(typed.text, offset, first_line)
    if is_end:
        return f"no parse: the sentence ends too soon{where}{_expected(failure, grammar)}{picture}"
    token = tokens[place] if first_line is None else _shortened(tokens[place])
    return f'no parse: unexpected "{token}"{where}{_expected(failure, grammar)}{picture}'


def _first_failure(charts: Iterable[Chart]) -> Failure | None:
    return next(filter(None, (chart.failure() for chart in charts)), None)


def _expected(failure: Failure, grammar: Grammar) -> str:
    symbols = [grammar.symbols[terminal] for terminal in failure.expected[:_MOST_SHOWN]]
    shown = [
        symbol.alias or write_symbol(symbol._replace(name=symbol.name.translate(_BREAKS)))
        for symbol in symbols
    ]
    if len(failure.expected) > _MOST_SHOWN:
        shown.append(f"{len(failure.expected) - _MOST_SHOWN} more")
    if failure.could_end:
        shown.append("the end of the sentence")
    expected = " or ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
    return f"; expected {expected}" if expected else ""


_BREAKS = str.maketrans({"\n": "␊", "\r": "␍"})


def _shortened(token: str) -> str:
    token = token if len(token) <= _MARGIN else token[:_MARGIN] + "..."
    return token.replace("\n", "\\n").replace("\r", "\\r")


def _pointed_out(text: str, offset: int, first_line: int) -> tuple[str, str]:
    """A place in words; and its line, cut to size, with a caret below."""
    start = text.rfind("\n", 0, offset) + 1
    line, column = first_line + text.count("\n", 0, start), offset - start + 1
    before = "..." * (column > _MARGIN + 1) + text[max(start, offset - _MARGIN) : offset]
    after = text[offset : offset + _MARGIN + 1].partition("\n")[0].rstrip()
    after = after[:_MARGIN] + "..." * (len(after) > _MARGIN)
    before, after = (printable(part.replace("\t", " ")) for part in (before, after))
    width = sum(
        1 + (unicodedata.east_asian_width(letter) in "WF") - bool(unicodedata.combining(letter))
        for letter in before
    )
    return f" at line {line}, column {column}", f"\n  {before}{after}\n  {' ' * width}^"


def _lexer_hint(sentence: Sentence) -> str:
    """Under the default tokenizer: whether the grammar's own terminals would cut the text right."""
    engine, text = sentence.engine, sentence.typed.given
    grammar = engine.grammar
    if grammar.reading.tokenizer != Reading().tokenizer or grammar.model:
        return ""
    if text is None or len(text) > _LONGEST_RETRIED:
        return ""
    with contextlib.suppress(PcfgcError):
        scanner = engine.scanner_for(_LEXER)
        scan = scanner.scan(text)
        if not scan or scan.tokens == sentence.tokens:
            return ""
        cuts = (text[at - 1 : at + 1] for _, at in pairwise(scan.offsets))
        if any(re.fullmatch(r"[^\W\d]{2}", cut) for cut in cuts):  # no one means "the"+"me"
            return ""
        lattice = scanner.lattice(scan.tokens, scan)
        if not lattice.gaps() and any(Sentence.of_lattice(engine, lattice).parses(1)):
            return (
                f"; it parses if the grammar's own words and patterns cut it: "
                f"say %tokenizer {_LEXER} in the grammar, or give --tokenizer {_LEXER}"
            )
    return ""
