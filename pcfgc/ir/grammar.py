"""The IR: one immutable grammar before and after every pass."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np
from attrs import evolve, frozen
from numpy.typing import ArrayLike

from pcfgc.arrays import Bools, Floats, Ints, floats, ints, offsets_of, take_rows
from pcfgc.hypergraph import Count
from pcfgc.ir.analysis import Analysis
from pcfgc.ir.models import ModelData
from pcfgc.ir.origins import Derived, Written
from pcfgc.ir.properties import Properties
from pcfgc.ir.symbols import Kind, Rule, Symbol
from pcfgc.support.bulk import records
from pcfgc.support.diagnostics import PcfgcError, Span


@frozen
class Reading:
    """How a grammar wants its sentences read: plugins by name, and whether case matters."""

    tokenizer: str = "whitespace"
    taggers: tuple[str, ...] = ()
    ignore_case: bool = False
    skip: tuple[str, ...] = (r"\s+",)
    """The patterns that a lexer drops between tokens."""
    priorities: tuple[tuple[Kind, str, int], ...] = ()
    """The terminals that a lexer prefers, each by kind and name, with its priority."""


@frozen(eq=False, repr=False)
class Grammar:
    """An immutable weighted grammar, from `load`, `loads` or `compile`.

    Rule r is `lhs[r] -> rhs[offsets[r]:offsets[r + 1]]`; `rules` gives the same as objects.

    Passes only append to `symbols`, so an index means the same symbol at every stage. Weights are
    natural logarithms, and every tree weighs `exp(scale)` times the product of its rules.
    """

    symbols: tuple[Symbol, ...]
    start: int
    lhs: Ints
    offsets: Ints
    rhs: Ints
    origin: Written | Derived
    scale: float = 0.0
    reading: Reading = Reading()
    model: ModelData | None = None
    """Set where these rules only prune the search of a richer model, which `Parser` then runs."""

    def __len__(self) -> int:
        return len(self.lhs)

    def __repr__(self) -> str:
        return f"<Grammar of {len(self):,} rules, start {self.symbols[self.start].name}>"

    def __str__(self) -> str:
        from pcfgc.ir.printer import write_grammar

        return write_grammar(self)

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """Every rule as an object, in the order of `weights`."""
        return tuple(self.select(np.ones(len(self), bool)))

    def select(self, chosen: Bools | Ints) -> list[Rule]:
        """Some of the rules, by mask or by number, without building the rest."""
        ids = np.flatnonzero(chosen) if chosen.dtype == bool else ints(chosen)
        offsets, places = take_rows(self.offsets, ids)
        rhs = tuple(self.rhs[places].tolist())
        sides = [rhs[low:high] for low, high in pairwise(offsets.tolist())]
        return records(Rule, zip(ids.tolist(), self.lhs[ids].tolist(), sides, strict=True))

    def show(self, rule: Rule | int) -> str:
        """A rule as the DSL writes it, without its weight."""
        from pcfgc.ir.printer import write_rule

        return write_rule(self, rule if isinstance(rule, Rule) else self.select(ints([rule]))[0])

    @cached_property
    def kinds(self) -> Ints:
        """Each symbol's `Kind`."""
        if isinstance(self.origin, Derived) and self.symbols == self.origin.parent.symbols:
            return self.origin.parent.kinds
        return ints(np.frombuffer(bytes([symbol.kind for symbol in self.symbols]), np.uint8))

    @cached_property
    def is_terminal(self) -> Bools:
        """Which symbols are words, patterns or classes."""
        return np.asarray(self.kinds != Kind.NONTERMINAL)

    @cached_property
    def arity(self) -> Ints:
        """The number of symbols on each rule's right side."""
        return np.diff(self.offsets)

    @cached_property
    def first_child(self) -> Ints:
        """Each rule's first symbol; for an empty rule, its left side."""
        return np.where(self.arity > 0, np.append(self.rhs, 0)[self.offsets[:-1]], self.lhs)

    @cached_property
    def is_lexical(self) -> Bools:
        """Which rules are `A -> terminal`."""
        return np.asarray((self.arity == 1) & self.is_terminal[self.first_child])

    @cached_property
    def is_unit(self) -> Bools:
        """Which rules are `A -> B`."""
        return np.asarray((self.arity == 1) & ~self.is_lexical)

    def names(self, kind: Kind = Kind.NONTERMINAL) -> dict[str, int]:
        """The index of every symbol of one kind, by name."""
        ids = np.flatnonzero(self.kinds == kind).tolist()
        return {self.symbols[symbol].name: symbol for symbol in ids}

    @cached_property
    def _known(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return {}, {}

    @property
    def analysis(self) -> Analysis:
        """Facts about each symbol, such as `nullable`, `useful` and `mass`."""
        return Analysis(self, self._known[0])

    @property
    def properties(self) -> Properties:
        """The shapes that the grammar has, such as `cnf` and `epsilon_free`."""
        return Properties(self, self._known[1])

    @property
    def weights(self) -> Floats:
        """Each rule's log weight: the sum over the source derivations that it stands for."""
        weights = self.origin.weights[: len(self)]
        weights.flags.writeable = False
        return weights

    @property
    def best_weights(self) -> Floats:
        """The log weight of the best source derivation that each rule stands for."""
        return self.origin.best_weights[: len(self)]

    @cached_property
    def counts(self) -> list[Count]:
        """How many source derivations each rule stands for."""
        return self.origin.counts[: len(self)]

    @property
    def stages(self) -> list["Grammar"]:
        """The source grammar and what each pass made of it, ending with this one."""
        stages = [self]
        while isinstance(origin := stages[-1].origin, Derived):
            stages.append(origin.parent)
        return stages[::-1]

    @property
    def source(self) -> "Grammar":
        """The grammar as it was written, before any pass."""
        return self.stages[0]

    @property
    def meant(self) -> "Grammar":
        """The stage that answers are about: the source, unless a pass changed weights.

        A source that declares precedences means only the trees that respect them.
        """
        stage = self
        while isinstance(stage.origin, Derived) and stage.origin.keeps_weights:
            stage = stage.origin.parent
        return stage._with_precedence if stage.awaits_precedence else stage

    @property
    def awaits_precedence(self) -> bool:
        """Whether it has precedences that no rewrite has applied. Compiling applies them first."""
        return isinstance(self.origin, Written) and bool(self.origin.levels)

    @cached_property
    def _with_precedence(self) -> "Grammar":
        from pcfgc.ir.precedence import with_precedence

        return with_precedence(self)

    @property
    def written(self) -> Written:
        """The source grammar's origin."""
        origin = self.source.origin
        assert isinstance(origin, Written)
        return origin

    def refuse_model(self, purpose: str = "this") -> None:
        """Raises an error if this is a model, whose rules alone would give other answers."""
        if self.model:
            raise PcfgcError(f"{purpose} needs a grammar, not a {self.model.kind} model")

    @property
    def is_weighted(self) -> bool:
        """False for a plain CFG, whose weights only put its trees in an order and are not shown."""
        return self.written.mode != "none"

    def require_weights(self, purpose: str) -> None:
        """Raises an error if this is a plain CFG."""
        if not self.is_weighted:
            raise PcfgcError(f"{purpose} needs weights, and the grammar is read without them")

    def span_of(self, symbol: int) -> Span | None:
        """Where the source first defines a symbol or, failing that, first mentions it."""
        rules = np.flatnonzero(self.source.lhs == symbol)
        written = self.written
        return written.rule_span(int(rules[0])) if len(rules) else written.symbol_span(symbol)

    def source_uses(self, uses: Floats) -> Floats:
        """Expected uses of the source's rules, given those of this grammar's rules."""
        for stage in self.stages[:0:-1]:
            assert isinstance(stage.origin, Derived)
            uses = stage.origin.parent_uses(uses)
        return uses

    def with_weights(self, weights: ArrayLike) -> "Grammar":
        """The same grammar with new log weights for the source's rules. No pass runs again."""
        logs = floats(weights).copy()
        if logs.shape != (len(self.source),) or not (logs < np.inf).all():
            raise PcfgcError(f"expected {len(self.source)} log weights, none infinite or NaN")
        if self is not self.source and (logs[self.source.weights == -np.inf] > -np.inf).any():
            raise PcfgcError(
                "a rule of weight 0 cannot come back in a compiled grammar, as passes leave it "
                "out: compile grammar.source.with_weights(...) instead"
            )
        mode = self.written.mode if self.is_weighted else "raw"
        written = evolve(self.written, weights=logs, mode=mode, states_weights=True)
        grammar = evolve(self.source, origin=written)
        for stage in self.stages[1:]:
            assert isinstance(stage.origin, Derived)
            grammar = evolve(stage, origin=evolve(stage.origin, parent=grammar))
        return grammar

    def extended(
        self, symbols: Iterable[Symbol], rules: Sequence[tuple[int, Sequence[int], float]]
    ) -> "Grammar":
        """The source grammar with more symbols, and more rules as (lhs, rhs, log weight)."""
        source, written = self.source, self.written
        origin = evolve(
            written,
            weights=np.append(written.weights, [weight for _, _, weight in rules]),
            rule_places=np.pad(written.rule_places, ((0, len(rules)), (0, 0))),
        )
        return evolve(
            source,
            symbols=(*source.symbols, *symbols),
            lhs=np.append(source.lhs, ints([lhs for lhs, _, _ in rules])),
            offsets=offsets_of(np.append(source.arity, [len(rhs) for _, rhs, _ in rules])),
            rhs=np.append(source.rhs, ints([*chain.from_iterable(rhs for _, rhs, _ in rules)])),
            origin=origin,
        )

    @staticmethod
    def from_dict(rules: Mapping[str, Any], start: str | None = None) -> "Grammar":
        """`{"S": [["NP", "VP"]], "Det": ["the", "a"]}` or `{"S": {"NP VP": 0.9, "VP": 0.1}}`."""
        from pcfgc.formats.mappings import grammar_from_dict

        return grammar_from_dict(rules, start)

    @staticmethod
    def from_nltk(grammar: Any) -> "Grammar":
        """From an `nltk.CFG` or `nltk.PCFG`."""
        from pcfgc.formats.nltk_objects import grammar_from_nltk

        return grammar_from_nltk(grammar)

    def to_nltk(self) -> Any:
        """As an `nltk.PCFG`."""
        from pcfgc.formats.nltk_objects import grammar_to_nltk

        return grammar_to_nltk(self.meant if self.awaits_precedence else self)

    def _repr_html_(self) -> str:
        from pcfgc.render.notebook import grammar_html

        return grammar_html(self)
