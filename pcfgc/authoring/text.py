"""The findings of `test`, `ambiguity` and `compare`, for people to read."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from pcfgc.render.diagnostics import render_diagnostics
from pcfgc.render.terminal import WIDTH, draw_tree
from pcfgc.support.columns import text_width
from pcfgc.support.diagnostics import Span
from pcfgc.support.escaping import one_line
from pcfgc.support.weight_text import write_weight
from pcfgc.trees.tree import Tree

if TYPE_CHECKING:
    from pcfgc.authoring.ambiguity import Ambiguity
    from pcfgc.authoring.comparison import Comparison
    from pcfgc.authoring.examples import ExampleReport

_GAP = 6
_MOST_UNUSED = 20
_MOST_EVENTS = 60


def side_by_side(trees: Sequence[Tree], titles: Sequence[str], width: int = WIDTH) -> str:
    """Two drawings in columns or, where they are too wide for that, one after the other."""
    if max(len([*tree.events()]) for tree in trees) > _MOST_EVENTS and trees[0] != trees[1]:
        trees, titles = _differing_parts(*trees), [f"{title}, in part" for title in titles]
    one, other = (
        [title, *draw_tree(tree, width).split("\n")]
        for tree, title in zip(trees, titles, strict=True)
    )
    column = max(map(text_width, one)) + _GAP
    if column + max(map(text_width, other)) > width:
        return "\n".join([*one, "", *other])
    return "\n".join(
        (left + " " * (column - text_width(left)) + right).rstrip()
        for left, right in zip_longest(one, other, fillvalue="")
    )


def _differing_parts(one: Tree, other: Tree) -> list[Tree]:
    """The lowest subtrees that hold every difference. What both have keeps only label and words."""
    while one.label == other.label and len(one.children) == len(other.children):
        pairs = [(a, b) for a, b in zip(one.children, other.children, strict=True) if a != b]
        if (
            len(pairs) != 1
            or isinstance(a := pairs[0][0], str)
            or isinstance(b := pairs[0][1], str)
        ):
            break
        if a.label != b.label:
            break
        one, other = a, b
    shared = set(one.subtrees()) & set(other.subtrees())
    return [_flattened(tree, shared) for tree in (one, other)]


def _flattened(tree: Tree, shared: set[Tree]) -> Tree:
    made: dict[int, Tree] = {}
    for node in reversed([*tree.subtrees()]):
        below = (child if isinstance(child, str) else made[id(child)] for child in node.children)
        is_flat = node in shared and node is not tree
        made[id(node)] = Tree(node.label, tuple(node.leaves() if is_flat else below))
    return made[id(tree)]


def examples_text(
    report: "ExampleReport", width: int = WIDTH, colour: bool = False, everything: bool = False
) -> str:
    blocks = []
    for diagnostic, expected, found in report.failures:
        blocks.append(render_diagnostics([diagnostic], colour))
        if expected and found:
            blocks.append(side_by_side([expected, found], ["expected", "found"], width))
        elif tree := expected or found:
            blocks.append(f"{'found' if found else 'expected'}\n{draw_tree(tree, width)}")
    shown = report.unused[: None if everything else _MOST_UNUSED]
    lines = [f"{_at(warning.span)}{warning.message}" for warning in shown]
    if more := len(report.unused) - len(shown):
        lines.append(f"... and {more:,} more; `pcfgc test --all` lists every one")
    return "\n\n".join([*blocks, _lines([*lines, tally(report)])])


def tally(report: "ExampleReport") -> str:
    if not (report.passed or report.failures):
        return 'no examples: add some, as in %accept "a sentence" and %reject "not one"'
    unused = f"{counted(len(report.unused), 'rule')} unused" if report.unused else "every rule used"
    return f"{counted(report.passed, 'example')} passed, {len(report.failures):,} failed; {unused}"


def ambiguity_text(found: "Ambiguity", width: int = WIDTH) -> str:
    none = f"no ambiguous sentence of up to {counted(found.searched, 'token')}"
    none = none if found.searched >= 0 else "no length was searched to its end"
    if found.tokens is None:
        return _lines([none + _why_stopped(found.timed_out), *_assumed(found.assumptions)])
    head = [f"ambiguous: {_sentence([found.text] if found.text else [])}"]
    if found.searched < len(found.tokens) - 1:
        head.append(f"there may be a shorter one, but {none}")
    drawings = side_by_side(found.trees, ["tree 1", "tree 2"], width)
    return "\n\n".join([_lines(head), drawings, _lines(_forks(found, found.tokens))])


def ambiguity_html(found: "Ambiguity") -> str:
    from pcfgc.render.notebook import rivals_html, table_html

    if found.tokens is None:
        return table_html([line] for line in ambiguity_text(found).split("\n"))
    return rivals_html(_sentence(found.tokens), found.trees, _forks(found, found.tokens))


def _forks(found: "Ambiguity", tokens: list[str]) -> Iterator[str]:
    one, other = found.forks
    words = _sentence(tokens[one.start : one.end])
    if one == other:
        yield f"one rule divides {words} in two ways:"
        yield f"  {_at(one.span)}{one.rule}"
    else:
        yield f"two rules derive {words}:"
        yield from (f"  tree {n}: {_at(f.span)}{f.rule}" for n, f in enumerate(found.forks, 1))
    if found.trees[0] == found.trees[1]:
        yield "the trees print alike, as they differ only in what a tree does not show"


def comparison_text(found: "Comparison", first: str, second: str) -> str:
    lines = [f"not {name}, because of {_at(span)}{rule}" for name, rule, span in found.unmet]
    if found.tokens is None:
        aspects = "language or weight" if found.weighted else "language"
        same = f"no difference in {aspects} up to {counted(found.searched, 'token')}"
        same = same if found.searched >= 0 else "no length was searched to its end"
        return _lines([*lines, same + _why_stopped(found.timed_out), *_assumed(found.assumptions)])
    sentence, (one, other) = _sentence([found.text] if found.text else []), found.logprobs
    if -math.inf in found.logprobs:
        owner, lacker = (first, second) if one > other else (second, first)
        return _lines([*lines, f"{sentence} is in {owner}, but not in {lacker}"])
    weights = f"{write_weight(one, 6)} in {first}, but {write_weight(other, 6)} in {second}"
    return _lines([*lines, f"{sentence} weighs {weights}"])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _why_stopped(timed_out: bool) -> str:
    return "; the search ran out of time or memory" * timed_out


def _assumed(assumptions: Iterable[str]) -> list[str]:
    return [f"assuming that {assumption}" for assumption in assumptions]


def _sentence(tokens: Sequence[str]) -> str:
    return f'"{" ".join(tokens)}"' if tokens else "the empty string"


def _at(span: Span | None) -> str:
    return f"{span}: " if span else ""


def _lines(lines: Iterable[str]) -> str:
    return "\n".join(map(one_line, lines))
