"""The insides of a `Parser`: a grammar compiled for one backend, and the tables made from it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
from attrs import evolve, frozen
from numpy.typing import ArrayLike

from pcfgc.arrays import Ints
from pcfgc.extension.backend import Backend, Chart
from pcfgc.extension.bases import Pass
from pcfgc.extension.registry import Plugins
from pcfgc.extension.shortcuts import Batching, Best
from pcfgc.forest.lattice import Lattice
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.validity.errors import require_meaning
from pcfgc.parsing.auto import Auto
from pcfgc.parsing.finite_mass import with_finite_mass
from pcfgc.parsing.queries.kbest import Derivations
from pcfgc.parsing.queries.tree_builder import TreeMaker
from pcfgc.parsing.scanner import Scanner, with_given_tags
from pcfgc.pipeline import CHART_NEEDS, Passes, compile, resolve_passes, reweighting_passes, supply
from pcfgc.support.diagnostics import PcfgcError, PluginError
from pcfgc.support.memory import memory_budget

if TYPE_CHECKING:
    from pcfgc.parsing.queries.posteriors import Spans

Answer = TypeVar("Answer")


@frozen(eq=False, slots=False)
class Engine:
    grammar: Grammar
    """As the user gave it."""
    backend: Backend
    passes: list[Pass]
    plugins: Plugins
    memory_limit: int | None
    given: Grammar
    """After the user's passes."""
    compiled: Grammar
    """After the backend's too."""
    scanner: Scanner
    toll: float
    """What each arc gets back: see `finite_mass`."""
    source_rules: int
    """How many of the source's rules are the user's, and not for given tags."""

    @classmethod
    def build(
        cls, grammar: Grammar, backend: Backend, passes: Passes, plugins: Plugins,
        memory_limit: int | None,
    ) -> "Engine":  # fmt: skip
        steps = resolve_passes(passes, plugins)
        rules = evolve(grammar, model=None) if grammar.model else grammar
        given = compile(rules, steps, plugins=plugins)
        if not all(step.keeps_weights for step in steps):
            require_meaning(given)
        ready, toll = with_finite_mass(given) if "proper" in backend.needs else (given, 0.0)
        compiled = supply(ready, backend.needs, plugins)
        if not _surely_converges(compiled):
            require_meaning(given)  # loading checks too, but weights may have changed since
        made = given, compiled, Scanner(rules, plugins), toll, len(grammar.source)
        return cls(grammar, backend, steps, plugins, memory_limit, *made)

    def with_weights(self, weights: ArrayLike) -> "Engine":
        self.grammar.refuse_model("changing weights")
        source = require_meaning(self.grammar.source.with_weights(weights))
        revived = (self.grammar.source.weights == -np.inf) & (source.weights > -np.inf)
        if revived.any() or self._reweighting or "proper" in self.backend.needs:
            return self._recompiled(source)
        stages = self.compiled.with_weights(weights).stages
        grammar, given = (stages[len(old.stages) - 1] for old in (self.grammar, self.given))
        return evolve(self, grammar=grammar, given=given, compiled=stages[-1])

    def charts(self, lattice: Lattice, threads: int = 1) -> list[Chart]:
        """The backend's chart or, if it is `Delegating`, one to choose from for each bidder."""
        backend, lattice = self.backend, self._refunded(lattice)
        if hasattr(backend, "charts"):
            charts: list[Chart] = self._ask(backend.charts, lattice)
        else:
            charts = [self._ask(backend.chart, lattice)]
            charts[0].backend = backend.name
        for chart in charts:
            chart.threads, chart.memory_limit = threads, memory_budget(self.memory_limit)
        return charts

    @cached_property
    def batch_costs(self) -> Sequence[float]:
        if not isinstance(self.backend, Batching):
            return ()
        return self._ask(self.backend.batch_costs, memory_budget(self.memory_limit))

    def best_of_each(self, lattice: Lattice, cuts: Ints) -> Best:
        best_of_each, limit = cast(Batching, self.backend).best_of_each, self.memory_limit
        return self._ask(best_of_each, self._refunded(lattice), cuts, memory_budget(limit))

    def _refunded(self, lattice: Lattice) -> Lattice:
        return evolve(lattice, weights=lattice.weights + self.toll) if self.toll else lattice

    def _ask(self, method: Callable[..., Answer], *arguments: object) -> Answer:
        try:
            return method(self._prepared, *arguments)
        except (PcfgcError, MemoryError):
            raise
        except Exception as error:
            raise PluginError(f"the backend {self.backend.name} failed: {error!r}") from error

    @cached_property
    def _prepared(self) -> Any:
        return self.backend.prepare(self.compiled)

    def scanner_for(self, tokenizer: str) -> Scanner:
        """The scanner that it would have with another tokenizer."""
        if tokenizer not in self._scanners:
            reading = evolve(self.grammar.reading, tokenizer=tokenizer)
            self._scanners[tokenizer] = Scanner(evolve(self.grammar, reading=reading), self.plugins)
        return self._scanners[tokenizer]

    @cached_property
    def _scanners(self) -> dict[str, Scanner]:
        return {}

    @cached_property
    def derivations(self) -> Derivations:
        return Derivations(self.compiled)

    @cached_property
    def tree_maker(self) -> TreeMaker:
        return TreeMaker(self.grammar.source)

    @cached_property
    def spans(self) -> "Spans":
        from pcfgc.parsing.queries.posteriors import Spans

        return Spans(self.compiled, is_model=bool(self.grammar.model))

    @cached_property
    def for_spans(self) -> "Engine":
        """An engine whose chart has an item for every node of a source tree.

        Passes such as `unit` fold nodes away. As they change no weight, they can be left out.
        """
        from pcfgc.parsing.queries.posteriors import keeps_spans, last_reweighted

        is_standard = set(CHART_NEEDS) - {"trim"} <= set(self.backend.needs)
        if is_standard and keeps_spans(self.compiled):
            return self
        backend = self.backend if set(self.backend.needs) == set(CHART_NEEDS) else Auto()
        return self.sibling(last_reweighted(self.compiled), backend, ())

    @cached_property
    def automatic(self) -> "Engine":
        """An engine for the same grammar under `auto`."""
        return self if isinstance(self.backend, Auto) else self.sibling(self.given, Auto(), ())

    @cached_property
    def for_tags(self) -> "Engine":
        self.grammar.refuse_model("tagged input")
        engine = self._recompiled(with_given_tags(self.grammar))
        return evolve(engine, source_rules=self.source_rules)

    @property
    def _reweighting(self) -> list[str | Pass]:
        return reweighting_passes(self.grammar, self.passes)

    def _recompiled(self, source: Grammar) -> "Engine":
        """For a changed source. The passes that keep weights could only fail on it."""
        return self.sibling(source, self.backend, self._reweighting)

    def sibling(self, grammar: Grammar, backend: Backend, passes: Passes) -> "Engine":
        return Engine.build(grammar, backend, passes, self.plugins, self.memory_limit)


def _surely_converges(grammar: Grammar) -> bool:
    is_acyclic = grammar.properties.epsilon_free and grammar.properties.unit_acyclic
    return is_acyclic and len(grammar) > 0 and bool((grammar.weights < np.inf).all())
