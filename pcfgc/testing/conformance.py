"""Compares a pass or a backend with the oracle. A difference raises an AssertionError."""

import math
import random
from collections.abc import Callable, Iterable
from typing import Any

from pcfgc.backend import Backend
from pcfgc.diagnostics import PluginError
from pcfgc.extensions import Pass
from pcfgc.grammar import Grammar
from pcfgc.parser import Parser
from pcfgc.pipeline import compile, resolve_passes
from pcfgc.registry import Plugins
from pcfgc.result import Result
from pcfgc.testing.grammars import random_grammar, random_sentences
from pcfgc.testing.oracle import Oracle
from pcfgc.tree import Constituent

_K = 6
_OTHER_PASSES = ["terminals", "binarize", "epsilon", "unit", "trim", "normalize"]


def check_pass(
    step: str | Pass | type[Pass], seeds: Iterable[int] = range(30), plugins: Plugins | None = None
) -> None:
    """Run the pass among random built-in ones. If it changes weights on purpose, it runs first."""
    (own,) = resolve_passes(step, plugins)

    def make(grammar: Grammar, rng: random.Random) -> Parser:
        before, after = (rng.sample(_OTHER_PASSES, rng.randint(0, 2)) for _ in range(2))
        if not own.keeps_weights:
            return Parser(compile(grammar, [own]), passes=after, plugins=plugins)
        return Parser(grammar, passes=[*before, own, *after], plugins=plugins)

    check_parser(make, seeds)


def check_backend(
    backend: str | Backend | type[Backend],
    seeds: Iterable[int] = range(30),
    plugins: Plugins | None = None,
) -> None:
    """An inexact backend need only find some true parse of each sentence that has one."""
    check_parser(lambda grammar, _: Parser(grammar, backend, plugins=plugins), seeds)


def check_parser(make: Callable[[Grammar, random.Random], Parser], seeds: Iterable[int]) -> None:
    """For each seed, check the parser that `make` gives for a random grammar."""
    for seed in seeds:
        grammar, rng, place = random_grammar(seed), random.Random(seed), ""
        try:
            parser = make(grammar, rng)
            for tokens in random_sentences(grammar, seed):
                place = f"passes {','.join(map(str, parser.passes)) or 'none'}; sentence {tokens}"
                check_result(parser.parse(tokens), rng)
        except (AssertionError, PluginError) as error:
            raise AssertionError(f"{error}\nseed {seed}; {place}; grammar:\n{grammar}") from error


def check_result(result: Result, rng: random.Random | None = None) -> None:
    """Check every query on one sentence; expected counts and posteriors at a few random places."""
    grammar, rng = result.parser.grammar, rng or random.Random(0)
    oracle, parses = Oracle(grammar, result.tokens), result.k_best(_K)
    is_source = grammar is grammar.source
    _expect("whether there is a parse", bool(parses), oracle.inside > -math.inf)
    _expect("the distinct derivations", len({p.derivation.tobytes() for p in parses}), len(parses))
    for parse in parses:
        _expect("a tree's words", parse.tree.leaves(), result.tokens)
        if is_source:
            _expect(f"the weight of {parse.tree}", parse.logprob, oracle.score(parse.tree))
    if not result.exact:
        return
    _expect("the sentence's weight", result.inside, oracle.inside)
    if not is_source:  # after a pass that changes weights, the source's rules say no more
        return
    _expect("the number of trees", result.count, oracle.count)
    scores = oracle.k_best(_K)
    _expect("the length of the k-best list", len(parses), len(scores))
    for rank, (parse, score) in enumerate(zip(parses, scores, strict=True), 1):
        _expect(f"the weight of tree {rank}", parse.logprob, score)
    if not parses:
        return
    for rule in {*rng.sample(parses[-1].rules, 1), rng.randrange(len(grammar))}:
        _expect(
            f"the uses of {grammar.show(rule)}",
            float(result.expected_counts[rule]),
            oracle.expected_count(rule),
        )
    nodes: list[Constituent] = [
        node for node in parses[-1].tree.constituents() if node.start < node.end
    ]
    for node in {rng.choice(pool) for pool in (nodes, sorted(result.posteriors)) if pool}:
        _expect(
            f"the posterior of {node}", result.posteriors.get(node, 0.0), oracle.posterior(node)
        )


def _expect(what: str, found: Any, right: Any) -> None:
    if isinstance(found, float) and isinstance(right, float):
        is_right = math.isclose(found, right, rel_tol=1e-9, abs_tol=1e-9)
    else:
        is_right = found == right
    if not is_right:
        raise AssertionError(f"{what}: got {found}, but the oracle says {right}")
