"""What the writers for other tools share: those take only words, and only probabilities."""

import math
import re
import unicodedata
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

from pcfgc.arrays import distinct
from pcfgc.plugin import (
    CHILD,
    Grammar,
    GrammarError,
    Kind,
    Reading,
    Rewrite,
    Span,
    Symbol,
    fresh_name,
    supply,
    write_weight,
)

Alternatives = list[tuple[tuple[int, ...], float]]
"""Right sides with their log weights."""


class Exported(NamedTuple):
    symbols: tuple[Symbol, ...]
    rules: dict[int, Alternatives]
    """By left side, the start first."""
    void: int | None = None
    """A symbol without rules, which takes the weight that a partial grammar leaves over."""

    @property
    def used(self) -> list[int]:
        children = {child for own in self.rules.values() for rhs, _ in own for child in rhs}
        return sorted(children | self.rules.keys())


def inexpressible(
    format: str, what: str, span: Span | None = None, hint: str | None = None
) -> GrammarError:
    hint = hint or "pcfg, json and pcfgc can hold it"
    return GrammarError.single("inexpressible", f"{format} cannot express {what}", span, hint)


def by_left_side(grammar: Grammar) -> dict[int, Alternatives]:
    """Only a rule that no sentence uses can weigh infinitely much, and such are left out."""
    rules: dict[int, Alternatives] = {grammar.start: []}
    for rule, weight in zip(grammar.rules, grammar.weights.tolist(), strict=True):
        if weight < math.inf:
            rules.setdefault(rule.lhs, []).append((rule.rhs, weight))
    return rules


def rules_in_use(grammar: Grammar) -> dict[int, Alternatives]:
    """Those that take part in some sentence, by left side, the start first."""
    rules: dict[int, Alternatives] = {grammar.start: []}
    for rule in compress(grammar.rules, grammar.analysis.useful_rules.tolist()):
        rules.setdefault(rule.lhs, []).append((rule.rhs, float(grammar.weights[rule.id])))
    return rules


def require_terminals(grammar: Grammar, format: str, last: Kind) -> None:
    """Refuses the kinds of terminal after `last`."""
    for index in distinct(grammar.rhs[grammar.kinds[grammar.rhs] > last]).tolist():
        symbol = grammar.symbols[index]
        what = f"the {symbol.kind.name.lower()} {symbol.name}"
        raise inexpressible(format, what, grammar.span_of(index))


def require_plain_words(grammar: Grammar, format: str) -> None:
    """`%tokenizer grammar` only spares the spaces between the same words, as does Lark's lexer."""
    if grammar.reading not in (Reading(), Reading("grammar")) and grammar.written.format != "lark":
        raise inexpressible(format, "%tokenizer, %tagger or %ignore-case")
    require_terminals(grammar, format, Kind.WORD)


def as_probabilities(grammar: Grammar, format: str, tolerance: float = 1e-5) -> Exported:
    """The rules, with weights that sum to 1 for each left side and give every tree its weight."""
    require_plain_words(grammar, format)
    sums = grammar.analysis.rule_sums[grammar.lhs]
    fits = abs(grammar.scale) < 1e-12 and (sums < tolerance).all()
    fits = fits and (grammar.weights < 1e-12).all()
    if fits and (sums > -tolerance).all():
        return Exported(grammar.symbols, by_left_side(grammar))
    total = grammar.scale + float(grammar.analysis.mass[grammar.start])
    if abs(total) < 1e-7:
        return Exported(grammar.symbols, by_left_side(supply(grammar, ["proper"])))
    if not fits and total > 0:
        what = f"weights that are not probabilities: all the trees weigh {write_weight(total, 6)}"
        hint = "%weights counts scales each left side to 1; pcfg, json and pcfgc hold any weights"
        raise inexpressible(format, what, None, hint)
    return _with_void(grammar if fits else _scaled_start(grammar), tolerance)


def _scaled_start(grammar: Grammar) -> Grammar:
    """A proper grammar under a new start symbol, whose one rule carries the total weight."""
    proper = supply(grammar, ["proper"])
    new = Rewrite(proper)
    new.start, new.scale = new.symbol("START"), 0.0
    new.add(new.start, [proper.start], CHILD, factor=proper.scale)
    return new.finish()


def _with_void(grammar: Grammar, tolerance: float) -> Exported:
    rules, void = by_left_side(grammar), len(grammar.symbols)
    sums = grammar.analysis.rule_sums.tolist()
    for lhs, alternatives in rules.items():
        if sums[lhs] <= -tolerance:
            alternatives.append(((void,), math.log(-math.expm1(sums[lhs]))))
    symbols = (*grammar.symbols, Symbol(fresh_name("VOID", grammar.names())))
    return Exported(symbols, rules, void)


def legal_names(exported: Exported, illegal: str) -> dict[int, str]:
    """A name for each nonterminal in use, in which nothing matches the pattern `illegal`."""
    pattern, symbols = re.compile(illegal), exported.symbols
    used = [index for index in exported.used if symbols[index].kind is Kind.NONTERMINAL]
    names = {i: symbols[i].name for i in used if not pattern.search(symbols[i].name)}
    taken = set(names.values())
    for index in used:
        if index not in names:
            spell = (lambda found: "_") if symbols[index].hidden else _spelled_out
            wish = re.sub(r"\W", "_", pattern.sub(spell, symbols[index].name))
            wish = re.sub("__+", "_", wish).strip("_")[:50] or "X"
            names[index] = wish if wish not in taken else f"{wish}_{index}"
            while names[index] in taken:
                names[index] += "_"
            taken.add(names[index])
    return names


def _spelled_out(found: re.Match[str]) -> str:
    return "".join(f"_{unicodedata.name(letter, f'U{ord(letter):X}')}_" for letter in found[0])


def remarks(exported: Exported, names: dict[int, str]) -> Iterator[str]:
    """For comments: what the format has no syntax for, none of which changes any weight."""
    for index, name in sorted(names.items()):
        symbol = exported.symbols[index]
        if index == exported.void:
            yield f"{name} derives nothing: it takes the weight that is left of 1"
        elif symbol.hidden:
            yield f"{name} is hidden: it leaves no node in pcfgc's trees"
        elif name != symbol.label:
            yield f"{name} stands for {symbol.label!r}"


def require_double(log: float, format: str) -> float:
    """The logarithm of a probability that a double can hold."""
    if -math.inf < log < math.log(1e-307):
        raise inexpressible(format, f"the weight {write_weight(log)}, which it would read as 0")
    return min(log, 0.0)


def decimals(exported: Exported, format: str, exponents: bool = True) -> dict[float, str]:
    """The text of each weight, by its logarithm."""
    texts = {}
    for log in {weight for own in exported.rules.values() for _, weight in own}:
        texts[log] = write_weight(require_double(log, format))
        if not exponents and "e" in texts[log]:
            digits, power = texts[log].split("e")
            texts[log] = "0." + "0" * (-int(power) - 1) + digits.replace(".", "")
    return texts
