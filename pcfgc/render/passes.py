"""What a pass did, as a diff. A small grammar is shown whole, a large one by a few changes."""

from collections.abc import Iterator

import click
import numpy as np

from pcfgc.arrays import Ints, offsets_of
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.printer import write_rule, write_symbol
from pcfgc.ir.repeats import first_equal_rows
from pcfgc.ir.symbols import Rule
from pcfgc.pipeline import Step
from pcfgc.support.escaping import printable
from pcfgc.support.weight_text import write_weight

_MOST_RULES_SHOWN_WHOLE = 300
_CHANGES_SHOWN = 8
_CHANGES = {"-": "removed", "~": "reweighed", "+": "added"}
_COLOURS = {"-": "red", "~": "yellow", "+": "green"}


def render_step(step: Step, colour: bool) -> str:
    """A header, then the grammar after the pass, marked against the one before. No last newline."""
    lines = ["# " + step_summary(step), *map(printable, _diff(step.before, step.after))]
    if colour:
        lines = [
            click.style(line, _COLOURS.get(line[0]), bold=line[0] == "#" or None)
            if line[0] != " "
            else line
            for line in lines
        ]
    return "\n".join(lines)


def step_summary(step: Step) -> str:
    rules = _change(len(step.before), len(step.after))
    symbols = _change(*(_nonterminals_in_use(grammar) for grammar in (step.before, step.after)))
    return printable(
        f"{step.applied}: {rules} rules, {symbols} symbols, {step.seconds * 1000:,.1f} ms"
    )


def _change(before: int, after: int) -> str:
    return f"{after:,}" if before == after else f"{before:,} -> {after:,}"


def _nonterminals_in_use(grammar: Grammar) -> int:
    used = np.zeros(len(grammar.symbols), bool)
    used[grammar.lhs] = used[grammar.rhs] = used[grammar.start] = True
    return int((used & ~grammar.is_terminal).sum())


def _diff(before: Grammar, after: Grammar) -> Iterator[str]:
    is_small = max(len(before), len(after)) <= _MOST_RULES_SHOWN_WHOLE
    if before is after and not is_small:
        yield "  (unchanged)"
        return
    old, new = _settings(before), _settings(after)
    yield from (f"- {line}" for line in old if line not in new)
    yield from (f"{' ' if line in old else '+'} {line}" for line in new)

    earlier = _earlier_numbers(before, after)
    stays, is_removed = earlier < len(before), np.ones(len(before), bool)
    is_removed[earlier[stays]] = False
    is_same = np.zeros(len(after), bool)
    is_same[stays] = np.isclose(after.weights[stays], before.weights[earlier[stays]], 0, 1e-12)
    is_same |= stays & (not after.is_weighted)
    chosen = {"-": is_removed, "~": stays & ~is_same, "+": ~stays}

    def line(mark: str, rule: Rule) -> str:
        grammar = before if mark == "-" else after
        was = f"   # was {_weight(before, earlier[rule.id])}" if mark == "~" else ""
        weight = f" [{_weight(grammar, rule.id)}]" * grammar.is_weighted
        return f"{mark} {write_rule(grammar, rule)}{weight}{was}"

    if is_small:
        marked = [
            (mark, rule)
            for mark, rules in {" ": is_same, **chosen}.items()
            for rule in (before if mark == "-" else after).select(rules)
        ]
        lefts = [after.start, *before.source.lhs.tolist(), *range(len(after.symbols))]
        rank = {left: place for place, left in enumerate(dict.fromkeys(lefts))}
        yield from (line(*entry) for entry in sorted(marked, key=lambda entry: rank[entry[1].lhs]))
        return
    for mark, rules in chosen.items():
        shown = (before if mark == "-" else after).select(np.flatnonzero(rules)[:_CHANGES_SHOWN])
        yield from (line(mark, rule) for rule in shown)
        if more := rules.sum() - len(shown):
            yield f"{mark} ... and {more:,} more {_CHANGES[mark]}"
    yield f"  ... {is_same.sum():,} unchanged"


def _settings(grammar: Grammar) -> list[str]:
    scale = [f"%scale {write_weight(grammar.scale, 6)}"] if abs(grammar.scale) > 1e-12 else []
    return [f"%start {write_symbol(grammar.symbols[grammar.start])}", *scale * grammar.is_weighted]


def _earlier_numbers(before: Grammar, after: Grammar) -> Ints:
    """The number that each rule had before; some larger one if it is new."""
    rows = [
        np.insert(grammar.rhs, grammar.offsets[:-1], grammar.lhs) for grammar in (before, after)
    ]
    bounds = offsets_of(np.append(before.arity, after.arity) + 1)
    return first_equal_rows(bounds, np.concatenate(rows))[len(before) :]


def _weight(grammar: Grammar, rule: int) -> str:
    return write_weight(grammar.weights[rule], 6)
