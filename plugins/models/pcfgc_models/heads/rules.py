"""Head rules (Magerman, 1995): which child of a phrase is its head, by the labels alone."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import NamedTuple, Self

from pcfgc import Tree
from pcfgc.plugin import PcfgcError, read_text

_ANY = "*"
_SIDES = {"left": 1, "right": -1}
_FIELD = re.compile(r"\S+")
_ANNOTATION = re.compile(r"(?<=[^-=])[-=^{].*")
_PUNCTUATION = re.compile(r"[\W_]*|-[LR].B-|\$[\W_].*|(?i:pu|punct?|hyph|nfp|ponct)")
_PREDICATE = re.compile(r"(?i)v.*")


class Preference(NamedTuple):
    """Of a phrase's children, one with the least `rank` is the head."""

    rank: int
    side: int
    """1 if the leftmost of those wins, and -1 if the rightmost does."""


class HeadRules:
    """From lines such as `VP left VBD VBZ|VBP VP`: a parent, a side, and children by preference.

    A child that no line names comes after those that one does: see `preference`.
    """

    def __init__(self, text: str = "", name: str = "the head rules") -> None:
        self.text = text
        self._ranks: dict[str, dict[str, Preference]] = defaultdict(dict)
        self._known: dict[tuple[str, str], Preference] = {}
        self._size = 0
        for number, line in enumerate(text.splitlines(), 1):
            if (fields := _FIELD.findall(line)) and not fields[0].startswith("#"):
                if len(fields) < 2 or fields[1] not in _SIDES:
                    raise PcfgcError(
                        f"{name}:{number}: expected a parent, then left or right, then children, "
                        "as in `VP left VBD VP`"
                    )
                self._add(fields[0].split("|"), _SIDES[fields[1]], fields[2:] or [_ANY])

    def _add(self, parents: list[str], side: int, groups: list[str]) -> None:
        for group in groups:
            for parent in parents:
                for child in group.split("|"):
                    self._ranks[parent].setdefault(child, Preference(self._size, side))
            self._size += 1

    @classmethod
    def load(cls, source: str | os.PathLike[str] = "penn") -> Self:
        """The rules in a file; or `penn`, for the Penn Treebank's labels; or `generic`, for any."""
        if source == "generic":
            return cls()
        if source == "penn":
            return cls((files("pcfgc_models.heads") / "penn.heads").read_text("utf-8"))
        return cls(read_text(source), os.fspath(source))

    @classmethod
    def choose(cls, source: str, trees: Iterable[Tree]) -> Self:
        """As `load` or, for `auto`, as `for_treebank`."""
        return cls.for_treebank(trees) if source == "auto" else cls.load(source)

    @classmethod
    def for_treebank(cls, trees: Iterable[Tree]) -> Self:
        """Penn's rules if they fit. If not, a phrase prefers the children that it seldom lacks."""
        penn, children = cls.load("penn"), defaultdict[str, Counter[str]](Counter)
        phrases = covered = 0
        for node in (node for tree in trees for node in tree.subtrees()):
            labels = [_bare(child.label) for child in node.children if isinstance(child, Tree)]
            if labels:
                children[parent := _bare(node.label)].update(dict.fromkeys(labels, 1))
            if len(labels) > 1:
                phrases += 1
                covered += not penn._ranks.get(parent, {}).keys().isdisjoint(labels)
        if covered >= 0.85 * phrases:
            return penn
        lines = []
        for parent, counts in children.items():
            merits = {
                child: count * (1 + 2 * _is_akin(parent, child) + bool(_PREDICATE.match(child)))
                for child, count in counts.items()
                if not _PUNCTUATION.fullmatch(child)
            }
            if parent:
                lines.append(f"{parent} left " + " ".join(sorted(merits, key=lambda c: -merits[c])))
        return cls("\n".join(lines))

    def head(self, parent: str, children: Sequence[str]) -> int:
        """The place of the head among the labels of a phrase's children."""
        wishes = [self.preference(parent, child) for child in children]
        return min(range(len(wishes)), key=lambda at: (wishes[at].rank, wishes[at].side * at))

    def preference(self, parent: str, child: str) -> Preference:
        """After the rules: a label with the parent's initial, then with a V; marks come last."""
        if (found := self._known.get((parent, child))) is None:
            found = self._known[parent, child] = self._find(parent, child)
        return found

    def _find(self, parent: str, child: str) -> Preference:
        own = next((self._ranks[n] for n in (parent, _bare(parent), _ANY) if n in self._ranks), {})
        if found := own.get(child) or own.get(_bare(child)):
            return found
        if child and _PUNCTUATION.fullmatch(child):
            return Preference(self._size + 4, 1)
        if _ANY in own:
            # A small grammar's N under NP is as good a head as any that the rules know.
            rank, side = own[_ANY]
            return Preference(rank if _is_akin(parent, child) else self._size, side)
        if _is_akin(parent, child):
            return Preference(self._size + 1, 1)
        return Preference(self._size + (2 if _PREDICATE.match(child) else 3), 1)


def _bare(label: str) -> str:
    """Without function tags, indices, parents and parameters."""
    return _ANNOTATION.sub("", label) if label[:1] != "-" else label


def _is_akin(parent: str, child: str) -> bool:
    return parent[:1].lower() == child[:1].lower()
