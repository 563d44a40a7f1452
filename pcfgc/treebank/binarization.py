"""The small grammar that a model refines: an X-bar grammar, with the trees as its derivations.

A phrase grows outwards from one child, first to the right and then to the left. Hidden symbols
stand for the parts built so far, and remember only the phrase's label and their last side.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pcfgc.arrays import Ints, ints
from pcfgc.dsl.reader import read_grammar
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.printer import write_name
from pcfgc.ir.symbols import Kind
from pcfgc.support.bulk import collector_paused
from pcfgc.treebank.induction import add_pieces, rooted_nodes, write_induced
from pcfgc.treebank.lexicon import Uses, smoothed_lexicon
from pcfgc.treebank.nodes import ROOT, Nodes
from pcfgc.treebank.splits import find_marks
from pcfgc.treebank.states import Category, Names, Rules, State
from pcfgc.trees.tree import Tree

_LEFT, _RIGHT = (Category("left"),), (Category("right"),)


class Binarized(NamedTuple):
    """Node v applies `rules[v]` to the nodes `left[v]` and `right[v]`; -1 stands for none.

    Children come before their parents, and a tree ends at its root.
    """

    grammar: Grammar
    """It has `CHART_NEEDS` as it stands, and a parse for every row of words."""
    rules: Ints
    left: Ints
    right: Ints
    roots: Ints
    owners: Ints
    """For each symbol, the phrase of which it is a hidden part; otherwise itself."""


@collector_paused()
def binarize(
    trees: Iterable[Tree],
    head_of: Callable[[str, Sequence[str]], int],
    function_tags: bool = False,
    splits: bool = False,
) -> Binarized:
    """`head_of` takes a phrase's label and its children's, and picks the child to grow from."""
    # A model cannot refine the start symbol, so that has just one child.
    nodes, root_labels = rooted_nodes(trees, function_tags, may_branch=False)
    states = _states(nodes, splits)
    start, uses = states[nodes.roots[0]], Uses()
    steps: list[tuple[State, str, int, int]] = []

    def step(state: State, word: str = "", left: int = -1, right: int = -1) -> int:
        steps.append((state, word, left, right))
        return len(steps) - 1

    built, roots = [0] * len(states), []
    for root in nodes.roots:
        for node in _bottom_up(nodes, root):
            state, below = states[node], nodes.children[node]
            if len(below) < 2:
                built[node] = step(state, nodes.words[node], *(built[child] for child in below))
                continue
            head = head_of(nodes.labels[node], [nodes.labels[child] for child in below])
            part, order = built[below[head]], [*range(head + 1, len(below)), *range(head)[::-1]]
            for place in order:
                side, child = _RIGHT if place > head else _LEFT, built[below[place]]
                parent = state if place == order[-1] else State(state.category, (), True, side)
                part = step(parent, "", *((part, child) if place > head else (child, part)))
            built[node] = part
        roots.append(built[root])

    names = Names(start)
    spelled = [names[state] for state, *_ in steps]
    phrases: Rules = defaultdict(Counter)  # type: ignore[arg-type]
    for state, word, *children in steps:
        if word:
            uses[state, word] += 1
        else:
            phrases[state][" ".join([spelled[child] for child in children if child >= 0])] += 1
    words = smoothed_lexicon(uses, dict.fromkeys(state for state, _ in uses), names)
    add_pieces(phrases, words, start, names)
    grammar = read_grammar(write_induced(root_labels, start, phrases, words, names), "<induced>")

    number = {write_name(name): symbol for name, symbol in grammar.names().items()}
    symbols, terminals = [number[name] for name in spelled], grammar.names(Kind.WORD)
    rules = {(rule.lhs, *rule.rhs): rule.id for rule in grammar.rules}
    used = [
        rules[symbol, terminals[word]]
        if word
        else rules[(symbol, *[symbols[child] for child in children if child >= 0])]
        for symbol, (_, word, *children) in zip(symbols, steps, strict=True)
    ]
    owners = ints(range(len(grammar.symbols)))
    for state in phrases:
        owners[number[names[state]]] = number[names[State(state.category)]]
    left, right = (ints([own[side] for own in steps]) for side in (2, 3))
    return Binarized(grammar, ints(used), left, right, ints(roots), owners)


def _states(nodes: Nodes, splits: bool) -> list[State]:
    """A phrase over just one phrase is marked with the height of that chain, so none is a cycle."""
    marks = find_marks(nodes, unary=False) if splits else [""] * len(nodes.labels)
    heights = [0] * len(marks)
    for node, below in enumerate(nodes.children):
        if len(below) == 1 and not nodes.words[below[0]]:
            height = heights[node] = heights[below[0]] + 1
            marks[node] = "unary" if height == 1 else f"unary{height}"
    for root in nodes.roots:
        marks[root] = "" if nodes.labels[root] else ROOT
    categories = list(zip(nodes.labels, marks, map(bool, nodes.words), strict=True))
    states = {category: State(Category(*category)) for category in set(categories)}
    return [states[category] for category in categories]


def _bottom_up(nodes: Nodes, root: int) -> list[int]:
    found = [root]
    for node in found:
        found += nodes.children[node]
    return sorted(found)
