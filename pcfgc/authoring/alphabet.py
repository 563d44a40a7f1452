"""The few tokens that a search must try, and the grammars rewritten over them.

Patterns match endlessly many tokens, and one token may match several terminals. But tokens that
match the same terminals are alike, and so are words that the same rules take, so one of each kind
is enough. A grammar's own scanner says what each token matches.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, product
from typing import NamedTuple, TypeVar

import numpy as np

from pcfgc.arrays import Floats, floats, ints, offsets_of
from pcfgc.authoring.regions import Automaton
from pcfgc.extension.registry import Plugins
from pcfgc.forest.lattice import Arc, Lattice
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import Written
from pcfgc.ir.printer import write_symbol
from pcfgc.ir.symbols import Kind, Symbol
from pcfgc.parsing.parser import Parser
from pcfgc.parsing.result import Result
from pcfgc.parsing.scanner import Scanner
from pcfgc.pipeline import supply
from pcfgc.support.pattern_examples import sample_of
from pcfgc.support.patterns import compile_pattern, matches

Tokens = tuple[str, ...]
Item = TypeVar("Item")

_MOST_OPTIONAL = 8
_LONGEST_MERGED = 12
_MOST_PAIRED = 100


class Spelling(NamedTuple):
    tokens: Tokens
    terminal: int
    weight: float


class Reader:
    """A grammar without empty rules and unit cycles, and the tokens that its terminals match."""

    def __init__(self, grammar: Grammar, plugins: Plugins) -> None:
        self._given, self._plugins = grammar, plugins
        grammar = grammar.meant if grammar.awaits_precedence else grammar
        self.scanner = Scanner(grammar, plugins)
        facts = grammar.analysis
        optional = np.bincount(facts.child_rules, facts.nullable[grammar.rhs]).max(initial=0)
        if optional > _MOST_OPTIONAL:  # binarizing makes conflicts, so it is left out if it can be
            grammar = supply(grammar, ["binary"], plugins)
        self.grammar = supply(grammar, ["epsilon_free", "unit_acyclic", "trim"], plugins)
        self.spellings: list[Spelling] = []
        self._glued: set[Tokens] = set()
        self.stand_ins: dict[str, int] = {}
        """Terminals for which no token was found, by the names that stand for one."""

    @cached_property
    def parser(self) -> Parser:
        return Parser(self._given, plugins=self._plugins)

    def terminals(self, kind: Kind) -> dict[str, int]:
        used = set(self.grammar.rhs.tolist())
        return {name: symbol for name, symbol in self.grammar.names(kind).items() if symbol in used}

    def cut(self, text: str) -> Tokens:
        scan = self.scanner.scan(text)
        return tuple(scan.tokens if scan else self.scanner.tokenize(text))

    def learn(self, tokens: Tokens) -> None:
        """Note the terminals that match these tokens as a whole."""
        found = {
            Spelling(tokens, arc.terminal, arc.weight): text
            for text in self.texts(tokens)
            for arc in self.scanner.lattice(tokens, self.scanner.scan(text)).arcs
            if arc.end - arc.start == len(tokens)
        }
        self.spellings += found
        if len(tokens) > 1 and "".join(tokens) in found.values():
            self._glued.add(tokens)

    def texts(self, tokens: Sequence[str]) -> list[str]:
        """Some texts that the tokenizer cuts into these tokens. A lexer may read them otherwise."""
        texts = [self.scanner.tokenizer.join(tokens)]
        if self.scanner.lexer:
            runs = [
                range(start + 1, start + len(glued))
                for glued in self._glued
                for start in range(len(tokens))
                if tuple(tokens[start : start + len(glued)]) == glued
            ]
            for closed in [*runs, set(chain(*runs)), range(len(tokens))]:
                gaps = ("" if n in closed or not n else " " for n in range(len(tokens)))
                texts.append("".join(map(str.__add__, gaps, tokens)))
        return [text for text in dict.fromkeys(texts) if self.cut(text) == tuple(tokens)]

    def parses(self, tokens: Sequence[str]) -> Iterator[tuple[str, Result]]:
        """Each of those texts, with its result."""
        if self.stand_ins.keys().isdisjoint(tokens):
            yield from ((text, self.parser.parse(text)) for text in self.texts(tokens))
            return
        arcs = [
            Arc(start, start + len(spelt), terminal, weight, " ".join(spelt))
            for start in range(len(tokens))
            for spelt, terminal, weight in self.spellings
            if tuple(tokens[start : start + len(spelt)]) == spelt
        ]
        yield " ".join(tokens), self.parser.parse_lattice(Lattice.of_arcs(len(tokens), arcs))


class Alphabet:
    """`weights` has a log weight for each rule of each reader's grammar."""

    def __init__(self, readers: Sequence[Reader], weights: Sequence[Floats]) -> None:
        self._readers, self._weights = readers, weights
        self.assumptions: list[str] = []
        """What was taken on trust about tokens that were not tried."""
        words = _united(reader.terminals(Kind.WORD) for reader in readers)
        texts = [*words, *self._other_cases(words), *self._for_patterns(), *self._for_classes()]
        texts += self._run_together(texts)
        cuts = _united(map(reader.cut, texts) for reader in readers)
        for tokens in _united([cuts, ((token,) for cut in cuts for token in cut)]):
            for reader in readers if tokens else ():
                reader.learn(tokens)
        self._add_stand_ins()
        self.letters = self._one_of_each_kind()

    def spelled(
        self, index: int, weighted: bool, plugins: Plugins
    ) -> tuple[Grammar, dict[int, int]]:
        """One reader's grammar over the letters, and the letter of each of its terminals."""
        reader, grammar = self._readers[index], self._readers[index].grammar
        size = len(grammar.symbols)
        numbers = {letter: size + place for place, letter in enumerate(self.letters)}
        rules = [
            (terminal, [numbers[token] for token in tokens], weight * weighted)
            for tokens, terminal, weight in reader.spellings
            if all(token in numbers for token in tokens)
        ]
        # A terminal that is just one letter, which matches nothing else, needs no rule of its own.
        mentions = np.bincount(ints([s for lhs, rhs, _ in rules for s in (lhs, *rhs)]))
        renamed = np.arange(size)
        for terminal, (letter, *rest), weight in rules:
            if mentions[terminal] == mentions[letter] == 1 and not rest and not weight:
                renamed[terminal] = letter
        symbols = [Symbol(f"{number}") for number in range(size)]
        symbols += [Symbol(letter, Kind.WORD) for letter in self.letters]
        weights = np.append(self._weights[index], floats([weight for _, _, weight in rules]))
        nowhere = np.zeros((len(weights), 4), np.int64)
        whole = Grammar(
            tuple(symbols),
            grammar.start,
            np.append(grammar.lhs, ints([lhs for lhs, _, _ in rules])),
            offsets_of(np.append(grammar.arity, [len(rhs) for _, rhs, _ in rules])),
            np.append(renamed[grammar.rhs], ints([s for _, rhs, _ in rules for s in rhs])),
            Written(weights, nowhere, nowhere[:0]),
            grammar.scale * weighted,
        )
        return supply(whole, ["trim"], plugins), {s: s - size for s in numbers.values()}

    def _other_cases(self, words: list[str]) -> list[str]:
        """Where only some of the grammars ignore case, that is a difference."""
        if len({reader.grammar.reading.ignore_case for reader in self._readers}) == 1:
            return []
        return [word.swapcase() for word in words]

    def _run_together(self, texts: list[str]) -> list[str]:
        """For a lexer that leaves the cuts to the parser: pairs that one pattern matches whole."""
        patterns = [
            compile_pattern(name, reader.grammar.reading.ignore_case)
            for reader in self._readers
            if reader.scanner.lexer and reader.scanner.lexer.offers_choices
            for name in reader.terminals(Kind.PATTERN)
        ]
        if any(r.scanner.lexer and r.scanner.lexer.offers_choices for r in self._readers):
            self.assumptions.append("no text can be cut in two ways, but for those tried")
        pairs = map("".join, product(texts[-_MOST_PAIRED:], repeat=2)) if patterns else ()
        return [pair for pair in pairs if any(matches(pattern, pair) for pattern in patterns)]

    def _for_patterns(self) -> list[str]:
        patterns = _united(
            ((name, reader.grammar.reading.ignore_case) for name in reader.terminals(Kind.PATTERN))
            for reader in self._readers
        )
        if not patterns:
            return []
        compiled = [compile_pattern(*pattern) for pattern in patterns]
        words = {
            word
            for reader in self._readers
            for written in reader.grammar.names(Kind.WORD)
            for word in (written, *reader.scanner.tokenize(written))
            if any(matches(pattern, word) for pattern in compiled)
        }
        folded = all(reader.grammar.reading.ignore_case for reader in self._readers)
        automaton = Automaton(patterns)
        tokens, is_all = automaton.tokens(words, folded)
        for pattern in automaton.opaque if is_all else patterns:
            shown = write_symbol(Symbol(pattern[0], Kind.PATTERN))
            self.assumptions.append(f"{shown} matches no kind of token but those tried")
            tokens += filter(None, [sample_of(compile_pattern(*pattern), lambda t: t not in words)])
        return [*tokens, *sorted(words)]

    def _for_classes(self) -> Iterator[str]:
        if any(reader.terminals(Kind.CLASS) for reader in self._readers):
            self.assumptions.append("no token is in several classes, but for those tried")
        for reader in self._readers:
            for name in reader.terminals(Kind.CLASS):
                for tagger in reader.scanner.taggers:
                    yield from (word for word, _ in tagger.suggest(name, None))

    def _add_stand_ins(self) -> None:
        known = {
            reader.grammar.symbols[spelling.terminal][:2]
            for reader in self._readers
            for spelling in reader.spellings
        }
        for reader in self._readers:
            for terminal in reader.terminals(Kind.CLASS).values():
                if (symbol := reader.grammar.symbols[terminal])[:2] not in known:
                    reader.stand_ins[write_symbol(symbol)] = terminal
                    reader.spellings.append(Spelling((write_symbol(symbol),), terminal, 0.0))

    def _one_of_each_kind(self) -> list[str]:
        """Tokens are alike if they fill the same gaps in rules, with weights in proportion."""
        uses: defaultdict[str, list[tuple[object, float]]] = defaultdict(list)
        for index, reader in enumerate(self._readers):
            gaps = _gaps(reader.grammar, self._weights[index])
            for number, (tokens, terminal, factor) in enumerate(reader.spellings):
                if len(tokens) == 1:
                    uses[tokens[0]] += [((index, *gap), w + factor) for gap, w in gaps[terminal]]
                else:
                    for token in tokens:
                        uses[token].append(((index, number, token), 0.0))
        kinds: dict[object, str] = {}
        for token, own in uses.items():
            if own:
                base = min(weight for _, weight in own) if len(self._readers) > 1 else 0.0
                kind = Counter((gap, round(weight - base, 12)) for gap, weight in own)
                kinds.setdefault(frozenset(kind.items()), token)
        return list(kinds.values())


def _gaps(grammar: Grammar, weights: Floats) -> dict[int, list[tuple[tuple[object, ...], float]]]:
    """For each terminal, the rules that hold it, without it; and their weights."""
    gaps: dict[int, list[tuple[tuple[object, ...], float]]] = defaultdict(list)
    is_terminal = grammar.is_terminal.tolist()
    for (number, lhs, rhs), weight in zip(grammar.rules, weights.tolist(), strict=True):
        for place, symbol in enumerate(rhs):
            if is_terminal[symbol]:
                rest = rhs[:place] + rhs[place + 1 :] if len(rhs) <= _LONGEST_MERGED else number
                gaps[symbol].append(((lhs, place, rest), weight))
    return gaps


def _united(groups: Iterable[Iterable[Item]]) -> list[Item]:
    return list(dict.fromkeys(chain.from_iterable(groups)))
