"""Charts and grammars as pieces of HTML, for the page and for notebooks."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from pcfgc.forest.packed import Item
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.symbols import Kind, Rule
from pcfgc.render.chart import CykChart, Entry
from pcfgc.render.trace import show_symbol
from pcfgc.support.escaping import escape_markup
from pcfgc.support.weight_text import write_weight

MOST_RULES = 200
"""Rules listed of one grammar."""

_IN_CELL = 4
_EXPLAINED = 12
_EXPLAINED_IN_ALL = 1_200
_WAYS = 4


def chart_table(chart: CykChart) -> str:
    """The triangle: a row for each start, and a column for each end, under its word."""
    length = len(chart.tokens)
    rows = ["".join(f'<th scope="col">{escape_markup(word)}</th>' for word in chart.tokens)]
    for start in range(length):
        cells = [_cell(chart, start, end) for end in range(start + 1, length + 1)]
        rows.append(f'<td class="none" colspan="{start}"></td>' * bool(start) + "".join(cells))
    return f'<table class="chart"><tr>{"</tr><tr>".join(rows)}</tr></table>'


def chart_panels(chart: CykChart) -> Iterator[str]:
    """For each cell, hidden until it is chosen: how each of its entries was built."""
    most = min(_EXPLAINED, max(2, _EXPLAINED_IN_ALL // max(len(chart.cells), 1)))
    for (start, end), entries in chart.cells.items():
        words = escape_markup(" ".join(chart.tokens[start:end]))
        shown = entries[: max(most, sum(entry.in_best for entry in entries))]
        yield (
            f'<div class="panel" data-span="{start},{end}" hidden>'
            f"<h4><i>{words}</i> <small>[{start},{end}]</small></h4>"
            f"{''.join(_explained(chart, entry) for entry in shown)}"
            f"{_more(len(entries) - len(shown), 'symbols')}</div>\n"
        )


def rules_table(grammar: Grammar, before: Grammar | None = None) -> str:
    """The rules, with those that a pass added to `before`, and took from it, marked and first."""
    old = {rule[1:]: rule for rule in before.rules} if before else {}
    rows: list[tuple[str, Grammar, Rule]] = []
    if before:
        new = {rule[1:] for rule in grammar.rules}
        added = [("added", grammar, rule) for rule in grammar.rules if rule[1:] not in old]
        removed = [("removed", before, rule) for key, rule in old.items() if key not in new]
        room = max(MOST_RULES // 2, MOST_RULES - len(added))
        rows = [*removed[:room], *added[:MOST_RULES]]
        kept = [rule for rule in grammar.rules if rule[1:] in old]
        left_out = len(removed) + len(grammar)
    else:
        kept, left_out = grammar.select(np.arange(min(len(grammar), MOST_RULES))), len(grammar)
    rows = [*rows, *(("kept", grammar, rule) for rule in kept[:MOST_RULES])][:MOST_RULES]
    body = "".join(_rule_row(*row) for row in rows)
    return f'<table class="rules">{body}</table>{_more(left_out - len(rows), "rules")}'


def plain_table(rows: Iterable[Sequence[str]]) -> str:
    """Cells of text. A row of one cell is a heading."""
    body = "".join(
        f'<tr><th colspan="9">{escape_markup(row[0])}</th></tr>'
        if len(row) == 1
        else f"<tr>{''.join(f'<td>{escape_markup(cell)}</td>' for cell in row)}</tr>"
        for row in rows
    )
    return f'<table class="plain">{body}</table>'


def _rule_row(change: str, grammar: Grammar, rule: Rule) -> str:
    rhs = " ".join(_symbol(grammar, symbol) for symbol in rule.rhs) or "ε"
    weight = write_weight(float(grammar.weights[rule.id]), 6) if grammar.is_weighted else ""
    return (
        f'<tr class="{change}"><td>{_symbol(grammar, rule.lhs)}</td><td>→ {rhs}</td>'
        f"<td>{weight}</td></tr>"
    )


def _cell(chart: CykChart, start: int, end: int) -> str:
    entries = chart.cells.get((start, end), [])
    content = f"<small>{start},{end}</small>"
    content += "".join(_entry(chart, entry) for entry in entries[:_IN_CELL])
    if not entries:
        return f'<td class="empty">{content}</td>'
    content += _more(len(entries) - _IN_CELL, "")
    return f'<td data-span="{start},{end}" tabindex="0">{content}</td>'


def _entry(chart: CykChart, entry: Entry) -> str:
    kind = " best" * entry.in_best + " helper" * entry.is_hidden
    return (
        f'<div class="entry{kind}"><b>{escape_markup(entry.label)}</b> '
        f"<span>{chart.weight_text(entry.logprob)}</span></div>"
    )


def _explained(chart: CykChart, entry: Entry) -> str:
    steps, count = chart.steps(entry.item, _WAYS)
    lhs, ways = _symbol(chart.grammar, entry.item.symbol), []
    for logprob, rule_weight, children in steps:
        spans = " ".join(f"{start},{end}" for (_, start, end), _ in children)
        rhs = " ".join(_child(chart.grammar, item) for item, _ in children)
        factors = [rule_weight] + [
            weight for item, weight in children if weight or not chart.grammar.kinds[item.symbol]
        ]
        product = " × ".join(write_weight(factor, 3) for factor in factors)
        if len(factors) > 1:
            product += f" = {write_weight(logprob, 3)}"
        product *= chart.grammar.is_weighted
        ways.append(
            f'<li data-parts="{spans}">{lhs} → {rhs}<span class="sum">{product}</span></li>'
        )
    return f"{_entry(chart, entry)}<ul>{''.join(ways)}</ul>{_more(count - len(steps), 'ways')}"


def _child(grammar: Grammar, item: Item) -> str:
    name, span = _symbol(grammar, item.symbol), f"{item.start},{item.end}"
    if grammar.is_terminal[item.symbol]:
        return name
    return f'<button data-span="{span}">{name}<sub>{span}</sub></button>'


def _symbol(grammar: Grammar, index: int) -> str:
    symbol = grammar.symbols[index]
    text = escape_markup(show_symbol(symbol))
    if symbol.kind != Kind.NONTERMINAL:
        return f'<span class="word">{text}</span>'
    return f'<span class="helper">{text}</span>' if symbol.hidden else text


def _more(count: int, things: str) -> str:
    return f'<p class="more">+{count:,} more {things}</p>' if count > 0 else ""
