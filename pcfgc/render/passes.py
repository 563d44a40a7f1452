"""What a pass did, as a diff. A small grammar is shown whole, a large one by a few changes."""

from collections.abc import Iterator

import click
import numpy as np

from pcfgc.cli.report import printable
from pcfgc.dsl.writer import write_rule, write_symbol
from pcfgc.grammar import Grammar
from pcfgc.pipeline import Step
from pcfgc.symbols import Rule
from pcfgc.weights import write_weight

_MOST_RULES_SHOWN_WHOLE = 300
_CHANGES_SHOWN = 8
_COLOURS = {"-": "red", "+": "green"}


def render_step(step: Step, colour: bool) -> str:
    """A header, then the grammar after the pass, marked against the one before. No last newline."""
    lines = [_header(step), *map(printable, _diff(step.before, step.after))]
    if colour:
        lines = [
            click.style(line, _COLOURS.get(line[0]), bold=line[0] == "#" or None)
            if line[0] != " "
            else line
            for line in lines
        ]
    return "\n".join(lines)


def _header(step: Step) -> str:
    rules = _change(len(step.before), len(step.after))
    symbols = _change(*(_nonterminals_in_use(grammar) for grammar in (step.before, step.after)))
    return printable(
        f"# {step.applied}: {rules} rules, {symbols} symbols, {step.seconds * 1000:,.1f} ms"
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

    removed, added = _missing_from(after, before), _missing_from(before, after)
    if is_small:
        fresh = set(added)
        marked = [("-", before, rule) for rule in removed]
        marked += [("+" if rule in fresh else " ", after, rule) for rule in after.rules]
        lefts = dict.fromkeys(
            [after.start, *before.source.lhs.tolist(), *range(len(after.symbols))]
        )
        rank = {left: place for place, left in enumerate(lefts)}
        yield from (_line(*entry) for entry in sorted(marked, key=lambda entry: rank[entry[2].lhs]))
        return
    for mark, grammar, rules, verb in (
        ("-", before, removed, "removed"),
        ("+", after, added, "added"),
    ):
        yield from (_line(mark, grammar, rule) for rule in rules[:_CHANGES_SHOWN])
        if len(rules) > _CHANGES_SHOWN:
            yield f"{mark} ... and {len(rules) - _CHANGES_SHOWN:,} more {verb}"
    yield f"  ... {len(after) - len(added):,} unchanged"


def _settings(grammar: Grammar) -> list[str]:
    scale = [f"%scale {write_weight(grammar.scale, 6)}"] if abs(grammar.scale) > 1e-12 else []
    return [f"%start {write_symbol(grammar.symbols[grammar.start])}", *scale]


def _missing_from(other: Grammar, grammar: Grammar) -> list[Rule]:
    """The rules of `grammar` that `other` lacks, or weighs differently."""
    weights = {
        rule[1:]: weight for rule, weight in zip(other.rules, other.weights.tolist(), strict=True)
    }
    return [
        rule
        for rule, weight in zip(grammar.rules, grammar.weights.tolist(), strict=True)
        if (known := weights.get(rule[1:])) is None
        or (known != weight and abs(known - weight) > 1e-12)
    ]


def _line(mark: str, grammar: Grammar, rule: Rule) -> str:
    return f"{mark} {write_rule(grammar, rule)} [{write_weight(grammar.weights[rule.id], 6)}]"
