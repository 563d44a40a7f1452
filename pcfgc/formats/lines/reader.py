"""Reads a grammar with a rule a line, and settles which of its names are words."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from pcfgc.formats.common import set_starts, warn
from pcfgc.formats.lines.bare_names import guess_start, namesakes
from pcfgc.formats.lines.layout import ELISIONS, LAST, NONE, QUOTED, Layout, is_fraction, is_number
from pcfgc.formats.lines.ranges import filled_in
from pcfgc.formats.lines.splitting import BareRule, Splitter, content_lines
from pcfgc.formats.lines.textbook import EMPTY_SIGNS, Notation, is_empty
from pcfgc.plugin import Grammar, GrammarBuilder, Kind, Place, Reading, Source

_MAYBE_EMPTY = {"#", "@", "$", "^", "~", "_", "&", "e", "€", "∈", "∅", "empty", "null", "nil"}
_MAYBE_WEIGHT = re.compile(r"[\[({<]?(?:p=)?[0-9]*[.,][0-9]+[\])}>]|[\[({<]?[0-9.]+%[\])}>]?")
_OTHER_BARS = {"∣", "｜", "¦", "│"}
_FEW_WORDS = 200

_Doubt = tuple[tuple[str, str], tuple[str, Place]]
"""What a word could be and a hint; the word and its place."""


class LineReader:
    """A format adjusts `rules` and `lexical`, and then calls `finish`."""

    def __init__(
        self, format: str, source: Source, layout: Layout, has_comments: bool = True
    ) -> None:
        self.builder = GrammarBuilder(format)
        self.builder.file(source.name, source.text)
        self.builder.layout, self.layout = str(layout), layout
        lines = Splitter(self.builder, content_lines(source.text), layout, has_comments)
        self.rules, self._starts = lines.rules, lines.starts
        self.lexical: list[BareRule] = []
        """The rules `TAG -> x` in which x is a word, whatever else it is."""
        self._nonterminals = {rule.left for rule in self.rules}
        self._is_lexical: set[int] = set()

    def fill_in_ranges(self) -> None:
        if len(filled := list(filled_in(self.rules))) > len(self.rules):
            self.builder.layout += ", ranges filled in"
        self.rules = filled

    def cut_as_textbook(self, notation: Notation) -> None:
        """In `S -> aSB`, a capital is a nonterminal even if it has no rules."""
        cuts = notation.cuts()
        if notation.runs_together():
            self.builder.layout += ", symbols run together"
            has_words = any(re.fullmatch("[a-z]{4,}", token) for token in cuts)
            found = ((t, r.place) for r in self.rules for t in r.right if cuts.get(t, "")[1:])
            for token, place in islice(found, int(has_words and notation.is_spaced())):
                message = f"{token} is read as {' '.join(cuts[token])}, but could be one word"
                self._doubt(message, place, "--from rules keeps it whole")
        for (meant, hint), (text, place) in notation.shorthands().items():
            self._doubt(f"the signs in {text} are read as words, but could {meant}", place, hint)
        for rule in self.rules:
            rule.right[:] = [name for token in rule.right for name in cuts.get(token, [token])]
        if notation.are_letters():
            self._nonterminals.update(filter(re.compile("[A-Z]").fullmatch, self._names()))
        self.builder.reading = Reading(tokenizer="grammar")

    def drop_empty_strings(self, by_name: bool) -> None:
        """`ε`; and with `by_name`, in a grammar without a real lexicon, also `eps` and the like."""
        names = self._names() - self._nonterminals
        by_name = by_name and len(names) <= _FEW_WORDS
        if empty := set(filter(is_empty, names)) if by_name else names & {"ε", "ϵ"}:
            for _, right, _, _ in self.rules:
                if len(right) == 1 and right[0] in empty:
                    right.clear()
                elif by_name:
                    right[:] = [name for name in right if name not in empty & EMPTY_SIGNS]

    def find_namesakes(self) -> None:
        """Mark each `TAG -> x` in which x is a word, although x has rules too."""
        if self.layout.is_quoted:
            return
        for number, is_certain in namesakes([[r.left, *r.right] for r in self.rules]).items():
            self._is_lexical.add(number)
            if not is_certain:
                name, place = self.rules[number].right[0], self.rules[number].place
                message = f"{name} is both a word and a symbol; here it is read as the word"
                hint = "if the symbol is meant, convert the grammar and remove the quotes"
                warn(self.builder, "word-or-symbol", message, place, hint)

    def count_if_past_one(self) -> None:
        """Weights are counts if those of a left side sum past 1. A missing one counts as 1."""
        sums = Counter[str]()
        for left, _, weight, _ in self.rules:
            sums[left] += math.exp(min(weight or 0.0, 1.0))  # type: ignore[assignment]
        if max(sums.values(), default=0) > 1.01:
            self.builder.modes[0] = "counts"
            self.builder.layout += ", scaled to 1"

    def note_other_readings(self) -> None:
        """Warn of the first word of each kind that its author may have meant as something else."""
        names = self._names() - self._nonterminals
        weights = [round(math.exp(min(rule.weight or 0.0, 30)), 6) for rule in self.rules]
        is_formal = any(map(is_number, names)) or all(len(name) == 1 for name in names)
        is_formal = is_formal and not re.search(r"[0-9][.,][0-9]", self.builder.files[0].text)
        if len(weights) > 2 and weights == list(range(1, len(weights) + 1)):
            message = "the numbers 1, 2, 3 ... are read as weights, not as the numbers of rules"
            self._doubt(message, self.rules[0].place, "to number rules, write 1. 2. 3.")
        elif self.layout.weights == LAST and set(weights) <= set(range(10)) and is_formal:
            hint = "--from 'rules(weights=none)' reads them as words"
            self._doubt("the last numbers are read as weights", self.rules[0].place, hint)
        if len(names) > _FEW_WORDS:  # a real lexicon has words of every shape
            lasts = {rule.right[-1] for rule in self.rules if len(rule.right) > 1}
            names = {n for n in names & lasts if _MAYBE_WEIGHT.fullmatch(n) or is_fraction(n)}
        inner = {name for rule in self.rules if len(rule.right) > 1 for name in rule.right}
        options = Counter(rule.left for rule in self.rules)
        doubts = dict(self._missing_symbols(names))
        for rule in reversed(self.rules if names else []):
            for name in names.intersection(rule.right):
                is_alone = name not in inner and options[rule.left] in range(2, 6)
                if other := self._other_reading(name, rule, is_alone):
                    doubts[other] = (name, rule.place)
        for (meant, hint), (name, place) in doubts.items():
            self._doubt(f"{name} is read as a word, but could be {meant}", place, hint)

    def _missing_symbols(self, words: set[str]) -> Iterator[_Doubt]:
        """Names in capitals among a phrase's rules, in a grammar whose other words are not."""
        capitals = set(filter(re.compile("[A-Z]{2,}").fullmatch, words))
        if capitals and len(capitals) < sum(map(str.islower, words)):
            phrases = {r.left for r in self.rules if self._nonterminals.intersection(r.right)}
            for left, right, _, place in reversed(self.rules):
                for name in right if left in phrases and left.isupper() else ():
                    if name in capitals:
                        yield ("a symbol", "give it a rule"), (name, place)

    def _other_reading(self, name: str, rule: BareRule, is_alone: bool) -> tuple[str, str] | None:
        is_kept = QUOTED.fullmatch(name) and not self.layout.is_quoted and name not in ELISIONS
        is_last = len(rule.right) > 1 and name == rule.right[-1]
        if is_empty(name) or (is_alone and name.lower() in _MAYBE_EMPTY):
            return "the empty string", "that is written ε"
        if _MAYBE_WEIGHT.fullmatch(name) or (len(rule.right) > 1 and is_fraction(name)):
            return "a weight", "write all weights alike, as in N -> owls [0.7]"
        if self.layout.weights == NONE and is_last and re.fullmatch("[1-9][0-9]+", name):
            return "a count", "give every rule one"
        if re.match(r"(?:#|//)\w", name) and len(rule.right) > 1:
            return "a comment", "put a space after the sign that begins one"
        if re.fullmatch(r"\{?[^\W\d]+[,/;]|[^\W\d]+(?:[,/][^\W\d]+)+", name):
            return "part of a list", "put | between alternatives"
        if name in _OTHER_BARS and len(rule.right) > 1:
            return "a bar", "put | between alternatives"
        if re.fullmatch(r"[“‘].+[”’]", name) or is_kept:
            return "a word in quotes", "put all words in straight quotes, or none"
        if re.fullmatch("<.+>", name) and re.fullmatch("<.+>", rule.left):
            return "a symbol", "give it a rule"
        if re.search(r"-+>|→", name) and len(rule.right) > 2:
            return "the arrow of another rule", "start each rule on its own line"
        return None

    def _doubt(self, message: str, place: Place, hint: str) -> None:
        if all(found.severity != "error" for found in self.builder.diagnostics):
            warn(self.builder, "two-readings", message, place, hint)

    def _names(self) -> set[str]:
        return {name for rule in self.rules for name in rule.right}

    def finish(
        self, roots: Sequence[str] = (), others: Sequence[str] = (), bare_words: bool = True
    ) -> Grammar:
        """With `bare_words`, a name that is never rewritten is a word. See also `guess_start`."""
        self.add_rules(roots, others, bare_words)
        return self.builder.finish()

    def add_rules(self, roots: Sequence[str], others: Sequence[str], bare_words: bool) -> None:
        builder, known, words = self.builder, dict[str, int](), dict[str, int]()
        self._nonterminals.update(rule.left for rule in self.lexical)
        lines = [file.text.split("\n") for file in builder.files]

        def introduce(name: str, place: Place, is_word: bool = False) -> int:
            file, line, column, _ = place
            text = lines[file][line - 1][:2000].replace("\t", " ")
            column = f" {text} ".find(f" {name} ") + 1 or text.find(name) + 1 or column
            seen, spelled = words if is_word else known, name
            if not is_word and bare_words and name not in self._nonterminals:
                is_word, spelled = True, self._unquoted(name)
            kind = Kind.WORD if is_word else Kind.NONTERMINAL
            seen[name] = builder.symbol(spelled, kind, (file, line, column, len(name)))
            return seen[name]

        self._is_lexical.update(range(len(self.rules), len(self.rules) + len(self.lexical)))
        for number, (left, right, weight, place) in enumerate(self.rules + self.lexical):
            lhs = known[left] if left in known else introduce(left, place)
            seen = words if (is_word := number in self._is_lexical) else known
            rhs = [seen[n] if n in seen else introduce(n, place, is_word) for n in right]
            builder.add(lhs, rhs, weight, place)
        self._choose_start(roots, others)

    def _unquoted(self, name: str) -> str:
        if not (self.layout.is_quoted and QUOTED.fullmatch(name)):
            return name
        return re.sub(rf"\\([\\{name[0]}])", r"\1", name[1:-1])

    def _choose_start(self, roots: Sequence[str], others: Sequence[str]) -> None:
        builder, starts = self.builder, []
        for name, _, weight, place in self._starts:
            if name in self._nonterminals or weight is not None:
                starts.append((builder.symbol(name, place=place), weight, place))
            else:
                hint = "a name alone is the start symbol if it has rules; a comment starts with #"
                warn(builder, "skipped-text", f"{name} is skipped, as a heading", place, hint)
        if starts:
            set_starts(builder, starts)
        elif first := (self.rules or self.lexical)[:1]:
            phrasal = (r for n, r in enumerate(self.rules) if n not in self._is_lexical)
            sides = ([rule.left, *rule.right] for rule in phrasal)
            start = guess_start(first[0].left, sides, self._nonterminals, roots, others)
            builder.start = builder.symbol(start)
