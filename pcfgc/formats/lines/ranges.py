"""Runs of digits or small letters that a grammar abbreviates: `0-9`, `a | b | ... | z`."""

import re
import string
from collections.abc import Iterator, Sequence

from pcfgc.formats.lines.splitting import BareRule

_WHOLE = re.compile(r"\[?([01a])(?:-|\.\.\.?|…)([9z])\]?")
_AROUND_DOTS = re.compile(r"(\w) \| (?:\.\.\.?|…) \| (\w)")


def filled_in(rules: Sequence[BareRule]) -> Iterator[BareRule]:
    """Each abbreviation gives way to the rules that it stands for. None of them has a weight."""
    for at, rule in enumerate(rules):
        signs = ""
        if rule.weight is None and len(rule.right) == 1:
            if whole := _WHOLE.fullmatch(rule.right[0]):
                signs = _run(*whole.groups())
            elif rule.right[0][0] in ".…":
                own = (r for r in rules[max(at - 1, 0) : at + 2] if r.left == rule.left)
                dots = _AROUND_DOTS.fullmatch(" | ".join(" ".join(r.right) for r in own))
                signs = _run(*dots.groups())[1:-1] if dots else ""
        yield from [rule._replace(right=[sign]) for sign in signs] or [rule]


def _run(first: str, last: str) -> str:
    for signs in (string.digits, string.ascii_lowercase):
        if first in signs and last in signs:
            return signs[signs.index(first) : signs.index(last) + 1]
    return ""
