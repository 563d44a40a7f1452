"""Toy jobs that between them run every kernel, for `pcfgc precompile`. Usual ones come first."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter, methodcaller

from pcfgc.extension.registry import Plugins
from pcfgc.ir.grammar import Grammar
from pcfgc.lm import LanguageModel, Sampler
from pcfgc.loading import loads
from pcfgc.parsing.parser import Parser
from pcfgc.parsing.result import Result
from pcfgc.repair import Corrector

_SHORT, _LONG = "a b a", "a b " * 5
_QUERIES: list[Callable[[Result], object]] = [
    attrgetter("best"),
    attrgetter("inside"),
    methodcaller("k_best", 2),
    methodcaller("mbr"),
    attrgetter("count"),
    lambda result: result.chart.items(),
    lambda result: [*result.chart.ways(result.chart.items()[0][0])],
]
_USUAL_QUERIES = 4


def warm_up_jobs(plugins: Plugins) -> Iterator[Callable[[], object]]:
    """Which variant of a kernel runs depends on the grammar's size, and its weights' range."""
    dense = _dense_grammar()
    small = loads('S -> S S | A "b" | "a"\nA -> S | "b" | ε\nS -> A')
    extreme = small.with_weights(small.weights * 1000)

    def ask(grammar: Grammar, backend: str, query: Callable[[Result], object]) -> object:
        return query(Parser(grammar, backend, plugins=plugins).parse(_SHORT))

    yield from (partial(ask, dense, "auto", query) for query in _QUERIES[:_USUAL_QUERIES])
    yield lambda: LanguageModel(dense).score(_LONG)
    backends = list(plugins.backends.classes)
    yield from (partial(ask, dense, backend, _QUERIES[0]) for backend in backends)
    yield lambda: next(Sampler(small).trees(seed=0, max_length=5))
    yield partial(ask, dense.with_weights(dense.weights * 60), "cyk", _QUERIES[0])
    for grammar in (small, extreme):
        yield from (partial(ask, grammar, name, query) for query in _QUERIES for name in backends)
    yield lambda: LanguageModel(extreme).score(_SHORT)
    yield lambda: Corrector(Parser(small)).correct("a c")
    chain = "".join(f"A{n} -> A{n + 1} A{n + 1}\n" for n in range(99))
    yield lambda: loads(f'{chain}A99 -> "a"').analysis.useful
    for catalogue in plugins.catalogues.values():
        yield from (offer.warm_up for offer in catalogue if hasattr(offer, "warm_up"))


def _dense_grammar(size: int = 21) -> Grammar:
    draw = random.Random(0)
    sides = [[f"N{(a + c + 1) % size} N{c}" for c in range(size)] for a in range(size)]
    rules = (
        f"N{a} -> {side} [{draw.uniform(1, 2) * (size if side[0] != 'N' else 1)}]\n"
        for a in range(size)
        for side in [*sides[a], '"a"', '"b"']
    )
    return loads("%weights counts\n" + "".join(rules))
