"""The grammar of a neural model: a treebank's X-bar rules, with the lexicon left to the network.

Every tag has two rules. One reads a class of the tag's own, whose arcs the search adds with the
network's weights. The other reads any word. The treebank's words stay listed for the tokenizer.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pcfgc.arrays import Ints, distinct, ints
from pcfgc.plugin import Grammar, GrammarBuilder, Kind, Reading
from pcfgc.treebank import Binarized

_ANY_WORD = "unk"


class Example(NamedTuple):
    words: list[str]
    tags: list[int]
    phrases: list[tuple[int, int, int]]
    """A start, an end and a label."""


class Outputs(NamedTuple):
    """What the network's outputs stand for."""

    tags: Ints
    """The terminal of each tag."""
    labels: Ints
    """By symbol, the number of a phrase's label; -1 for tags and hidden symbols."""

    @classmethod
    def of(cls, grammar: Grammar) -> "Outputs":
        tags = [own for name, own in grammar.names(Kind.CLASS).items() if name != _ANY_WORD]
        return cls(ints(tags), _phrase_labels(grammar))

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.tags), int(self.labels.max(initial=0)) + 1


def _phrase_labels(grammar: Grammar) -> Ints:
    labels, phrases = (
        np.full(len(grammar.symbols), -1),
        np.setdiff1d(grammar.lhs, grammar.lhs[grammar.is_lexical]),
    )
    shown = [symbol for symbol in phrases.tolist() if not grammar.symbols[symbol].hidden]
    labels[shown] = np.unique([grammar.symbols[s].label for s in shown], return_inverse=True)[1]
    return labels


def without_lexicon(grammar: Grammar) -> Grammar:
    builder, number = GrammarBuilder(), {}
    builder.reading = Reading(grammar.reading.tokenizer, ("unknown",))
    builder.modes[0] = "raw"
    for name, symbol in grammar.names().items():
        number[symbol] = builder.symbol(name)
        builder.symbols[-1] = grammar.symbols[symbol]
    builder.start = number[grammar.start]
    for rule in grammar.select(~grammar.is_lexical):
        builder.add(number[rule.lhs], [number[s] for s in rule.rhs], grammar.weights[rule.id])
    word = builder.hidden_symbol("@word")
    for place, tag in enumerate(distinct(grammar.lhs[grammar.is_lexical]).tolist()):
        builder.add(number[tag], [builder.symbol(f"tag{place}", Kind.CLASS)], 0.0)
        builder.add(number[tag], [word], 0.0)
    builder.add(word, [builder.symbol(_ANY_WORD, Kind.CLASS)], 0.0)
    for name in grammar.names(Kind.WORD):
        if name.split() == [name]:  # any other would match several tokens
            builder.add(word, [builder.symbol(name, Kind.WORD)], 0.0)
    return builder.finish()


def examples(trees: Binarized) -> Iterator[Example]:
    """Tags and labels are numbered as in the `Outputs` of the grammar without its lexicon."""
    grammar = trees.grammar
    symbols, labels = grammar.lhs[trees.rules], _phrase_labels(grammar).tolist()
    tags = distinct(grammar.lhs[grammar.is_lexical]).searchsorted(symbols).tolist()
    leaves = grammar.first_child[trees.rules].tolist()
    nodes = list(zip(symbols.tolist(), trees.left.tolist(), trees.right.tolist(), strict=True))
    for root in trees.roots.tolist():
        example, pending = Example([], [], []), [(root, -1)]
        while pending:
            node, start = pending.pop()
            (symbol, *children), read = nodes[node], len(example.words)
            if start >= 0:
                example.phrases.append((start, read, labels[symbol]))
            elif children[0] < 0:
                example.words.append(grammar.symbols[leaves[node]].name)
                example.tags.append(tags[node])
            else:
                pending += [(node, read)] * (labels[symbol] >= 0)
                pending += [(child, -1) for child in children[::-1] if child >= 0]
        yield example
