"""Each rule gets a variant for every choice of nullable symbols to leave out.

A symbol left out is recorded as the set of all its empty derivations, so weights, trees and counts
stay exact under ε-cycles. A rule with n nullable symbols has 2^n variants: binarize first.
"""

from collections.abc import Mapping
from itertools import product

import numpy as np
from attrs import frozen

from pcfgc.passes.names import Namer
from pcfgc.plugin import CHILD, Grammar, GrammarError, Helper, Part, Pass, Rewrite, Rule

_MOST_VARIANTS = 2**18


@frozen
class Epsilon(Pass):
    """Remove empty rules."""

    name = "epsilon"
    ensures = ("epsilon_free",)
    proofread = False

    def apply(self, grammar: Grammar) -> Grammar:
        if grammar.properties.epsilon_free:
            return grammar
        new, facts = Rewrite(grammar), grammar.analysis
        empty = {symbol: new.helper() for symbol in np.flatnonzero(facts.nullable).tolist()}
        affected = grammar.arity == 0
        affected[facts.child_rules[facts.nullable[grammar.rhs]]] = True
        rules = new.take(affected)
        nonempty = facts.nonempty.tolist()
        choices = [_choices(rule, empty, nonempty) for rule in rules]
        _refuse_explosion(grammar, rules, choices)

        for rule, options in zip(rules, choices, strict=True):
            for parts in product(*options):
                rhs = [
                    symbol for symbol, part in zip(rule.rhs, parts, strict=True) if part is CHILD
                ]
                if rhs:
                    new.add(rule.lhs, rhs, *parts, rule)
                elif rule.lhs in empty:
                    new.define(empty[rule.lhs], *(empty[symbol] for symbol in rule.rhs), rule)

        if grammar.start in empty:
            if grammar.start in grammar.rhs:
                new.start = Namer(new).symbol("{}0", grammar.start)
                if facts.nonempty[grammar.start]:
                    new.add(new.start, [grammar.start])
            new.add(new.start, [], empty[grammar.start])
        return new.finish()


def _choices(rule: Rule, empty: Mapping[int, Helper], nonempty: list[bool]) -> list[list[Part]]:
    """For each symbol of the rule, whether it may stay and whether it may go."""
    choices: list[list[Part]] = []
    for symbol in rule.rhs:
        if symbol not in empty:
            choices.append([CHILD])
        elif nonempty[symbol]:
            choices.append([CHILD, empty[symbol]])
        else:
            choices.append([empty[symbol]])
    return choices


def _refuse_explosion(grammar: Grammar, rules: list[Rule], choices: list[list[list[Part]]]) -> None:
    optional = [sum(len(option) == 2 for option in options) for options in choices]
    if sum(2**count for count in optional if count > 2) > _MOST_VARIANTS:
        worst = rules[optional.index(max(optional))]
        raise GrammarError.single(
            "pass-order",
            f"removing ε now would make 2^{max(optional)} variants of a rule for "
            f"{grammar.symbols[worst.lhs].name}, past the limit of {_MOST_VARIANTS:,} in all",
            grammar.span_of(worst.lhs),
            "binarize first: --passes terminals,binarize,epsilon,unit,trim",
        )
