"""Compares a pass or a backend with the oracle. A difference raises an AssertionError."""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any

import numpy as np

from pcfgc.extension.backend import Backend
from pcfgc.extension.bases import Pass
from pcfgc.extension.registry import Plugins
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.recipes import LEAF
from pcfgc.ir.symbols import Kind
from pcfgc.parsing.parser import Parser, engine_of
from pcfgc.parsing.result import Result, sentence_of
from pcfgc.pipeline import cnf_passes, compile, resolve_passes, supplier
from pcfgc.support.diagnostics import PluginError
from pcfgc.testing.grammars import random_grammar, random_lattice, random_sentences
from pcfgc.testing.oracle import Oracle

_K = 6


def check_pass(
    step: str | Pass | type[Pass],
    seeds: Iterable[int] = range(30),
    plugins: Plugins | None = None,
    *,
    grammars: Iterable[Grammar] | None = None,
) -> None:
    """Run the pass among random built-in ones. If it changes weights on purpose, it runs first.

    A pass that changes none of the grammars has not been tested, and fails.
    """
    (own,) = resolve_passes(step, plugins)
    changed = False

    def make(grammar: Grammar, rng: random.Random) -> Parser:
        nonlocal changed
        is_finite = grammar.analysis.mass.max() < math.inf
        choices = [*cnf_passes(plugins), *([supplier("proper", plugins)()] if is_finite else [])]
        before, after = (rng.sample(choices, rng.randint(0, 2)) for _ in range(2))
        ready = compile(grammar, before if own.keeps_weights else (), plugins=plugins)
        done = compile(ready, [own])
        if done is ready:  # those before may have done its work
            ready, done = grammar, compile(grammar, [own])
        changed |= done is not ready
        return Parser(done, passes=after, plugins=plugins)

    check_parser(make, seeds, grammars)
    if not changed:
        raise AssertionError(
            f"the pass {own.name} changed no grammar that it was given, so nothing was tested: "
            "give it some that it applies to, with grammars=[...]"
        )


def check_backend(
    backend: str | Backend | type[Backend],
    seeds: Iterable[int] = range(30),
    plugins: Plugins | None = None,
    *,
    grammars: Iterable[Grammar] | None = None,
) -> None:
    """Compare a backend's answers with the oracle's, on random grammars.

    An inexact backend need only find some true parse of each sentence that has one.
    """
    check_parser(lambda grammar, _: Parser(grammar, backend, plugins=plugins), seeds, grammars)


def check_parser(
    make: Callable[[Grammar, random.Random], Parser],
    seeds: Iterable[int],
    grammars: Iterable[Grammar] | None = None,
) -> None:
    """For each seed, check the parser that `make` gives for a random grammar, or for each given."""
    trials = (
        ((seed, random_grammar(seed)) for seed in seeds)
        if grammars is None
        else product(seeds, grammars)
    )
    for seed, grammar in trials:
        rng, place = random.Random(seed), ""
        try:
            parser = make(grammar, rng)
            made_by = (
                getattr(stage.origin, "made_by", "") for stage in engine_of(parser).compiled.stages
            )
            passes = f"passes {','.join(filter(None, made_by)) or 'none'}"
            for name, result in _inputs(parser, grammar, seed):
                place = f"{passes}; {name}"
                check_result(result, rng)
        except (AssertionError, PluginError) as error:
            raise AssertionError(f"{error}\nseed {seed}; {place}; grammar:\n{grammar}") from error


def _inputs(parser: Parser, grammar: Grammar, seed: int) -> Iterator[tuple[str, Result]]:
    terminals = grammar.arity - np.diff(grammar.analysis.graph.offsets)
    costs = np.where(grammar.analysis.useful_rules, -1.0 * terminals, -np.inf)
    shortest = int(-grammar.analysis.graph.best(costs)[0][grammar.start])
    sentences = random_sentences(grammar, seed, longest=max(5, shortest + 1))
    for tokens in sentences:
        yield f"sentence {tokens}", parser.parse(tokens)
    if tokens := max(
        sentences[2:] or sentences, key=lambda tokens: (0 < len(tokens) < 5, len(tokens))
    ):
        lattice = random_lattice(grammar, tokens, seed)
        yield f"lattice {lattice.arcs}", parser.parse_lattice(lattice)


def check_result(result: Result, rng: random.Random | None = None) -> None:
    """Check every query on one sentence; expected counts and posteriors at a few random places."""
    lattice = sentence_of(result).lattice
    grammar, rng = sentence_of(result).engine.grammar.meant, rng or random.Random(0)
    oracle, parses = Oracle(grammar, lattice), result.k_best(_K)
    is_source = grammar is grammar.source
    is_plain = not (grammar.kinds > Kind.WORD).any() and not any(s.hidden for s in grammar.symbols)
    _expect("whether there is a parse", bool(parses), oracle.inside > -math.inf)
    _expect("the distinct derivations", len({p.derivation.tobytes() for p in parses}), len(parses))
    for tree, logprob, derivation in parses:
        arcs = [lattice.arcs[step - LEAF] for step in derivation.tolist() if step >= LEAF]
        _expect("a tree's words", tree.leaves(), [arc.text for arc in arcs])
        if is_source:
            _expect(f"the weight of {tree}", logprob, oracle.weigh(derivation.tolist()))
        if is_source and is_plain and not grammar.reading.ignore_case:
            score = oracle.score(tree) + sum(arc.weight for arc in arcs)
            _expect(f"the weight of {tree}", logprob, score)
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
    nodes: list[tuple[str, int, int]] = [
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
