"""Scores parses against a treebank, with the conventions of EVALB's COLLINS.prm."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, zip_longest
from typing import NamedTuple

from attrs import asdict, astuple, frozen

from pcfgc.support.bulk import collector_paused
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.support.files import FilePath, composed
from pcfgc.treebank.nodes import ROOT, Nodes, flatten, unescaped
from pcfgc.trees.brackets import read_entries, read_files
from pcfgc.trees.tree import Constituent, Tree

PUNCTUATION = (",", ":", "``", "''", ".")
_WRAPPERS = {ROOT, "TOP", "VROOT", "S1"}
_SAME_LABEL = {"PRT": "ADVP"}

Trees = FilePath | Iterable[Tree | None]


@frozen
class Scores:
    """Counts over all sentences, and the shares, from 0 to 1, that follow from them."""

    sentences: int = 0
    unparsed: int = 0
    exact_sentences: int = 0
    gold_brackets: int = 0
    parsed_brackets: int = 0
    right_brackets: int = 0
    words: int = 0
    right_tags: int = 0

    def __add__(self, other: "Scores") -> "Scores":
        return Scores(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def _share(self, part: int, whole: int) -> float:
        """With nothing to get right, a parse is right and the lack of one is not."""
        return part / whole if whole else float(self.exact_sentences == self.sentences)

    @property
    def precision(self) -> float:
        return self._share(self.right_brackets, self.parsed_brackets)

    @property
    def recall(self) -> float:
        return self._share(self.right_brackets, self.gold_brackets)

    @property
    def f1(self) -> float:
        return self._share(2 * self.right_brackets, self.gold_brackets + self.parsed_brackets)

    @property
    def exact_match(self) -> float:
        return self._share(self.exact_sentences, self.sentences)

    @property
    def tagging_accuracy(self) -> float:
        return self._share(self.right_tags, self.words)

    def as_dict(self) -> dict[str, float]:
        shares = ("precision", "recall", "f1", "exact_match", "tagging_accuracy")
        return {name: getattr(self, name) for name in shares} | asdict(self)

    def __str__(self) -> str:
        shares = {
            "precision": self.precision,
            "recall": self.recall,
            "F1": self.f1,
            "exact match": self.exact_match,
            "tagging accuracy": self.tagging_accuracy,
        }
        rows = {"sentences": str(self.sentences), "without a parse": str(self.unparsed)}
        rows |= {name: f"{100 * share:.2f}" for name, share in shares.items()}
        return "\n".join(f"{name:<17}{value:>7}" for name, value in rows.items())


class _Sentence(NamedTuple):
    tree: Tree | None
    place: str


@collector_paused()
def evaluate(
    gold: Trees,
    parsed: Trees,
    *,
    max_length: int | None = None,
    punctuation: Iterable[str] = PUNCTUATION,
    encoding: str | None = None,
) -> Scores:
    """Score parses against gold trees, as EVALB does.

    Each side is a file, a folder, or trees; None stands for a sentence without a parse.

    Words whose gold tag is in `punctuation` are left out, as are sentences over `max_length`.
    """
    truths = _sentences(gold, encoding)
    if not truths:
        raise PcfgcError("there are no gold trees")
    guesses = _sentences(parsed, encoding, len(truths))
    total, ignored = Scores(), set(punctuation)
    for number, (truth, guess) in enumerate(zip(truths, guesses, strict=False), 1):
        expected, found = (flatten(filter(None, [side.tree])) for side in (truth, guess))
        words = _words(expected)
        if found.roots and words != _words(found):
            places = " and ".join(side.place for side in (truth, guess) if side.place)
            raise PcfgcError(
                f"the words of sentence {number} differ{places and f' ({places})'}: "
                + _first_difference(words, _words(found))
            )
        if words and (max_length is None or len(words) <= max_length):
            total += _score(expected, found, ignored)
    if len(guesses) != len(truths):
        raise PcfgcError(
            f"there are {len(truths)} gold trees but {len(guesses)} parsed sentences; "
            "a sentence without a parse takes an empty line"
        )
    if not total.sentences:
        raise PcfgcError("no sentence is left to score")
    return total


def _sentences(trees: Trees, encoding: str | None, wanted: int = 0) -> list[_Sentence]:
    """Empty lines stand for sentences without a parse only if there are too few trees."""
    if not isinstance(trees, str | os.PathLike):
        return [_Sentence(tree, "") for tree in trees]
    sentences, gap = [], _Sentence(None, "")
    for name, text in read_files(trees, encoding):
        lines, done = text.removesuffix("\n").split("\n") if text else [], 0
        for tree, line, last_line in read_entries(text, name):
            sentences += [gap for between in lines[done : line - 1] if not between.strip()]
            sentences.append(_Sentence(tree, f"{name}:{line}"))
            done = last_line
        sentences += [gap for after in lines[done:] if not after.strip()]
    if len(found := [sentence for sentence in sentences if sentence.tree]) >= wanted:
        return found
    while len(sentences) > wanted and sentences[-1] is gap:
        sentences.pop()
    return sentences


def _words(nodes: Nodes) -> list[str]:
    return [composed(unescaped(word)) for word in nodes.words if word]


def _first_difference(gold: list[str], parsed: list[str]) -> str:
    pairs = enumerate(zip_longest(map(repr, gold), map(repr, parsed), fillvalue="missing"), 1)
    number, (expected, found) = next(item for item in pairs if item[1][0] != item[1][1])
    return f"word {number} is {expected} in the gold tree and {found} in the parse"


def _score(gold: Nodes, parsed: Nodes, punctuation: set[str]) -> Scores:
    gold_tags, parsed_tags = (
        [label for label, word in zip(nodes.labels, nodes.words, strict=True) if word]
        for nodes in (gold, parsed)
    )
    counted = [tag not in punctuation for tag in gold_tags]
    positions = list(accumulate(counted, initial=0))
    expected, found = Counter(_brackets(gold, positions)), Counter(_brackets(parsed, positions))
    tags = zip(counted, gold_tags, parsed_tags, strict=False)
    return Scores(
        sentences=1,
        unparsed=int(not parsed.roots),
        exact_sentences=int(bool(parsed.roots) and expected == found),
        gold_brackets=expected.total(),
        parsed_brackets=found.total(),
        right_brackets=(expected & found).total(),
        words=positions[-1],
        right_tags=sum(counts and truth == guess for counts, truth, guess in tags),
    )


def _brackets(nodes: Nodes, positions: list[int]) -> Iterator[Constituent]:
    """`positions[i]` is the number of words that count, among the first i."""
    starts: list[int] = []
    read = 0
    for node, (label, children) in enumerate(zip(nodes.labels, nodes.children, strict=True)):
        starts.append(starts[children[0]] if children else positions[read])
        read += not children
        is_wrapper = node == nodes.roots[0] and label in _WRAPPERS
        if children and starts[node] < positions[read] and not is_wrapper:
            yield Constituent(_SAME_LABEL.get(label, label), starts[node], positions[read])
