"""Runs a grammar's `%accept` and `%reject` examples, and finds the rules that none of them uses."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from attrs import frozen

from pcfgc.arrays import marked
from pcfgc.checks.allowed import not_allowed
from pcfgc.extension.registry import Plugins
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.origins import Example
from pcfgc.parsing.parser import Parser
from pcfgc.parsing.result import Result
from pcfgc.render.diagnostics import as_record
from pcfgc.support.diagnostics import Diagnostic, PcfgcError
from pcfgc.trees.brackets import read_trees
from pcfgc.trees.tree import Tree

_TREE_HINT = "as in (S (NP we) woke); a bracket that is a word is written -LRB- or -RRB-"
_BRACKETS_AND_NAMES = re.compile(r"[()]|[^\s()]+")


class Failure(NamedTuple):
    """An example that failed, with the tree that it asks for and the one found, if any."""

    diagnostic: Diagnostic
    expected: Tree | None = None
    found: Tree | None = None


@frozen
class ExampleReport:
    passed: int
    failures: list[Failure]
    unused: list[Diagnostic]
    """A warning for each written alternative that is in the best tree of no `%accept`."""

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """An error at each example that failed."""
        return [failure.diagnostic for failure in self.failures]

    def __str__(self) -> str:
        from pcfgc.authoring.text import examples_text

        return examples_text(self)

    def records(self) -> Iterator[dict[str, Any]]:
        """What `--format jsonl` prints: those of `check`, with the trees of a failure."""
        for diagnostic, expected, found in self.failures:
            trees = {"expected": expected and str(expected), "found": found and str(found)}
            yield as_record(diagnostic) | trees
        yield from map(as_record, self.unused)


def run_examples(grammar: Grammar, *, plugins: Plugins | None = None) -> ExampleReport:
    """Parse each `%accept` and `%reject` of a grammar and of the files that it imports."""
    examples, failures, used = grammar.written.examples, [], set[int]()
    parser_from = cache(lambda start: Parser(grammar, start=start, plugins=plugins))
    for example in examples:
        try:
            result = parser_from(example.start).parse(example.text)
            best = result.k_best(1)
        except PcfgcError as error:
            failures.append(Failure(_error(grammar, example, "bad-example", str(error))))
            continue
        used.update(best[0].rules if best and example.accept else ())
        failures += _failure(grammar, example, result)
    unused = list(not_allowed(grammar, _unused(grammar.source, used))) if examples else []
    return ExampleReport(len(examples) - len(failures), failures, unused)


def _failure(grammar: Grammar, example: Example, result: Result) -> Iterator[Failure]:
    found = result.best.tree if result.best else None
    try:
        (expected,) = read_trees(example.tree) if example.tree is not None else [None]
    except (PcfgcError, ValueError):
        message, hint = "the expected tree is not one tree in brackets", _TREE_HINT
        yield Failure(_error(grammar, example, "bad-example", message, hint), None, found)
        return
    if example.accept and found is None:
        message = f'"{example.text}" should parse, but does not'
        reason = (result.error or "").partition("\n")[0]  # the rest is an excerpt of the text
        yield Failure(_error(grammar, example, "example-rejected", message, reason), expected)
    elif found is not None and not example.accept:
        message, hint = f'"{example.text}" should not parse, but does', f"its tree is {found}"
        yield Failure(_error(grammar, example, "example-accepted", message, hint), None, found)
    elif expected is not None and _pieces(expected) != _pieces(found):
        message = f'the best tree of "{example.text}" is not the one expected'
        error = _error(grammar, example, "example-tree", message, f"it is {found}")
        yield Failure(error, expected, found)


def _pieces(tree: Tree | None) -> list[str]:
    """As printed, since brackets cannot show that one leaf holds a space."""
    return _BRACKETS_AND_NAMES.findall(str(tree))


def _error(
    grammar: Grammar, example: Example, code: str, message: str, hint: str | None = None
) -> Diagnostic:
    return Diagnostic("error", code, message, grammar.written.span(example.place), hint)


def _unused(source: Grammar, used: set[int]) -> Iterator[Diagnostic]:
    """The instances of a rule with parameters, and the rules of a repetition, share a place."""
    is_used = marked([rule for rule in used if rule < len(source)], len(source))
    places = source.written.rule_places
    by_place = defaultdict(list)
    for rule in np.flatnonzero((source.weights > -np.inf) & (places[:, 1] > 0)).tolist():
        by_place[tuple(places[rule].tolist())].append(rule)
    in_use = set(source.lhs[is_used].tolist())
    for _, rules in sorted(by_place.items()):
        # A group or a repetition that is never reached is reported with the rule that holds it.
        reached = [
            rule
            for rule in rules
            if (lhs := int(source.lhs[rule])) in in_use or not source.symbols[lhs].is_group
        ]
        if reached and not is_used[rules].any():
            message = f"no example uses {source.show(reached[0])}"
            span = source.written.rule_span(reached[0])
            yield Diagnostic("warning", "untested-rule", message, span)
