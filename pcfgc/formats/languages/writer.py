"""What GBNF and Lark share: rules over text, with the gaps between tokens spelled out."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from itertools import count, pairwise
from typing import ClassVar

from pcfgc.formats import exporting
from pcfgc.formats.languages.patterns import class_of, pieces
from pcfgc.plugin import Grammar, Kind, Symbol, compile_pattern, supply

_LEXERS = ("grammar", "scannerless")


class LanguageWriter:
    format: ClassVar[str]
    start: ClassVar[str]
    gap: ClassVar[str]
    """The name of what stands between tokens."""
    joiner: ClassVar[str]

    def __init__(self, grammar: Grammar) -> None:
        self._reading = reading = grammar.reading
        if reading.taggers or reading.tokenizer not in ("whitespace", "characters", *_LEXERS):
            raise exporting.inexpressible(self.format, "a %tagger, or a plugin's %tokenizer")
        exporting.require_terminals(grammar, self.format, Kind.PATTERN)
        self._needs_gaps = reading.tokenizer == "whitespace"
        self._skip = reading.skip if reading.tokenizer in _LEXERS else (r"\s+",)
        grammar = self._prepared(grammar)
        # Without empty rules, there is a gap between any two symbols of a rule.
        self._grammar = supply(grammar, ["epsilon_free"]) if self._needs_gaps else grammar
        self._rules = exporting.rules_in_use(self._grammar)

    def _prepared(self, grammar: Grammar) -> Grammar:
        return grammar

    def text(self) -> str:
        symbols, names = self._grammar.symbols, self._names()
        used = {child for own in self._rules.values() for rhs, _ in own for child in rhs}
        names |= {index: self._terminal(index) for index in sorted(used - names.keys())}
        gap = f" {self.gap} " if self._needs_gaps else " "
        lines = list(self._head(names[self._grammar.start]))
        for lhs, own in self._rules.items():
            options = [gap.join(names[child] for child in rhs) for rhs, _ in own]
            lines.append(self._rule(names[lhs], options))
        lines += self._foot()
        losses = ["has no weights, so they are dropped"] * self._grammar.is_weighted
        losses += filter(None, [self._caveat([symbols[i] for i in used if i not in self._rules])])
        if losses:
            logging.getLogger("pcfgc").warning("%s %s", self.format, "; and it ".join(losses))
        return "\n".join(lines) + "\n"

    def _names(self) -> dict[int, str]:
        names, taken, numbers = {}, {self.start, self.gap}, count(2)
        for index in self._rules:
            symbol = self._grammar.symbols[index]
            letters = unicodedata.normalize("NFKD", symbol.name).encode("ascii", "ignore").decode()
            wish = self.joiner.join(re.findall("[a-z0-9]+", letters.lower()))[:40].strip(
                self.joiner
            )
            name = wish = wish if wish[:1].isalpha() else f"x{wish}"
            while name in taken:
                name = f"{wish}{self.joiner}{next(numbers)}"
            taken.add(name)
            names[index] = self._styled(name, symbol.hidden)
        return names

    def _terminal(self, index: int) -> str:
        name, kind, _, _ = self._grammar.symbols[index]
        tokenizer = self._reading.tokenizer
        if kind is Kind.WORD:
            parts = name.split() if tokenizer not in _LEXERS else [name]
            parts = list("".join(parts)) if tokenizer == "characters" else parts
            gap = f" {self.gap} " if self._needs_gaps else " "
            return gap.join(self._token(self._word(part)) for part in parts)
        try:
            if tokenizer == "characters" and len(list(self._pieces(name))) > 1:
                raise ValueError("more than one character")
            return self._token(self._pattern(self._nonempty(name)))
        except ValueError as error:
            what, span = f"the pattern {name}, with {error}", self._grammar.span_of(index)
            raise exporting.inexpressible(self.format, what, span) from None

    def _nonempty(self, pattern: str) -> str:
        """No token is empty."""
        if not compile_pattern(pattern).fullmatch(""):
            return pattern
        if pattern.endswith("*") and len(list(self._pieces(pattern))) == 2:
            return pattern[:-1] + "+"
        raise ValueError("its empty match")

    def _pieces(self, pattern: str) -> Iterator[tuple[bool, str]]:
        return pieces(pattern, self._reading.ignore_case, self._reading.tokenizer not in _LEXERS)

    def _caveat(self, terminals: list[Symbol]) -> str:
        words = sorted(symbol.name for symbol in terminals if symbol.kind is Kind.WORD)
        patterns = [symbol.name for symbol in terminals if symbol.kind is Kind.PATTERN]
        is_greedy = any(re.search(r"[*+?}]\)*$", pattern) for pattern in patterns)
        overlaps = patterns or any(b.startswith(a) for a, b in pairwise(words))
        if (self._reading.tokenizer, True) in (
            ("grammar", bool(overlaps)),
            ("scannerless", is_greedy),
        ):
            return self._about_longest_match()
        return ""

    def _word(self, text: str) -> str:
        text = text.replace("\\", "\\\\").replace('"', '\\"')
        return '"' + re.sub(r"[\0-\x1f\x7f]", lambda found: f"\\x{ord(found[0]):02X}", text) + '"'

    def _styled(self, name: str, is_hidden: bool) -> str:
        return name

    def _token(self, text: str) -> str:
        return text

    def _pattern(self, pattern: str) -> str:
        raise NotImplementedError

    def _head(self, start: str) -> Iterator[str]:
        raise NotImplementedError

    def _rule(self, name: str, options: list[str]) -> str:
        raise NotImplementedError

    def _foot(self) -> Iterator[str]:
        raise NotImplementedError

    def _about_longest_match(self) -> str:
        raise NotImplementedError


class GbnfWriter(LanguageWriter):
    format, start, gap, joiner = "gbnf", "root", "ws", "-"

    def _prepared(self, grammar: Grammar) -> Grammar:
        return supply(grammar, ["left_recursion_free"])  # llama.cpp refuses it

    def _word(self, text: str) -> str:
        if not self._reading.ignore_case:
            return super()._word(text)
        return " ".join(class_of(f"(?i:{re.escape(character)})") for character in text)

    def _token(self, text: str) -> str:
        return f"{text} {self.gap}" if self._skip and not self._needs_gaps else text

    def _pattern(self, pattern: str) -> str:
        text = "".join(
            f" {p}" if is_class or p in "(|" else p for is_class, p in self._pieces(pattern)
        )
        return (
            f"({text.strip().replace('( [', '([')})"
            if len(list(self._pieces(pattern))) > 1
            else text.strip()
        )

    def _head(self, start: str) -> Iterator[str]:
        edges = f"ws? {start} ws?" if self._needs_gaps else f"ws {start}" if self._skip else start
        yield f"root ::= {edges}"

    def _rule(self, name: str, options: list[str]) -> str:
        bar = " | " if sum(map(len, options)) < 70 else " |\n    "
        return f"{name} ::= " + bar.join(option or '""' for option in options)

    def _foot(self) -> Iterator[str]:
        """By recursion: llguidance takes rules without any for greedy tokens, gaps and all."""
        if self._needs_gaps:
            yield r"ws ::= [ \t] ws?"
        elif self._skip == (r"\s+",):
            yield r'ws ::= [ \t\n\r] ws | ""'
        elif self._skip:
            try:
                options = [f"{self._pattern(self._nonempty(skip))} ws" for skip in self._skip]
                yield self._rule("ws", [*options, ""])
            except ValueError as error:
                raise exporting.inexpressible(self.format, f"a %skip with {error}") from None

    def _about_longest_match(self) -> str:
        return "does not prefer the longest match, so it may accept more text"


class LarkWriter(LanguageWriter):
    format, start, gap, joiner = "lark", "start", "_WS", "_"

    def _styled(self, name: str, is_hidden: bool) -> str:
        return "_" * is_hidden + name

    def _word(self, text: str) -> str:
        return super()._word(text) + "i" * self._reading.ignore_case

    def _pattern(self, pattern: str) -> str:
        """As it is written, where `re` takes it so and it cannot run past a token's end."""
        is_plain = not re.search(r"\\[pPNXKGL]|\[:|^\(\?[a-z]+\)", pattern)
        if self._reading.tokenizer not in _LEXERS:
            lazy_or_spaced = r"[|^$]|[*+?}]\?|(?<!\\)\.(?![^\[]*\])|\\[sSDWxu]| "
            is_plain = is_plain and not re.search(lazy_or_spaced, pattern)
        if not is_plain:
            parts = [
                re.sub(r"^\[(\w)\]$|^\($", lambda found: found[1] or "(?:", piece)
                for _, piece in self._pieces(pattern)
            ]
            # Lark takes a pattern's first match, and reads \x5D as the character itself.
            pattern = re.sub(r"\\x([2-7][0-9A-F])", _as_backslashed, "".join(parts))
            pattern = rf"(?:{pattern})(?!\S)" if "|" in parts and self._needs_gaps else pattern
        pattern = re.sub(r"(\\.)|/", lambda found: found[1] or r"\/", pattern)
        return f"/{pattern}/" + "i" * self._reading.ignore_case

    def _head(self, start: str) -> Iterator[str]:
        yield f"start: _WS? {start} _WS?" if self._needs_gaps else f"start: {start}"

    def _rule(self, name: str, options: list[str]) -> str:
        bar = " | " if sum(map(len, options)) < 70 else "\n    | "
        return f"{name}: {bar.join(options)}".rstrip()

    def _foot(self) -> Iterator[str]:
        if self._needs_gaps:
            yield r"_WS: /\s+/"
        elif self._reading.tokenizer in _LEXERS:
            yield from (f"%ignore {self._pattern(pattern)}" for pattern in self._skip)
        else:
            yield r"%ignore /\s+/"

    def _about_longest_match(self) -> str:
        is_longest = self._reading.tokenizer == "grammar"
        return 'takes the longest match only with lexer="basic"' * is_longest


def _as_backslashed(found: re.Match[str]) -> str:
    character = chr(int(found[1], 16))
    return {'"': '"', "\\": r"\134"}.get(character, f"\\{character}")
