"""Minimum Bayes risk decoding (Goodman, 1996): the tree with most expected correct brackets."""

from collections import defaultdict
from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from pcfgc.arrays import Floats, Ints
from pcfgc.forest.lattice import Arc, Lattice
from pcfgc.ir.grammar import Grammar
from pcfgc.ir.recipes import LEAF
from pcfgc.parsing.queries.label_chains import LabelChains
from pcfgc.parsing.queries.nesting import Span, heaviest_nested
from pcfgc.parsing.queries.parses import Parse
from pcfgc.parsing.sentence import Sentence
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.trees.places import Extent, Facts, TypedText
from pcfgc.trees.tree import Tree

ByLabel = dict[str, float]


_CHAINS: WeakKeyDictionary[Grammar, LabelChains] = WeakKeyDictionary()


def decode_mbr(sentence: Sentence, best: Callable[[], list[Parse]], penalty: float) -> Tree | None:
    """The brackets that do not cross and have the greatest sum of probability less `penalty`.

    The root, and a tag over each word that most likely has one, come free.
    """
    if not 0 <= penalty <= 1:
        raise PcfgcError(f"the penalty for a bracket is from 0 to 1, not {penalty}")
    grammar, length = sentence.engine.grammar.source, sentence.lattice.length
    start = grammar.symbols[grammar.start]
    if not length:
        return next((parse.tree.with_children(()) for parse in best()), None)
    _, rows, posteriors = sentence.span_table(penalty)
    if not len(rows) and not len(sentence.span_table()[1]):
        return next((parse.tree for parse in best()), None)
    if (chains := _CHAINS.get(grammar)) is None:
        chains = _CHAINS[grammar] = LabelChains(grammar)

    leaves = _leaves(sentence.lattice, best)
    tags = {span: chains.tags(arcs) for span, arcs in leaves.items()}
    by_span = _candidates(sentence, rows, posteriors, tags, penalty)
    if not start.hidden:
        by_span[0, length].pop(start.label, None)

    stacks: dict[Span, list[str]] = {}
    gains: dict[Span, float] = {}
    for span, own in by_span.items():
        tag = _take_tag(own, tags[span], chains) if span in leaves else []
        likely = [label for label, posterior in own.items() if posterior > penalty]
        stacks[span] = chains.ordered(likely) + tag
        if likely:
            gains[span] = sum(own[label] - penalty for label in likely)
    whole = stacks.setdefault((0, length), [])
    if not (start.hidden and whole):
        whole.insert(0, start.label)
    spans = {*heaviest_nested(gains), *leaves, (0, length)}
    return _named_as(_build(spans, stacks, leaves, sentence.typed), grammar, best)


def _candidates(
    sentence: Sentence, rows: Ints, posteriors: Floats, tags: dict[Span, set[str]], penalty: float
) -> dict[Span, ByLabel]:
    """The brackets over whole leaves that are worth their penalty, and each leaf's own tags."""
    spans, length = sentence.engine.for_spans.spans, sentence.lattice.length
    labels, starts, ends = rows.T
    leaf_ends = np.full(length + 1, -1)
    leaf_ends[[*(start for start, _ in tags), length]] = [*(end for _, end in tags), length]
    keys = [
        spans.numbers[tag] * length + start
        for (start, _), own in tags.items()
        for tag in own
        if tag in spans.numbers
    ]
    known, asked = np.sort([*keys, len(spans.labels) * length]), labels * length + starts
    is_tag = (leaf_ends[starts] == ends) & (known[known.searchsorted(asked)] == asked)
    wanted = is_tag | ((posteriors > penalty) & (leaf_ends[starts] >= 0) & (leaf_ends[ends] >= 0))
    by_span: dict[Span, ByLabel] = defaultdict(dict)
    columns = *rows[wanted].T.tolist(), posteriors[wanted].tolist()
    for label, start, end, posterior in zip(*columns, strict=True):
        by_span[start, end][spans.labels[label]] = posterior
    return by_span


def _named_as(tree: Tree, grammar: Grammar, best: Callable[[], list[Parse]]) -> Tree:
    """Brackets have no alternatives, so a node takes the name of its like in the best tree."""
    if not any(mark.name for mark in grammar.written.marks.values()):
        return tree
    nodes = (node for parse in best() for node in parse.tree.subtrees() if node.name)
    names = {(node.label, node.start, node.end): node.name for node in nodes}
    return tree.renamed(lambda node: names.get((node.label, node.start, node.end)))


def _leaves(lattice: Lattice, best: Callable[[], list[Parse]]) -> dict[Span, list[Arc]]:
    """The arcs under each leaf. Where the words themselves are in doubt, the best tree decides."""
    leaves: dict[Span, list[Arc]] = defaultdict(list)
    arcs = lattice.arcs
    if (lattice.ends > lattice.starts + 1).any() or (
        len({(arc.start, arc.text) for arc in arcs}) > lattice.length
    ):
        steps = best()[0].derivation
        path = {(*arcs[n][:2], arcs[n].text) for n in (steps[steps >= LEAF] - LEAF).tolist()}
        arcs = [arc for arc in arcs if (*arc[:2], arc.text) in path]
    for arc in arcs:
        leaves[arc.start, arc.end].append(arc)
    return dict(leaves)


def _take_tag(posteriors: ByLabel, possible: set[str], chains: LabelChains) -> list[str]:
    """The word's tag, if it most likely has one. Removes that and its rivals from `posteriors`."""
    tags = {label: posterior for label, posterior in posteriors.items() if label in possible}
    # No two of these can stand over one word, so their probabilities add up.
    rivals = {label: posteriors.pop(label) for label in tags if label not in chains.over_nodes}
    for group in (rivals, tags):
        if sum(group.values()) >= 0.5:
            best = max(group, key=group.__getitem__)
            posteriors.pop(best, None)
            return [best]
    return []


def _build(
    spans: set[Span], stacks: dict[Span, list[str]], leaves: dict[Span, list[Arc]], typed: TypedText
) -> Tree:
    starting = {start: typed.extent(*arcs[0][:3]) for (start, _), arcs in leaves.items()}
    ending = {end: starting[start] for start, end in leaves}
    events: list[tuple[str, Facts] | str | None] = []
    opened: list[tuple[int, list[Extent]]] = []  # each node's end, and its own words' extents
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        arcs = leaves.get((start, end))
        extent = starting[start] if arcs else starting[start].through(ending[end])
        for label in stacks.get((start, end), ()):
            opened.append((end, []))
            events.append((label, Facts(label, None, extent, opened[-1][1])))
        if arcs:
            events.append(arcs[0].text)
            opened[-1][1].append(extent)
            while opened and opened[-1][0] == end:
                events.append(None)
                opened.pop()
    return Tree.from_events(events)
