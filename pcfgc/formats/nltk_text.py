"""NLTK's .cfg and .pcfg files, read as NLTK reads them and written so that it loads them."""

import math
import re
from collections.abc import Iterator

from pcfgc.formats import exporting
from pcfgc.formats.common import enough_errors
from pcfgc.plugin import NOWHERE, Grammar, GrammarBuilder, Kind, Place, Source

_NAME = r"[\w/][\w/^<>-]*+"
_LEFT = re.compile(rf"({_NAME})\s*->")
_START = re.compile(rf"%\s*start\s+({_NAME})")
_ITEM = re.compile(rf"""{_NAME}|"[^"]*"|'[^']*'|\[[^\[\]]+\]|\S""")

# Also `ε` and arrows, which NLTK takes as names but the DSL does not.
_ILLEGAL = r"[^\w/^<>-]|^[\^<>-]|^ε$|(?<=-)>"

_Rule = tuple[int, list[int], float | None, Place]


def read_nltk(source: Source) -> Grammar:
    builder, rules = GrammarBuilder("nltk"), list[_Rule]()
    builder.file(source.name, source.text)
    for number, column, text in _statements(source.text):
        place = (0, number, column, len(text))
        if start := _START.fullmatch(text):
            builder.start = builder.symbol(start[1], place=place)
        elif left := _LEFT.match(text):
            rules += _alternatives(builder, left, place)
        else:
            message = "NLTK expects a name and then ->, or %start and a name"
            builder.error("bad-line", message, place, "--from pcfg allows more")
        if enough_errors(builder):
            break
    # In a PCFG, NLTK gives 0 to an alternative without a weight.
    missing = -math.inf if any(weight is not None for _, _, weight, _ in rules) else None
    for lhs, rhs, weight, place in rules:
        builder.add(lhs, rhs, missing if weight is None else weight, place)
    return builder.finish()


def _statements(text: str) -> Iterator[tuple[int, int, str]]:
    """Lines joined at backslashes, with the line and column where each begins."""
    parts: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        stripped = line.strip()
        if not parts:
            if stripped[:1] in ("", "#"):
                continue
            first, column = number, line.find(stripped[0]) + 1
        parts.append(stripped.removesuffix("\\").rstrip())
        if not stripped.endswith("\\"):
            yield first, column, " ".join(parts).strip()
            parts = []


def _alternatives(builder: GrammarBuilder, left: re.Match[str], place: Place) -> Iterator[_Rule]:
    _, number, column, length = place
    lhs = builder.symbol(left[1], place=(0, number, column, len(left[1])))
    rhs: list[int] = []
    weight, begin = None, 0
    for item in _ITEM.finditer(left.string, left.end()):
        text = item[0]
        here = (0, number, column + item.start(), len(text))
        if text == "|":
            yield lhs, rhs, weight, (0, number, column + begin, item.start() - begin)
            rhs, weight, begin = [], None, item.start()
        elif text[0].isalnum() or text[0] in "_/":
            rhs.append(builder.symbol(text, Kind.NONTERMINAL, here))
        elif text in ("'", '"'):
            builder.error("unclosed-quote", "unclosed quote", here, "NLTK has no escapes")
            return
        elif len(text) == 1:
            hint = "--from pcfg allows more"
            builder.error("syntax", f"NLTK does not allow {text!r} here", here, hint)
            return
        elif text[0] == "[":
            weight = builder.weight(text[1:-1], here)
        else:
            rhs.append(nltk_word(builder, text[1:-1], here))
    yield lhs, rhs, weight, (0, number, column + begin, length - begin)


def nltk_word(builder: GrammarBuilder, text: str, place: Place = NOWHERE) -> int:
    """To NLTK `""` is a word that no sentence has, so it becomes a symbol without rules."""
    return builder.symbol(text or '""', Kind.WORD if text else Kind.NONTERMINAL, place)


def write_nltk(grammar: Grammar, with_weights: bool) -> str:
    if with_weights:
        exported = exporting.as_probabilities(grammar, "nltk", tolerance=0.005)
    else:
        exporting.require_plain_words(grammar, "nltk")
        rules = {
            lhs: [(rhs, weight) for rhs, weight in own if weight > -math.inf]
            for lhs, own in exporting.by_left_side(grammar).items()
        }
        exported = exporting.Exported(grammar.symbols, rules)
    names = exporting.legal_names(exported, _ILLEGAL)
    lines = [f"# {remark}" for remark in exporting.remarks(exported, names)]
    names |= {index: _quoted(grammar, index) for index in exported.used if index not in names}
    lines.append(f"%start {names[next(iter(exported.rules))]}")
    texts = exporting.decimals(exported, "nltk", exponents=False) if with_weights else {}
    weights = {log: f" [{text}]" for log, text in texts.items()}
    lines += [
        " ".join([names[lhs], "->", *[names[child] for child in rhs]]) + weights.get(weight, "")
        for lhs, alternatives in exported.rules.items()
        for rhs, weight in alternatives
    ]
    return "\n".join(lines) + "\n"


def _quoted(grammar: Grammar, word: int) -> str:
    text = grammar.symbols[word].name
    quote = "'" if '"' in text else '"'
    if quote in text or "\n" in text or "\r" in text:
        what = f"the word {text}: it has no escapes for quotes and line breaks"
        raise exporting.inexpressible("nltk", what, grammar.span_of(word))
    return quote + text + quote
