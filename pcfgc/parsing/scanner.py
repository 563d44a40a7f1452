"""From tokens to a lattice: words, phrases, patterns, classes and given tags all become arcs."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple, TypeGuard

from pcfgc import limits
from pcfgc.extension.lexer import Lexer, Scan
from pcfgc.extension.registry import Plugins
from pcfgc.forest.lattice import Arc, Lattice
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.symbols import Kind, Symbol
from pcfgc.support.diagnostics import LimitError, PcfgcError, PluginError
from pcfgc.support.files import composed
from pcfgc.support.patterns import compile_pattern, matches
from pcfgc.support.spelling import nearest, speller

_GIVEN = " "  # the DSL cannot put a space in a class, so this clashes with none


class Tagged(NamedTuple):
    """A word with its tag, or with several tags and their weights (not logarithms)."""

    word: str
    tags: str | Mapping[str, float]

    @classmethod
    def split(cls, token: str) -> "str | Tagged":
        """`word/TAG`, split at the last slash. A token without a tag stays a word."""
        word, _, tag = token.rpartition("/")
        return cls(word, tag) if word and tag else token

    @property
    def weights(self) -> Mapping[str, float]:
        """Each tag with its weight, which is 1 for a lone tag."""
        return {self.tags: 1.0} if isinstance(self.tags, str) else self.tags


Token = str | Tagged


def with_given_tags(grammar: Grammar) -> Grammar:
    """The source grammar, in which each symbol that has words can also be given as a tag."""
    source = grammar.source
    classes: dict[str, int] = {}
    rules = []
    for lhs in sorted(set(source.lhs[source.is_lexical].tolist())):
        if not (symbol := source.symbols[lhs]).hidden:
            for tag in dict.fromkeys([symbol.label, symbol.name]):
                rules.append(
                    (lhs, [classes.setdefault(tag, len(source.symbols) + len(classes))], 0.0)
                )
    return source.extended([Symbol(_GIVEN + tag, Kind.CLASS, tag) for tag in classes], rules)


class Scanner:
    """Reads sentences as a grammar's directives say."""

    def __init__(self, grammar: Grammar, plugins: Plugins | None = None) -> None:
        plugins, reading = plugins or Plugins(), grammar.reading
        self.tokenizer = plugins.tokenizers.create(reading.tokenizer).prepare(grammar)
        self.lexer = self.tokenizer if isinstance(self.tokenizer, Lexer) else None
        self.taggers = [plugins.taggers.create(name) for name in reading.taggers]
        self._tag_functions = [tagger.prepare(grammar) for tagger in self.taggers]
        self._ignore_case = reading.ignore_case
        self._words = grammar.names(Kind.WORD)
        self._classes = grammar.names(Kind.CLASS)
        self._patterns = [
            (compile_pattern(pattern, reading.ignore_case), terminal)
            for pattern, terminal in grammar.names(Kind.PATTERN).items()
        ]
        # A word that the tokenizer would split also matches its pieces in a row.
        self._phrases: dict[str, list[tuple[list[str], int]]] = defaultdict(list)
        split = str.split if self.lexer else self.tokenizer.tokenize
        for word, terminal in self._words.items():
            if len(pieces := split(word)) > 1:
                folded = list(map(self._fold, pieces))
                self._phrases[folded[0]].append((folded, terminal))
        self.is_plain = not (self._patterns or self.taggers or self._phrases or self._ignore_case)
        """Whether a word is just itself, whatever stands beside it."""
        self._joiner = "" if len(split("ab")) > 1 else " "

    def tokenize(self, text: str) -> list[str]:
        return self.tokenizer.tokenize(composed(text))

    def scan(self, text: str) -> Scan | None:
        """The text's tokens with their terminals, if the tokenizer is one that knows those."""
        return self.lexer.scan(composed(text)) if self.lexer else None

    def lattice(self, tokens: Sequence[Token], scan: Scan | None = None) -> Lattice:
        if len(tokens) > limits.TOKENS:
            raise LimitError(f"the sentence is past the limit of {limits.TOKENS:,} tokens")
        if scan:
            if not self.taggers:
                return scan.lattice
            return Lattice.of_arcs(len(tokens), self._tagged(scan.lattice.arcs, scan.tokens, set()))
        words = words_of(tokens)
        if self.is_plain and words == tokens:
            return Lattice.of_tokens(list(map(self._words.get, words, repeat(-1))), words)
        given = {place for place, token in enumerate(tokens) if not isinstance(token, str)}
        arcs = self._literal_arcs(tokens, words, given)
        return Lattice.of_arcs(len(words), self._tagged(arcs, words, given))

    def terminals(self, word: str) -> list[int]:
        """The words and patterns that match one token."""
        found = self._by_folded_word.get(self._fold(word), [])
        found = found + [terminal for pattern, terminal in self._patterns if matches(pattern, word)]
        return self.lexer.choose(found) if self.lexer else found

    def unread(self, tokens: Sequence[Token], lattice: Lattice) -> str | None:
        """Names the first few tokens that no arc covers."""
        missing = lattice.gaps()
        said = [self._complaint(tokens[place], place) for place in missing[:3]]
        return "; ".join(said + [f"and {len(missing) - 3} more"] * (len(missing) > 3)) or None

    def _complaint(self, token: Token, place: int) -> str:
        if isinstance(token, str):
            kind, text, near = "word", token, self._nearest_word(token)
        elif not any(token.weights.values()):
            return f"no tag has a weight above 0 at token {place + 1}"
        else:
            kind, text = "tag", next(tag for tag, weight in token.weights.items() if weight)
            near = nearest(text, [name.removeprefix(_GIVEN) for name in self._classes], 0.0)
        hint = f' (nearest: "{near}")' if near else ""
        return f'unknown {kind} "{text}" at token {place + 1}{hint}'

    @cached_property
    def _nearest_word(self) -> Callable[[str], str | None]:
        return speller(self._words, 0.0)

    def _fold(self, word: str) -> str:
        return word.casefold() if self._ignore_case else word

    @cached_property
    def _by_folded_word(self) -> dict[str, list[int]]:
        folded: dict[str, list[int]] = {}
        for word, terminal in self._words.items():
            folded.setdefault(self._fold(word), []).append(terminal)
        return folded

    def _tagged(self, literal: Iterable[Arc], words: list[str], given: set[int]) -> list[Arc]:
        arcs = list(literal)
        for tagger, tag in zip(self.taggers, self._tag_functions, strict=True):
            closed = given | _covered(arcs) if tagger.only_unread else given
            for start, end, name, weight in tag(words):
                if not (0 <= start < end <= len(words) and 0 <= weight < math.inf):
                    raise PluginError(
                        f"the tagger {tagger.name} gave <{name}> a bad span or weight"
                    )
                if weight and name in self._classes and closed.isdisjoint(range(start, end)):
                    text = self._joiner.join(words[start:end])
                    arcs.append(Arc(start, end, self._classes[name], math.log(weight), text))
        return arcs

    def _literal_arcs(
        self, tokens: Sequence[Token], words: list[str], given: set[int]
    ) -> Iterator[Arc]:
        folded = list(map(self._fold, words))
        for place, (token, word) in enumerate(zip(tokens, words, strict=True)):
            if not isinstance(token, str):
                yield from self._given_arcs(token, word, place)
                continue
            for terminal in self.terminals(word):
                yield Arc(place, place + 1, terminal, 0.0, word)
            for pieces, terminal in self._phrases.get(folded[place], ()):
                end = place + len(pieces)
                if folded[place:end] == pieces and given.isdisjoint(range(place, end)):
                    yield Arc(place, end, terminal, 0.0, self._joiner.join(words[place:end]))

    def _given_arcs(self, token: Tagged, word: str, place: int) -> Iterator[Arc]:
        for tag, weight in token.weights.items():
            if not 0 <= weight < math.inf:
                raise PcfgcError(f"the weight of {word}/{tag} is negative or not finite: {weight}")
            tag = composed(tag)
            known = self._classes.get(_GIVEN + tag, self._classes.get(tag, self._words.get(tag)))
            if weight and known is not None:
                yield Arc(place, place + 1, known, math.log(weight), word)


def _covered(arcs: Sequence[Arc]) -> set[int]:
    return {place for arc in arcs for place in range(arc.start, arc.end)}


def are_words(tokens: Sequence[object]) -> TypeGuard[Sequence[str]]:
    try:
        "".join(tokens)  # type: ignore[arg-type]
    except TypeError:
        return False
    return True


def words_of(tokens: Sequence[Token]) -> list[str]:
    words: list[Any] = list(tokens)
    try:
        text = "".join(words)
    except TypeError:
        words = [token if isinstance(token, str) else token.word for token in tokens]
        text = "".join(words)
    return words if text.isascii() else list(map(composed, words))
