"""Where a grammar's rules came from: a source text, or a pass over another grammar."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from attrs import field, frozen

from pcfgc.arrays import Floats, Ints
from pcfgc.hypergraph import Count
from pcfgc.ir.recipes import Ranked, Recipes
from pcfgc.ir.symbols import Kind
from pcfgc.support.diagnostics import Diagnostic, Span

if TYPE_CHECKING:
    from pcfgc.extension.bases import Pass
    from pcfgc.ir.grammar import Grammar

WeightMode = Literal["probabilities", "counts", "raw", "none"]
"""What a file's weights mean, as `%weights` says."""

Place = tuple[int, int, int, int]
"""The index of a source file, a line, a column and a length. Line 0 is nowhere."""

NOWHERE: Place = (0, 0, 0, 0)
"""The place of something that stands in no file."""

Associativity = Literal["left", "right", "nonassoc"]


class Level(NamedTuple):
    """Operators that bind equally tightly, by kind and name. A name need not be a symbol's."""

    associativity: Associativity
    members: tuple[tuple[Kind, str], ...]


class Mark(NamedTuple):
    """A rule's `@name`, and the number of the `Level` that its `%prec` names."""

    name: str | None = None
    level: int | None = None


class Example(NamedTuple):
    """An `%accept` or a `%reject`: a text, the symbol to parse it from, and perhaps its tree."""

    accept: bool
    start: str
    text: str
    tree: str | None
    place: Place


_ALLOWING = re.compile(r"#\s*allow:([\w\s,-]+)$")


def allowed_on(line: str) -> list[str]:
    """The codes of the warnings that a line silences, by ending in `# allow: code, code`."""
    found = _ALLOWING.search(line)
    return found[1].replace(",", " ").split() if found else []


@frozen(eq=False)
class SourceFile:
    """The name and text of a file that a grammar was read from."""

    name: str
    text: str

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    def span(self, line: int, column: int = 1, length: int = 1) -> Span:
        """A stretch of one of its lines."""
        text = self._lines[line - 1] if 0 < line <= len(self._lines) else ""
        return Span(self.name, line, column, length, text)


@frozen(eq=False)
class Written:
    """The origin of a source grammar. `rule_places` and `symbol_places` hold a `Place` a row."""

    weights: Floats
    rule_places: Ints
    symbol_places: Ints
    files: tuple[SourceFile, ...] = ()
    mode: WeightMode = "probabilities"
    format: str = ""
    notes: tuple[Diagnostic, ...] = ()
    """Warnings about things that only the reader saw, such as repeated rules."""
    marks: Mapping[int, Mark] = field(factory=dict)
    """By rule, for those that have one."""
    levels: tuple[Level, ...] = ()
    """The precedences, loosest first."""
    examples: tuple[Example, ...] = ()
    allowed: tuple[tuple[int, str], ...] = ()
    """For each `%allow`, the index of its file and the code of a warning."""
    states_weights: bool = True
    """False if the author wrote no weight, and so cannot have got one wrong."""
    layout: str = field(default="", kw_only=True)
    """What the reader worked out about the file, such as where its weights are."""

    def span(self, place: Place) -> Span | None:
        """The text at a place."""
        return self._span(*place)

    def rule_span(self, rule: int) -> Span | None:
        """Where the rule is written."""
        return self._span(*self.rule_places[rule].tolist())

    def symbol_span(self, symbol: int) -> Span | None:
        """Where the symbol is first mentioned."""
        known = symbol < len(self.symbol_places)
        return self._span(*self.symbol_places[symbol].tolist()) if known else None

    def _span(self, file: int, line: int, column: int, length: int) -> Span | None:
        return self.files[file].span(line, column, length) if line and self.files else None

    @property
    def best_weights(self) -> Floats:
        """The same as `weights`, as a source rule is a single derivation."""
        return self.weights

    @cached_property
    def counts(self) -> list[Count]:
        """1 for each rule, or 0 if it is switched off."""
        return list((self.weights > -np.inf).astype(int).tolist())


@frozen(eq=False)
class Derived:
    """The origin of a pass's output.

    Node r of `recipes` is rule r; later nodes are the pass's helpers. All values cover both.
    """

    parent: "Grammar"
    recipes: Recipes
    made_by: str = ""
    keeps_weights: bool = True
    step: "Pass | None" = None
    """The pass itself, to run again on a changed source. A stored grammar has only `made_by`."""

    @cached_property
    def weights(self) -> Floats:
        """Each node's log weight, summed over its derivations."""
        return self.recipes.graph.total(self.recipes.weigh(self.parent.weights))

    @cached_property
    def ranking(self) -> tuple[Floats, Ranked]:
        """Each node's best log weight, and its recipes in order."""
        return self.recipes.rank(self.parent.best_weights)

    @property
    def best_weights(self) -> Floats:
        """The log weight of each node's best derivation."""
        return self.ranking[0]

    @cached_property
    def counts(self) -> list[Count]:
        """Each node's number of source derivations."""
        return self.recipes.count(self.parent.counts)

    def parent_uses(self, uses: Floats) -> Floats:
        """Expected uses of the parent's rules, given those of this grammar's."""
        demand = np.pad(uses, (0, self.recipes.size - len(uses)))
        weights = self.recipes.weigh(self.parent.weights)
        flow = self.recipes.graph.flow(weights, self.weights, demand)
        return self.recipes.rule_uses(flow, len(self.parent))
