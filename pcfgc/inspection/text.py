"""Explanations and statistics as text."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from pcfgc.ir.printer import write_name
from pcfgc.support.diagnostics import Span
from pcfgc.support.escaping import printable
from pcfgc.support.weight_text import write_weight

if TYPE_CHECKING:
    from pcfgc.inspection.equations import Equation, SourceRule, Term
    from pcfgc.inspection.explain import ExplainedRule, ExplainedSymbol, Explanation
    from pcfgc.inspection.stats import Stats

_MOST_LISTED = 12


def explanation_text(explanation: "Explanation", everything: bool = False) -> str:
    most = None if everything else _MOST_LISTED
    return printable("\n\n".join(map("\n".join, _blocks(explanation, most))))


def explanation_html(explanation: "Explanation") -> str:
    from pcfgc.render.notebook import table_html

    return table_html(
        ["", line.strip()] if number else [line]
        for block in _blocks(explanation, _MOST_LISTED)
        for number, line in enumerate(block)
    )


def _blocks(explanation: "Explanation", most: int | None) -> Iterator[Iterable[str]]:
    weighted = explanation.is_weighted
    yield from (_symbol(symbol, most, weighted) for symbol in explanation.symbols)
    yield from (_rule(rule, most, weighted) for rule in explanation.rules)
    if explanation.more_rules:
        yield [f"... and {explanation.more_rules:,} more rules"]


def _symbol(symbol: "ExplainedSymbol", most: int | None, weighted: bool) -> Iterator[str]:
    place = f" at {_place(symbol.span)}" if symbol.span else ""
    if symbol.made_by:
        said = f"{symbol.name} is made by the pass {symbol.made_by}"
    elif symbol.spelling:
        said = f"{symbol.name} stands for {symbol.spelling}{place}"
    else:
        said = f"{symbol.name} is in the source{place}"
    yield said + (", as a piece of" if symbol.made_for else "")
    yield from _sources(symbol.made_for, most, weighted)


def _rule(rule: "ExplainedRule", most: int | None, weighted: bool) -> Iterator[str]:
    removal = f"   (later removed by {rule.removed_by})" if rule.removed_by else ""
    if not weighted:
        yield from [rule.rule + removal, *_sources(rule.sources, most, weighted)]
        return
    yield f"{rule.rule} [{_number(rule.logweight)}]{removal}"
    values = {source.name: source.logweight for source in rule.sources}
    values |= {equation.name: equation.logweight for equation in rule.equations}
    numbers = {name: _number(value) for name, value in values.items()}
    yield from _clipped([_equation(e, numbers, most) for e in rule.equations], most, "equations")
    yield from _sources(rule.sources, most, weighted)
    if rule.best_logweight < rule.logweight - 1e-12:
        yield f"  the best of these derivations weighs {_number(rule.best_logweight)}"


def _equation(equation: "Equation", numbers: Mapping[str, str], most: int | None) -> str:
    terms = equation.terms[:most]
    rest = [f"({len(equation.terms) - len(terms):,} more)"] if terms != equation.terms else []
    sides = [
        " + ".join([*(_term(t, names) for t in terms), *rest]) or "0" for names in ({}, numbers)
    ]
    steps = dict.fromkeys([equation.name, *sides, numbers[equation.name]])
    return f"  {' = '.join(steps)}" + (f"   ({equation.about})" if equation.about else "")


def _term(term: "Term", numbers: Mapping[str, str]) -> str:
    factors = [
        numbers.get(name, name) + (f"^{power}" if power > 1 else "")
        for name, power in term.powers.items()
    ]
    return " × ".join(factors + [_number(term.factor)] * (abs(term.factor) > 1e-12)) or "1"


def _sources(sources: Sequence["SourceRule"], most: int | None, weighted: bool) -> list[str]:
    rows = [(f"{s.name} = {_number(s.logweight)}", _place(s.span), s.rule) for s in sources]
    widths = [max((len(row[column]) for row in rows[:most]), default=0) for column in (0, 1)]
    lines = [
        "  " + f"{value:<{widths[0]}}   " * weighted + f"{at:<{widths[1]}}   {rule}"
        for value, at, rule in rows
    ]
    return _clipped(lines, most, "source rules")


def _clipped(lines: list[str], most: int | None, what: str) -> list[str]:
    shown = lines[:most]
    return shown + [f"  ... and {len(lines) - len(shown):,} more {what}"] * (shown != lines)


def _place(span: Span | None) -> str:
    return f"{span.file}:{span.line}" if span else ""


def _number(log: float) -> str:
    return write_weight(log, 6)


def stats_text(stats: "Stats") -> str:
    rows = stats_rows(stats).items()
    return printable("\n".join(f"{title:<20}{value}" for title, value in rows))


def stats_rows(stats: "Stats") -> dict[str, str]:
    kinds = {"lexical": stats.lexical_rules, "unit": stats.unit_rules, "empty": stats.empty_rules}
    kinds["useless"] = stats.useless_rules
    terminals = {"patterns": stats.patterns, "classes": stats.classes}
    rows = {
        "start": stats.start,
        "rules": f"{stats.rules:,} ({', '.join(f'{n:,} {kind}' for kind, n in kinds.items())})",
        "longest rule": f"{stats.longest_rule:,}",
        "nonterminals": f"{stats.nonterminals:,}",
        "words": f"{stats.words:,}",
        **{kind: f"{count:,}" for kind, count in terminals.items() if count},
        "properties": ", ".join(stats.properties) or "none",
        "nullable": _names(stats.nullable),
        "recursive": _names(stats.recursive),
        "left-recursive": _names(stats.left_recursive),
        "right-recursive": _names(stats.right_recursive),
        "self-embedding": _names(stats.self_embedding),
        "on a cycle": _names(stats.cyclic),
        "shortest sentence": f"{stats.shortest_sentence:,.0f}",
        "longest sentence": f"{stats.longest_sentence:,.0f}".replace("inf", "unbounded"),
    }
    if stats.log_mass is None:
        return rows
    return rows | {
        "total mass": _number(stats.log_mass).replace("inf", "infinite"),
        "expected length": _expectation(stats.expected_length),
        "expected rules": _expectation(stats.expected_rules),
        "derivation entropy": _expectation(stats.entropy, " bits"),
    }


def _names(names: Sequence[str]) -> str:
    if len(names) > _MOST_LISTED:
        return f"{len(names):,} symbols: {_names(names[: _MOST_LISTED // 2])}, ..."
    return ", ".join(map(write_name, names)) or "none"


def _expectation(value: float | None, unit: str = "") -> str:
    if value is None:
        return "undefined, as the total mass is infinite"
    return "infinite, as the grammar is critical" if math.isinf(value) else f"{value:.6g}{unit}"
