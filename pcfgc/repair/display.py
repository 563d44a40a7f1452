"""A correction as text for a terminal."""

import re
from collections.abc import Iterator

from pcfgc.render.answers import describe_weight
from pcfgc.render.terminal import draw_tree
from pcfgc.repair.correction import Correction, Edit
from pcfgc.repair.prose import Prose
from pcfgc.support.columns import text_width
from pcfgc.support.escaping import one_line

_STILL_UNANALYSED = "the sentence as a whole could not be analysed"


def render_correction(correction: Correction, width: int = 100) -> str:
    """The sentence with carets under it, the edits, the repair and its tree. No last line end."""
    lines = list(_marked(correction, width))
    lines += (one_line(_described(edit, correction.tokens)) for edit in correction.edits)
    if correction.error:
        return "\n".join([*lines, one_line(f"no repair: {correction.error}")])
    if correction.grammatical:
        lines.append("grammatical")
    else:
        lines.append(f"repaired: {_shown(correction.repaired or '').strip() or 'ε'}")
    explained = (edit for edit in correction.edits if edit.reason)
    lines += (
        one_line(f'why "{edit.new or edit.old}"{" goes" * (not edit.new)}: {edit.reason}')
        for edit in explained
    )
    if correction.tree is None:
        return "\n".join([*lines, _STILL_UNANALYSED])
    if correction.logprob is not None:
        lines.append(f"logprob {describe_weight(correction.logprob)}")
    return "\n".join([*lines, draw_tree(correction.tree, width)])


def render_prose(prose: Prose, name: str) -> Iterator[str]:
    """A line for each edit and each sentence in doubt, after the file's name, line and column."""
    for start, correction in prose.passages:
        doubt = correction.error or (correction.analysed is False and _STILL_UNANALYSED)
        notes = [(0, doubt)] if doubt else []
        for edit in correction.edits:
            reason = f": {edit.reason}" if edit.reason else ""
            notes.append((edit.start, _described(edit, correction.tokens) + reason))
        for offset, note in notes:
            line, column = prose.place(start + offset)
            yield one_line(f"{name}:{line}:{column}: {note}")


def _described(edit: Edit, tokens: list[str]) -> str:
    """A caret alone does not show on which side of a letter an insertion goes."""
    if edit.kind != "insert" or not tokens:
        return re.sub(r"\s*\n\s*", " ", str(edit))
    following = tokens[edit.position : edit.position + 1]
    return f'{edit} before "{following[0]}"' if following else f"{edit} at the end"


def _shown(text: str) -> str:
    return one_line(text.replace("\t", " "))


def _marked(correction: Correction, width: int) -> Iterator[str]:
    """The sentence, broken to the width so that no terminal parts a word from its carets."""
    text = correction.text if correction.text.strip() else "ε"
    if not correction.edits:
        yield _shown(text)
        return
    text += " "
    marked = bytearray(len(text))
    for edit in correction.edits:
        start = edit.start if correction.tokens else 0
        end = max(edit.end if correction.tokens else 0, start + 1)
        marked[start:end] = b"\1" * (end - start)
    line = carets = ""
    for word, marks in _words(text, marked, width):
        if line and len(carets) + len(marks) > width:
            yield from filter(None, [line.rstrip(), carets.rstrip()])
            line = carets = ""
        line, carets = line + word, carets + marks
    yield from filter(None, [line.rstrip(), carets.rstrip()])


def _words(text: str, marked: bytearray, width: int) -> Iterator[tuple[str, str]]:
    """The stretches between which a line may break, each with what goes under it."""
    import regex

    for found in regex.finditer(rf"(?:(?!\s)\X){{1,{max(width // 3, 1)}}}\s?|\s", text):
        marks = ""
        for letter in regex.finditer(r"\X", text, pos=found.start(), endpos=found.end()):
            mark = "^" if any(marked[letter.start() : letter.end()]) else " "
            marks += mark * text_width(_shown(letter[0]))
        yield _shown(found[0]), marks
