"""Which source rules a compiled rule or a generated symbol stands for, and what it weighs."""

from collections.abc import Callable

import numpy as np
from attrs import frozen

from pcfgc.arrays import Ints, distinct
from pcfgc.extension.registry import Plugins
from pcfgc.inspection.equations import Arithmetic, Equation, SourceRule
from pcfgc.inspection.targets import Targets, rules_like, rules_using
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.printer import write_symbol
from pcfgc.pipeline import Passes, cnf_passes, compile
from pcfgc.support.diagnostics import PcfgcError, Span

MOST_RULES = 20


@frozen
class ExplainedRule:
    rule: str
    logweight: float
    best_logweight: float
    """Of the best source derivation among those that the rule stands for."""
    equations: list[Equation]
    sources: list[SourceRule]
    removed_by: str | None
    """The pass that took the rule out, if the compiled grammar lacks it."""


@frozen
class ExplainedSymbol:
    name: str
    span: Span | None
    """Where the source defines it or, for a group or a repetition, spells it."""
    spelling: str | None
    """The source's text for it, where that is not its name."""
    made_by: str | None
    """The pass that generated it."""
    made_for: list[SourceRule]
    """The source rules that a generated symbol is a piece of."""


@frozen
class Explanation:
    symbols: list[ExplainedSymbol]
    rules: list[ExplainedRule]
    more_rules: int
    """How many were left out."""
    is_weighted: bool = True

    def __str__(self) -> str:
        from pcfgc.inspection.text import explanation_text

        return explanation_text(self)

    def _repr_html_(self) -> str:
        from pcfgc.inspection.text import explanation_html

        return explanation_html(self)


def explain(
    grammar: Grammar,
    target: str,
    passes: Passes | None = None,
    *,
    most_rules: int | None = MOST_RULES,
    plugins: Plugins | None = None,
) -> Explanation:
    """Explain a symbol's rules, or one rule such as `S -> A "b"`, after the passes.

    By default those are the passes to CNF, or none for a grammar that is already compiled.
    What a later pass removed is explained as it last stood.
    """
    if passes is None:
        passes = cnf_passes(plugins) if grammar is grammar.source else ()
    compiled = compile(grammar, passes, plugins=plugins)
    explainer, targets = _Explainer(compiled), Targets(compiled)
    if symbols := targets.symbols(target := target.strip()):
        found = [rule for symbol in symbols for rule in explainer.rules_of(symbol)]
    else:
        lhs, *rhs = targets.rule(target)
        if not (found := explainer.last_standing(lambda stage: rules_like(stage, lhs, rhs))):
            name = compiled.symbols[lhs].name
            raise PcfgcError(f"no stage has the rule {target}; explain {name} to see its rules")
    rules = [explainer.rule(*rule) for rule in found[:most_rules]]
    explained = list(map(explainer.symbol, symbols))
    return Explanation(explained, rules, len(found) - len(rules), grammar.is_weighted)


class _Explainer:
    def __init__(self, compiled: Grammar) -> None:
        self._stages, self._arithmetic = compiled.stages, Arithmetic(compiled)

    def last_standing(self, choose: Callable[[Grammar], Ints]) -> list[tuple[int, int]]:
        """The stage and number of the chosen rules, in the last stage that has any."""
        for stage in reversed(range(len(self._stages))):
            if len(rules := choose(self._stages[stage])):
                return [(stage, rule) for rule in rules.tolist()]
        return []

    def rules_of(self, symbol: int) -> list[tuple[int, int]]:
        """Its own rules or, for a terminal or an undefined symbol, those that mention it."""
        own = self.last_standing(lambda stage: np.flatnonzero(stage.lhs == symbol))
        return own or self.last_standing(lambda stage: rules_using(stage, symbol))

    def rule(self, stage: int, rule: int) -> ExplainedRule:
        grammar = self._stages[stage]
        equations, sources = self._arithmetic.of_rule(stage, rule)
        is_sum = any(len(equation.terms) > 1 for equation in equations)
        return ExplainedRule(
            grammar.show(rule),
            float(grammar.weights[rule]),
            float((grammar.best_weights if is_sum else grammar.weights)[rule]),
            equations,
            sources,
            self._arithmetic.made_by(stage + 1) if stage + 1 < len(self._stages) else None,
        )

    def symbol(self, symbol: int) -> ExplainedSymbol:
        stage = next(n for n, grammar in enumerate(self._stages) if symbol < len(grammar.symbols))
        grammar = self._stages[stage]
        name, sources = write_symbol(grammar.symbols[symbol]), self._made_for(stage, symbol)
        if stage:
            return ExplainedSymbol(name, None, None, self._arithmetic.made_by(stage), sources)
        mention = grammar.written.symbol_span(symbol)
        text = mention.text[mention.column - 1 :][: mention.length] if mention else ""
        if grammar.symbols[symbol].hidden and text not in ("", name, grammar.symbols[symbol].name):
            return ExplainedSymbol(name, mention, text, None, sources)
        return ExplainedSymbol(name, grammar.span_of(symbol), None, None, [])

    def _made_for(self, stage: int, symbol: int) -> list[SourceRule]:
        """Climbs from a new symbol to the nearest rules that stand for some source rule."""
        grammar, found = self._stages[stage], set[int]()
        if not grammar.symbols[symbol].hidden:
            return []
        climbed, pending = {symbol}, [symbol]
        while pending:
            users = grammar.analysis.child_rules[np.isin(grammar.rhs, pending)]
            pending = []
            for rule in grammar.select(distinct(users)):
                if rule.lhs == symbol:
                    continue
                found.update(sources := self._arithmetic.source_rules(stage, rule.id))
                if not sources and rule.lhs not in climbed:
                    climbed.add(rule.lhs)
                    pending.append(rule.lhs)
        return list(map(self._arithmetic.source_rule, sorted(found)))
