"""The faults that leave a grammar without a meaning. Loading refuses these."""

from collections.abc import Iterator

import numpy as np

from pcfgc.arrays import offsets_of
from pcfgc.diagnostics import Diagnostic, GrammarError
from pcfgc.grammar import Grammar
from pcfgc.hypergraph import Hypergraph
from pcfgc.spelling import nearest


def require_meaning(grammar: Grammar) -> Grammar:
    if errors := list(find_errors(grammar)):
        raise GrammarError(errors)
    return grammar


def find_errors(grammar: Grammar) -> Iterator[Diagnostic]:
    start, span = grammar.symbols[grammar.start].name, grammar.span_of(grammar.start)
    if grammar.start not in grammar.lhs:
        near = nearest(start, [name for name in grammar.names() if name != start])
        hint = f"did you mean {near}?" if near else None
        yield Diagnostic(
            "error", "undefined-start", f"the start symbol {start} has no rules", span, hint
        )
    elif not grammar.analysis.productive[grammar.start]:
        message = f"the grammar derives no sentence: no derivation from {start} ever ends"
        hint = "some rule must end the recursion; words need quotes"
        yield Diagnostic("error", "empty-language", message, span, hint)
    elif divergent := _divergent_symbols(grammar):
        names = ", ".join(grammar.symbols[symbol].name for symbol in divergent[:10])
        message = f"a cycle of unit or empty rules under {names} gives sentences infinite weight"
        hint = "going round the cycle must multiply the weight by less than 1"
        yield Diagnostic("error", "divergent-cycle", message, grammar.span_of(divergent[-1]), hint)


def _divergent_symbols(grammar: Grammar) -> list[int]:
    """The useful symbols that give one string infinite weight."""
    facts = grammar.analysis
    infinite = facts.empty_mass == np.inf
    if not (infinite & facts.useful).any():
        rules, children, weights = facts.unit_steps
        # x[A] sums the chains from A down to any symbol that then derives a token.
        ends = np.unique(children[facts.nonempty[children]])
        lengths = np.arange(len(rules) + len(ends)) < len(rules)
        heads = np.append(grammar.lhs[rules], ends)
        chains = Hypergraph(len(grammar.symbols), heads, offsets_of(lengths), children)
        infinite = chains.total(np.pad(weights, (0, len(ends)))) == np.inf
    return list(np.flatnonzero(infinite & facts.useful).tolist())
