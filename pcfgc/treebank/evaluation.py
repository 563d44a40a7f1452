"""Scores parses against a treebank, with the conventions of EVALB's COLLINS.prm."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, compress, zip_longest
from typing import NamedTuple

from pcfgc.support.bulk import collector_paused
from pcfgc.support.diagnostics import PcfgcError
from pcfgc.support.files import FilePath, composed
from pcfgc.treebank.nodes import ROOT, Nodes, flatten, unescaped
from pcfgc.treebank.scores import Scores
from pcfgc.trees.brackets import read_entries, read_files
from pcfgc.trees.tree import Constituent, Tree

PUNCTUATION = (",", ":", "``", "''", ".")
_WRAPPERS = {ROOT, "TOP", "VROOT", "S1"}
_SAME_LABEL = {"PRT": "ADVP"}

Trees = FilePath | Iterable[Tree | None]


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
    A sentence whose words differ on the two sides is logged, and counted in `errors`.
    """
    truths = _sentences(gold, encoding)
    if not truths:
        raise PcfgcError("there are no gold trees")
    guesses = _sentences(parsed, encoding, len(truths))
    tally, errors = _Tally(set(punctuation)), []
    for number, (truth, guess) in enumerate(zip(truths, guesses, strict=False), 1):
        expected, found = (_Side(side.tree) for side in (truth, guess))
        if max_length is not None and len(expected.words) > max_length:
            continue
        if difference := tally.add(expected, found):
            places = " and ".join(side.place for side in (truth, guess) if side.place)
            where = f"sentence {number} differ{places and f' ({places})'}"
            errors.append(f"the words of {where}: {difference}")
    if len(guesses) != len(truths):
        raise PcfgcError(
            f"there are {len(truths)} gold trees but {len(guesses)} parsed sentences; "
            + (errors[0] if errors else "a sentence without a parse takes an empty line")
        )
    if not tally.counts["sentences"]:
        raise PcfgcError("; ".join(["no sentence is left to score", *errors[:1]]))
    for error in errors:
        logging.getLogger("pcfgc").warning("%s; it is not scored", error)
    return Scores(**tally.counts, errors=len(errors), labels=tally.by_label())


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


class _Side:
    """The gold or the parsed tree of one sentence."""

    def __init__(self, tree: Tree | None) -> None:
        self.nodes = nodes = flatten(filter(None, [tree]))
        self.words = [composed(unescaped(word)) for word in nodes.words if word]
        self.tags = [
            unescaped(t) for t, word in zip(nodes.labels, nodes.words, strict=True) if word
        ]


class _Tally:
    def __init__(self, punctuation: set[str]) -> None:
        self.counts = Counter[str]()
        self._punctuation = punctuation
        self._labels = {name: Counter[str]() for name in ("gold", "parsed", "right")}

    def add(self, gold: _Side, parsed: _Side) -> str | None:
        """Gives the first difference between their words, if there is one."""
        kept, own = ([tag not in self._punctuation for tag in s.tags] for s in (gold, parsed))
        words = list(compress(gold.words, kept))
        if len(own) == len(kept) and list(compress(parsed.words, kept)) == words:
            own = kept  # so that a wrong tag skips no sentence
        elif own and (others := list(compress(parsed.words, own))) != words:
            return _first_difference(words, others)
        if not gold.words:
            return None
        golden, guessed = list(_brackets(gold.nodes, kept)), list(_brackets(parsed.nodes, own))
        expected, found = Counter(golden), Counter(guessed)
        for name, brackets in zip(self._labels, (expected, found, expected & found), strict=True):
            self._labels[name].update(bracket.label for bracket in brackets.elements())
            self.counts[f"{name}_brackets"] += brackets.total()
        crossing = _crossing(golden, guessed)
        self.counts.update(
            sentences=1,
            unparsed=int(not own),
            exact_sentences=int(bool(own) and expected == found),
            words=len(words),
            right_tags=sum(map(str.__eq__, compress(gold.tags, kept), compress(parsed.tags, own))),
            crossing_brackets=crossing,
            crossed_sentences=int(crossing > 0),
        )
        return None

    def by_label(self) -> dict[str, Scores]:
        gold, parsed, right = self._labels.values()
        return {
            k: Scores(gold_brackets=gold[k], parsed_brackets=parsed[k], right_brackets=right[k])
            for k in sorted(gold | parsed, key=lambda label: (-gold[label], label))
        }


def _first_difference(gold: list[str], parsed: list[str]) -> str:
    pairs = enumerate(zip_longest(map(repr, gold), map(repr, parsed), fillvalue="missing"), 1)
    number, (expected, found) = next(item for item in pairs if item[1][0] != item[1][1])
    return f"word {number} is {expected} in the gold tree and {found} in the parse"


def _brackets(nodes: Nodes, kept: list[bool]) -> Iterator[Constituent]:
    """Children first, with positions among the words that are kept."""
    positions, starts, read = list(accumulate(kept, initial=0)), list[int](), 0
    wrappers, top = set(), nodes.roots
    while len(top) == 1 and nodes.labels[top[0]] in _WRAPPERS:
        wrappers.add(top[0])
        top = list(nodes.children[top[0]])
    for node, (label, children) in enumerate(zip(nodes.labels, nodes.children, strict=True)):
        starts.append(starts[children[0]] if children else positions[read])
        read += not children
        if children and starts[node] < positions[read] and label != "TOP" and node not in wrappers:
            yield Constituent(_SAME_LABEL.get(label, label), starts[node], positions[read])


def _crossing(gold: list[Constituent], parsed: list[Constituent]) -> int:
    """A bracket crosses a gold one if it crosses the smallest that holds one of its edges."""
    around: dict[int, Constituent] = {}
    edges, reached = list[int](), 0
    for bracket in gold:
        edges += range(reached, bracket.end)
        reached = bracket.end
        while edges and edges[-1] > bracket.start:
            around[edges.pop()] = bracket
    return sum(
        (start in around and around[start].end < end)
        or (end in around and around[end].start > start)
        for _, start, end in parsed
    )
