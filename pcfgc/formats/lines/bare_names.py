"""What files of bare names leave unsaid: which symbol starts, and which names are words."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import cache

Sides = Sequence[str]
"""A left side, then its right side."""

TREEBANK_ROOTS = ("TOP", "ROOT", "VROOT")


def guess_start(
    first: str,
    rules: Iterable[Sides],
    rewritten: Container[str],
    roots: Sequence[str],
    others: Sequence[str],
) -> str:
    """The first of `roots` that has rules; else the first left side.

    If another symbol uses that one, the file may just be sorted: then `others` come before it.
    """
    choices = [name for name in roots if name in rewritten]
    if not choices and any(first in rule and rule[0] != first for rule in rules):
        choices = [name for name in others if name in rewritten]
    return choices[0] if choices else first


def namesakes(rules: Sequence[Sides]) -> dict[int, bool]:
    """The rules `TAG -> x` in which x is a word though it has rules, and whether that is certain.

    A tag has no rule but of one name. x is its word if it is the tag itself (`. -> .`); or if x is
    in use elsewhere, and either the tag has ten plain words for each such name, or x is a single
    letter that stands above the tag (`NNP -> S`).
    """
    children: dict[str, set[str]] = defaultdict(set)
    for rule in rules:
        children[rule[0]].update(rule[1:])
    tags = children.keys() - {rule[0] for rule in rules if len(rule) != 2}
    doubtful = [at for at, rule in enumerate(rules) if rule[0] in tags and rule[1] in children]
    doubts = Counter(rules[number][0] for number in doubtful)
    parents = Counter(name for names in children.values() for name in names & children.keys())

    @cache
    def below(top: str) -> set[str]:
        found, waiting = {top}, [top]
        while waiting:
            new = (children[waiting.pop()] & children.keys()) - found
            found |= new
            waiting += new
        return found

    found = {}
    for number in doubtful:
        tag, name = rules[number]
        words = len(children[tag]) - doubts[tag]
        if name == tag:
            found[number] = not (words > 0 and name.isalpha())
        elif (words > 0 and parents[name] + (name == rules[0][0]) > 1) and (
            words >= 10 * doubts[tag] or (len(name) == 1 and tag in below(name))
        ):
            found[number] = False
    return found
