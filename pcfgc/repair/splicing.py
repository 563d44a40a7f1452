"""Writes changes into a text, and leaves all else as it was typed, line breaks included."""

from collections.abc import Sequence

from pcfgc.repair.correction import Edit
from pcfgc.repair.edit_lattice import Option
from pcfgc.repair.typesetting import Typed, manner_of

_BREAK = "\n"


def edit_of(typed: Typed, option: Option) -> Edit:
    start, end, text, _, reason = option.change
    if start == end:
        at = typed.spans[start - 1][1] if start else len(typed.gaps[0])
        return Edit("insert", start, None, text, at, at, reason)
    low, high = typed.spans[start][0], typed.spans[end - 1][1]
    old = typed.text[low:high]
    return Edit("replace" if text else "delete", start, old, text or None, low, high, reason)


def spliced(typed: Typed, options: Sequence[Option]) -> str:
    # Words and gaps alternate. Going backwards keeps the places of those still to be changed.
    words, gaps, tokenize = list(typed.words), list(typed.gaps), typed.tokenize
    for change, _ in reversed(options):
        start, end, text = change[:3]
        around = gaps[start : end + 1]
        if not text:
            gaps[start : end + 1] = [_survivor(around, start == 0, end == len(words))]
            del words[start:end]
        elif start == end:
            leans_back = start > 0 and (manner_of(text) == "closes" or end == len(words))
            own = "" if manner_of(text) != "stands" or not words else " "
            gaps[start : end + 1] = [own, *around] if leans_back else [*around, own]
            words.insert(start, text)
        else:
            gaps[start : end + 1] = [around[0], _survivor(around[1:], False, True)]
            words[start:end] = [text]
        for place in (start + 1, start):
            if 0 < place < len(words) and not gaps[place]:
                left, right = words[place - 1 : place + 1]
                if tokenize(left + right) != tokenize(left) + tokenize(right):
                    gaps[place] = " "
    return "".join(gap + word for gap, word in zip(gaps, [*words, ""], strict=True))


def _survivor(gaps: Sequence[str], is_first: bool, is_last: bool) -> str:
    """Which of the gaps around some tokens stays when they go."""
    if is_first:
        return gaps[0]
    broken = [gap for gap in gaps if _BREAK in gap]
    if broken and gaps[-1]:
        return broken[0]
    return gaps[-1] if is_last or not gaps[-1] else gaps[0]
